/** Dead store removal: stores that a later one overwrites unread, and all writes to a local array that nothing reads. */

import { mayRead } from "../../analysis/alias";
import { accessedType, isStore } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";

/** How many later stores of a block are kept in mind. */
const WINDOW = 16;

export function removeDeadStores(func: Func): void {
  for (let value = func.first(func.entry); value !== NONE; value = func.next(value)) {
    if (func.op(value) === Op.Slot) for (const write of writesIfNeverRead(func, value) ?? []) func.remove(write);
  }
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) removeOverwritten(func, block);
}

/** The instructions that write through `root`, if nothing else is done with it in this function. */
export function writesIfNeverRead(func: Func, root: Value): Value[] | undefined {
  const writes: Value[] = [];
  const pointers = [root];
  for (let pointer = pointers.pop(); pointer !== undefined; pointer = pointers.pop()) {
    for (let use = func.firstUse(pointer); use !== NO_USE; use = func.nextUse(use)) {
      const user = func.user(use);
      const op = func.op(user);
      if (op === Op.Index) pointers.push(user);
      else if ((isStore(op) || op === Op.Clear || op === Op.Copy) && func.useIndex(use) === 0) writes.push(user);
      else return undefined;
    }
  }
  return writes;
}

function removeOverwritten(func: Func, block: Block): void {
  let later: Value[] = [];
  for (let value = func.last(block); value !== NONE; value = func.previous(value)) {
    const op = func.op(value);
    const current = value;
    if (op === Op.Store) {
      if (later.some((store) => isSamePlace(func, store, current))) func.remove(value);
      else if (later.push(value) > WINDOW) later.shift();
    } else if (op >= Op.Load && later.length > 0) {
      later = later.filter((store) => !mayRead(func, current, store));
    }
  }
}

export function isSamePlace(func: Func, first: Value, second: Value): boolean {
  if (func.lhs(first) !== func.lhs(second) || func.imm(first) !== func.imm(second)) return false;
  return accessedType(func, first) === accessedType(func, second);
}
