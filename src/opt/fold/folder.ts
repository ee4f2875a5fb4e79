/**
 * A builder that simplifies what it is asked for. Every rule shrinks the code or moves it toward one normal form:
 * constants on the right and outermost, no subtraction of a constant, strict comparisons with constants, and constant
 * subscripts in the offsets of loads and stores.
 */

import { Builder } from "../../ir/builder";
import { evaluate } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { isCommutative, isIntComparison, Op } from "../../ir/opcodes";
import { isVector, Type } from "../../ir/types";
import { foldAccess, foldIndex } from "./addresses";
import { foldAdd, foldDiv, foldMul, foldRem, foldSub, foldWide } from "./arithmetic";
import { foldBitwise, foldMinMax, foldShift } from "./bits";
import { foldComparison } from "./comparisons";
import { foldFloat } from "./floats";
import { foldSelect } from "./selects";

export class Folder extends Builder {
  override emit(op: Op, type: Type, first = NONE, second = NONE, third = NONE, imm = 0): Value {
    const folded = this.fold(op, type, first, second, third, imm);
    return folded !== NONE ? folded : super.emit(op, type, first, second, third, imm);
  }

  /** Something simpler that can replace an existing instruction, or `NONE`. New instructions go just ahead of it. */
  simplify(value: Value): Value {
    const func = this.func;
    const count = func.operandCount(value);
    if (count === 0 || count > 3) return NONE;
    const second = count > 1 ? func.rhs(value) : NONE;
    const third = count > 2 ? func.operand(value, 2) : NONE;
    return this.before(value).fold(func.op(value), func.type(value), func.lhs(value), second, third, func.imm(value));
  }

  private fold(op: Op, type: Type, lhs: Value, rhs: Value, third: Value, imm: number): Value {
    const func = this.func;
    if (op >= Op.Select) {
      if (op === Op.Index) return foldIndex(this, lhs, rhs, imm);
      if (op === Op.Select) return isVector(type) ? NONE : foldSelect(this, lhs, rhs, third);
      const isAccess = op === Op.Load || op === Op.Store || op === Op.MaskedLoad || op === Op.MaskedStore;
      return isAccess ? foldAccess(this, op, type, lhs, rhs, third, imm) : NONE;
    }
    if (op <= Op.Phi || isVector(type)) return NONE;

    const operandType = func.type(lhs);
    if (type === Type.I64 || operandType === Type.I64 || operandType === Type.Ptr) return foldWide(this, op, lhs, rhs);
    if (func.isConstant(lhs)) {
      if (rhs === NONE || func.isConstant(rhs)) {
        const bits = evaluate(op, func.imm(lhs), func.imm(rhs));
        return bits === undefined ? NONE : func.fromBits(type, bits);
      }
      if (isCommutative(op)) return this.emit(op, type, rhs, lhs);
    }
    return this.applyRules(op, lhs, rhs);
  }

  private applyRules(op: Op, lhs: Value, rhs: Value): Value {
    switch (op) {
      case Op.Add:
        return foldAdd(this, lhs, rhs);
      case Op.Sub:
        return foldSub(this, lhs, rhs);
      case Op.Mul:
        return foldMul(this, lhs, rhs);
      case Op.Div:
        return foldDiv(this, lhs, rhs);
      case Op.Rem:
        return foldRem(this, lhs, rhs);
      case Op.And:
      case Op.Or:
      case Op.Xor:
        return foldBitwise(this, op, lhs, rhs);
      case Op.Shl:
      case Op.Sar:
      case Op.Shr:
        return foldShift(this, op, lhs, rhs);
      case Op.Min:
      case Op.Max:
        return foldMinMax(this, op, lhs, rhs);
      default:
        return isIntComparison(op) ? foldComparison(this, op, lhs, rhs) : foldFloat(this, op, lhs, rhs);
    }
  }
}
