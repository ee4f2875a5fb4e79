/** Shapes that several rules look for. */

import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";

/** Whether `value` is `x op constant`. */
export function isWithInt(func: Func, value: Value, op: Op): boolean {
  return func.op(value) === op && func.isInt(func.rhs(value));
}

/** The constant of `x op constant`. */
export function rightInt(func: Func, value: Value): number {
  return func.imm(func.rhs(value));
}

/** Whether `value` is `0 - x`. */
export function isNegation(func: Func, value: Value): boolean {
  return func.op(value) === Op.Sub && func.isIntOf(func.lhs(value), 0);
}

/** Whether rewriting the one user of `value`, present or to come, leaves it dead. */
export function isPrivate(func: Func, value: Value): boolean {
  const use = func.firstUse(value);
  return use === NO_USE || func.nextUse(use) === NO_USE;
}
