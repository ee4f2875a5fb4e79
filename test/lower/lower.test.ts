/** The form of the IR that lowering gives, and that the programs beside this file do what they should. */

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import test from "ava";
import { findCases, judge, readAnswer } from "../../src/driver/cases";
import { compile } from "../../src/driver/compile";
import { Op } from "../../src/ir/opcodes";
import { inMain, lower } from "../support/front-end";
import { folderWith, testWithTools } from "../support/tools";

for (const { source } of findCases([join(__dirname, "programs")])) {
  const body = async (t, toolchain) => {
    const { output } = compile(readFileSync(source), {
      fileName: source,
      emit: "ir",
      optimize: false,
      verifyEach: true,
    });
    const executable = join(folderWith(t), "program");
    await toolchain.build(output, "ir", executable);
    t.is(judge(await toolchain.run(executable), readAnswer(source.replace(/\.\w+$/, ".out"))), undefined);
  };
  testWithTools(`${basename(source)} runs right unoptimized`, "x86_64", body, "llc");
}

function blocksOf(func) {
  const blocks = [];
  for (let block = func.entry; block; block = func.nextBlock(block)) blocks.push(block);
  return blocks;
}

function instructions(func, op = undefined) {
  const values = [];
  for (const block of blocksOf(func))
    for (let value = func.first(block); value; value = func.next(value)) values.push(value);
  return values.filter((value) => op === undefined || func.op(value) === op);
}

const mainOf = (source) => lower(source).functions.at(-1);

test("constants take no slots, and a const local array is a read-only global", (t) => {
  const module = lower("int main() { const int n = 2, table[3] = {0, n}; return table[getint()] + table[1]; }");
  t.deepEqual(instructions(module.functions[0], Op.Slot), []);
  t.is(instructions(module.functions[0], Op.Load).length, 1);
  t.like(module.globals, [{ readOnly: true, words: 3, indices: [1], bits: [2] }]);
});

test("only what a list leaves out is cleared", (t) => {
  const sparse = mainOf("int main() { int grid[1000][1000] = {{1, 2}, {0, 3}}; return 0; }");
  t.deepEqual(
    instructions(sparse, Op.Clear).map((clear) => sparse.imm(sparse.rhs(clear))),
    [999_998],
  );
  t.is(instructions(sparse, Op.Store).length, 3);
  t.deepEqual(instructions(mainOf("int main() { int pair[2] = {0, 1}; return 0; }"), Op.Clear), []);
});

test("each subscript is one Index", (t) => {
  const func = lower("int f(int m[][5][7]) { return m[1][2][3]; } int main() { return 0; }").functions[0];
  t.deepEqual(
    instructions(func, Op.Index).map((index) => func.imm(index)),
    [140, 28, 4],
  );
  t.is(func.lhs(instructions(func, Op.Index)[0]), func.params[0]);
});

test("conditions branch without making truth values", (t) => {
  const func = mainOf(inMain("if (a < 1 && !(x || a == 2)) putint(a);"));
  t.is(instructions(func, Op.Branch).length, 3);
  t.deepEqual([...instructions(func, Op.Phi), ...instructions(func, Op.ZeroExtend)], []);
});

test("code that cannot be reached leaves nothing", (t) => {
  const func = mainOf(
    inMain("if (a && 0) putint(1); while (0) putint(2); while (1) { return 1; putint(3); } putint(4);"),
  );
  t.is(instructions(func, Op.CallExtern).length, 1);
  t.deepEqual(
    blocksOf(func).filter((block) => func.predecessorCount(block) === 0),
    [func.entry],
  );
});

test("every instruction has a position, and a loop's header has that of its keyword", (t) => {
  const source = inMain("while (a < 9) a = a * 3;");
  const func = mainOf(source);
  t.true(instructions(func).every((value) => func.position(value) >= 0));
  t.is(func.position(instructions(func, Op.Mul)[0]), source.indexOf("*"));
  t.is(func.blockPosition(func.block(instructions(func, Op.Lt)[0])), source.indexOf("while"));
});

test("an elementwise expression is one loop, and needs no temporary", (t) => {
  const func = mainOf("tensor int a[4][8], b[4][8]; int main() { a = -a + b * 3 - a / b; return 0; }");
  t.is(instructions(func, Op.Phi).length, 1);
  t.deepEqual(instructions(func, Op.Slot), []);
});

test("a product goes through a temporary only if its target may be an operand", (t) => {
  const slots = (statement) => {
    const source = `tensor int a[2][2], b[2][2]; void f(tensor int p[2][2]) { ${statement} } int main() { return 0; }`;
    return instructions(lower(source).functions[0], Op.Slot).length;
  };
  t.deepEqual(["a = b @ b;", "a = b @ a;", "a = b @ p;", "p = a @ b;"].map(slots), [0, 1, 1, 1]);
});

test("for the optimizer, only the scalars that are assigned to or start without a value take slots", (t) => {
  const source = `
    int f(int fixed, int changed) {
      int two = 2.5, sum = fixed + two, own = own + 1, late, blank;
      late = sum;
      (changed) = late;
      return changed + own;
    }
    int main() { return f(3, 4); }`;
  const slotsIn = (isPlain) => instructions(lower(source, undefined, isPlain).functions[0], Op.Slot).length;
  t.deepEqual([slotsIn(true), slotsIn(false)], [7, 3]);
  t.regex(compile(source.replace("+ own;", ";"), { emit: "ssa" }).output, /return 5\n/);
});
