/**
 * The virtual registers live at the ends of each block, found by walking back from each register's uses. The cost is
 * the size of the answer, which `limitPressure` keeps linear.
 */

import { Groups, List } from "../lists";
import { FIRST_VIRTUAL, OPERAND_COUNT, Role } from "../machine-format";
import { filled, unset } from "../memory";
import { blockCount, blockEnd, blockStart, hasRole, isVirtual, kinds, operand, order, predecessors } from "./code";

/** Pairs of a block and a register that is live into it. */
let enteringPairs = unset<List>();
export let liveOut = unset<Groups>();

/** Lists as (register, block) pairs the blocks that read a register before writing it, and those that write it. */
function findReferences(readers: List, writers: List): void {
  const lastReader = filled(kinds.length, -1);
  const lastWriter = filled(kinds.length, -1);
  for (let block = 0; block < blockCount; block++) {
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      const row = order[place];
      // Definitions come first among the operands, so going down sees an instruction's uses first.
      for (let index = OPERAND_COUNT - 1; index >= 0; index--) {
        const register = operand(row, index);
        if (!isVirtual(register) || lastWriter[register] === block) continue;
        if (hasRole(row, index, Role.Use) && lastReader[register] !== block) {
          lastReader[register] = block;
          readers.pushPair(register, block);
        }
        if (hasRole(row, index, Role.Define)) {
          lastWriter[register] = block;
          writers.pushPair(register, block);
        }
      }
    }
  }
}

export function computeLiveness(): void {
  const registerCount = kinds.length;
  const readerPairs = List.create(registerCount);
  const writerPairs = List.create(2 * registerCount);
  findReferences(readerPairs, writerPairs);
  const readers = Groups.fromPairs(registerCount, readerPairs);
  const writers = Groups.fromPairs(registerCount, writerPairs);

  // By block: the last register found to be written in it, live into it and live out of it.
  const written = filled(blockCount, -1);
  const entering = filled(blockCount, -1);
  const leaving = filled(blockCount, -1);
  enteringPairs = List.create(16 * blockCount);
  const leavingPairs = List.create(16 * blockCount);
  const pending = List.create(blockCount);
  for (let register = FIRST_VIRTUAL; register < registerCount; register++) {
    if (readers.start(register) === readers.end(register)) continue;
    for (let index = writers.start(register); index < writers.end(register); index++) {
      written[writers.items[index]] = register;
    }
    for (let index = readers.start(register); index < readers.end(register); index++) {
      pending.push(readers.items[index]);
    }
    while (pending.length > 0) {
      const block = pending.pop();
      if (entering[block] === register) continue;
      entering[block] = register;
      enteringPairs.pushPair(block, register);
      for (let edge = predecessors.start(block); edge < predecessors.end(block); edge++) {
        const predecessor = predecessors.items[edge];
        if (leaving[predecessor] === register) continue;
        leaving[predecessor] = register;
        leavingPairs.pushPair(predecessor, register);
        if (written[predecessor] !== register) pending.push(predecessor);
      }
    }
  }
  liveOut = Groups.fromPairs(blockCount, leavingPairs);
}

/** Only splitting needs these, so they are grouped on request. */
export function liveInSets(): Groups {
  return Groups.fromPairs(blockCount, enteringPairs);
}
