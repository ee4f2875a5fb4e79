/** Rules for + - * / %. Those without a stated reason hold because the integers modulo 2^32 form a ring. */

import type { Builder } from "../../ir/builder";
import { compare, INT_MAX, INT_MIN } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { isIntComparison, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isNegation, isPrivate, isWithInt, rightInt } from "./match";

export function foldAdd(builder: Builder, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  if (func.isInt(rhs)) {
    const constant = func.imm(rhs);
    // x + 0  =>  x
    if (constant === 0) return lhs;
    // (x + a) + b  =>  x + (a + b)
    if (isWithInt(func, lhs, Op.Add)) return builder.withInt(Op.Add, func.lhs(lhs), rightInt(func, lhs) + constant);
    // (a - x) + b  =>  (a + b) - x
    if (func.op(lhs) === Op.Sub && func.isInt(func.lhs(lhs))) {
      return builder.binary(Op.Sub, func.int(func.imm(func.lhs(lhs)) + constant), func.rhs(lhs));
    }
    return NONE;
  }
  // x + x  =>  x * 2
  if (lhs === rhs) return builder.withInt(Op.Mul, lhs, 2);
  const folded = foldUnorderedAdd(builder, lhs, rhs);
  return folded !== NONE ? folded : foldUnorderedAdd(builder, rhs, lhs);
}

function foldUnorderedAdd(builder: Builder, one: Value, other: Value): Value {
  const { func } = builder;
  // (0 - x) + y  =>  y - x
  if (isNegation(func, one)) return builder.binary(Op.Sub, other, func.rhs(one));
  // (x - y) + y  =>  x
  if (func.op(one) === Op.Sub && func.rhs(one) === other) return func.lhs(one);
  // x * a + x  =>  x * (a + 1)
  if (isWithInt(func, one, Op.Mul) && func.lhs(one) === other) {
    return builder.withInt(Op.Mul, other, rightInt(func, one) + 1);
  }
  return NONE;
}

export function foldSub(builder: Builder, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  // x - a  =>  x + -a
  if (func.isInt(rhs)) return builder.withInt(Op.Add, lhs, -func.imm(rhs));
  // x - x  =>  0
  if (lhs === rhs) return func.int(0);
  // x - (0 - y)  =>  x + y
  if (isNegation(func, rhs)) return builder.binary(Op.Add, lhs, func.rhs(rhs));
  if (func.op(lhs) === Op.Add) {
    // (x + y) - y  =>  x, and (x + y) - x  =>  y
    if (func.rhs(lhs) === rhs) return func.lhs(lhs);
    if (func.lhs(lhs) === rhs) return func.rhs(lhs);
  }
  // x - (x - y)  =>  y
  if (func.op(rhs) === Op.Sub && func.lhs(rhs) === lhs) return func.rhs(rhs);
  // a - (x + b)  =>  (a - b) - x
  if (func.isInt(lhs) && isWithInt(func, rhs, Op.Add)) {
    return builder.binary(Op.Sub, func.int(func.imm(lhs) - rightInt(func, rhs)), func.lhs(rhs));
  }
  return NONE;
}

export function foldMul(builder: Builder, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  if (!func.isInt(rhs)) return NONE;
  const factor = func.imm(rhs);
  // x * 0  =>  0, x * 1  =>  x, and x * -1  =>  0 - x
  if (factor === 0) return rhs;
  if (factor === 1) return lhs;
  if (factor === -1) return builder.binary(Op.Sub, func.int(0), lhs);
  // (x * a) * b  =>  x * (a * b)
  if (isWithInt(func, lhs, Op.Mul))
    return builder.withInt(Op.Mul, func.lhs(lhs), Math.imul(rightInt(func, lhs), factor));
  // (x + a) * b  =>  x * b + a * b
  if (isWithInt(func, lhs, Op.Add) && isPrivate(func, lhs)) {
    return builder.withInt(Op.Add, builder.binary(Op.Mul, func.lhs(lhs), rhs), Math.imul(rightInt(func, lhs), factor));
  }
  return NONE;
}

export function foldDiv(builder: Builder, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  if (!func.isInt(rhs)) return NONE;
  const divisor = func.imm(rhs);
  // x / 1  =>  x, and x / -1  =>  0 - x
  if (divisor === 1) return lhs;
  if (divisor === -1) return builder.binary(Op.Sub, func.int(0), lhs);
  // x / INT_MIN  =>  x == INT_MIN, since every other x is smaller in magnitude.
  if (divisor === INT_MIN) return builder.emit(Op.ZeroExtend, Type.I32, builder.binary(Op.Eq, lhs, rhs));
  // x / -a  =>  0 - x / a, since division rounds toward zero.
  if (divisor < 0) return builder.binary(Op.Sub, func.int(0), builder.withInt(Op.Div, lhs, -divisor));
  // (x / a) / b  =>  x / (a * b), for positive a and b whose product fits.
  if (divisor > 0 && isWithInt(func, lhs, Op.Div) && isPrivate(func, lhs)) {
    const product = rightInt(func, lhs) * divisor;
    if (product > 0 && product <= INT_MAX) return builder.withInt(Op.Div, func.lhs(lhs), product);
  }
  return NONE;
}

export function foldRem(builder: Builder, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  // (x % y) % y  =>  x % y
  if (func.op(lhs) === Op.Rem && func.rhs(lhs) === rhs) return lhs;
  if (!func.isInt(rhs)) return NONE;
  const divisor = func.imm(rhs);
  // x % 1  =>  0
  if (divisor === 1) return func.int(0);
  // x % -a  =>  x % a, since a remainder has the sign of x.
  if (divisor < 0 && divisor !== INT_MIN) return builder.withInt(Op.Rem, lhs, -divisor);
  return NONE;
}

/** Operations on i64 and pointers. A result folds only if it fits the 32 bits that a constant has. */
export function foldWide(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  if (op === Op.Truncate) {
    if (func.op(lhs) === Op.SignExtend || func.op(lhs) === Op.ZeroExtend) return func.lhs(lhs);
    return func.isInt(lhs) ? func.int(func.imm(lhs)) : NONE;
  }
  if (rhs === NONE) {
    return func.isInt(lhs) && (op === Op.SignExtend || func.imm(lhs) >= 0) ? func.int(func.imm(lhs), Type.I64) : NONE;
  }
  if (!func.isInt(rhs))
    return func.isInt(lhs) && (op === Op.Add || op === Op.Mul) ? builder.binary(op, rhs, lhs) : NONE;
  const right = func.imm(rhs);
  if (func.isInt(lhs)) {
    const left = func.imm(lhs);
    if (isIntComparison(op)) return func.bool(compare(op, left, right));
    const exact = op === Op.Add ? left + right : op === Op.Sub ? left - right : op === Op.Mul ? left * right : NaN;
    return (exact | 0) === exact ? func.int(exact, Type.I64) : NONE;
  }
  const isIdentity = op === Op.Mul ? right === 1 : right === 0 && (op === Op.Add || op === Op.Sub);
  return isIdentity ? lhs : NONE;
}
