/** AArch64 and RISC-V code at the edges of what its instructions can encode, assembled and run. */

import { bitsOfFloat } from "../../src/ir/types";
import { testWithTools } from "../support/tools";
import { assemblyOf, numbersPrinted } from "./support";

const MAGNITUDES = [0, 1, 2, 3, 7, 9, 31, 32, 255, 256, 4095, 4096, 4097, 65535, 65536, 65537, 0xfff000, 0x1000000];
const TWELVE_BITS = [2046, 2047, 2048, 2049];
const PATTERNS = [0x7ffff800, 0x55555555, 0x0f0f0f0f, 0x00ff00ff, 0x7ffe7ffe, 0x12345678, 0x40000001, 0x7fffffff];
const CONSTANTS = [
  ...new Set([...MAGNITUDES, ...TWELVE_BITS, ...PATTERNS].flatMap((word) => [word, -word | 0, ~word])),
];
const X = -123456789;
const Y = 40503;

const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};
const unsigned = (word) => BigInt.asUintN(32, BigInt(word));
const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  ult: (a, b) => unsigned(a) < unsigned(b),
  ule: (a, b) => unsigned(a) <= unsigned(b),
  ugt: (a, b) => unsigned(a) > unsigned(b),
  uge: (a, b) => unsigned(a) >= unsigned(b),
};

const low = (number) => Number(BigInt.asIntN(32, BigInt(number)));
/** Both halves of the i64 %w, mixed into the i32 %r. */
const MIX = "%h = sar i64 %w, 32L; %m = sub i64 %w, %h; %r = trunc i32 %m";
const mixed = (wide: bigint) => low(wide - (BigInt.asIntN(64, wide) >> 32n));

/** Each case is the body of a function of %x and %y that leaves an i32 in %r, and that value. */
function check(title: string, cases: [string, number][], targets = ["aarch64", "riscv64", "riscv32"]) {
  for (const target of targets)
    checkOn(target, title, target === "riscv32" ? cases.filter(([body]) => !body.includes("i64")) : cases);
}

function checkOn(target: string, title: string, cases: [string, number][]) {
  testWithTools(`${target}: ${title}`, target, async (t, toolchain) => {
    const calls = cases.map(
      (_, at) => `%v${at} = call i32 @case${at}, ${X}, ${Y}; callextern @putint, %v${at}; callextern @putch, 32`,
    );
    const text = [
      "global @table: i32 x 10000000",
      ...cases.map(([body], at) => `func @case${at}(%x: i32, %y: i32) -> i32 {; b0:; ${body}; return %r; }`),
      `func @main() -> i32 {; b0:; ${calls.join("; ")}; return 0; }`,
    ];
    const printed = await numbersPrinted(t, toolchain, assemblyOf(text.join("\n").replaceAll(";", "\n"), target));
    for (const [at, [body, expected]] of cases.entries()) t.is(printed[at], expected, body.slice(0, 200));
  });
}

check(
  "arithmetic with every kind of constant, in both widths",
  CONSTANTS.flatMap((word) => [
    ...Object.entries(OPERATIONS).flatMap(([op, meaning]) => [
      [`%r = ${op} i32 %x, ${word}`, low(meaning(BigInt(X), BigInt(word)))],
      [`%e = sext i64 %x; %w = ${op} i64 %e, ${word}L; ${MIX}`, mixed(meaning(BigInt(X), BigInt(word)))],
    ]),
    [`%e = zext i64 %x; %w = mul i64 %e, ${word}L; ${MIX}`, mixed(unsigned(X) * BigInt(word))],
    [`%e = sext i64 %x; %k = zext i64 ${word}; %w = mul i64 %e, %k; ${MIX}`, mixed(BigInt(X) * unsigned(word))],
  ]),
);

const taken = (truth: string) => `branch ${truth}, b1, b2; b1:; return 1; b2:; %r = sub i32 %x, %x`;

