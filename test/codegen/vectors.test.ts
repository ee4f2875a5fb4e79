/** Every vector and thread instruction, run from IR text and compared with its meaning lane by lane. */

import { bitsOfFloat } from "../../src/ir/types";
import { loadTarget } from "../../src/target";
import { testWithTools } from "../support/tools";
import { assemblyOf, numbersPrinted } from "./support";

const INPUTS = {
  a: [-2147483648, 2147483647, -7, 0, 5, 100, -1, 12345678],
  b: [3, -1, -7, 9, -2, 100, 2147483647, -1000],
  counts: [0, 1, 5, 31, 2, 7, 30, 3],
  x: [1.5, -0, Number.NaN, 3, -2.25, 1e9, 0, 7],
  y: [0.5, 0, 1, 3, 8, -3, -4, 9],
};
const CONSTANTS = [0, -1, 0x4200, ~0x420000, 0x3fc00000, -2147483648, 123456789];

const data = (name: string, words: number[]) =>
  `global @${name}: i32 x 8 = {${words.map((word, index) => `${index}: ${word}`).join(", ")}}`;

const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  ult: (a, b) => a >>> 0 < b >>> 0,
  ule: (a, b) => a >>> 0 <= b >>> 0,
  ugt: (a, b) => a >>> 0 > b >>> 0,
  uge: (a, b) => a >>> 0 >= b >>> 0,
};

const ARITHMETIC = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  mulhigh: (a, b) => Number((BigInt(a) * BigInt(b)) >> 32n),
  div: (a, b) => a / b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  min: Math.min,
  max: Math.max,
};

const SHIFTS = { shl: (a, n) => a << n, sar: (a, n) => a >> n, shr: (a, n) => a >>> n };
const FLOAT_ARITHMETIC = { fadd: (x, y) => x + y, fsub: (x, y) => x - y, fmul: (x, y) => x * y };
const LESS = "%m = lt vi32 %a, %b";

/** Instructions that leave a vector in %r, and its lanes. */
function casesOf([A, B, COUNTS, X, Y]: number[][]): [string, number[]][] {
  const lanes = (meaning) => A.map((a, lane) => meaning(a, B[lane], lane) | 0);
  const masks = (holds) => lanes((a, b, lane) => (holds(a, b, lane) ? -1 : 0));
  const floats = (meaning) => X.map((x, lane) => bitsOfFloat(meaning(x, Y[lane], lane)));
  const all = (word: number) => A.map(() => word | 0);
  const last = A.length - 1;
  return [
    ...CONSTANTS.flatMap((word) => [
      [`%r = splat vi32 ${word}`, all(word)],
      [
        `%k = splat vi32 ${word}; %n = splat vi32 5; %h = mulhigh vi32 %a, %k; %r = sar vi32 %h, %n`,
        lanes((a) => ARITHMETIC.mulhigh(a, word) >> 5),
      ],
    ]),
    ...["add", "sub"].flatMap((op) => [
      [`%t = mul vi32 %a, %b; %r = ${op} vi32 %b, %t`, lanes((a, b) => ARITHMETIC[op](b, Math.imul(a, b)))],
      ...Object.entries(SHIFTS).flatMap(([shift, meaning]) =>
        [0, 7, 31].map((count) => [
          `%n = splat vi32 ${count}; %t = ${shift} vi32 %a, %n; %r = ${op} vi32 %b, %t`,
          lanes((a, b) => ARITHMETIC[op](b, meaning(a, count))),
        ]),
      ),
    ]),
    ["%s = load f32 @y #12; %k = splat vf32 %s; %r = fmul vf32 %k, %y", floats((_, y) => y * Y[3])],
    ...Object.entries(ARITHMETIC).flatMap(([op, meaning]) => [
      [`%r = ${op} vi32 %a, %b`, lanes((a, b) => meaning(a, b))],
      [`%k = splat vi32 -77; %r = ${op} vi32 %a, %k`, lanes((a) => meaning(a, -77))],
    ]),
    ...Object.entries(SHIFTS).flatMap(([op, meaning]) => [
      [`%n = load vi32 @counts; %r = ${op} vi32 %a, %n`, lanes((a, _, lane) => meaning(a, COUNTS[lane]))],
      [`%n = splat vi32 3; %r = ${op} vi32 %a, %n`, lanes((a) => meaning(a, 3))],
    ]),
    ...Object.entries(COMPARISONS).flatMap(([op, holds]) => [
      [`%r = ${op} vi32 %a, %b`, masks(holds)],
      [`%m = ${op} vi32 %a, %b; %r = select vi32 %m, %a, %b`, lanes((a, b) => (holds(a, b) ? a : b))],
      [`%m = ${op} vi32 %a, %b; %r = and vi32 %b, %m`, lanes((a, b) => (holds(a, b) ? b : 0))],
      [
        `%m = ${op} vi32 %a, %b; %z = splat vi32 0; %r = select vi32 %m, %z, %b`,
        lanes((a, b) => (holds(a, b) ? 0 : b)),
      ],
    ]),
    ...Object.entries(FLOAT_ARITHMETIC).map(([op, meaning]) => [`%r = ${op} vf32 %x, %y`, floats(meaning)]),
    ...["eq", "ne", "lt", "le"].map((op) => [
      `%r = f${op} vi32 %x, %y`,
      masks((_a, _b, lane) => COMPARISONS[op](X[lane], Y[lane])),
    ]),
    ["%k = splat vf32 4.0f; %r = fdiv vf32 %y, %k", floats((_, y) => y / 4)],
    ["%r = fneg vf32 %y", floats((_, y) => -y)],
    ["%m = flt vi32 %x, %y; %r = select vf32 %m, %x, %y", floats((x, y) => [y, x][Number(x < y)])],
    ["%m = flt vi32 %y, %x; %r = select vf32 %m, %x, %y", floats((x, y) => [y, x][Number(y < x)])],
    ["%r = itof vf32 %a", A.map(bitsOfFloat)],
    ["%r = ftoi vi32 %y", Y.map((y) => y | 0)],
    ["%r = bitcast vf32 %b", B],
    ["%r = lanenumbers vi32", lanes((_a, _b, lane) => lane)],
    ["%r = reverse vi32 %a", A.toReversed()],
    ...A.flatMap((a, lane) => [
      [`%s = extract i32 %a #${lane}; %r = splat vi32 %s`, all(a)],
      [
        `%s = extract f32 %y #${lane}; %r = insert vf32 %x, %s #${last - lane}`,
        X.with(last - lane, Y[lane]).map(bitsOfFloat),
      ],
    ]),
    ["%r = insert vi32 %a, 42 #3", A.with(3, 42)],
    ["%s = load i32 @b #8; %r = splat vi32 %s", all(B[2])],
    ["%s = reduceadd i32 %a; %r = splat vi32 %s", all(A.reduce((sum, a) => sum + a))],
    ["%s = reducemin i32 %b; %r = splat vi32 %s", all(Math.min(...B))],
    ["%s = reducemax i32 %b; %r = splat vi32 %s", all(Math.max(...B))],
    [`${LESS}; %t = any i1 %m; %s = zext i32 %t; %r = splat vi32 %s`, all(1)],
    ["%m = lt vi32 %a, %a; %t = any i1 %m; %s = select i32 %t, 4, 9; %r = splat vi32 %s", all(9)],
    [`${LESS}; %r = maskedload vi32 @b, %m`, lanes((a, b) => (a < b ? b : 0))],
    [`${LESS}; store @out, %b; maskedstore @out, %a, %m; %r = load vi32 @out`, lanes((a, b) => Math.min(a, b))],
    [
      `${LESS}; %l = lanenumbers vi32; %i = reverse vi32 %l; %g = gather vi32 @b, %i, %m; %r = sub vi32 %g, %m`,
      lanes((a, b, lane) => (a < b ? B[last - lane] + 1 : 0)),
    ],
    // More vectors than there are registers, kept across a call.
    [
      [
        ...Array.from(
          { length: 40 },
          (_, index) => `%k${index} = splat vi32 ${index}; %v${index} = add vi32 %a, %k${index}`,
        ),
        "callextern @putch 32; %s0 = add vi32 %b, %v0",
        ...Array.from({ length: 39 }, (_, index) => `%s${index + 1} = add vi32 %s${index}, %v${index + 1}`),
        "%r = sub vi32 %s39, %b",
      ].join("; "),
      lanes((a) => 40 * a + 780),
    ],
  ];
}

