/** Where pointers come from, and which instructions access memory through them. */

import type { Func } from "../ir/func";
import { NO_USE, NONE, type Use, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { isVector, Type, WORD_BYTES } from "../ir/types";

/** The global, slot or parameter that a pointer was derived from; or a phi, select, load or call that hides it. */
export function rootOf(func: Func, pointer: Value): Value {
  let root = pointer;
  while (func.op(root) === Op.Index) root = func.lhs(root);
  return root;
}

/** The size of a global or slot in words, or 0 for any other root. */
export function wordsOf(func: Func, root: Value): number {
  if (func.op(root) === Op.Global) return func.module.global(func.imm(root)).words;
  return func.op(root) === Op.Slot ? func.imm(root) : 0;
}

export function isStore(op: Op): boolean {
  return op === Op.Store || op === Op.MaskedStore;
}

/** Loads and stores whose operand 0 is the address and whose `imm` is an offset from it. */
export function isAccess(op: Op): boolean {
  return op === Op.Load || op === Op.Store || op === Op.MaskedLoad || op === Op.MaskedStore;
}

/** The type that a load or store moves. */
export function accessedType(func: Func, access: Value): Type {
  return func.type(isStore(func.op(access)) ? func.rhs(access) : access);
}

/** No target has wider pointers. */
const WIDEST_SCALAR = 8;

/** At most how many bytes a load or store touches. */
export function accessedBytes(func: Func, access: Value): number {
  const type = accessedType(func, access);
  if (type === Type.I32 || type === Type.F32) return WORD_BYTES;
  return isVector(type) ? func.module.vectorBytes : WIDEST_SCALAR;
}

/** Whether a load or store is at a constant place inside a global or slot, and so can never trap. */
export function isAlwaysInBounds(func: Func, access: Value): boolean {
  const offset = func.imm(access);
  return offset >= 0 && offset + accessedBytes(func, access) <= wordsOf(func, func.lhs(access)) * WORD_BYTES;
}

/** Whether a pure instruction or a load may run where it did not before. */
export function cannotTrap(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (op === Op.Load) return isAlwaysInBounds(func, value);
  if (op !== Op.Div && op !== Op.Rem) return op >= Op.Add && (op <= Op.Index || (op >= Op.Splat && op <= Op.Any));
  const divisor = constantLane(func, func.rhs(value));
  return divisor !== NONE && func.imm(divisor) > 0;
}

/** An integer constant, or the one in all lanes of a vector; else `NONE`. */
export function constantLane(func: Func, value: Value): Value {
  const lane = func.op(value) === Op.Splat ? func.lhs(value) : value;
  return func.isInt(lane) ? lane : NONE;
}

export function slotsOf(func: Func): Value[] {
  const slots: Value[] = [];
  for (let value = func.first(func.entry); value !== NONE; value = func.next(value)) {
    if (func.op(value) === Op.Slot) slots.push(value);
  }
  return slots;
}

/** The uses of `root` and of the addresses derived from it, other than to derive more. */
export function finalUses(func: Func, root: Value): Use[] {
  const uses: Use[] = [];
  const pointers = [root];
  for (let pointer = pointers.pop(); pointer !== undefined; pointer = pointers.pop()) {
    for (let use = func.firstUse(pointer); use !== NO_USE; use = func.nextUse(use)) {
      if (func.op(func.user(use)) === Op.Index) pointers.push(func.user(use));
      else uses.push(use);
    }
  }
  return uses;
}

export function isSamePlace(func: Func, first: Value, second: Value): boolean {
  if (func.lhs(first) !== func.lhs(second) || func.imm(first) !== func.imm(second)) return false;
  return accessedType(func, first) === accessedType(func, second);
}
