/** Float literals against C's strtof, above all next to the midpoints where rounding twice goes wrong. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { bitsOfFloat } from "../../src/ir/types";
import { numberValue, stringValue } from "../../src/sema/literals";
import { folderWith } from "../support/tools";

const STRTOF = `#include <stdio.h>
#include <stdlib.h>
int main(void) {
  static char text[4096];
  while (scanf("%4095s", text) == 1) {
    union { float value; int bits; } number = {strtof(text, NULL)};
    printf("%d\\n", number.bits);
  }
}`;

/** The point halfway between a float and the next, and the numbers a hair to each side, in both radixes. */
function aroundMidpoint(bits) {
  const exponentField = bits >>> 23;
  const odd = BigInt((bits & 0x7fffff) | (exponentField > 0 ? 0x800000 : 0)) * 2n + 1n;
  const power = Math.max(exponentField, 1) - 151;
  const decimal = power >= 0 ? odd << BigInt(power) : odd * 5n ** BigInt(-power);
  return [-1n, 0n, 1n].flatMap((hair) => [
    `${decimal * 10n ** 30n + hair}e${Math.min(power, 0) - 30}`,
    `0.00${decimal * 10n ** 300n + hair}E${Math.min(power, 0) + String(decimal * 10n ** 300n + hair).length - 298}`,
    `0x${((odd << 80n) + hair).toString(16)}p${power - 80}`,
  ]);
}

test("float literals round as strtof does", (t) => {
  const edges = [0, 1, 2, 0x7fffff, 0x800000, 0x3f7fffff, 0x3f800000, 0x4b800000, 0x7f7ffffe, 0x7f7fffff];
  const sample = (arbitrary) => fc.sample(arbitrary, { seed: 1, numRuns: 1500 });
  const literals = [
    ..."0. .0 1e-46 1e39 1e99999999999 1e-99999999999 0x0p0 0x.8p1 0XA.P-1 0x1p128 0x1p-9999 0x1p9999 09.5".split(" "),
    ...[...edges, ...sample(fc.nat(0x7f7fffff))].flatMap(aroundMidpoint),
    ...sample(fc.stringMatching(/^\d{1,12}\.\d{0,25}(e[+-]?[0-4]?\d)?$/)),
    ...sample(fc.stringMatching(/^0x[0-9a-f]{1,9}\.[0-9A-F]{0,20}p[+-]?1?\d{1,2}$/)),
  ];
  const folder = folderWith(t, { "strtof.c": STRTOF });
  execFileSync("cc", ["strtof.c", "-o", "strtof"], { cwd: folder });
  const expected = execFileSync(join(folder, "strtof"), { input: literals.join("\n"), encoding: "utf8" }).split("\n");
  const wrong = literals.filter((text, index) => bitsOfFloat(numberValue(text).value) !== Number(expected[index]));
  t.deepEqual(wrong, []);
  t.true(literals.some((text, index) => bitsOfFloat(Number(text)) !== Number(expected[index]) && !/x/i.test(text)));
});

test("integers are decimal, octal or hexadecimal", (t) => {
  const values = ["0", "017", "0X1f", "0x1e3", "4294967295"].map((text) => numberValue(text));
  t.deepEqual(
    values,
    [0, 15, 31, 483, 4294967295].map((value) => ({ isFloat: false, value })),
  );
});

test("escapes are C's", (t) => {
  t.is(stringValue(String.raw`"\a\t\n\\\"\101\x41\0"`), '\x07\t\n\\"AA\0');
});
