/**
 * Live intervals: for each register or slot, one range of places that covers everywhere it is live. They need no
 * liveness and stay linear when thousands of values are live at once, so they bound the pressure before the graph is
 * built, and they decide which spill slots share memory.
 */

import { List } from "../lists";
import { FIRST_SLOT, Kind, OPERAND_COUNT } from "../machine-format";
import { filled, Ints, reserve, unset, zeros } from "../memory";
import {
  blockCount,
  blockEnd,
  blockStart,
  classOf,
  isSlot,
  isVirtual,
  kinds,
  operand,
  order,
  registersOf,
  setOperand,
  slotBytes,
  slotKinds,
  successors,
} from "./code";
import { measureUsage, spillCost } from "./usage";

/** The number of interference edges that a function of any size may have, beyond a few per instruction. */
const EDGE_BUDGET = 400_000;
/** How far the pressure may exceed the registers in the largest functions; the rest is spilled with more care. */
const SLACK = 8;

let firstPlaces = unset<Ints>();
let lastPlaces = unset<Ints>();

/** A tree of maxima over the blocks. A leaf is the last block that jumps back to that block, or 0. */
function latestLatches(): Ints {
  const tree = zeros(2 * blockCount);
  for (let block = 0; block < blockCount; block++) {
    for (let edge = successors.start(block); edge < successors.end(block); edge++) {
      if (successors.items[edge] <= block) tree[blockCount + successors.items[edge]] = block;
    }
  }
  for (let index = blockCount - 1; index > 0; index--) tree[index] = max(tree[2 * index], tree[2 * index + 1]);
  return tree;
}

/** The last block that jumps back to one after `first` and up to `last`, or 0. */
function latestLatch(tree: Ints, first: i32, last: i32): i32 {
  let latest = 0;
  for (let low = blockCount + first + 1, high = blockCount + last + 1; low < high; low = (low + 1) >> 1, high >>= 1) {
    if (low & 1) latest = max(latest, tree[low]);
    if (high & 1) latest = max(latest, tree[high - 1]);
  }
  return latest;
}

/**
 * Returns the slots or the virtual registers that the code mentions, by the start of their intervals. Everything is
 * written before it is read and blocks are in reverse postorder, so nothing is live before its first mention; after
 * its last, it is live only in loops that began in between.
 */
function findIntervals(ofSlots: bool): List {
  const count = ofSlots ? slotKinds.length : kinds.length;
  const found = List.create(count);
  const blockAt = reserve(order.length);
  firstPlaces = filled(count, -1);
  lastPlaces = reserve(count);
  for (let block = 0; block < blockCount; block++) {
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      blockAt[place] = block;
      for (let index = 0; index < OPERAND_COUNT; index++) {
        const mention = operand(order[place], index);
        if (ofSlots ? !isSlot(mention) : !isVirtual(mention)) continue;
        const item = ofSlots ? FIRST_SLOT - mention : mention;
        if (firstPlaces[item] < 0) {
          firstPlaces[item] = place;
          found.push(item);
        }
        lastPlaces[item] = place;
      }
    }
  }
  const latches = latestLatches();
  for (let index = 0; index < found.length; index++) {
    const item = found[index];
    for (;;) {
      const latch = latestLatch(latches, blockAt[firstPlaces[item]], blockAt[lastPlaces[item]]);
      if (latch === 0 || blockEnd(latch) - 1 <= lastPlaces[item]) break;
      lastPlaces[item] = blockEnd(latch) - 1;
    }
  }
  return found;
}

function pressureLimit(registerClass: i32): i32 {
  return max((popcnt(registersOf(registerClass)) as i32) + SLACK, EDGE_BUDGET / order.length);
}

function limitClass(registers: List, registerClass: i32, evictions: List): void {
  const limit = pressureLimit(registerClass);
  const active = List.create(16);
  for (let index = 0; index < registers.length; index++) {
    const register = registers[index];
    if (classOf(register) !== registerClass) continue;
    active.push(register);
    if (active.length <= limit) continue;
    let kept = 0;
    let victim = 0;
    let least = f32.POSITIVE_INFINITY;
    for (let entry = 0; entry < active.length; entry++) {
      const other = active[entry];
      if (lastPlaces[other] < firstPlaces[register]) continue;
      const density = spillCost(other) / ((lastPlaces[other] - firstPlaces[other] + 1) as f32);
      if (density < least) {
        least = density;
        victim = kept;
      }
      active[kept++] = other;
    }
    active.length = kept;
    if (kept <= limit) continue;
    evictions.pushPair(active[victim], 0);
    active[victim] = active[--active.length];
  }
}

/** The evictions that keep the live sets and the graph linear in the size of the function. Usually there are none. */
export function limitPressure(): List {
  const evictions = List.create(0);
  if (kinds.length <= min(pressureLimit(0), pressureLimit(1))) return evictions;
  measureUsage();
  const registers = findIntervals(false);
  for (let registerClass = 0; registerClass < 2; registerClass++) limitClass(registers, registerClass, evictions);
  return evictions;
}

/** Gives offsets from `base` to the slots of one kind, and returns where they end. */
function placeSlots(byStart: List, byEnd: List, kind: i32, base: i32, offsets: Ints): i32 {
  const free = List.create(16);
  let end = base;
  for (let index = 0, ended = 0; index < byStart.length; index++) {
    const slot = byStart[index];
    if (slotKinds[slot] !== kind) continue;
    for (; lastPlaces[byEnd[ended]] < firstPlaces[slot]; ended++) {
      if (slotKinds[byEnd[ended]] === kind) free.push(offsets[byEnd[ended]]);
    }
    if (free.length === 0) {
      free.push(end);
      end += slotBytes[kind];
    }
    offsets[slot] = free.pop();
  }
  return end;
}

/** Turns slot numbers into byte offsets, and returns the size of the spill area. Wider slots come first. */
export function shareSlots(): i32 {
  if (slotKinds.length === 0) return 0;
  const byStart = findIntervals(true);
  const byEnd = List.create(byStart.length);
  for (let index = 0; index < byStart.length; index++) byEnd.push(byStart[index]);
  byEnd.sortBy(lastPlaces);
  const offsets = reserve(slotKinds.length);
  let size = 0;
  for (let kind: i32 = Kind.Vector; kind >= Kind.Integer; kind--)
    size = placeSlots(byStart, byEnd, kind, size, offsets);
  for (let place = 0; place < order.length; place++) {
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const mention = operand(order[place], index);
      if (isSlot(mention)) setOperand(order[place], index, FIRST_SLOT - offsets[FIRST_SLOT - mention]);
    }
  }
  return size;
}
