/** Which constants AArch64 instructions can hold. A 64-bit constant is given as the i32 that extends to it. */

import { isVector, Type } from "../../ir/types";

export const VECTOR_BYTES = 16;

const TWELVE_BITS = 0xfff;

/** Whether the type takes a 64-bit register. */
export function isWide(type: Type): boolean {
  return type === Type.I64 || type === Type.Ptr || type === Type.F64;
}

export function bytesOf(type: Type): number {
  if (isVector(type)) return VECTOR_BYTES;
  return isWide(type) ? 8 : 4;
}

/** For `add`, `sub` and `cmp`: twelve bits, shifted by twelve or not. */
export function isArithmeticImmediate(value: number): boolean {
  return value >= 0 && ((value & ~TWELVE_BITS) === 0 || (value & ~(TWELVE_BITS << 12)) === 0);
}

/** Whether the set bits are all next to each other. */
function isRun(bits: number): boolean {
  return bits !== 0 && (((bits | (bits - 1)) + 1) & bits) === 0;
}

/** For `and`, `orr`, `eor` and `tst`: a repeated element that is a rotated run of ones. */
export function isLogicalImmediate(value: number, type: Type): boolean {
  if (value === 0 || value === -1) return false;
  // The upper half of a wide one is all sign, so nothing in it repeats.
  if (isWide(type)) return isRun(value < 0 ? ~value : value);
  let mask = -1;
  for (let half = 16; half >= 2 && ((value ^ (value >>> half)) & ((1 << half) - 1)) === 0; half >>= 1) {
    mask = (1 << half) - 1;
  }
  return isRun(value & mask) || isRun(~value & mask);
}

/** Whether one `mov` makes the value. */
export function isMoveImmediate(value: number, type: Type): boolean {
  const bits = value < 0 && isWide(type) ? ~value : value;
  const isOneHalf = (word: number): boolean => word >>> 16 === 0 || (word & 0xffff) === 0;
  return isOneHalf(bits) || (!isWide(type) && isOneHalf(~bits)) || isLogicalImmediate(value, type);
}

/** For `fmov`: a sign, four bits of fraction, and an exponent from -3 to 4. */
export function isFloatImmediate(bits: number): boolean {
  const exponent = ((bits >>> 23) & 0xff) - 127;
  return (bits & 0x7ffff) === 0 && exponent >= -3 && exponent <= 4;
}

/** For `movi` and `mvni`: how far one byte must be shifted to give the value, or -1. */
export function byteShiftOf(value: number): number {
  for (let shift = 0; shift < 32; shift += 8) if ((value & ~(0xff << shift)) === 0) return shift;
  return -1;
}

/** Nine signed bits: an unscaled offset, or the step of a single access. */
export function isShortOffset(offset: number): boolean {
  return offset >= -256 && offset < 256;
}

export function isAccessOffset(offset: number, bytes: number): boolean {
  return isShortOffset(offset) || (offset >= 0 && offset % bytes === 0 && offset <= TWELVE_BITS * bytes);
}

/** Seven signed bits, scaled by the size of one of the two. */
export function isPairOffset(offset: number, bytes: number): boolean {
  return offset % bytes === 0 && offset >= -64 * bytes && offset < 64 * bytes;
}
