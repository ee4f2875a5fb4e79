/**
 * Chooses what to spill before colouring, where more values are live than there are registers. Regions are visited
 * from the inside out, and a victim is chosen by what it costs in the region at hand: a value that a loop does not
 * mention leaves that loop for free, however hot it is elsewhere.
 */

import { Groups, List, SparseSet } from "../lists";
import { OPERAND_COUNT, Role, Trait } from "../machine-format";
import { Floats, filled, Ints, unset } from "../memory";
import { degrees, leaderOf } from "./coalesce";
import {
  argumentsOf,
  blockCount,
  blockEnd,
  blockStart,
  classOf,
  clobbersOf,
  frequencyOf,
  hasRole,
  hasTrait,
  headerOf,
  isVirtual,
  kinds,
  operand,
  order,
  physicalMask,
  regionCount,
  regionOf,
  regionTree,
  registersOf,
  unspillable,
} from "./code";
import { crowded } from "./interference";
import { liveOut } from "./liveness";
import { reloadCost, spillCost } from "./usage";

/** Lets the cost elsewhere break ties between victims. */
const ELSEWHERE: f32 = 1e-6;

let evictions = unset<List>();
let region = 0;
let regionLength = 0;
/** By register: the last region that evicted it, and the last that mentioned it, with the cost of its references. */
let evictedIn = unset<Ints>();
let mentionedIn = unset<Ints>();
let localWeights = unset<Floats>();

// The walk through one block for one class. Evicted values are not in `live`.
let walkedClass = 0;
let live = unset<SparseSet>();
let livePhysical: u64 = 0;

/** Whether `other`, a region visited earlier or -1, is the current region or nested in it. */
function isWithin(other: i32): bool {
  return other >= 0 && regionTree.contains(region, other);
}

/** The cost in the current region of keeping the register in memory. A nested loop reloads it on entry. */
function localCost(register: i32): f32 {
  if (mentionedIn[register] === region) return localWeights[register];
  return isWithin(mentionedIn[register]) ? frequencyOf(headerOf(region)) : 0;
}

function weighReferences(block: i32): void {
  for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const register = operand(order[place], index);
      if (!isVirtual(register)) continue;
      localWeights[register] = localCost(register) + frequencyOf(block);
      mentionedIn[register] = region;
    }
  }
}

function isWalked(register: i32): bool {
  return isVirtual(register) && classOf(register) === walkedClass;
}

function makeLive(register: i32): void {
  if (!isWalked(register)) livePhysical |= physicalMask(register);
  else if (!isWithin(evictedIn[register])) live.add(register);
}

/** Whether the instruction needs the value in a register even if it is spilled. */
function needsRegister(row: i32, register: i32, role: i32): bool {
  for (let index = 0; index < OPERAND_COUNT; index++) {
    if (operand(row, index) === register && hasRole(row, index, role) && !hasRole(row, index, Role.Foldable)) {
      return true;
    }
  }
  return false;
}

/** Evicts the live value that frees the most for the least, unless that costs more than `limit`. */
function evictCheapest(row: i32, role: i32, limit: f32): bool {
  let victim = -1;
  let least = f32.POSITIVE_INFINITY;
  for (let index = 0; index < live.size; index++) {
    const register = live.members[index];
    const cost = reloadCost(register, localCost(register));
    if (cost > limit || unspillable[register] || needsRegister(row, register, role)) continue;
    const score = (cost + spillCost(register) * ELSEWHERE) / (min(degrees[register] + 1, regionLength) as f32);
    if (score < least) {
      least = score;
      victim = register;
    }
  }
  if (victim < 0) return false;
  live.remove(victim);
  evictedIn[victim] = region;
  evictions.pushPair(victim, region);
  return true;
}

function countOf(registers: u64): i32 {
  return popcnt(registers & registersOf(walkedClass)) as i32;
}

/** Adds the operands with the role to the live values, and evicts others until all fit. */
function fitOperands(row: i32, role: i32): void {
  let temporaries = 0;
  for (let index = 0; index < OPERAND_COUNT; index++) {
    if (!hasRole(row, index, role)) continue;
    const register = operand(row, index);
    makeLive(register);
    if (isWalked(register) && !live.has(register) && !hasRole(row, index, Role.Foldable)) temporaries++;
  }
  const room = countOf(~livePhysical) - temporaries;
  while (live.size > room) if (!evictCheapest(row, role, f32.POSITIVE_INFINITY)) break;
}

function relieveBlock(block: i32): void {
  live.size = 0;
  livePhysical = 0;
  for (let index = liveOut.start(block); index < liveOut.end(block); index++) makeLive(leaderOf(liveOut.items[index]));
  for (let place = blockEnd(block) - 1, start = blockStart(block); place >= start; place--) {
    const row = order[place];
    fitOperands(row, Role.Define);
    for (let index = 0; index < OPERAND_COUNT && hasRole(row, index, Role.Define); index++) {
      if (isWalked(operand(row, index))) live.remove(operand(row, index));
      else livePhysical &= ~physicalMask(operand(row, index));
    }
    if (hasTrait(row, Trait.Call)) {
      // What stays is saved and restored around the call, so only cheaper values are worth evicting.
      const room = countOf(~clobbersOf(row));
      while (live.size > room) if (!evictCheapest(row, 0, frequencyOf(block))) break;
      livePhysical = (livePhysical & ~clobbersOf(row)) | argumentsOf(row);
    }
    fitOperands(row, Role.Use);
  }
}

function relieveRegion(members: Groups): void {
  regionLength = 0;
  for (let index = members.start(region); index < members.end(region); index++) {
    const block = members.items[index];
    weighReferences(block);
    regionLength += blockEnd(block) - blockStart(block);
  }
  for (let index = members.start(region); index < members.end(region); index++) {
    for (walkedClass = 0; walkedClass < 2; walkedClass++) {
      if (crowded[members.items[index]] & (1 << walkedClass)) relieveBlock(members.items[index]);
    }
  }
}

/** Needs the graph and usage. Returns evictions, as `spill` takes them. */
export function relievePressure(): List {
  evictions = List.create(16);
  const pairs = List.create(2 * blockCount);
  let isCrowded = false;
  for (let block = 0; block < blockCount; block++) {
    pairs.pushPair(regionOf(block), block);
    if (crowded[block]) isCrowded = true;
  }
  if (!isCrowded) return evictions;
  evictedIn = filled(kinds.length, -1);
  mentionedIn = filled(kinds.length, -1);
  localWeights = Floats.zeros(kinds.length);
  live = SparseSet.create(kinds.length);
  const members = Groups.fromPairs(regionCount, pairs);
  for (let number = regionCount - 1; number >= 0; number--) {
    region = regionTree.nodeAt[number];
    relieveRegion(members);
  }
  return evictions;
}
