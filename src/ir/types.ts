/** The types of IR values. */

export enum Type {
  Void,
  /** A truth value. It is never stored, passed or returned. */
  I1,
  I32,
  /** Only on targets with 64-bit pointers. */
  I64,
  Ptr,
  F32,
  /** Only as an argument of a variadic call. */
  F64,
  /** As many i32 lanes as the target's vectors hold. Also a mask, with each lane 0 or -1. */
  VI32,
  VF32,
}

export const TYPE_NAMES: readonly string[] = ["void", "i1", "i32", "i64", "ptr", "f32", "f64", "vi32", "vf32"];

/** The size of an `int`, a `float` and so of every array element and vector lane. */
export const WORD_BYTES = 4;

export function isVector(type: Type): boolean {
  return type >= Type.VI32;
}

export function isFloat(type: Type): boolean {
  return type === Type.F32 || type === Type.F64 || type === Type.VF32;
}

/** The vector type whose lanes hold `type`. Truth values become masks. */
export function vectorOf(type: Type): Type {
  return type === Type.F32 ? Type.VF32 : Type.VI32;
}

export function laneOf(type: Type): Type {
  return type === Type.VF32 ? Type.F32 : Type.I32;
}

const floatView = new Float32Array(1);
const bitsView = new Int32Array(floatView.buffer);

/** The bits of `value` rounded to single precision. Every NaN gets the same bits, whatever the host. */
export function bitsOfFloat(value: number): number {
  if (Number.isNaN(value)) return 0x7fc00000;
  floatView[0] = value;
  return bitsView[0];
}

export function floatOfBits(bits: number): number {
  bitsView[0] = bits;
  return floatView[0];
}
