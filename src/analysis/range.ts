/** What is known of an i32 or a truth value, and how each operation transforms that. */

import { evaluate, INT_MAX, INT_MIN } from "../ir/evaluate";
import { grown, ints } from "../ir/memory";
import { Dividend, Op } from "../ir/opcodes";
import { Type } from "../ir/types";

/** A value lies in `low..high`, and its lowest `zeros` bits are 0. Ranges are reused, to keep the analysis cheap. */
export class Range {
  low = INT_MIN;
  high = INT_MAX;
  zeros = 0;

  get isConstant(): boolean {
    return this.low === this.high;
  }

  /** Bounds beyond an i32 mean that the operation may wrap, and then it may give anything. */
  set(low: number, high: number, zeros: number): this {
    const fits = low >= INT_MIN && high <= INT_MAX;
    this.low = fits ? low | 0 : INT_MIN;
    this.high = fits ? high | 0 : INT_MAX;
    this.zeros = Math.min(zeros, 32);
    return this;
  }

  setConstant(value: number): this {
    return this.set(value, value, value === 0 ? 32 : 31 - Math.clz32(value & -value));
  }

  setUnknown(): this {
    return this.set(INT_MIN, INT_MAX, 0);
  }

  /** Every value of a type. */
  setAny(type: Type): this {
    return type === Type.I1 ? this.set(0, 1, 0) : this.setUnknown();
  }

  /** Grows to include `other`. */
  join(other: Range): this {
    return this.set(Math.min(this.low, other.low), Math.max(this.high, other.high), Math.min(this.zeros, other.zeros));
  }

  /** Takes in that `this op other` holds. A condition that cannot hold leaves the range as it is. */
  assume(op: Op, other: Range): void {
    let { low, high } = this;
    if (op === Op.Lt || op === Op.Le || op === Op.Eq) high = Math.min(high, other.high - (op === Op.Lt ? 1 : 0));
    if (op === Op.Gt || op === Op.Ge || op === Op.Eq) low = Math.max(low, other.low + (op === Op.Gt ? 1 : 0));
    if (op === Op.Ne && other.isConstant) {
      if (low === other.low) low++;
      if (high === other.low) high--;
    }
    if (low <= high) this.set(low, high, this.zeros);
  }

  /** Becomes the range of `lhs op rhs`. */
  setResult(op: Op, lhs: Range, rhs: Range): this {
    const exact = lhs.isConstant && rhs.isConstant ? evaluate(op, lhs.low, rhs.low) : undefined;
    if (exact !== undefined) return this.setConstant(exact);
    const zeros = Math.min(lhs.zeros, rhs.zeros);
    switch (op) {
      case Op.Add:
        return this.set(lhs.low + rhs.low, lhs.high + rhs.high, zeros);
      case Op.Sub:
        return this.set(lhs.low - rhs.high, lhs.high - rhs.low, zeros);
      case Op.Mul:
        return this.setCorners(
          lhs.low * rhs.low,
          lhs.low * rhs.high,
          lhs.high * rhs.low,
          lhs.high * rhs.high,
          lhs.zeros + rhs.zeros,
        );
      case Op.Div:
        return this.setQuotient(lhs, rhs);
      case Op.Rem: {
        const largest = Math.max(Math.abs(rhs.low), Math.abs(rhs.high), 1) - 1;
        return this.set(Math.min(0, Math.max(lhs.low, -largest)), Math.max(0, Math.min(lhs.high, largest)), zeros);
      }
      case Op.Min:
        return this.set(Math.min(lhs.low, rhs.low), Math.min(lhs.high, rhs.high), zeros);
      case Op.Max:
        return this.set(Math.max(lhs.low, rhs.low), Math.max(lhs.high, rhs.high), zeros);
      default:
        return op >= Op.Eq && op <= Op.UGe ? this.setOutcome(op, lhs, rhs) : this.setBitwise(op, lhs, rhs);
    }
  }

  private setCorners(first: number, second: number, third: number, fourth: number, zeros: number): this {
    return this.set(Math.min(first, second, third, fourth), Math.max(first, second, third, fourth), zeros);
  }

