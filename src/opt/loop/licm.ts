/**
 * Loop-invariant code motion. A load, a division or a call moves only if it cannot trap or is sure to run, which for
 * most of a body is known only after rotation.
 */

import { mayTouchObject, mayWrite, mayWriteInputsOf, writesMemory } from "../../analysis/alias";
import { effectsOf } from "../../analysis/effects";
import { isInvariant, preheaderOf } from "../../analysis/inductions";
import { forEachInLoop, memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { cannotTrap, rootOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { isPure, Op } from "../../ir/opcodes";
import { normalLoops } from "../edit/loop-form";

/** In a loop with more writes than this, no load is compared with them all. */
const MOST_WRITES = 200;

export function hoistInvariants(func: Func): void {
  for (const loop of normalLoops(func)) hoistFrom(func, loop);
}

export function hoistFrom(func: Func, loop: Loop): void {
  const place = func.last(preheaderOf(func, loop));
  let writes: Value[] | undefined;
  const isUnchanged = (reader: Value, clobbers: typeof mayWrite): boolean => {
    writes ??= memoryInstructions(func, loop.blocks()).filter((value) => writesMemory(func, value));
    return writes.length <= MOST_WRITES && !writes.some((write) => clobbers(func, write, reader));
  };
  // A call that never returns must not overtake output.
  let isAfterOutput = false;

  forEachInLoop(func, loop, (value, isCertain) => {
    const op = func.op(value);
    if (op === Op.Index) subscriptInvariantFirst(func, loop, value, place);
    const isReadOnlyCall = op === Op.Call && effectsOf(func.callee(value)).isReadOnly;
    isAfterOutput ||= op === Op.CallExtern || (op === Op.Call && !isReadOnlyCall);
    if (
      !(isPure(op) || op === Op.Load || op === Op.Gather || isReadOnlyCall) ||
      !hasInvariantOperands(func, loop, value)
    )
      return;
    if (!isCertain && !cannotTrap(func, value)) return;
    if (op === Op.Load && !isUnchanged(value, mayWrite)) return;
    if (op === Op.Gather && !isUnchanged(value, mayWriteObjectOf)) return;
    if (op === Op.Call) {
      const mayOvertake = effectsOf(func.callee(value)).alwaysReturns || (!isAfterOutput && loop.height === 1);
      if (!mayOvertake || !isUnchanged(value, mayWriteInputsOf)) return;
    }
    func.moveBefore(value, place);
  });
}

function mayWriteObjectOf(func: Func, write: Value, reader: Value): boolean {
  return mayTouchObject(func, write, rootOf(func, func.lhs(reader)), true);
}

function hasInvariantOperands(func: Func, loop: Loop, value: Value): boolean {
  for (let index = func.operandCount(value) - 1; index >= 0; index--) {
    if (loop.contains(func.block(func.operand(value, index)))) return false;
  }
  return true;
}

/** &p[x][k]  =>  &p[k][x], if only x changes in the loop. */
function subscriptInvariantFirst(func: Func, loop: Loop, address: Value, place: Value): void {
  const row = func.lhs(address);
  const column = func.rhs(address);
  if (func.op(row) !== Op.Index || isInvariant(func, loop, row) || func.isInt(column) || !func.hasOneUse(row)) return;
  if (!isInvariant(func, loop, column) || !isInvariant(func, loop, func.lhs(row))) return;
  const rowStride = func.imm(row);
  func.setOperand(address, 1, func.rhs(row));
  func.setOperand(row, 1, column);
  func.setImm(row, func.imm(address));
  func.setImm(address, rowStride);
  func.moveBefore(row, place);
}
