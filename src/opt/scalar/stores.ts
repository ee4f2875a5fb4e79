/** Dead store removal: stores that a later one overwrites unread, and all writes to a local array that nothing reads. */

import { mayRead } from "../../analysis/alias";
import { finalUses, isSamePlace, isStore, slotsOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NONE, type Use, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";

/** How many later stores of a block are kept in mind. */
const WINDOW = 16;

export function removeDeadStores(func: Func): void {
  for (const slot of slotsOf(func)) {
    const uses = finalUses(func, slot);
    if (uses.every((use) => onlyWrites(func, use))) for (const use of uses) func.remove(func.user(use));
  }
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) removeOverwritten(func, block);
}

function onlyWrites(func: Func, use: Use): boolean {
  const op = func.op(func.user(use));
  return (isStore(op) || op === Op.Clear || op === Op.Copy) && func.useIndex(use) === 0;
}

function removeOverwritten(func: Func, block: Block): void {
  let later: Value[] = [];
  let value = func.last(block);
  for (; value !== NONE; value = func.previous(value)) {
    const op = func.op(value);
    if (op === Op.Store) {
      if (later.some((store) => isSamePlace(func, store, value))) func.remove(value);
      else if (later.push(value) > WINDOW) later.shift();
    } else if (op >= Op.Load && later.length > 0) {
      later = later.filter((store) => !mayRead(func, value, store));
    }
  }
}
