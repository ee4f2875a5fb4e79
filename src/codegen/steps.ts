/**
 * Moves each loop counter's step to the end of the iteration. While the old value is still needed after the new one is
 * made, the two cannot share a register, and the back edge pays for a copy.
 */

import { dominatorsOf } from "../analysis/dominators";
import { loopsOf } from "../analysis/loops";
import type { Func } from "../ir/func";
import { type Block, NO_USE, NONE, type Use, type Value } from "../ir/ids";
import { isComparison, Op } from "../ir/opcodes";

/** Whether `step` adds to `phi` an amount that is not computed in its block. */
function isStepOf(func: Func, step: Value, phi: Value): boolean {
  const op = func.op(step);
  if (op !== Op.Add && op !== Op.Sub && op !== Op.Index) return false;
  return func.lhs(step) === phi && func.block(func.rhs(step)) !== func.block(step);
}

/** The comparison that only the terminator uses, which is then moved next to it; or `NONE`. */
function finalTest(func: Func, terminator: Value): Value {
  if (func.op(terminator) !== Op.Branch) return NONE;
  const test = func.lhs(terminator);
  if (!isComparison(func.op(test)) || !func.hasOneUse(test) || func.block(test) !== func.block(terminator)) return NONE;
  if (func.next(test) !== terminator) func.moveBefore(test, terminator);
  return test;
}

/** Whether a use of a step would still follow it at the end of `latch`, where only `test` comes later. */
function comesAfter(func: Func, use: Use, latch: Block, test: Value): boolean {
  const user = func.user(use);
  const isPhi = func.op(user) === Op.Phi;
  const block = isPhi ? func.predecessor(func.block(user), func.useIndex(use)) : func.block(user);
  if (block === latch) return isPhi || user === test;
  return dominatorsOf(func).dominates(latch, block);
}

function sink(func: Func, step: Value, latch: Block): void {
  const test = finalTest(func, func.last(latch));
  for (let use = func.firstUse(step); use !== NO_USE; use = func.nextUse(use)) {
    if (!comesAfter(func, use, latch, test)) return;
  }
  func.moveBefore(step, test || func.last(latch));
}

export function sinkSteps(func: Func): void {
  const loops = loopsOf(func);
  for (const loop of loops.innerFirst) {
    for (let index = 0; index < func.predecessorCount(loop.header); index++) {
      const latch = func.predecessor(loop.header, index);
      if (loops.loopOf(latch) !== loop) continue;
      for (let phi = func.first(loop.header); func.op(phi) === Op.Phi; phi = func.next(phi)) {
        if (isStepOf(func, func.operand(phi, index), phi)) sink(func, func.operand(phi, index), latch);
      }
    }
  }
}
