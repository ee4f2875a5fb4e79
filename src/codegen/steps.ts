/**
 * Moves each loop counter's step to the end of its block. While the old value is still needed after the new one is
 * made, the two cannot share a register, and the back edge pays for a copy.
 */

import { loopsOf } from "../analysis/loops";
import type { Func } from "../ir/func";
import { NO_USE, NONE, type Value } from "../ir/ids";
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

function sink(func: Func, step: Value): void {
  const block = func.block(step);
  const test = finalTest(func, func.last(block));
  for (let use = func.firstUse(step); use !== NO_USE; use = func.nextUse(use)) {
    const user = func.user(use);
    if (user !== test && func.block(user) === block && func.op(user) !== Op.Phi) return;
  }
  func.moveBefore(step, test || func.last(block));
}

export function sinkSteps(func: Func): void {
  for (const { header } of loopsOf(func).innerFirst) {
    for (let phi = func.first(header); func.op(phi) === Op.Phi; phi = func.next(phi)) {
      for (let index = 0; index < func.operandCount(phi); index++) {
        if (isStepOf(func, func.operand(phi, index), phi)) sink(func, func.operand(phi, index));
      }
    }
  }
}