function program([A, B, COUNTS, X, Y]: number[][], cases: [string, number[]][]) {
  const inputs = "%a = load vi32 @a; %b = load vi32 @b; %x = load vf32 @x; %y = load vf32 @y";
  const output = `store @out, %r; callextern @putarray ${A.length}, @out; return`;
  return [
    data("a", A),
    data("b", B),
    data("counts", COUNTS),
    data("x", X.map(bitsOfFloat)),
    data("y", Y.map(bitsOfFloat)),
    "global @out: i32 x 8",
    ...cases.map(([text], index) => `func @case${index}() -> void {; b0:; ${inputs}; ${text}; ${output}; }`),
    `func @main() -> i32 {; b0:; ${cases.map((_, index) => `call @case${index}`).join("; ")}; return 0; }`,
  ]
    .join("\n")
    .replaceAll("; ", "\n");
}

const THREADS = `
global @count: i32 x 1
func @bump(%by: i32) -> i32 {
b0:
  %old = atomicadd i32 @count, %by
  return %old
}
func @main() -> i32 {
b0:
  atomicstore @count, 40
  pause
  %old = callindirect i32 &bump, 2
  %new = atomicload i32 @count
  callextern @putint %old
  callextern @putch 32
  callextern @putint %new
  return 0
}`;

for (const target of ["x86_64", "aarch64"]) {
  testWithTools(`${target}: each vector instruction computes its meaning`, target, async (t, toolchain) => {
    const { vectorBytes, maskedMemory } = loadTarget(target).traits;
    const count = vectorBytes / 4;
    for (let start = 0; start < INPUTS.a.length; start += count) {
      const inputs = Object.values(INPUTS).map((words) => words.slice(start, start + count));
      const cases = casesOf(inputs).filter(([text]) => maskedMemory || !/masked|gather/.test(text));
      const printed = await numbersPrinted(t, toolchain, assemblyOf(program(inputs, cases), target));
      for (const [index, [text, expected]] of cases.entries()) {
        t.deepEqual(printed.slice(count * index, count * (index + 1)), expected, text);
      }
    }
  });
}

for (const target of ["x86_64", "aarch64", "riscv64"]) {
  testWithTools(`${target}: atomics and indirect calls`, target, async (t, toolchain) => {
    t.deepEqual(await numbersPrinted(t, toolchain, assemblyOf(THREADS, target)), [40, 42]);
  });
}
