/**
 * Colours the interference graph by priority. A node takes the free register that costs least: copies that it removes
 * count for it, saves around calls and a longer prologue against it. With none free, it takes one from neighbours that
 * are cheaper to spill, and they try again.
 */

import { List, SparseSet } from "../lists";
import { FIRST_VIRTUAL, NO_REGISTER, OPERAND_COUNT } from "../machine-format";
import { Floats, filled, Ints, Masks, reserve, unset, zeros } from "../memory";
import { leaderOf, nextMember } from "./coalesce";
import {
  bit,
  blockCount,
  blockEnd,
  blockStart,
  calleeSaved,
  classOf,
  clobbersOf,
  frequencyOf,
  isVirtual,
  kinds,
  operand,
  order,
  physicalMask,
  registersOf,
  rowCount,
  unspillable,
} from "./code";
import { framed, prologueFrequency } from "./framing";
import { crossings, forbidden, neighbours } from "./interference";
import {
  definitionWeights,
  hintPartners,
  hints,
  hintWeight,
  isConstant,
  mentioned,
  reloadCost,
  SEVERAL_BLOCKS,
  soleBlocks,
  spillCost,
} from "./usage";

/** How many hints of an uncoloured partner are considered. */
const FURTHER_HINTS = 4;

/** By node: its physical register, or `NO_REGISTER`. A physical register is its own colour. */
export let colours = unset<Ints>();

/** By node: the registers that the calls across it overwrite, and how often those calls run. */
let clobbered = unset<Masks>();
let callWeights = unset<Floats>();
/** By node: the physical registers that it is copied to or from. */
let wishes = unset<Masks>();
/** The callee-saved registers that the prologue does not have to save yet. */
let untouched: u64 = 0;
/** Scratch, by physical register. All zero between uses. */
let scores = unset<Floats>();
let spillsByChoice = false;
let pending = unset<List>();
let rivals = unset<SparseSet>();
/** By node: 1 if it is mentioned before the prologue. */
let isUnframed = unset<Ints>();

/** Whether storing the node where it is defined is cheaper than storing it before each call. */
export function isSavedEarly(node: i32): bool {
  return definitionWeights[node] < callWeights[node];
}

function costAcrossCalls(node: i32): f32 {
  const restores = reloadCost(node, callWeights[node]);
  return isConstant(node) ? restores : restores + min(definitionWeights[node], callWeights[node]);
}

function measureCalls(): void {
  clobbered = Masks.zeros(kinds.length);
  callWeights = Floats.zeros(kinds.length);
  if (crossings.length === 0) return;
  const blockOfRow = reserve(rowCount());
  for (let block = 0; block < blockCount; block++) {
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) blockOfRow[order[place]] = block;
  }
  for (let index = 0; index < crossings.length; index += 2) {
    const call = crossings[index];
    const node = leaderOf(crossings[index + 1]);
    clobbered[node] |= clobbersOf(call);
    callWeights[node] += frequencyOf(blockOfRow[call]);
  }
}

/** Adds the benefit of each register to `scores`, looking through partners that have no colour yet. */
function scoreHints(node: i32, share: f32, looksFurther: bool): u64 {
  let hinted: u64 = 0;
  const end = looksFurther ? hints.end(node) : min(hints.end(node), hints.start(node) + FURTHER_HINTS);
  for (let index = hints.start(node); index < end; index++) {
    const hint = hints.items[index];
    const partner = hintPartners[hint];
    const colour = colours[partner];
    if (colour !== NO_REGISTER) {
      scores[colour] += min(hintWeight(hint), share);
      hinted |= bit(colour);
    } else if (looksFurther) hinted |= scoreHints(partner, hintWeight(hint) / 4, false);
  }
  return hinted;
}

function copyWeight(node: i32): f32 {
  let weight: f32 = 0;
  for (let index = hints.start(node); index < hints.end(node); index++) weight += hintWeight(hints.items[index]);
  return weight;
}

function lowest(registers: u64): u64 {
  return registers & (~registers + 1);
}

/** The first register of `free` that no neighbour wishes for, or else its first. */
function firstChoice(free: u64, wished: u64): u64 {
  return lowest((free & ~wished) !== 0 ? free & ~wished : free);
}

function cheapestOf(node: i32, free: u64, wished: u64): i32 {
  const hinted = scoreHints(node, f32.POSITIVE_INFINITY, true);
  const exposed = clobbered[node];
  const plain = firstChoice(free & ~exposed & ~untouched, wished);
  let candidates = (hinted & free) | plain;
  if (plain === 0) candidates |= firstChoice(free & exposed, wished) | lowest(free & untouched);
  let best = NO_REGISTER;
  let least = f32.POSITIVE_INFINITY;
  for (; candidates !== 0; candidates &= candidates - 1) {
    const register = ctz(candidates) as i32;
    let cost = -scores[register];
    if (exposed & bit(register)) cost += costAcrossCalls(node);
    if (untouched & bit(register)) cost += 2 * prologueFrequency;
    // Outside the frame, a callee-saved register moves the whole prologue up.
    if ((calleeSaved & bit(register)) !== 0 && isUnframed[node]) cost += 4 * frequencyOf(0);
    if (cost < least || (cost === least && (untouched & bit(register)) !== 0)) {
      least = cost;
      best = register;
    }
  }
  for (let rest = hinted; rest !== 0; rest &= rest - 1) scores[ctz(rest) as i32] = 0;
  // A value that mostly goes from one call to the next is better loaded and stored just where it is wanted.
  const isOnlyPassing = (exposed & bit(best)) !== 0 && spillCost(node) < least + copyWeight(node);
  return isOnlyPassing && spillsByChoice && !unspillable[node] ? NO_REGISTER : best;
}

