/**
 * Shrink-wrapping: which blocks run inside the stack frame. A block is outside if no path to it needs the frame and it
 * can still return without one. Prologues then go at the start of framed blocks that have an unframed predecessor;
 * no edge is critical, so that is their only predecessor.
 */

import { Groups, List } from "../lists";
import { Field, NO_REGISTER, OPERAND_COUNT, Trait } from "../machine-format";
import { filled, Ints, unset, zeros } from "../memory";
import {
  blockCount,
  blockEnd,
  blockStart,
  calleeSaved,
  emit,
  field,
  frequencyOf,
  hasTrait,
  isSlot,
  isVirtual,
  kinds,
  newCopy,
  newRegister,
  operand,
  order,
  physicalMask,
  predecessors,
  rewriteBlocks,
  setField,
  setOperand,
  successors,
} from "./code";
import { liveInSets } from "./liveness";

/** More copies of the prologue than this are not worth their size. */
const MOST_PROLOGUES = 6;

/** By block: 1 if it runs inside the frame. */
export let framed = unset<Ints>();
/** How often a prologue runs per call, or would run if the function needed one. */
export let prologueFrequency: f32 = 0;

/** By value: the register that stands for it in the unframed blocks. */
let earlyNames = unset<Ints>();
let liveIn = unset<Groups>();

function needsFrame(block: i32): bool {
  for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
    const row = order[place];
    if (hasTrait(row, Trait.Call) || field(row, Field.Symbol) < 0) return true;
    for (let index = 0; index < OPERAND_COUNT; index++) {
      if (isSlot(operand(row, index)) || (physicalMask(operand(row, index)) & calleeSaved) !== 0) return true;
    }
  }
  return false;
}

/** By block: 1 if it needs the frame or follows a block that does. */
function findBlocksAfterNeed(): Ints {
  const reached = zeros(blockCount);
  const pending = List.create(16);
  for (let first = 0; first < blockCount; first++) {
    if (!reached[first] && needsFrame(first)) pending.push(first);
    while (pending.length > 0) {
      const block = pending.pop();
      if (reached[block]) continue;
      reached[block] = 1;
      for (let edge = successors.start(block); edge < successors.end(block); edge++)
        pending.push(successors.items[edge]);
    }
  }
  return reached;
}

function startsFrame(block: i32): bool {
  return framed[block] !== 0 && (block === 0 || !framed[predecessors.items[predecessors.start(block)]]);
}

/** Fills `framed`, and returns whether the function has blocks of both sorts. */
export function findFramedBlocks(): bool {
  const afterNeed = findBlocksAfterNeed();
  const pending = List.create(16);
  framed = filled(blockCount, 1);
  for (let block = 0; block < blockCount; block++) {
    if (successors.start(block) === successors.end(block) && !afterNeed[block]) pending.push(block);
  }
  while (pending.length > 0) {
    const block = pending.pop();
    if (!framed[block]) continue;
    framed[block] = 0;
    for (let edge = predecessors.start(block); edge < predecessors.end(block); edge++) {
      pending.push(predecessors.items[edge]);
    }
  }
  let prologues = 0;
  prologueFrequency = 0;
  for (let block = 0; block < blockCount; block++) {
    if (!startsFrame(block)) continue;
    prologues++;
    prologueFrequency += frequencyOf(block);
  }
  if (prologues > MOST_PROLOGUES) framed = filled(blockCount, 1);
  if (prologues === 0 || prologues > MOST_PROLOGUES) prologueFrequency = frequencyOf(0);
  return prologues > 0 && !framed[0];
}

function renameOutsideFrame(block: i32, start: i32, end: i32): void {
  if (startsFrame(block)) {
    for (let index = liveIn.start(block); index < liveIn.end(block); index++) {
      const value = liveIn.items[index];
      const copy = newCopy(kinds[value], value, earlyNames[value], order[start]);
      setField(copy, Field.Detail, 1);
      emit(copy);
    }
  }
  for (let place = start; place < end; place++) {
    const row = order[place];
    for (let index = 0; index < OPERAND_COUNT && !framed[block]; index++) {
      const value = operand(row, index);
      if (isVirtual(value) && earlyNames[value] !== NO_REGISTER) setOperand(row, index, earlyNames[value]);
    }
    emit(row);
  }
}

/**
 * Needs liveness. Gives each value that is live into the frame another register before it, so that a callee-saved
 * register chosen for the framed part does not drag the prologue up to the entry.
 */
export function splitAtPrologues(): void {
  liveIn = liveInSets();
  earlyNames = filled(kinds.length, NO_REGISTER);
  for (let block = 0; block < blockCount; block++) {
    if (!startsFrame(block)) continue;
    for (let index = liveIn.start(block); index < liveIn.end(block); index++) {
      const value = liveIn.items[index];
      if (earlyNames[value] === NO_REGISTER) earlyNames[value] = newRegister(kinds[value], NO_REGISTER);
    }
  }
  rewriteBlocks(renameOutsideFrame);
}
