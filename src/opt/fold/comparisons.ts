/** Rules for comparisons of i32s. */

import type { Builder } from "../../ir/builder";
import { compare, exactLog2, INT_MAX, INT_MIN } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { Op, swapped } from "../../ir/opcodes";
import { isWithInt, rightInt } from "./match";

export function foldComparison(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  // x < x  =>  0 < 0
  if (lhs === rhs) return func.bool(compare(op, 0, 0));
  // a < x  =>  x > a
  if (func.isInt(lhs)) return builder.binary(swapped(op), rhs, lhs);
  if (!func.isInt(rhs)) return NONE;

  const constant = func.imm(rhs);
  // x <= a  =>  x < a + 1, and x >= a  =>  x > a - 1, unless the bound is the last int.
  if (op === Op.Le) return constant === INT_MAX ? func.bool(true) : builder.withInt(Op.Lt, lhs, constant + 1);
  if (op === Op.Ge) return constant === INT_MIN ? func.bool(true) : builder.withInt(Op.Gt, lhs, constant - 1);

  // zext(c) op a, and (c ? a : b) op d, depend on c alone.
  if (func.op(lhs) === Op.ZeroExtend) {
    return byCondition(builder, func.lhs(lhs), compare(op, 1, constant), compare(op, 0, constant));
  }
  if (isWithInt(func, lhs, Op.Select) && func.isInt(func.operand(lhs, 2))) {
    const ifFalse = compare(op, func.imm(func.operand(lhs, 2)), constant);
    return byCondition(builder, func.lhs(lhs), compare(op, rightInt(func, lhs), constant), ifFalse);
  }
  return op === Op.Eq || op === Op.Ne ? foldEquality(builder, op, lhs, constant) : NONE;
}

function byCondition(builder: Builder, condition: Value, ifTrue: boolean, ifFalse: boolean): Value {
  if (ifTrue === ifFalse) return builder.func.bool(ifTrue);
  return ifTrue ? condition : builder.not(condition);
}

function foldEquality(builder: Builder, op: Op, lhs: Value, constant: number): Value {
  const { func } = builder;
  // x - y == 0  =>  x == y
  if (func.op(lhs) === Op.Sub && constant === 0) return builder.binary(op, func.lhs(lhs), func.rhs(lhs));
  // (x & 1) == 1  =>  (x & 1) != 0
  if (constant === 1 && func.op(lhs) === Op.And && func.isIntOf(func.rhs(lhs), 1)) {
    return builder.withInt(op === Op.Eq ? Op.Ne : Op.Eq, lhs, 0);
  }
  if (isWithInt(func, lhs, Op.Rem) && exactLog2(rightInt(func, lhs)) > 0) {
    const low = rightInt(func, lhs) - 1;
    // x % 2^k == 0  =>  the low bits of x are 0
    if (constant === 0) return builder.withInt(op, builder.withInt(Op.And, func.lhs(lhs), low), 0);
    // x % 2^k == a  =>  the low bits are a and the sign bit is clear, for a positive a.
    if (constant > 0) return builder.withInt(op, builder.withInt(Op.And, func.lhs(lhs), low | INT_MIN), constant);
  }
  return NONE;
}
