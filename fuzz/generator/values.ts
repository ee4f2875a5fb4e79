/** Constants and input data, rich in the values at which arithmetic goes wrong. */

import type { Random } from "./random";
import type { Type } from "./scope";

const INT_MIN = -(2 ** 31);
const INT_MAX = 2 ** 31 - 1;
const EDGE_INTEGERS = [INT_MIN, INT_MIN + 1, INT_MAX, INT_MAX - 1, 2 ** 30, -(2 ** 30), 46341, 16777217, 0x55555555];
const COMMON_DIVISORS = [2, 2, 2, 3, 4, 5, 7, 8, 10, 16, 100, 256, 1000, 65536, 998244353, 1000000007];
const PLAIN_FLOATS = ["0.0", "1.0", "2.0", "0.5", "-1.0", "0.1", "3.0", "0.25", "-2.5", "1e-3", "0x1.8p1", "10.0"];
const EDGE_FLOATS = ["-0.0", "0.0", "3e38", "-3e38", "1e-40", "1.17549435e-38", "16777216.0", "2147483648.0"];
const NOT_FINITE = ["nan", "inf", "-inf"];

export function integer(random: Random): number {
  return random.attempt([
    [6, () => random.between(-2, 9)],
    [3, () => random.between(-300, 300)],
    // Around powers of two lie the limits of every target's immediates.
    [2, () => (random.pick([1, 1, -1]) * 2 ** random.between(1, 30) + random.between(-1, 1)) | 0],
    [1, () => random.pick(EDGE_INTEGERS)],
    [1, () => random.bits()],
  ]);
}

/** Neither 0 nor -1. */
export function divisor(random: Random): number {
  const value = random.chance(0.6) ? random.pick(COMMON_DIVISORS) : integer(random);
  return value === 0 || value === -1 ? 1 : value;
}

/** In C, 2147483648 is not an int. */
export function integerText(value: number): string {
  if (value === INT_MIN) return `(${INT_MIN + 1} - 1)`;
  return value < 0 ? `(${value})` : String(value);
}

function floatText(random: Random, edgeChance: number): string {
  if (random.chance(edgeChance)) return random.pick(EDGE_FLOATS);
  return random.chance(0.5) ? random.pick(PLAIN_FLOATS) : (random.fraction() * 20 - 10).toFixed(3);
}

export function literal(random: Random, type: Type): string {
  if (type === "int") return integerText(integer(random));
  const text = floatText(random, 0.06);
  return text.startsWith("-") ? `(${text})` : text;
}

export function edgeValue(random: Random, type: Type): number | string {
  if (type === "int") return random.chance(0.3) ? random.pick(EDGE_INTEGERS) : integer(random);
  return random.chance(0.25) ? random.pick([...NOT_FINITE, "-0.0"]) : floatText(random, 0.5);
}

/** A source of input values that all have one character, as the elements of a real array do. */
export function dataSource(random: Random, type: Type): () => number | string {
  if (type === "float") {
    // A NaN swallows every sum that it enters, and would hide mistakes if it were common.
    const edgeChance = random.pick([0, 0, 0, 0.1]);
    return () => (random.chance(edgeChance / 3) ? random.pick(NOT_FINITE) : floatText(random, edgeChance));
  }
  return random.pick([
    () => integer(random),
    () => integer(random),
    () => random.between(-100, 100),
    () => random.between(0, 9),
    () => random.between(-900, -10),
    () => random.between(10, 900),
    () => random.bits(),
  ]);
}
