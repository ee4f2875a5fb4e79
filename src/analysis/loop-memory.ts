/** What a loop does to memory, and which of its instructions are sure to run. */

import type { Func } from "../ir/func";
import { type Block, NONE, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { effectsOf, isBarrier } from "./effects";
import { alwaysEnds } from "./inductions";
import { type Loop, loopsOf } from "./loops";

/** The loads, stores, block operations and calls in some blocks, in order. */
export function memoryInstructions(func: Func, blocks: readonly Block[]): Value[] {
  const found: Value[] = [];
  for (const block of blocks) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if ((op >= Op.Load && op <= Op.CallIndirect) || (op >= Op.MaskedLoad && op <= Op.Pause)) found.push(value);
    }
  }
  return found;
}

/** Whether control is sure to pass on from an instruction to the next. */
function alwaysContinues(func: Func, value: Value): boolean {
  return func.op(value) === Op.Call ? effectsOf(func.callee(value)).alwaysReturns : !isBarrier(func, value);
}

/**
 * Calls `visit` with each instruction of a loop in normal form outside its inner loops, in order, and with whether it
 * is sure to run once the loop is entered. The visitor may move its instruction.
 */
export function forEachInLoop(func: Func, loop: Loop, visit: (value: Value, isCertain: boolean) => void): void {
  const loops = loopsOf(func);
  let isUnbroken = true;
  /** The furthest place that the edges so far lead to. A block ahead of it can be gone around. */
  let reach = 0;
  for (const block of loop.blocks()) {
    const owner = loops.loopOf(block) as Loop;
    if (isUnbroken && owner !== loop && owner.header === block) isUnbroken = alwaysEnds(func, owner);
    const isOnEveryPath = isUnbroken && loops.place(block) >= reach;
    for (let value = func.first(block), next = value; value !== NONE && (owner === loop || isUnbroken); value = next) {
      next = func.next(value);
      const continues: boolean = isUnbroken && (func.op(value) < Op.Call || alwaysContinues(func, value));
      if (owner === loop) visit(value, isUnbroken && isOnEveryPath);
      isUnbroken = continues;
    }
    for (let index = 0; isUnbroken && index < func.successorCount(block); index++) {
      const to = func.successor(block, index);
      isUnbroken = loop.contains(to);
      reach = Math.max(reach, loops.place(to));
    }
  }
}