check("comparisons, alone and in chains", [
  ...Object.entries(COMPARISONS).flatMap(([op, holds]) =>
    [0, -1, 1, 2047, -2048, -2049, -4095, 4097, X, Y, -2147483648].flatMap((word) => [
      [`%c = ${op} i1 %x, ${word}; ${taken("%c")}`, Number(holds(X, word))],
      [`%c = ${op} i1 %y, ${word}; %n = zext i32 %c; %r = add i32 %n, %x`, X + Number(holds(Y, word))],
    ]),
  ),
  ...Object.entries(COMPARISONS).flatMap(([op, holds]) =>
    ["and", "or"].flatMap((join) =>
      ["lt", "ge"].flatMap((first) =>
        [5, Y].map((word) => [
          `%a = ${first} i1 %x, %y; %b = ${op} i1 %y, ${word}; %c = ${join} i1 %a, %b; ${taken("%c")}`,
          OPERATIONS[join](COMPARISONS[first](X, Y), holds(Y, word)),
        ]),
      ),
    ),
  ),
  ...[1, 4, 12, 0x12345, 1 << 30, -2147483648].map((mask) => [
    `%m = and i32 %x, ${mask}; %c = ne i1 %m, 0; ${taken("%c")}`,
    Number((X & mask) !== 0),
  ]),
]);

check("choices", [
  ...["%x", "%y", "0", "1", "70000"].flatMap((ifTrue, _, arms) =>
    arms.flatMap((ifFalse) =>
      ["lt", "ge"].map((op) => {
        const chosen = COMPARISONS[op](X, Y) ? ifTrue : ifFalse;
        return [
          `%c = ${op} i1 %x, %y; %r = select i32 %c, ${ifTrue}, ${ifFalse}`,
          { "%x": X, "%y": Y }[chosen] ?? Number(chosen),
        ];
      }),
    ),
  ),
  ...["min", "max"].flatMap((op) => [0, X - 1, Y].map((word) => [`%r = ${op} i32 %x, ${word}`, Math[op](X, word)])),
]);

check(
  "a truncated value is compared by its lower half alone",
  [
    [`%e = zext i64 %x; %t = trunc i32 %e; %c = lt i1 %t, 0; ${taken("%c")}`, 1],
    [`%e = zext i64 %x; %t = trunc i32 %e; %o = or i32 %t, 1; %c = eq i1 %o, %x; ${taken("%c")}`, 1],
    [`%e = zext i64 %x; %t = trunc i32 %e; %o = mul i32 %t, 1; %c = eq i1 %o, %x; ${taken("%c")}`, 1],
    [`%e = zext i64 %x; %t = trunc i32 %e; %s = sar i32 %t, 31; %r = shr i32 %s, 28`, 15],
  ],
  ["aarch64", "riscv64"],
);

check(
  "float constants are exact",
  [0, -0, 1, 0.125, 0.1171875, 0.2421875, -31, 32, 2, 0.1, 1e-45, 3.4e38].map((number) => [
    `%f = fneg f32 ${Object.is(number, -0) ? "-0.0" : number}f; %r = bitcast i32 %f`,
    bitsOfFloat(-number),
  ]),
);

check(
  "accesses near and far from a global, a slot and a pointer",
  [-260, -256, 4, 252, 256, 2044, 4076, 16380, 16384, 65540, 19999992].flatMap((offset) =>
    ["@table", "%s", "%p"].map((base) => {
      const start = base === "%p" ? 100 : 0;
      const place = base === "%p" ? offset : Math.abs(offset);
      const object = base === "%s" ? base : "@table";
      const body = [
        `%s = slot ptr i32 x 5000001; %k = sub i32 %y, ${Y - 100}; %p = index ptr @table, %k #4`,
        `store ${base}, %x #${place}; store ${base}, %y #${place + 4}`,
        `%i = add i32 %k, ${start + place / 4 - 100}; %q = index ptr ${object}, %i #4`,
        "%a = load i32 %q; %b = load i32 %q #4; %r = sub i32 %a, %b",
      ];
      return [body.join("; "), X - Y];
    }),
  ),
);

/** Every kind of branch must cross `count` copies of `filler`, which make more than a megabyte. */
function checkFarBranches(targets: string[], count: number, filler: string) {
  const body = `%a = lt i1 %y, 0; branch %a, b4, b1; b1:; %b = eq i1 %y, 0; branch %b, b4, b2
    b2:; %k = sub i32 %y, ${Y}; switch %k, b4, b3
    b3:; %i = phi i32 [b2: 0], [b3: %j]; ${Array.from({ length: count }, (_, at) => `%f${at} = ${filler}`).join("; ")}
    %j = add i32 %i, 1; %c = lt i1 %j, 3; branch %c, b3, b4
    b4:; %n = phi i32 [b0: %y], [b1: %y], [b2: %y], [b3: %j]; %r = mul i32 %n, %n`;
  check("branches across more than a megabyte", [[body, 9]], targets);
}

checkFarBranches(["aarch64"], 66000, "atomicadd i32 @table, 0");
checkFarBranches(["riscv64"], 105000, "atomicload i32 @table");
