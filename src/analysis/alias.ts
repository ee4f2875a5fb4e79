/** Whether one instruction can touch the memory that another does. */

import { EXTERNS } from "../ir/externs";
import type { Func } from "../ir/func";
import type { Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import { effectsOf, globalsAt, isBarrier, mayShareObject } from "./effects";
import { accessedBytes, isAccess, isStore, rootOf } from "./pointers";

export function writesMemory(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (op < Op.Store || op >= Op.Jump) return false;
  if (op === Op.Call) {
    const effects = effectsOf(func.callee(value));
    return effects.writesGlobals !== 0 || effects.writesParams !== 0;
  }
  if (op === Op.CallExtern) return EXTERNS[func.imm(value)].writes;
  return op <= Op.Copy || op === Op.MaskedStore || isBarrier(func, value);
}

/** Whether two loads or stores may overlap. */
export function mayOverlap(func: Func, first: Value, second: Value): boolean {
  if (func.lhs(first) !== func.lhs(second)) {
    return mayShareObject(func, rootOf(func, func.lhs(first)), rootOf(func, func.lhs(second)));
  }
  const distance = func.imm(second) - func.imm(first);
  return distance < accessedBytes(func, first) && -distance < accessedBytes(func, second);
}

/** Whether any instruction may write what a load or store touches. */
export function mayWrite(func: Func, value: Value, access: Value): boolean {
  if (isStore(func.op(value))) return mayOverlap(func, value, access);
  return mayTouchObject(func, value, rootOf(func, func.lhs(access)), true);
}

/** Whether any instruction may read what a load or store touches. */
export function mayRead(func: Func, value: Value, access: Value): boolean {
  const op = func.op(value);
  if (op === Op.Load || op === Op.MaskedLoad) return mayOverlap(func, value, access);
  return mayTouchObject(func, value, rootOf(func, func.lhs(access)), false);
}

/** Whether any instruction may write (or else read) some part of the object that `root` points into. */
export function mayTouchObject(func: Func, value: Value, root: Value, writes: boolean): boolean {
  const op = func.op(value);
  if (isAccess(op)) return isStore(op) === writes && pointsInto(func, func.lhs(value), root);
  switch (op) {
    case Op.Clear:
      return writes && pointsInto(func, func.lhs(value), root);
    case Op.Gather:
      return !writes && pointsInto(func, func.lhs(value), root);
    case Op.Copy:
      return pointsInto(func, writes ? func.lhs(value) : func.rhs(value), root);
    case Op.Call:
    case Op.CallExtern:
      return callMayTouch(func, value, root, writes);
    default:
      return isBarrier(func, value);
  }
}

function pointsInto(func: Func, pointer: Value, root: Value): boolean {
  return mayShareObject(func, rootOf(func, pointer), root);
}

function callMayTouch(func: Func, call: Value, root: Value, writes: boolean): boolean {
  const effects = func.op(call) === Op.Call ? effectsOf(func.callee(call)) : undefined;
  if (effects === undefined) {
    if (writes && !EXTERNS[func.imm(call)].writes) return false;
  } else if (((writes ? effects.writesGlobals : effects.readsGlobals) & globalsAt(func, root)) !== 0) {
    return true;
  }
  for (let index = 0; index < func.operandCount(call); index++) {
    const argument = func.operand(call, index);
    if (func.type(argument) !== Type.Ptr || !pointsInto(func, argument, root)) continue;
    if (effects === undefined) return true;
    if (((writes ? effects.writesParams : effects.readsParams) & effects.paramBit(index)) !== 0) return true;
  }
  return false;
}

/** Whether an instruction may write anything that a read-only call reads. */
export function mayWriteInputsOf(func: Func, value: Value, call: Value): boolean {
  if (isStore(func.op(value)) || func.op(value) === Op.Clear || func.op(value) === Op.Copy) {
    return callMayTouch(func, call, rootOf(func, func.lhs(value)), false);
  }
  if (!writesMemory(func, value) || effectsOf(func.callee(call)).isPure) return false;
  const reader = effectsOf(func.callee(call));
  if (func.op(value) !== Op.Call || reader.readsParams !== 0) return true;
  const writer = effectsOf(func.callee(value));
  return writer.writesParams !== 0 || (writer.writesGlobals & reader.readsGlobals) !== 0;
}
