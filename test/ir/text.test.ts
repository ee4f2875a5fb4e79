import test from "ava";
import { verifyModule } from "../../src/analysis/verifier";
import { parseModule } from "../../src/ir/parser";
import { printModule } from "../../src/ir/printer";
import { arenaSettings } from "../../src/ir/values";

arenaSettings.initialRows = 1;

const PROGRAM = `global @table: i32 x 100 = {0: 7, 5: -1}
const @scale: f32 x 2 = {0: 0.1f, 1: -0f}
string @string.2 = {37, 100}

func @sum(%0: ptr, %1: i32) -> i32 {
b0:
  %2 = slot ptr f32 x 4
  store %2, NaNf #8
  jump b1
b1:
  %3 = phi i32 [b0: 0], [b1: %7]
  %4 = phi i32 [b0: 0], [b1: %8]
  %5 = index ptr %0, %3 #4
  %6 = load i32 %5
  %7 = add i32 %3, 1
  %8 = add i32 %4, %6
  %9 = lt i1 %7, %1
  branch %9, b1, b2
b2:
  return %8
}

func @main() -> i32 {
b0:
  %0 = call i32 @sum, @table, 100
  callextern @putf, @string.2, %0
  return 0
}
`;

test("text survives parsing and printing", (t) => {
  const module = parseModule(PROGRAM);
  verifyModule(module);
  t.is(printModule(module), PROGRAM);
});

for (const [fault, from, to, message] of [
  ["a use ahead of its definition", "index ptr %0, %3", "index ptr %0, %7", /not available/],
  ["a phi input that does not reach its edge", "[b0: 0], [b1: %7]", "[b0: %7], [b1: %7]", /not available/],
  ["a wrong type", "add i32 %3, 1", "add i32 %3, 1f", /wrong operands/],
  ["a missing argument", "@table, 100", "@table", /wrong operands/],
  ["a missing terminator", "  return 0\n", "", /no terminator/],
  ["an unreachable block", "branch %9, b1, b2", "jump b1", /unreachable/],
] as const) {
  test(`the verifier finds ${fault}`, (t) => {
    t.throws(() => verifyModule(parseModule(PROGRAM.replace(from, to))), { message });
  });
}

test("the parser names the line at fault", (t) => {
  t.throws(() => parseModule(PROGRAM.replace("= load", "= lode")), { message: "IR line 14: unknown opcode 'lode'" });
});
