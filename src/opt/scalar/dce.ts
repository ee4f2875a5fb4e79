/** Dead code elimination: keeps what has an effect and what that needs, so that dead cycles of phis go too. */

import { isRemovableCall } from "../../analysis/effects";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { hasEffect, Op } from "../../ir/opcodes";

const BOTTOM = -1 as Value;

export function removeDeadCode(func: Func): void {
  // For each live value, the one below it on the stack of those whose operands are still to be marked.
  const links = ints(func.valueLimit);
  let top = BOTTOM;
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (!hasEffect(op) || (op === Op.Call && isRemovableCall(func, value))) continue;
      links[value] = top;
      top = value;
    }
  }
  while (top !== BOTTOM) {
    const value = top;
    top = links[value] as Value;
    for (let index = func.operandCount(value) - 1; index >= 0; index--) {
      const operand = func.operand(value, index);
      if (links[operand] !== NONE) continue;
      links[operand] = top;
      top = operand;
    }
  }
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      if (links[value] === NONE) func.remove(value);
    }
  }
}
