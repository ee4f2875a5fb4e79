/**
 * Sparse conditional propagation of constants and ranges. Values with one possible result become constants, which
 * decides branches, and operations get cheaper where their operands' ranges allow it.
 */

import { dividendOf, Range } from "../../analysis/range";
import { Ranges } from "../../analysis/ranges";
import { exactLog2, INT_MAX, INT_MIN } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { hasEffect, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Folder } from "../fold/folder";
import { isWithInt, rightInt } from "../fold/match";

export function propagateRanges(func: Func): void {
  const rewriter = new Rewriter(func);
  rewriter.ranges.run((value) => rewriter.visit(value));
}

class Rewriter {
  readonly ranges: Ranges;
  private readonly folder: Folder;
  private readonly left = new Range();
  private readonly right = new Range();

  constructor(private readonly func: Func) {
    this.ranges = new Ranges(func);
    this.folder = new Folder(func);
  }

  visit(value: Value): void {
    const { func, ranges, left } = this;
    const op = func.op(value);
    const type = func.type(value);
    if ((type === Type.I32 || type === Type.I1) && ranges.of(value, left).isConstant) {
      func.replaceUses(value, func.int(left.low, type));
      if (!hasEffect(op)) func.remove(value);
      return;
    }
    if (op === Op.Phi) return;
    for (let index = func.operandCount(value) - 1; index >= 0; index--) {
      const operand = func.operand(value, index);
      if (func.type(operand) !== Type.I32 || func.isInt(operand) || !ranges.of(operand, left).isConstant) continue;
      // `i + 1` stays as it is, or a counter that was just compared would stop being one.
      if (op !== Op.Add || func.op(operand) !== Op.Phi) func.setOperand(value, index, func.int(left.low));
    }
    const isCandidate = type === Type.I32 && op >= Op.Div && op <= Op.Max;
    const simpler = isCandidate ? this.simplify(value, op, func.lhs(value), func.rhs(value)) : NONE;
    if (simpler === NONE) return;
    ranges.inherit(simpler, value);
    func.replace(value, simpler);
  }

  private simplify(value: Value, op: Op, lhs: Value, rhs: Value): Value {
    const left = this.ranges.of(lhs, this.left);
    const right = this.ranges.of(rhs, this.right);
    this.folder.before(value);
    if (op === Op.Min || op === Op.Max) {
      if (left.high <= right.low) return op === Op.Min ? lhs : rhs;
      return right.high <= left.low ? (op === Op.Min ? rhs : lhs) : NONE;
    }
    if (op === Op.And && left.low >= 0 && right.isConstant) {
      // Neither the sign bit nor any bit above the highest can be set.
      const possible = 2 ** (32 - Math.clz32(left.high)) - 1;
      if ((right.low & possible) === possible) return lhs;
      return right.low < 0 ? this.folder.withInt(Op.And, lhs, right.low & INT_MAX) : NONE;
    }
    if (op !== Op.Div && op !== Op.Rem) return NONE;
    if (op === Op.Rem && left.high < right.low && -left.low < right.low) return lhs;
    const known = this.func.imm(value) | dividendOf(left, right);
    if (known !== this.func.imm(value)) this.func.setImm(value, known);
    if (!right.isConstant || right.low <= 1) return NONE;
    return op === Op.Div ? this.simplifyQuotient(lhs, right.low) : this.simplifyRemainder(lhs, right.low);
  }

  private simplifyQuotient(dividend: Value, divisor: number): Value {
    const { func, left, folder } = this;
    // (x * a) / b  =>  x * (a / b), if b divides a and the product did not wrap.
    if (isWithInt(func, dividend, Op.Mul) && rightInt(func, dividend) % divisor === 0) {
      const factor = rightInt(func, dividend);
      const { low, high } = this.ranges.of(func.lhs(dividend), this.right);
      if (Math.min(low * factor, high * factor) >= INT_MIN && Math.max(low * factor, high * factor) <= INT_MAX) {
        return folder.withInt(Op.Mul, func.lhs(dividend), factor / divisor);
      }
    }
    // A shift rounds down, which is the same as toward zero if x is not negative or the division is exact.
    const shift = exactLog2(divisor);
    return shift > 0 && (left.low >= 0 || left.zeros >= shift) ? folder.withInt(Op.Sar, dividend, shift) : NONE;
  }

  private simplifyRemainder(dividend: Value, divisor: number): Value {
    const { func, left, folder } = this;
    const shift = exactLog2(divisor);
    if (shift > 0 && left.zeros >= shift) return func.int(0);
    return shift > 0 && left.low >= 0 ? folder.withInt(Op.And, dividend, divisor - 1) : NONE;
  }
}
