/**
 * Moves a pure instruction down to the block that dominates all its uses, so that paths which do not need it skip it.
 * So does the clearing of a local array. Nothing moves into a loop, and out of one only to the block just past the exit.
 */

import { dominatorsOf } from "../../analysis/dominators";
import { backEdge, latchOf, nextOf } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NO_EDGE, NO_USE, NONE, type Value } from "../../ir/ids";
import { isPure, Op } from "../../ir/opcodes";
import { blockOfUse } from "../edit/ssa";

/** How many uses and dominators are looked at for one instruction. */
const MOST_STEPS = 12;
const MOST_STEPS_FOR_ARRAYS = 200;

export function sinkInstructions(func: Func): void {
  for (const loop of loopsOf(func).innerFirst) if (loop.height <= 2) delayUpdates(func, loop);
  const { order } = dominatorsOf(func).flow;
  for (let rank = order.length - 1; rank >= 0; rank--) {
    const block = order[rank];
    if (func.successorCount(block) < 2) continue;
    // From the back, so that an instruction can follow its users.
    for (let value = func.last(block), previous = value; value !== NONE; value = previous) {
      previous = func.previous(value);
      const isClearing = func.op(value) === Op.Clear && func.op(func.lhs(value)) === Op.Slot && block === func.entry;
      const home =
        isClearing || isPure(func.op(value)) ? betterHome(func, value, isClearing ? func.lhs(value) : value) : NO_BLOCK;
      if (home !== NO_BLOCK) func.place(value, home, func.firstAfterPhis(home));
    }
  }
}

/** A phi's next value that nothing else needs is computed last, so that the two can share a register. */
function delayUpdates(func: Func, loop: Loop): void {
  if (backEdge(func, loop) === NO_EDGE) return;
  const end = func.last(latchOf(func, loop));
  const test = func.op(end) === Op.Branch && func.previous(end) === func.lhs(end) ? func.lhs(end) : end;
  for (let phi = func.first(loop.header); func.op(phi) === Op.Phi; phi = func.next(phi)) {
    const next = nextOf(func, loop, phi);
    const op = func.op(next);
    const isSimple =
      op >= Op.Add &&
      op <= Op.Max &&
      (func.lhs(next) === phi || func.rhs(next) === phi) &&
      isOnlyCarried(func, loop, next);
    if (isSimple && loopsOf(func).loopOf(func.block(next)) === loop && !func.hasOneUse(phi) && next !== test)
      func.moveBefore(next, test);
  }
}

/** Whether a value is needed only once the latch has ended: by the header's phis, or past the latch's own exit. */
function isOnlyCarried(func: Func, loop: Loop, value: Value): boolean {
  const latch = latchOf(func, loop);
  let steps = MOST_STEPS;
  for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
    const home = blockOfUse(func, use);
    const isLater = home === latch ? func.op(func.user(use)) === Op.Phi : dominatorsOf(func).dominates(latch, home);
    if (!isLater || --steps < 0) return false;
  }
  return true;
}

/** Where `value` can go, given that it must come before every other use of `needed`. */
function betterHome(func: Func, value: Value, needed: Value): Block {
  const block = func.block(value);
  const dominators = dominatorsOf(func);
  let home = NO_BLOCK;
  let steps = value === needed ? MOST_STEPS : MOST_STEPS_FOR_ARRAYS;
  for (let use = func.firstUse(needed); use !== NO_USE; use = func.nextUse(use)) {
    if (func.user(use) === value) continue;
    const user = blockOfUse(func, use);
    if (user === block || --steps < 0) return NO_BLOCK;
    for (home ||= user; !dominators.dominates(home, user); home = dominators.parent(home))
      if (--steps < 0) return NO_BLOCK;
  }
  const loops = loopsOf(func);
  const loop = loops.loopOf(block);
  for (; home !== block && home !== NO_BLOCK && --steps >= 0; home = dominators.parent(home)) {
    // A join runs about as often as the block did, and the move would only keep the operands alive longer.
    if (func.predecessorCount(home) > 1) continue;
    if (loops.loopOf(home) === loop) return home;
    const isExit = loop !== undefined && loops.loopOf(home) === loop.parent && func.predecessor(home, 0) === block;
    if (isExit && !usesCounter(func, value)) return home;
  }
  return NO_BLOCK;
}

/** Past the loop, a phi's old value would need a register beside its next one. */
function usesCounter(func: Func, value: Value): boolean {
  for (let index = 0; index < func.operandCount(value); index++)
    if (func.op(func.operand(value, index)) === Op.Phi) return true;
  return false;
}
