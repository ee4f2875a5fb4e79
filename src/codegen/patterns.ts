/** Questions about IR values that the selection of several targets asks. */

import type { Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { WORD_BYTES } from "../ir/types";
import type { Selector } from "./selector";

/** How far outside its object an offset may point and still be sure to fit beside the object's own address. */
const OBJECT_MARGIN = 1 << 16;

export function fitsInt32(number: number): boolean {
  return (number | 0) === number;
}

export function isNonNegative(selector: Selector, value: Value): boolean {
  const { func } = selector;
  const op = func.op(value);
  if (op === Op.ZeroExtend) return true;
  if (op !== Op.And && op !== Op.Shr && op !== Op.Max) return false;
  return func.isInt(func.rhs(value)) && func.imm(func.rhs(value)) >= (op === Op.Shr ? 1 : 0);
}

/** Whether a truth value is the opposite of its left operand, and is best replaced by a test of that. */
export function isNegation(selector: Selector, truth: Value): boolean {
  const { func } = selector;
  return func.op(truth) === Op.Xor && func.isIntOf(func.rhs(truth), 1) && selector.isInSameLoop(truth);
}

/** The size of the global or slot at `base`, or -1 for any other pointer. */
export function objectBytes({ func, locals }: Selector, base: Value): number {
  if (func.op(base) === Op.Global) return func.module.global(func.imm(base)).words * WORD_BYTES;
  return func.op(base) === Op.Slot ? locals.sizeOf(base) : -1;
}

/** Whether `base` is a global or slot, and `offset` can be added to its address at compile time. */
export function isNearObject(selector: Selector, base: Value, offset: number): boolean {
  const bytes = objectBytes(selector, base);
  return bytes >= 0 && offset > -OBJECT_MARGIN && offset < bytes + OBJECT_MARGIN;
}

export function isSplatOf(selector: Selector, value: Value, bits: number): boolean {
  const { func } = selector;
  return func.op(value) === Op.Splat && func.isConstant(func.lhs(value)) && func.imm(func.lhs(value)) === bits;
}
