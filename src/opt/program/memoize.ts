/**
 * Memoizes functions that change nothing and call themselves more than once, since their calls tend to repeat.
 *
 * Outside calls go to a twin that first looks in a direct-mapped table. An entry counts only if it bears the current
 * epoch. If the function reads memory that can change, each outside call starts a new epoch; during one, nothing is
 * written. Each call of the twin spends a credit and each hit earns some. Once the credit is gone, the twin hands all
 * calls to the original for good, so a recursion without repeats pays for a short trial only.
 *
 * The twin writes globals, which keeps it out of threaded loops. Must be followed by `effects`.
 */

import { CallGraph } from "../../analysis/call-graph";
import { flowOf } from "../../analysis/cfg";
import { analyzeEffects, effectsOf } from "../../analysis/effects";
import { loopsOf } from "../../analysis/loops";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import type { Block, Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import type { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { Copier } from "../edit/copier";
import { removeUnreachableBlocks, sizeOf } from "../edit/flow";
import { callsTo } from "./references";

const MOST_FUNCTIONS = 16;
const LARGEST_BODY = 400;
const MOST_KEYS = 6;
const INDEX_BITS = 16;
const FULL_CREDIT = 1 << 17;
const CREDIT_PER_HIT = 16;
/** 2^32 over the golden ratio: its multiples spread neighbouring keys evenly over the high bits. */
const HASH_MULTIPLIER = 0x9e3779b1;

/** Byte offsets in a table entry. */
enum Entry {
  Epoch = 0,
  Result = 4,
  Keys = 8,
}

/** Byte offsets in a function's state. */
enum State {
  Epoch = 0,
  Credit = 4,
}

export function memoize(module: Module): void {
  const candidates = module.functions.filter(hasBranchingRecursion).slice(0, MOST_FUNCTIONS);
  if (candidates.length === 0) return;
  analyzeEffects(module);
  const graph = new CallGraph(module);
  // Callees come first, so that a twin copies calls that already go to other twins.
  for (const [func, ...others] of graph.groups) {
    if (others.length > 0 || !candidates.includes(func) || !effectsOf(func).isReadOnly) continue;
    const outside = graph.callsOf(func).filter(({ caller }) => caller !== func);
    if (outside.length === 0) continue;
    const memo = new Memo(func);
    for (const { caller, call } of outside) {
      if (!effectsOf(func).isPure) memo.startEpoch(new Builder(caller).before(call));
      caller.setImm(call, memo.twin.id);
    }
  }
}

function keysOf(func: Func): Value[] {
  return func.params.filter((param) => func.type(param) !== Type.Ptr);
}

function hasBranchingRecursion(func: Func): boolean {
  if (func.result === Type.Void || func.params.length === 0) return false;
  const calls = callsTo(func, func);
  if (calls.length === 0 || keysOf(func).length === 0 || keysOf(func).length > MOST_KEYS) return false;
  const { order } = flowOf(func);
  if (sizeOf(func, order, LARGEST_BODY) > LARGEST_BODY) return false;
  // Arrays are not part of the key, so they must stay the same for a whole epoch.
  const arrays = func.params.filter((param) => func.type(param) === Type.Ptr);
  if (calls.some((call) => arrays.some((array) => func.operand(call, func.imm(array)) !== array))) return false;
  return calls.some((call) => loopsOf(func).depthOf(func.block(call)) > 0) || mostOnOnePath(func, calls) > 1;
}

function mostOnOnePath(func: Func, calls: readonly Value[]): number {
  const counts = ints(func.blockLimit);
  for (const call of calls) counts[func.block(call)]++;
  for (const block of flowOf(func).order.toReversed()) {
    let later = 0;
    for (let index = 0; index < func.successorCount(block); index++) {
      later = Math.max(later, counts[func.successor(block, index)]);
    }
    counts[block] += later;
  }
  return counts[func.entry];
}

/** Builds the twin of one function, with its table and state. */
class Memo {
  readonly twin: Func;
  private readonly builder: Builder;
  private readonly stateId: number;
  private readonly state: Value;

  constructor(private readonly original: Func) {
    const { module, name } = original;
    const state = module.addGlobal(`${name}.memo.state`, Type.I32, 2);
    state.indices.push(State.Epoch / WORD_BYTES, State.Credit / WORD_BYTES);
    state.bits.push(1, FULL_CREDIT);
    this.stateId = state.id;
    this.twin = module.addFunction(`${name}.memo`, original.result, original.definedAt);
    for (const param of original.params) this.twin.addParam(original.type(param));
    this.state = this.twin.globalAddress(state.id);
    this.builder = new Builder(this.twin).atEnd(this.twin.addBlock(original.definedAt));
    this.builder.position = original.definedAt;

    const credit = this.spendCredit();
    const keys = keysOf(this.twin).map((key) => this.bitsOf(key));
    const entry = this.entryFor(keys);
    this.returnIfFound(entry, keys, credit);
    this.record(entry, keys, credit, this.computeResult());
    removeUnreachableBlocks(this.twin);
  }

  /** Outdates every entry. Should the epoch wrap around to that of the empty entries, the table is given up. */
  startEpoch(builder: Builder): void {
    const state = builder.func.globalAddress(this.stateId);
    const epoch = builder.withInt(Op.Add, builder.load(Type.I32, state, State.Epoch), 1);
    builder.store(state, epoch, State.Epoch);
    const credit = builder.load(Type.I32, state, State.Credit);
    builder.store(state, builder.select(builder.withInt(Op.Eq, epoch, 0), builder.func.int(0), credit), State.Credit);
  }

  /** Goes on where `condition` holds, and gives the block where it does not. */
  private goOnIf(condition: Value, otherwise: Block = this.twin.addBlock()): Block {
    const next = this.twin.addBlock();
    this.builder.branch(condition, next, otherwise);
    this.builder.atEnd(next);
    return otherwise;
  }

  /** Gives what is left. With nothing to spend, the twin returns what the original does. */
  private spendCredit(): Value {
    const { builder, twin } = this;
    const credit = builder.load(Type.I32, this.state, State.Credit);
    const funded = this.goOnIf(builder.withInt(Op.Eq, credit, 0));
    builder.return(builder.call(this.original, twin.params));
    const left = builder.atEnd(funded).withInt(Op.Add, credit, -1);
    builder.store(this.state, left, State.Credit);
    return left;
  }

  /** Floats are compared by their bits, which tells 0.0 from -0.0 and finds a NaN again. */
  private bitsOf(key: Value): Value {
    return this.twin.type(key) === Type.F32 ? this.builder.emit(Op.Bitcast, Type.I32, key) : key;
  }

  private entryFor(keys: readonly Value[]): Value {
    const { builder, twin } = this;
    const entryWords = 2 ** Math.ceil(Math.log2(Entry.Keys / WORD_BYTES + keys.length));
    const table = twin.module.addGlobal(`${twin.name}.table`, Type.I32, entryWords << INDEX_BITS);
    const scramble = (value: Value): Value => builder.withInt(Op.Mul, value, HASH_MULTIPLIER);
    // A product's low bits depend on low bits alone, and those of a round float are all zero.
    const blend = (hash: Value, key: Value): Value =>
      builder.binary(Op.Add, builder.binary(Op.Xor, hash, builder.withInt(Op.Shr, hash, 15)), key);
    const hash = keys.slice(1).reduce((sofar, key) => scramble(blend(sofar, key)), scramble(keys[0]));
    const index = builder.withInt(Op.Shr, hash, 32 - INDEX_BITS);
    return builder.index(twin.globalAddress(table.id), index, entryWords * WORD_BYTES);
  }

  private returnIfFound(entry: Value, keys: readonly Value[], credit: Value): void {
    const { builder, twin } = this;
    const holds = (offset: number, value: Value): Value =>
      builder.binary(Op.Eq, builder.load(Type.I32, entry, offset), value);
    const missed = this.goOnIf(holds(Entry.Epoch, builder.load(Type.I32, this.state, State.Epoch)));
    for (let at = 0; at < keys.length; at++) this.goOnIf(holds(Entry.Keys + at * WORD_BYTES, keys[at]), missed);
    const earned = builder.withInt(Op.Min, builder.withInt(Op.Add, credit, CREDIT_PER_HIT), FULL_CREDIT);
    builder.store(this.state, earned, State.Credit);
    builder.return(builder.load(twin.result, entry, Entry.Result));
    builder.atEnd(missed);
  }

  /** A copy of the original's body that calls the twin. */
  private computeResult(): Value {
    const { builder, twin, original } = this;
    const copier = new Copier(original, twin);
    for (const param of original.params) copier.bind(param, twin.params[original.imm(param)]);
    const firstCopied = twin.valueLimit;
    const { returns } = copier.copyRegion(flowOf(original).order, builder.block);
    for (const call of callsTo(original, twin)) if (call >= firstCopied) twin.setImm(call, twin.id);
    const join = twin.addBlock();
    for (const { from } of returns) builder.atEnd(from).jump(join);
    const results = returns.map(({ value }) => value);
    return builder.atEnd(join).phi(join, twin.result, results);
  }

  /** A call that made no others, and so left the credit as it was, is not worth an entry: hits on it save nothing. */
  private record(entry: Value, keys: readonly Value[], credit: Value, result: Value): void {
    const { builder, state } = this;
    const done = this.goOnIf(builder.binary(Op.Ne, builder.load(Type.I32, state, State.Credit), credit));
    builder.store(entry, builder.load(Type.I32, state, State.Epoch), Entry.Epoch);
    builder.store(entry, result, Entry.Result);
    for (let at = 0; at < keys.length; at++) builder.store(entry, keys[at], Entry.Keys + at * WORD_BYTES);
    builder.jump(done);
    builder.atEnd(done).return(result);
  }
}
