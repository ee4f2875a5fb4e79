/**
 * Replaces virtual registers by their colours. A value in a register that a call overwrites is saved before the call
 * (or where it is defined, if that is cheaper) and restored before its next use or the end of the block.
 */

import { Groups, List } from "../lists";
import { OPERAND_COUNT, Role, Trait } from "../machine-format";
import { filled, Ints, unset, zeros } from "../memory";
import { leaderOf } from "./coalesce";
import {
  bit,
  calleeSaved,
  clobbersOf,
  cloneRow,
  emit,
  hasRole,
  hasTrait,
  homeOf,
  isCopy,
  isVirtual,
  kinds,
  newCopy,
  operand,
  order,
  physicalMask,
  rewriteBlocks,
  rowCount,
  setOperand,
} from "./code";
import { colours, isSavedEarly } from "./colour";
import { crossings } from "./interference";
import { constantRowOf, isConstant } from "./usage";

/** By call: the registers live across it. */
let crossingValues = unset<Groups>();
/** By node: 1 if each of its definitions is followed by a store. */
let savedEarly = unset<Ints>();
/** By node: the block in which its slot is known to be up to date, or -1. */
let savedIn = unset<Ints>();
/** By node: 1 while a call has overwritten its register. `displaced` lists at least those nodes. */
let isDisplaced = unset<Ints>();
let displaced = unset<List>();
let stores = unset<List>();
let written: u64 = 0;

function isOverwritten(node: i32, call: i32): bool {
  return (clobbersOf(call) & bit(colours[node])) !== 0;
}

function newSave(node: i32, near: i32): i32 {
  return newCopy(kinds[node], homeOf(node), colours[node], near);
}

function restore(node: i32, near: i32): void {
  if (!isDisplaced[node]) return;
  isDisplaced[node] = 0;
  if (isConstant(node)) emit(cloneRow(constantRowOf(node), colours[node], near));
  else emit(newCopy(kinds[node], colours[node], homeOf(node), near));
}

function saveAcross(call: i32, block: i32): void {
  for (let index = crossingValues.start(call); index < crossingValues.end(call); index++) {
    const node = leaderOf(crossingValues.items[index]);
    if (isDisplaced[node] || !isOverwritten(node, call)) continue;
    if (!isConstant(node) && !savedEarly[node] && savedIn[node] !== block) emit(newSave(node, call));
    savedIn[node] = block;
    isDisplaced[node] = 1;
    displaced.push(node);
  }
  // A call may spoil a vector in a callee-saved register, but it keeps the part that our own caller relies on.
  written |= clobbersOf(call) & ~calleeSaved;
}

function assignInstruction(row: i32, block: i32): void {
  stores.length = 0;
  for (let index = OPERAND_COUNT - 1; index >= 0; index--) {
    const node = operand(row, index);
    if (isVirtual(node)) {
      if (hasRole(row, index, Role.Use)) restore(node, row);
      setOperand(row, index, colours[node]);
    }
    if (!hasRole(row, index, Role.Define)) continue;
    written |= physicalMask(operand(row, index));
    if (!isVirtual(node)) continue;
    savedIn[node] = -1;
    isDisplaced[node] = 0;
    if (savedEarly[node]) stores.push(newSave(node, row));
  }
  if (hasTrait(row, Trait.Call)) saveAcross(row, block);
  if (!isCopy(row) || operand(row, 0) !== operand(row, 1)) emit(row);
  for (let index = 0; index < stores.length; index++) emit(stores[index]);
}

function assignBlock(block: i32, start: i32, end: i32): void {
  for (let place = start; place < end - 1; place++) assignInstruction(order[place], block);
  while (displaced.length > 0) restore(displaced.pop(), order[end - 1]);
  assignInstruction(order[end - 1], block);
}

/** Needs a complete colouring. Returns the allocatable registers that the function or its callees write. */
export function assignRegisters(): u64 {
  crossingValues = Groups.fromPairs(rowCount(), crossings);
  savedEarly = zeros(kinds.length);
  savedIn = filled(kinds.length, -1);
  isDisplaced = zeros(kinds.length);
  displaced = List.create(16);
  stores = List.create(OPERAND_COUNT);
  written = 0;
  for (let index = 0; index < crossings.length; index += 2) {
    const node = leaderOf(crossings[index + 1]);
    if (isOverwritten(node, crossings[index]) && !isConstant(node) && isSavedEarly(node)) savedEarly[node] = 1;
  }
  rewriteBlocks(assignBlock);
  return written;
}
