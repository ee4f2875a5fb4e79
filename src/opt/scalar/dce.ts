/** Dead code elimination: keeps what has an effect and what that needs, so that dead cycles of phis go too. */

import { isRemovableCall } from "../../analysis/effects";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { hasEffect, Op } from "../../ir/opcodes";

export function removeDeadCode(func: Func): void {
  const live = ints(func.valueLimit);
  const pending: Value[] = [];
  const doubtful: Value[] = [];
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (hasEffect(op) && !(op === Op.Call && isRemovableCall(func, value))) {
        live[value] = 1;
        pending.push(value);
      } else {
        doubtful.push(value);
      }
    }
  }
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    for (let index = func.operandCount(value) - 1; index >= 0; index--) {
      const operand = func.operand(value, index);
      if (live[operand] === 0) pending.push(operand);
      live[operand] = 1;
    }
  }
  for (const value of doubtful) if (live[value] === 0) func.remove(value);
}