  private setQuotient({ low, high }: Range, divisor: Range): this {
    if (divisor.low < 0 || divisor.high === 0) {
      const largest = Math.max(Math.abs(low), Math.abs(high));
      return this.set(-largest, largest, 0);
    }
    const least = Math.max(divisor.low, 1);
    return this.setCorners(
      (low / least) | 0,
      (low / divisor.high) | 0,
      (high / least) | 0,
      (high / divisor.high) | 0,
      0,
    );
  }

  private setBitwise(op: Op, lhs: Range, rhs: Range): this {
    if (op === Op.And) {
      if (rhs.low >= 0 && rhs.high < 2 ** lhs.zeros) return this.setConstant(0);
      const zeros = Math.max(lhs.zeros, rhs.zeros);
      if (lhs.low < 0 && rhs.low < 0) return this.set(INT_MIN, INT_MAX, zeros);
      if (lhs.low >= 0 && rhs.isConstant) return this.set(0, Math.min(lhs.high, rhs.low & INT_MAX), zeros);
      return this.set(0, Math.min(lhs.low < 0 ? INT_MAX : lhs.high, rhs.low < 0 ? INT_MAX : rhs.high), zeros);
    }
    if ((op === Op.Or || op === Op.Xor) && lhs.low >= 0 && rhs.low >= 0) {
      const ones = 2 ** (32 - Math.clz32(lhs.high | rhs.high)) - 1;
      return this.set(op === Op.Or ? Math.max(lhs.low, rhs.low) : 0, ones, Math.min(lhs.zeros, rhs.zeros));
    }
    if (rhs.isConstant && (op === Op.Sar || (op === Op.Shr && lhs.low >= 0))) {
      return this.set(lhs.low >> rhs.low, lhs.high >> rhs.low, 0);
    }
    return this.setUnknown();
  }

  private setOutcome(op: Op, lhs: Range, rhs: Range): this {
    if (op >= Op.ULt)
      return lhs.low >= 0 && rhs.low >= 0 ? this.setOutcome(op - Op.ULt + Op.Lt, lhs, rhs) : this.set(0, 1, 0);
    const canBeLess = lhs.low < rhs.high;
    const canBeGreater = lhs.high > rhs.low;
    const canBeEqual = lhs.low <= rhs.high && rhs.low <= lhs.high;
    const ifLess = op === Op.Ne || op === Op.Lt || op === Op.Le;
    const ifGreater = op === Op.Ne || op === Op.Gt || op === Op.Ge;
    const ifEqual = op === Op.Eq || op === Op.Le || op === Op.Ge;
    const canHold = (canBeLess && ifLess) || (canBeGreater && ifGreater) || (canBeEqual && ifEqual);
    const canFail = (canBeLess && !ifLess) || (canBeGreater && !ifGreater) || (canBeEqual && !ifEqual);
    return this.set(canFail ? 0 : 1, canHold ? 1 : 0, 0);
  }
}

/** The `Dividend` bits that hold for a division with these operands. */
export function dividendOf({ low, high }: Range, divisor: Range): number {
  const isSmall = divisor.isConstant && high < 2 * divisor.low && -low < 2 * divisor.low;
  return (low >= 0 ? Dividend.NonNegative : 0) | (isSmall ? Dividend.Small : 0);
}

/** Ranges stored by number. */
export class RangeTable {
  /** Low, high and zeros in turn. */
  private bounds: Int32Array;

  constructor(expectedKeys: number) {
    this.bounds = ints(expectedKeys * 3);
  }

  /** An entry that was never written reads as unknown: the bounds are stored relative to the extremes. */
  read(key: number, into: Range): Range {
    const { bounds } = this;
    if (key * 3 >= bounds.length) return into.setUnknown();
    into.low = bounds[key * 3] ^ INT_MIN;
    into.high = bounds[key * 3 + 1] ^ INT_MAX;
    into.zeros = bounds[key * 3 + 2];
    return into;
  }

  write(key: number, range: Range): void {
    if (key * 3 >= this.bounds.length) this.bounds = grown(this.bounds, key * 3 + 3);
    const { bounds } = this;
    bounds[key * 3] = range.low ^ INT_MIN;
    bounds[key * 3 + 1] = range.high ^ INT_MAX;
    bounds[key * 3 + 2] = range.zeros;
  }
}
