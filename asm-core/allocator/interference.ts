/**
 * The interference graph. Two registers of a class interfere if one is written where the other is live, unless it is
 * written with a copy of the other. Physical registers are never live across blocks, and are kept as masks instead of
 * nodes. A call does not interfere with what lives across it: colouring weighs saving such a value against its options.
 */

import { Groups, List, SparseSet } from "../lists";
import { NO_REGISTER, OPERAND_COUNT, Role, Trait } from "../machine-format";
import { Ints, Masks, reserve, zeros } from "../memory";
import {
  argumentsOf,
  blockCount,
  blockEnd,
  blockStart,
  classOf,
  clobbersOf,
  hasRole,
  hasTrait,
  isCopy,
  isVirtual,
  kinds,
  operand,
  order,
  physicalMask,
  registersOf,
} from "./code";
import { liveOut } from "./liveness";

/** By register. A neighbour may be listed more than once. */
export let neighbours!: Groups;
/** By register: the physical registers that it interferes with. */
export let forbidden!: Masks;
/** Pairs of a call's row and a register that is live across it. */
export let crossings!: List;
/** By block: 1 if it may need more registers than there are, or than one of its calls preserves. */
export let crowded!: Ints;

let edges!: List;
let liveIntegers!: SparseSet;
let liveFloats!: SparseSet;
let livePhysical: u64 = 0;

function liveSet(registerClass: i32): SparseSet {
  return registerClass === 0 ? liveIntegers : liveFloats;
}

function makeLive(register: i32): void {
  if (isVirtual(register)) liveSet(classOf(register)).add(register);
  else livePhysical |= physicalMask(register);
}

function makeDead(register: i32): void {
  if (isVirtual(register)) liveSet(classOf(register)).remove(register);
  else livePhysical &= ~physicalMask(register);
}

function interfereWithLive(register: i32, exempt: i32): void {
  if (isVirtual(register)) {
    const live = liveSet(classOf(register));
    forbidden[register] |= livePhysical & ~physicalMask(exempt);
    for (let index = 0; index < live.size; index++) {
      const other = live.members[index];
      if (other !== register && other !== exempt) edges.pushPair(register, other);
    }
  } else if (physicalMask(register) !== 0) {
    const live = liveSet(classOf(register));
    for (let index = 0; index < live.size; index++) {
      if (live.members[index] !== exempt) forbidden[live.members[index]] |= physicalMask(register);
    }
  }
}

function interfereWithUses(row: i32, early: i32): void {
  const tied = hasTrait(row, Trait.Tied) ? operand(row, 1) : NO_REGISTER;
  for (let index = 1; index < OPERAND_COUNT; index++) {
    const used = operand(row, index);
    if (used < 0 || used === early || used === tied || !hasRole(row, index, Role.Use)) continue;
    if (!isVirtual(used)) forbidden[early] |= physicalMask(used);
    else if (!isVirtual(early)) forbidden[used] |= physicalMask(early);
    else if (classOf(used) === classOf(early)) edges.pushPair(early, used);
  }
}

function outnumbers(available: u64): bool {
  const integers = popcnt(available & registersOf(0)) as i32;
  const floats = popcnt(available & registersOf(1)) as i32;
  return liveIntegers.size > integers || liveFloats.size > floats;
}

function crossCall(call: i32): void {
  const results = livePhysical & clobbersOf(call);
  for (let registerClass = 0; registerClass < 2; registerClass++) {
    const live = liveSet(registerClass);
    for (let index = 0; index < live.size; index++) {
      forbidden[live.members[index]] |= results;
      crossings.pushPair(call, live.members[index]);
    }
  }
  livePhysical = (livePhysical & ~results) | argumentsOf(call);
}

/** Moves the live sets from after the instruction to before it. Returns whether registers are short there. */
function stepBack(row: i32): bool {
  let definitions = 0;
  for (; definitions < OPERAND_COUNT && hasRole(row, definitions, Role.Define); definitions++) {
    makeLive(operand(row, definitions));
  }
  let isShort = outnumbers(~livePhysical);
  for (let index = 0; index < definitions; index++) {
    interfereWithLive(operand(row, index), isCopy(row) ? operand(row, 1) : NO_REGISTER);
    if (hasRole(row, index, Role.Early)) interfereWithUses(row, operand(row, index));
  }
  for (let index = 0; index < definitions; index++) makeDead(operand(row, index));
  if (hasTrait(row, Trait.Call)) {
    isShort = isShort || outnumbers(~clobbersOf(row));
    crossCall(row);
  }
  for (let index = 0; index < OPERAND_COUNT; index++) {
    if (hasRole(row, index, Role.Use)) makeLive(operand(row, index));
  }
  return isShort;
}

function listBothWays(registerCount: i32): Groups {
  const starts = zeros(registerCount + 2);
  const items = reserve(edges.length);
  for (let index = 0; index < edges.length; index++) starts[edges[index] + 2] += 1;
  for (let register = 2; register < registerCount + 2; register++) starts[register] += starts[register - 1];
  for (let index = 0; index < edges.length; index++) {
    const place = starts[edges[index] + 1];
    items[place] = edges[index ^ 1];
    starts[edges[index] + 1] = place + 1;
  }
  return Groups.of(starts, items);
}

/** Needs liveness. */
export function buildInterference(): void {
  const registerCount = kinds.length;
  forbidden = Masks.zeros(registerCount);
  crossings = List.create(64);
  crowded = zeros(blockCount);
  edges = List.create(16 * order.length);
  liveIntegers = SparseSet.create(registerCount);
  liveFloats = SparseSet.create(registerCount);
  for (let block = 0; block < blockCount; block++) {
    liveIntegers.size = 0;
    liveFloats.size = 0;
    livePhysical = 0;
    for (let index = liveOut.start(block); index < liveOut.end(block); index++) makeLive(liveOut.items[index]);
    for (let place = blockEnd(block) - 1, start = blockStart(block); place >= start; place--) {
      if (stepBack(order[place])) crowded[block] = 1;
    }
  }
  neighbours = listBothWays(registerCount);
}
