/**
 * Fits large static arrays to the memory system. Each starts at its own offset in a page, so that equal subscripts of
 * different arrays fall in different cache sets. The largest are advised as huge pages, which saves page faults and
 * TLB misses.
 */

import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import type { Global, Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import type { Context } from "../pass";
import { findReferences } from "./references";
import { StartUp } from "./start-up";

const PAGE_BYTES = 4096;
/** An odd number of cache lines, so that 64 arrays get 64 different offsets. */
const STAGGER_BYTES = 9 * 64;
const MADV_HUGEPAGE = 14;

const KIB_WORDS = 1024 / WORD_BYTES;
const FEWEST_STAGGERED = 64 * KIB_WORDS;
/** Advised neighbours form one region, so each may be smaller than the 2 MiB of a huge page. */
const FEWEST_ADVISED = 512 * KIB_WORDS;
const FEWEST_ADVISED_IN_ALL = 3 * 1024 * KIB_WORDS;
/** One touch clears a whole huge page. Up to this size, that costs little however sparse the touches are. */
const MOST_ADVISED_UNSEEN = 32 * 1024 * KIB_WORDS;
const MOST_ADVISED_ARRAYS = 32;

export function placePages(module: Module, { eager }: Context): void {
  const fewest = eager ? 2 : FEWEST_STAGGERED;
  const large = module.globals.filter(({ words, indices }) => words >= fewest && indices.length === 0);
  for (let at = 0; at < large.length; at++) {
    large[at].alignment = PAGE_BYTES;
    large[at].skew = (at * STAGGER_BYTES) % PAGE_BYTES;
  }
  const advised = eager ? large : worthHugePages(module, large);
  if (advised.reduce((total, { words }) => total + words, 0) < (eager ? 1 : FEWEST_ADVISED_IN_ALL)) return;
  const startUp = new StartUp(module);
  const { builder } = startUp;
  const { func } = builder;
  for (const global of advised.slice(0, MOST_ADVISED_ARRAYS)) {
    const page = builder.index(startUp.addressOf(global), func.int(-global.skew / WORD_BYTES), WORD_BYTES);
    const bytes = func.int(global.skew + global.words * WORD_BYTES, Type.I64);
    builder.callExtern(Extern.Madvise, [page, bytes, func.int(MADV_HUGEPAGE)]);
  }
  startUp.finish();
}

function worthHugePages(module: Module, arrays: readonly Global[]): Global[] {
  const references = arrays.some(({ words }) => words > MOST_ADVISED_UNSEEN) ? findReferences(module) : [];
  return arrays.filter(({ id, words, readOnly }) => {
    if (readOnly || words < FEWEST_ADVISED) return false;
    return words <= MOST_ADVISED_UNSEEN || references[id]?.some(({ func, address }) => maySweep(func, address));
  });
}

/** Whether something may go through the array in order, unlike the scattered accesses of a hash table. */
function maySweep(func: Func, array: Value): boolean {
  const pointers = [array];
  for (let pointer = pointers.pop(); pointer !== undefined; pointer = pointers.pop()) {
    for (let use = func.firstUse(pointer); use !== NO_USE; use = func.nextUse(use)) {
      const user = func.user(use);
      const op = func.op(user);
      if (op === Op.Load || op === Op.Store ? func.useIndex(use) > 0 : op !== Op.Index) return true;
      if (op !== Op.Index) continue;
      if (func.imm(user) < PAGE_BYTES && followsCounter(func, func.rhs(user), 3)) return true;
      pointers.push(user);
    }
  }
  return false;
}

function followsCounter(func: Func, index: Value, depth: number): boolean {
  const op = func.op(index);
  if (op === Op.Phi) return true;
  if (depth === 0) return false;
  if (op === Op.SignExtend || op === Op.ZeroExtend) return followsCounter(func, func.lhs(index), depth);
  if (op !== Op.Add && op !== Op.Sub) return false;
  return followsCounter(func, func.lhs(index), depth - 1) || followsCounter(func, func.rhs(index), depth - 1);
}
