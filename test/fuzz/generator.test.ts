import test from "ava";
import { print } from "../../fuzz/generator/code";
import { generateProgram } from "../../fuzz/generator/program";
import { runWithGcc } from "../../fuzz/runner";
import { shrink } from "../../fuzz/shrink";
import { compile } from "../../src";
import { DEFAULT_TARGET } from "../../src/target/names";
import { testWithTools } from "../support/tools";

// Subscripts may run past a row, so only whole arrays have bounds, which AddressSanitizer watches.
const SANITIZERS = [
  "-fsanitize=address,undefined,float-cast-overflow",
  "-fno-sanitize=bounds",
  "-fno-sanitize-recover=all",
];

const programsFrom = (first, count) =>
  Array.from({ length: count }, (_, index) => print(generateProgram(first + index)));

test("a seed fixes the program and its input", (t) => {
  const [first, second] = programsFrom(7, 2);
  const [again] = programsFrom(7, 1);
  t.deepEqual([again.source, again.input], [first.source, first.input]);
  t.not(second.source, first.source);
});

test("programs are valid SysY", (t) => {
  for (const { source } of programsFrom(1000, 200)) {
    const errors = compile(source, { emit: "none" }).diagnostics.filter(({ severity }) => severity === "error");
    t.deepEqual(errors, [], source);
  }
});

testWithTools("programs, and what they shrink to, end without undefined behaviour", DEFAULT_TARGET, async (t) => {
  const candidates = [];
  await shrink(generateProgram(11), async (programs) => {
    candidates.push(programs[0]);
    return programs.map((_, index) => index % 5 === 4);
  });
  const programs = [...programsFrom(2000, 25), ...candidates.slice(0, 10)];
  const plain = await runWithGcc(programs);
  t.deepEqual(
    plain.filter((outcome) => "death" in outcome),
    [],
  );
  t.deepEqual(await runWithGcc(programs, ...SANITIZERS), plain);
  t.false(plain.some(({ answer }) => answer.includes("nan")));
});

test("shrinking keeps what matters and drops the rest", async (t) => {
  const matters = ({ source }) => /while[\s\S]* % /.test(source);
  const seed = programsFrom(0, 20).findIndex((program) => matters(program) && program.source.length > 3000);
  const small = await shrink(generateProgram(seed), async (programs) => programs.map(matters));
  t.true(matters(small));
  t.true(small.source.length < 800, small.source);
  t.is(compile(small.source, { emit: "none" }).diagnostics.length, 0);
});
