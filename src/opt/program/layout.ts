/**
 * Decides where data lives, after every pass that adds any. Code reaches only 2 GiB of static data and of frame, so
 * the largest objects beyond that go on the heap. A large array with few initial values starts as zeros, which take no
 * room in the executable, and `main` stores the values.
 */

import { slotsOf } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_BLOCK, type Value } from "../../ir/ids";
import type { Global, Module } from "../../ir/module";
import { Hint, Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { splitAtStart } from "../edit/flow";
import { addTable } from "../edit/tables";
import type { Context } from "../pass";
import { findReferences, type Reference } from "./references";
import { StartUp } from "./start-up";

/** 2 GiB, less room for the code, a static libc and padding. */
const STATIC_WORDS = (2 ** 31 - 2 ** 27) / WORD_BYTES;
const FRAME_WORDS = 2 ** 30 / WORD_BYTES;
const FEWEST_SPARSE_WORDS = 1 << 14;
const WORDS_PER_SPARSE_VALUE = 64;
/** A run of initial values is copied from a table if it has this many. */
const FEWEST_COPIED = 16;
const POINTER_WORDS = 2;

export function layOutMemory(module: Module, { target }: Context): void {
  const isWide = target.pointerBytes === 8;
  for (const func of module.functions) shrinkFrame(func, isWide ? Type.I64 : Type.I32);
  if (module.globals.length === 0) return;

  const references = findReferences(module);
  module.globals = module.globals.filter((global) => references[global.id] !== undefined);
  // With 32-bit pointers, all static data is within reach.
  const distant = new Set(isWide ? excess(module.globals, ({ words }) => words, STATIC_WORDS) : []);
  const startUp = new StartUp(module);
  for (const global of module.globals.slice()) {
    if (distant.has(global)) moveToHeap(global, references[global.id] ?? [], startUp);
    else if (isSparse(global)) storeInitialValues(startUp.builder, startUp.addressOf(global), global);
  }
  startUp.finish();
  module.globals = module.globals.filter((global) => !distant.has(global));
}

/** The largest objects, as many as must go for the rest to fit in `limit` words. */
function excess<Item>(objects: readonly Item[], wordsOf: (object: Item) => number, limit: number): Item[] {
  let total = 0;
  for (const object of objects) total += wordsOf(object);
  if (total <= limit) return [];
  const largestFirst = objects.toSorted((first, second) => wordsOf(second) - wordsOf(first));
  let count = 0;
  while (total > limit) total -= wordsOf(largestFirst[count++]);
  return largestFirst.slice(0, count);
}

function isSparse({ words, indices }: Global): boolean {
  return indices.length > 0 && words >= Math.max(FEWEST_SPARSE_WORDS, indices.length * WORDS_PER_SPARSE_VALUE);
}

/** Moves the initial values out of `global`, into code that writes them at `address`. */
function storeInitialValues(builder: Builder, address: Value, global: Global): void {
  const { func } = builder;
  const { indices, bits, element } = global;
  const wordAt = (at: number): Value => builder.index(address, func.int(indices[at]), WORD_BYTES);
  for (let start = 0, end = 1; start < indices.length; start = end++) {
    while (end < indices.length && indices[end] === indices[end - 1] + 1) end++;
    if (end - start < FEWEST_COPIED) {
      for (let at = start; at < end; at++) builder.store(wordAt(at), func.fromBits(element, bits[at]));
      continue;
    }
    const table = addTable(func, element, bits.slice(start, end));
    builder.emit(Op.Copy, Type.Void, wordAt(start), table, func.int(end - start));
  }
  indices.length = bits.length = 0;
  global.readOnly = false;
}

/** Zeroed heap memory. The program aborts if there is none. `size` is the type of C's `size_t`. */
function allocate(builder: Builder, words: number, size: Type): Value {
  const { func } = builder;
  const address = builder.callExtern(Extern.Calloc, [func.int(words, size), func.int(WORD_BYTES, size)]);
  const failed = func.addBlock();
  const done = func.addBlock();
  builder.branch(builder.binary(Op.Eq, address, func.int(0, Type.Ptr)), failed, done, Hint.Unlikely);
  builder.atEnd(failed).callExtern(Extern.Abort, []);
  builder.jump(done);
  builder.atEnd(done);
  return address;
}

function moveToHeap(global: Global, references: readonly Reference[], startUp: StartUp): void {
  const { builder } = startUp;
  const pointer = builder.func.module.addGlobal(`${global.name}.address`, Type.I32, POINTER_WORDS);
  pointer.alignment = POINTER_WORDS * WORD_BYTES;
  const block = allocate(builder, global.words, Type.I64);
  builder.store(startUp.addressOf(pointer), block);
  storeInitialValues(builder, block, global);
  for (const { func, address } of references) {
    const atStart = new Builder(func).before(func.first(func === builder.func ? startUp.rest : func.entry));
    func.replaceUses(address, atStart.load(Type.Ptr, func.globalAddress(pointer.id)));
  }
}

/** Tensor temporaries and inlining can make a frame larger than the source's own arrays. */
function shrinkFrame(func: Func, size: Type): void {
  const slots = excess(slotsOf(func), (slot) => func.imm(slot), FRAME_WORDS);
  if (slots.length === 0) return;
  const rest = splitAtStart(func);
  const builder = new Builder(func).atEnd(func.entry);
  const addresses = slots.map((slot) => allocate(builder, func.imm(slot), size));
  builder.jump(rest);
  for (let at = 0; at < slots.length; at++) func.replace(slots[at], addresses[at]);
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    if (func.op(func.last(block)) !== Op.Return) continue;
    for (const address of addresses) builder.before(func.last(block)).callExtern(Extern.Free, [address]);
  }
}
