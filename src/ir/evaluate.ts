/** What the scalar opcodes compute. Operands and results are bits: an i32, a truth value, or the bits of an f32. */

import { Op } from "./opcodes";
import { bitsOfFloat, floatOfBits } from "./types";

export const INT_MIN = -0x80000000;
export const INT_MAX = 0x7fffffff;

/** Undefined where the operation is, where the target decides, and for opcodes that are not 32-bit arithmetic. */
export function evaluate(op: Op, lhs: number, rhs: number): number | undefined {
  switch (op) {
    case Op.Add:
      return (lhs + rhs) | 0;
    case Op.Sub:
      return (lhs - rhs) | 0;
    case Op.Mul:
      return Math.imul(lhs, rhs);
    case Op.MulHigh:
      // Split in halves, every product is exact as a double.
      return Math.floor(((lhs >> 16) * rhs + Math.floor(((lhs & 0xffff) * rhs) / 0x10000)) / 0x10000) | 0;
    case Op.Div:
      return isDivisible(lhs, rhs) ? (lhs / rhs) | 0 : undefined;
    case Op.Rem:
      return isDivisible(lhs, rhs) ? (lhs % rhs) | 0 : undefined;
    case Op.And:
      return lhs & rhs;
    case Op.Or:
      return lhs | rhs;
    case Op.Xor:
      return lhs ^ rhs;
    case Op.Shl:
      return lhs << rhs;
    case Op.Sar:
      return lhs >> rhs;
    case Op.Shr:
      return (lhs >>> rhs) | 0;
    case Op.Min:
      return Math.min(lhs, rhs);
    case Op.Max:
      return Math.max(lhs, rhs);
    case Op.ZeroExtend:
    case Op.Bitcast:
      return lhs;
    case Op.IntToFloat:
      return bitsOfFloat(lhs);
    default:
      if (op >= Op.Eq && op <= Op.UGe) return compare(op, lhs, rhs) ? 1 : 0;
      return evaluateFloat(op, floatOfBits(lhs), floatOfBits(rhs));
  }
}

function isDivisible(lhs: number, rhs: number): boolean {
  return rhs !== 0 && !(lhs === INT_MIN && rhs === -1);
}

export function compare(op: Op, lhs: number, rhs: number): boolean {
  switch (op) {
    case Op.Eq:
      return lhs === rhs;
    case Op.Ne:
      return lhs !== rhs;
    case Op.Lt:
      return lhs < rhs;
    case Op.Le:
      return lhs <= rhs;
    case Op.Gt:
      return lhs > rhs;
    case Op.Ge:
      return lhs >= rhs;
    default:
      // Flipping the sign bit turns the unsigned order into the signed one.
      return compare(op - Op.ULt + Op.Lt, lhs ^ INT_MIN, rhs ^ INT_MIN);
  }
}

/** A double holds over twice a float's digits, so rounding its sum, product or quotient again is still exact. */
function evaluateFloat(op: Op, lhs: number, rhs: number): number | undefined {
  switch (op) {
    case Op.FAdd:
      return bitsOfFloat(lhs + rhs);
    case Op.FSub:
      return bitsOfFloat(lhs - rhs);
    case Op.FMul:
      return bitsOfFloat(lhs * rhs);
    case Op.FDiv:
      return bitsOfFloat(lhs / rhs);
    case Op.FNeg:
      return bitsOfFloat(-lhs);
    case Op.FEq:
      return lhs === rhs ? 1 : 0;
    case Op.FNe:
      return lhs !== rhs ? 1 : 0;
    case Op.FLt:
      return lhs < rhs ? 1 : 0;
    case Op.FLe:
      return lhs <= rhs ? 1 : 0;
    case Op.FloatToInt:
      return lhs >= INT_MIN && lhs <= INT_MAX ? lhs | 0 : undefined;
    default:
      return undefined;
  }
}

/** k if `value` is 2^k and positive, else -1. */
export function exactLog2(value: number): number {
  return value > 0 && (value & (value - 1)) === 0 ? 31 - Math.clz32(value) : -1;
}
