/**
 * The interference graph. Two registers of a class interfere if one is written where the other is live, unless it is
 * written with a copy of the other. Physical registers are never live across blocks, and are kept as masks instead of
 * nodes. A call does not interfere with what lives across it: colouring weighs saving such a value against its options.
 */

import { Groups, List, SparseSet } from "../lists";
import { FIRST_FLOAT, NO_REGISTER, OPERAND_COUNT, Role, Trait } from "../machine-format";
import { Ints, Masks, reserve, unset, zeros } from "../memory";
import {
  allocatable,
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
  operandsOf,
  order,
  physicalMask,
} from "./code";
import { liveOut } from "./liveness";

/** By register. A neighbour may be listed more than once. */
export let neighbours = unset<Groups>();
/** By register: the physical registers that it interferes with. */
export let forbidden = unset<Masks>();
/** Pairs of a call's row and a register that is live across it. */
export let crossings = unset<List>();
/** By block: a bit for each class of which it may need more registers than there are, or than a call preserves. */
export let crowded = unset<Ints>();

/** The edges in runs: a register, a count, and that many of its neighbours. */
let runs = unset<List>();
/** By register + 2: how many edges it has so far. */
let edgeCounts = unset<Ints>();
let liveIntegers = unset<SparseSet>();
let liveFloats = unset<SparseSet>();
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

function addEdges(register: i32, others: Ints, otherCount: i32, exempt: i32): void {
  while (runs.length + otherCount + 2 > runs.capacity) runs.grow();
  const run = runs.items.from(runs.length);
  const counts = edgeCounts;
  let count = 0;
  for (let index = 0; index < otherCount; index++) {
    const other = others[index];
    if (other === register || other === exempt) continue;
    run[2 + count++] = other;
    counts[other + 2] += 1;
  }
  run[0] = register;
  run[1] = count;
  counts[register + 2] += count;
  runs.length += count + 2;
}

function interfereWithLive(register: i32, exempt: i32): void {
  if (isVirtual(register)) {
    const live = liveSet(classOf(register));
    forbidden[register] |= livePhysical & ~physicalMask(exempt);
    addEdges(register, live.members, live.size, exempt);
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
    else if (classOf(used) === classOf(early)) addEdges(early, operandsOf(row).from(index), 1, NO_REGISTER);
  }
}

/** One bit for each class that has more live values than `available` has registers. */
function outnumbered(available: u64): i32 {
  const usable = available & allocatable;
  const integers = liveIntegers.size > popcnt(usable as i32) ? 1 : 0;
  return integers | (liveFloats.size > popcnt((usable >> FIRST_FLOAT) as i32) ? 2 : 0);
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

/** Moves the live sets from after the instruction to before it. Returns the classes that are short there. */
function stepBack(row: i32): i32 {
  let definitions = 0;
  for (; definitions < OPERAND_COUNT && hasRole(row, definitions, Role.Define); definitions++) {
    makeLive(operand(row, definitions));
  }
  let short = outnumbered(~livePhysical);
  for (let index = 0; index < definitions; index++) {
    interfereWithLive(operand(row, index), isCopy(row) ? operand(row, 1) : NO_REGISTER);
    if (hasRole(row, index, Role.Early)) interfereWithUses(row, operand(row, index));
  }
  for (let index = 0; index < definitions; index++) makeDead(operand(row, index));
  if (hasTrait(row, Trait.Call)) {
    short |= outnumbered(~clobbersOf(row));
    crossCall(row);
  }
  const operands = operandsOf(row);
  for (let index = 0; index < OPERAND_COUNT; index++) {
    if (operands[index] >= 0 && hasRole(row, index, Role.Use)) makeLive(operands[index]);
  }
  return short;
}

function listBothWays(registerCount: i32): Groups {
  const starts = edgeCounts;
  for (let register = 2; register < registerCount + 2; register++) starts[register] += starts[register - 1];
  const items = reserve(starts[registerCount + 1]);
  for (let start = 0; start < runs.length; start += runs[start + 1] + 2) {
    const run = runs.items.from(start);
    const register = run[0];
    const count = run[1];
    const own = items.from(starts[register + 1]);
    starts[register + 1] += count;
    for (let index = 0; index < count; index++) {
      const other = run[index + 2];
      const place = starts[other + 1];
      own[index] = other;
      items[place] = register;
      starts[other + 1] = place + 1;
    }
  }
  return Groups.of(starts, items);
}

/** Needs liveness. */
export function buildInterference(): void {
  const registerCount = kinds.length;
  forbidden = Masks.zeros(registerCount);
  crossings = List.create(64);
  crowded = zeros(blockCount);
  runs = List.create(8 * order.length);
  edgeCounts = zeros(registerCount + 2);
  liveIntegers = SparseSet.create(registerCount);
  liveFloats = SparseSet.create(registerCount);
  for (let block = 0; block < blockCount; block++) {
    liveIntegers.size = 0;
    liveFloats.size = 0;
    livePhysical = 0;
    for (let index = liveOut.start(block); index < liveOut.end(block); index++) makeLive(liveOut.items[index]);
    for (let place = blockEnd(block) - 1, start = blockStart(block); place >= start; place--) {
      crowded[block] |= stepBack(order[place]);
    }
  }
  neighbours = listBothWays(registerCount);
}
