/**
 * Splits live ranges around loops. A value evicted from a region lives in memory there and in the enclosing regions.
 * In each outermost remaining loop that mentions it, a new register (a piece) stands for it: loaded on entry and, if
 * the loop changes it, stored on exit.
 */

import { Groups, List } from "../lists";
import { NO_REGISTER, OPERAND_COUNT, Role } from "../machine-format";
import { filled, Ints, unset, zeros } from "../memory";
import { leaderOf } from "./coalesce";
import {
  blockCount,
  blockEnd,
  blockStart,
  cloneRow,
  emit,
  hasRole,
  headerOf,
  homeOf,
  homes,
  isCopy,
  isVirtual,
  kinds,
  newCopy,
  newRegister,
  operand,
  order,
  parentOf,
  predecessors,
  regionCount,
  regionOf,
  regionTree,
  rewriteBlocks,
  setOperand,
  successors,
} from "./code";
import { liveInSets } from "./liveness";
import { constantRowOf, isConstant } from "./usage";

/** By region: the blocks just outside it that it branches to. No edge is critical, so each has one predecessor. */
let exits = unset<Groups>();
let liveIn = unset<Groups>();
/** By region: the last value evicted from it, the last that got a piece in it, that piece, and the last it changes. */
let evictedValue = unset<Ints>();
let splitValue = unset<Ints>();
let pieces = unset<Ints>();
let changedValue = unset<Ints>();
/** Pairs of (2 * block for its start, 2 * block + 1 for just before its terminator) and a new row. */
let insertionPairs = unset<List>();
let insertions = unset<Groups>();

function findExits(): Groups {
  const pairs = List.create(2 * regionCount);
  for (let block = 0; block < blockCount; block++) {
    for (let edge = successors.start(block); edge < successors.end(block); edge++) {
      const target = successors.items[edge];
      for (let left = regionOf(block); !regionTree.contains(left, regionOf(target)); left = parentOf(left)) {
        pairs.pushPair(left, target);
      }
    }
  }
  return Groups.fromPairs(regionCount, pairs);
}

/** By evicted value: its references inside loops, each as a block followed by (row * OPERAND_COUNT + operand). */
function findReferences(evictedFrom: Groups): Groups {
  const pairs = List.create(64);
  for (let block = 0; block < blockCount; block++) {
    if (regionOf(block) === 0) continue;
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      const row = order[place];
      for (let index = 0; index < OPERAND_COUNT; index++) {
        const value = operand(row, index);
        if (!isVirtual(value) || evictedFrom.start(value) === evictedFrom.end(value)) continue;
        // These go away when the value is spilled, so they are no reason for a piece.
        if (isConstant(value) && constantRowOf(value) === row) continue;
        if (isCopy(row) && operand(row, 1 - index) === homes[value]) continue;
        pairs.pushPair(value, block);
        pairs.pushPair(value, row * OPERAND_COUNT + index);
      }
    }
  }
  return Groups.fromPairs(kinds.length, pairs);
}

function isLiveInto(value: i32, block: i32): bool {
  for (let index = liveIn.start(block); index < liveIn.end(block); index++) {
    if (leaderOf(liveIn.items[index]) === value) return true;
  }
  return false;
}

function newPiece(value: i32, loop: i32): i32 {
  const header = headerOf(loop);
  const piece = newRegister(kinds[value], isConstant(value) ? NO_REGISTER : homeOf(value));
  if (!isConstant(value) && !isLiveInto(value, header)) return piece;
  for (let edge = predecessors.start(header); edge < predecessors.end(header); edge++) {
    const entry = predecessors.items[edge];
    if (regionTree.contains(loop, regionOf(entry))) continue;
    const jump = order[blockEnd(entry) - 1];
    const load = isConstant(value)
      ? cloneRow(constantRowOf(value), piece, jump)
      : newCopy(kinds[value], piece, homes[value], jump);
    insertionPairs.pushPair(2 * entry + 1, load);
  }
  return piece;
}

function storeOnExits(value: i32, loop: i32): void {
  for (let index = exits.start(loop); index < exits.end(loop); index++) {
    const exit = exits.items[index];
    if (!isLiveInto(value, exit)) continue;
    insertionPairs.pushPair(2 * exit, newCopy(kinds[value], homes[value], pieces[loop], order[blockStart(exit)]));
  }
}

function splitReference(value: i32, block: i32, row: i32, index: i32): void {
  let loop = regionOf(block);
  if (evictedValue[loop] === value) return;
  while (evictedValue[parentOf(loop)] !== value) loop = parentOf(loop);
  if (splitValue[loop] !== value) {
    splitValue[loop] = value;
    pieces[loop] = newPiece(value, loop);
  }
  setOperand(row, index, pieces[loop]);
  if (hasRole(row, index, Role.Define) && changedValue[loop] !== value) {
    changedValue[loop] = value;
    storeOnExits(value, loop);
  }
}

function emitInsertions(key: i32): void {
  for (let index = insertions.start(key); index < insertions.end(key); index++) emit(insertions.items[index]);
}

function insertIntoBlock(block: i32, start: i32, end: i32): void {
  emitInsertions(2 * block);
  for (let place = start; place < end - 1; place++) emit(order[place]);
  emitInsertions(2 * block + 1);
  emit(order[end - 1]);
}

function evictFromEnclosing(value: i32, region: i32): void {
  for (let outer = region; evictedValue[outer] !== value; outer = parentOf(outer)) evictedValue[outer] = value;
}

/** Needs liveness and usage. `evictions` holds pairs of a value and a region. The references left are to be spilled. */
export function splitAroundLoops(evictions: List): void {
  if (regionCount === 1) return;
  const valueCount = kinds.length;
  const evictedFrom = Groups.fromPairs(valueCount, evictions);
  const references = findReferences(evictedFrom);
  exits = findExits();
  liveIn = liveInSets();
  evictedValue = filled(regionCount, -1);
  splitValue = filled(regionCount, -1);
  changedValue = filled(regionCount, -1);
  pieces = zeros(regionCount);
  insertionPairs = List.create(32);
  for (let value = 0; value < valueCount; value++) {
    evictedValue[0] = value;
    for (let index = evictedFrom.start(value); index < evictedFrom.end(value); index++) {
      evictFromEnclosing(value, evictedFrom.items[index]);
    }
    for (let index = references.start(value); index < references.end(value); index += 2) {
      const reference = references.items[index + 1];
      splitReference(value, references.items[index], reference / OPERAND_COUNT, reference % OPERAND_COUNT);
    }
  }
  insertions = Groups.fromPairs(2 * blockCount, insertionPairs);
  rewriteBlocks(insertIntoBlock);
}
