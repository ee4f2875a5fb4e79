/** Rules for bitwise operations (on integers and truth values), shifts, minimum and maximum. */

import type { Builder } from "../../ir/builder";
import { evaluate, INT_MAX, INT_MIN } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { isIntComparison, negated, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isWithInt, rightInt } from "./match";

export function foldBitwise(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  const type = func.type(lhs);
  // x & x  =>  x, x | x  =>  x, and x ^ x  =>  0
  if (lhs === rhs) return op === Op.Xor ? func.int(0, type) : lhs;
  if (!func.isInt(rhs)) return NONE;

  const constant = func.imm(rhs);
  // x & 0  =>  0, x | 0  =>  x, and x ^ 0  =>  x
  if (constant === 0) return op === Op.And ? rhs : lhs;
  if (constant === (type === Type.I1 ? 1 : -1)) {
    // x & ones  =>  x, and x | ones  =>  ones
    if (op !== Op.Xor) return op === Op.And ? lhs : rhs;
    // not (x < y)  =>  x >= y, and so on. Of float comparisons only == and != are opposites, because of NaN.
    const test = func.op(lhs);
    if (isIntComparison(test)) return builder.binary(negated(test), func.lhs(lhs), func.rhs(lhs));
    if (test === Op.FEq || test === Op.FNe) {
      return builder.binary(test === Op.FEq ? Op.FNe : Op.FEq, func.lhs(lhs), func.rhs(lhs));
    }
  }
  return mergeConstants(builder, op, lhs, constant);
}

/** (x op a) op b  =>  x op (a op b), for an associative op. */
function mergeConstants(builder: Builder, op: Op, lhs: Value, constant: number): Value {
  const { func } = builder;
  const merged = isWithInt(func, lhs, op) ? evaluate(op, rightInt(func, lhs), constant) : undefined;
  return merged === undefined ? NONE : builder.withInt(op, func.lhs(lhs), merged);
}

export function foldShift(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  if (!func.isInt(rhs)) return NONE;
  // x >> 0  =>  x
  if (func.imm(rhs) === 0) return lhs;
  if (!isWithInt(func, lhs, op)) return NONE;
  // (x >> a) >> b  =>  x >> (a + b). Past 31, only zeros or copies of the sign are left.
  const count = rightInt(func, lhs) + func.imm(rhs);
  return count < 32 || op === Op.Sar ? builder.withInt(op, func.lhs(lhs), Math.min(count, 31)) : func.int(0);
}

export function foldMinMax(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  // min(x, x)  =>  x, and min(x, INT_MAX)  =>  x
  if (lhs === rhs || func.isIntOf(rhs, op === Op.Min ? INT_MAX : INT_MIN)) return lhs;
  return func.isInt(rhs) ? mergeConstants(builder, op, lhs, func.imm(rhs)) : NONE;
}