function evictionCost(node: i32): f32 {
  if (unspillable[node]) return f32.POSITIVE_INFINITY;
  // Spilling a short range frees little, and puts a store and a load on its path.
  return soleBlocks[node] === SEVERAL_BLOCKS ? spillCost(node) : 2 * spillCost(node);
}

/** The coloured neighbours of a node, each once. */
function colouredNeighbours(node: i32): SparseSet {
  rivals.size = 0;
  let member = node;
  do {
    for (let edge = neighbours.start(member); edge < neighbours.end(member); edge++) {
      const other = leaderOf(neighbours.items[edge]);
      if (colours[other] !== NO_REGISTER) rivals.add(other);
    }
    member = nextMember[member];
  } while (member !== node);
  return rivals;
}

/** Frees the register whose holders among the neighbours cost least, if they cost less than the node. */
function takeFromNeighbours(node: i32, allowed: u64): i32 {
  const holders = colouredNeighbours(node);
  for (let index = 0; index < holders.size; index++) {
    scores[colours[holders.members[index]]] += evictionCost(holders.members[index]);
  }
  let best = NO_REGISTER;
  let least = evictionCost(node);
  for (let register = 0; register < FIRST_VIRTUAL; register++) {
    if ((allowed & bit(register)) !== 0 && scores[register] < least) {
      least = scores[register];
      best = register;
    }
    scores[register] = 0;
  }
  for (let index = 0; index < holders.size; index++) {
    const holder = holders.members[index];
    if (colours[holder] !== best) continue;
    colours[holder] = NO_REGISTER;
    pending.push(holder);
  }
  return best;
}

function chooseColour(node: i32, mayTake: bool): i32 {
  const allowed = registersOf(classOf(node)) & ~forbidden[node];
  let taken: u64 = 0;
  let wished: u64 = 0;
  let member = node;
  do {
    for (let edge = neighbours.start(member), end = neighbours.end(member); edge < end; edge++) {
      const other = leaderOf(neighbours.items[edge]);
      if (colours[other] === NO_REGISTER) wished |= wishes[other];
      else taken |= bit(colours[other]);
    }
    member = nextMember[member];
  } while (member !== node);
  if ((allowed & ~taken) !== 0) return cheapestOf(node, allowed & ~taken, wished);
  return mayTake ? takeFromNeighbours(node, allowed) : NO_REGISTER;
}

/**
 * Values that cross calls choose first, as they need the few preserved registers; then the others that span blocks.
 * The rest follow in program order, which is the best order for intervals.
 */
function queueNodes(): void {
  const keys = reserve(kinds.length);
  const crossing = List.create(16);
  const spanning = List.create(mentioned.length);
  pending = List.create(mentioned.length);
  for (let index = 0; index < mentioned.length; index++) {
    const node = mentioned[index];
    keys[node] = -reinterpret<i32>(clobbered[node] !== 0 ? costAcrossCalls(node) : spillCost(node));
    if (clobbered[node] !== 0) crossing.push(node);
    else if (soleBlocks[node] === SEVERAL_BLOCKS) spanning.push(node);
    for (let hint = hints.start(node); hint < hints.end(node); hint++) {
      wishes[node] |= physicalMask(hintPartners[hints.items[hint]]);
    }
  }
  crossing.sortBy(keys);
  spanning.sortBy(keys);
  for (let index = 0; index < crossing.length; index++) pending.push(crossing[index]);
  for (let index = 0; index < spanning.length; index++) pending.push(spanning[index]);
  for (let index = 0; index < mentioned.length; index++) {
    const node = mentioned[index];
    if (clobbered[node] === 0 && soleBlocks[node] !== SEVERAL_BLOCKS) pending.push(node);
  }
}

function markUnframedNodes(): void {
  for (let block = 0; block < blockCount; block++) {
    if (framed[block]) continue;
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      for (let index = 0; index < OPERAND_COUNT; index++) {
        if (isVirtual(operand(order[place], index))) isUnframed[operand(order[place], index)] = 1;
      }
    }
  }
}

/** Needs the graph and usage. Returns the nodes that are left without a colour. */
export function colourGraph(isShrinkWrapped: bool, isFirstTry: bool): List {
  spillsByChoice = isFirstTry;
  colours = filled(kinds.length, NO_REGISTER);
  for (let register = 0; register < FIRST_VIRTUAL; register++) colours[register] = register;
  wishes = Masks.zeros(kinds.length);
  isUnframed = zeros(kinds.length);
  rivals = SparseSet.create(kinds.length);
  scores = Floats.zeros(FIRST_VIRTUAL);
  untouched = calleeSaved;
  if (isShrinkWrapped) markUnframedNodes();
  measureCalls();
  queueNodes();
  const failed = List.create(0);
  for (let index = 0; index < pending.length; index++) {
    const node = pending[index];
    // A node that was displaced displaces no other, so each is coloured a bounded number of times.
    const colour = chooseColour(node, index < mentioned.length);
    colours[node] = colour;
    if (colour === NO_REGISTER) failed.push(node);
    else untouched &= ~bit(colour);
  }
  return failed;
}
