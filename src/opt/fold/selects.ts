/** Rules for scalar selects. */

import type { Builder } from "../../ir/builder";
import { INT_MAX } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isPrivate, isWithInt } from "./match";

export function foldSelect(builder: Builder, condition: Value, ifTrue: Value, ifFalse: Value): Value {
  const { func } = builder;
  if (func.isInt(condition)) return func.imm(condition) !== 0 ? ifTrue : ifFalse;
  if (ifTrue === ifFalse) return ifTrue;
  // !c ? x : y  =>  c ? y : x
  if (isWithInt(func, condition, Op.Xor)) return builder.select(func.lhs(condition), ifFalse, ifTrue);
  // c ? (d ? x : y) : y  =>  c & d ? x : y, and c ? x : (d ? x : y)  =>  c | d ? x : y
  if (func.op(ifTrue) === Op.Select && func.operand(ifTrue, 2) === ifFalse && isPrivate(func, ifTrue)) {
    return builder.select(builder.binary(Op.And, condition, func.lhs(ifTrue)), func.rhs(ifTrue), ifFalse);
  }
  if (func.op(ifFalse) === Op.Select && func.rhs(ifFalse) === ifTrue && isPrivate(func, ifFalse)) {
    return builder.select(builder.binary(Op.Or, condition, func.lhs(ifFalse)), ifTrue, func.operand(ifFalse, 2));
  }
  if (func.type(ifTrue) === Type.I1) return foldTruthSelect(builder, condition, ifTrue, ifFalse);
  return func.type(ifTrue) === Type.I32 ? foldIntSelect(builder, condition, ifTrue, ifFalse) : NONE;
}

/** c ? x : y  =>  c & x | !c & y, which folds further when either is constant. */
function foldTruthSelect(builder: Builder, condition: Value, ifTrue: Value, ifFalse: Value): Value {
  const { func } = builder;
  if (func.isIntOf(ifTrue, 1)) return builder.binary(Op.Or, condition, ifFalse);
  if (func.isIntOf(ifFalse, 1)) return builder.binary(Op.Or, builder.not(condition), ifTrue);
  const otherwise = builder.binary(Op.And, builder.not(condition), ifFalse);
  return builder.binary(Op.Or, builder.binary(Op.And, condition, ifTrue), otherwise);
}

function foldIntSelect(builder: Builder, condition: Value, ifTrue: Value, ifFalse: Value): Value {
  const { func } = builder;
  // c ? x + 1 : x  =>  x + zext(c), and c ? x : x + 1  =>  x + zext(!c)
  if (isSuccessor(func, ifTrue, ifFalse)) {
    return builder.binary(Op.Add, ifFalse, builder.emit(Op.ZeroExtend, Type.I32, condition));
  }
  if (isSuccessor(func, ifFalse, ifTrue)) {
    return builder.binary(Op.Add, ifTrue, builder.emit(Op.ZeroExtend, Type.I32, builder.not(condition)));
  }

  const test = func.op(condition);
  if (test < Op.Eq || test > Op.Ge) return NONE;
  const left = func.lhs(condition);
  const right = func.rhs(condition);
  if (ifTrue !== left && ifFalse !== left) return NONE;
  const other = ifTrue === left ? ifFalse : ifTrue;
  // x == y ? x : y  =>  y, and x != y ? x : y  =>  x
  if (test === Op.Eq || test === Op.Ne) return other !== right ? NONE : test === Op.Eq ? ifFalse : ifTrue;
  // x < y ? x : y  =>  min(x, y), and so on. With constants, x < a is also x <= a - 1.
  const isLess = test === Op.Lt || test === Op.Le;
  const isNeighbour =
    test === Op.Lt ? isSuccessor(func, right, other) : test === Op.Gt && isSuccessor(func, other, right);
  if (other !== right && !(isNeighbour && func.isInt(right))) return NONE;
  return builder.binary(isLess === (ifTrue === left) ? Op.Min : Op.Max, left, other);
}

/** Whether `value` is `base + 1`; for constants, without wrapping. */
function isSuccessor(func: Func, value: Value, base: Value): boolean {
  if (func.isInt(base)) {
    return func.imm(base) !== INT_MAX && func.isIntOf(value, func.imm(base) + 1);
  }
  return func.op(value) === Op.Add && func.lhs(value) === base && func.isIntOf(func.rhs(value), 1);
}
