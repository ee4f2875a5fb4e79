/** Just within each limit a program lowers; past it there is one clear error. Long chains have no limit. */

import test from "ava";
import { MAX_NESTING, MAX_SOURCE_BYTES } from "../../src/syntax/limits";
import { check, inMain, lower } from "../support/front-end";

const ABOVE = "tensor int m[2][2]; int f(int n) { return n; } tensor int g(tensor int p[2][2]) { return p; }";
const codes = (source, std = undefined) => check(source, std).diagnostics.map(({ code }) => code);
const nest = (open, inner, close) => (depth) => open.repeat(depth) + inner + close.repeat(depth);

/** Each with the levels that one repetition counts for. */
const NESTS = {
  blocks: [1, nest("{", "", "}")],
  branches: [1, nest("if (a) {", "a = 1;", "}")],
  loops: [1, nest("for (; a; a = a - 1)", ";", "")],
  sums: [1, nest("(a + ", "a", ")")],
  signs: [1, nest("- ", "a", "")],
  calls: [1, nest("f(", "a", ")")],
  subscripts: [1, nest("v[", "a", "]")],
  assignments: [1, nest("a = ", "1", "")],
  initializers: [1, (depth) => `int z${"[1]".repeat(depth)} = ${nest("{", "a", "}")(depth)}`],
  conditionals: [2, nest("a ? 1 : ", "a", "")],
  "conditions in calls": [3, nest("f(a || ", "a", ")")],
  "conditions in sums": [3, nest("(", "a", " && a) + 1")],
  "matrix products": [3, nest("", "m = m", " @ m")],
  "tensor calls": [4, nest("g(", "m", ")")],
};

for (const [name, [levels, make]] of Object.entries(NESTS)) {
  test(`nested ${name}`, (t) => {
    t.notThrows(() => lower(inMain(`${make(Math.floor((MAX_NESTING - 2) / levels))};`, ABOVE), "c"));
    t.deepEqual(codes(inMain(`${make(3000)};`, ABOVE), "c"), ["nesting-limit"]);
  });
}

const CHAINS = {
  sum: `a = a${" + a".repeat(50_000)};`,
  "&& chain": `a = a${" && a || a".repeat(10_000)};`,
  "else if chain": `${"if (a) a = 1; else ".repeat(10_000)};`,
  "run of parentheses": `a = ${nest("(", "a", " + 1)")(20_000)};`,
};

for (const [name, statements] of Object.entries(CHAINS)) {
  test(`a long ${name} is one level`, (t) => t.notThrows(() => lower(inMain(statements))));
}

test("brackets that never close stop the parser early", (t) => {
  t.deepEqual(codes(inMain(`a = ${"(".repeat(2_000_000)}`)), ["nesting-limit"]);
});

test("source size", (t) => {
  t.deepEqual(codes(Buffer.alloc(MAX_SOURCE_BYTES + 1, " ")), ["size-limit"]);
});

test("array sizes", (t) => {
  t.deepEqual(lower(inMain("", "int g[536870911] = {0, 7};")).globals[0].indices, [1]);
  for (const shape of ["[536870912]", "[65536][65536]", "[0][65536][65536]", "[2147483647]".repeat(40)]) {
    t.deepEqual(codes(inMain("", `int g${shape};`)), ["array-limit"], shape);
  }
  t.deepEqual(codes(inMain("int b[536870911];")), ["array-limit"]);
  t.deepEqual(codes(inMain("int b[300000000], c[300000000], d[300000000];")), ["array-limit"]);
  const globals = (count) => Array.from({ length: count }, (_, index) => `int g${index}[500000000];`).join("");
  t.deepEqual(codes(inMain("", globals(4))), []);
  t.deepEqual(codes(inMain("", globals(6))), ["array-limit"]);
  t.deepEqual(codes(inMain("putint((c @ r)[0][0]);", "tensor int c[50000][1], r[1][50000];")), ["array-limit"]);
});

test("errors stop at a hundred", (t) => {
  t.is(codes(inMain("break;".repeat(500))).length, 100);
});
