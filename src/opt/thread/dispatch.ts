/**
 * Hands the calls of tasks to the pool. The arguments travel in the caller's frame, and each chunk writes a record of
 * its own, which the caller merges in order. What this adds is opaque to `effects`, so the optimizer must be done.
 */

import { flowOf } from "../../analysis/cfg";
import { loopsOf } from "../../analysis/loops";
import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Value } from "../../ir/ids";
import type { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { reopen, splitBefore } from "../edit/flow";
import { Mark } from "../edit/loop-form";
import type { Context } from "../pass";
import { MOST_CHUNKS } from "./pool";
import { Structured } from "./structured";
import { Merge, Parameter, pendingTasks, type Result, type Task } from "./task";

const ARGUMENT_BYTES = 8;
const CACHE_LINE_WORDS = 16;
/** No widened loop takes more iterations at once. */
const WIDEST_STEP = 32;

export function dispatchTasks(module: Module, { eager }: Context): void {
  const tasks = pendingTasks.get(module);
  if (tasks === undefined) return;
  pendingTasks.delete(module);
  module.callsPool = true;
  // One job runs at a time, so all share the records. Chunk 0 writes to the caller's frame instead.
  const recordWords = tasks.reduce((most, task) => Math.max(most, task.results.length), 1);
  const records = module.addGlobal("pool.records", Type.I32, MOST_CHUNKS * recordWords).id;
  const tasksById = new Map(tasks.map((task) => [task.func.id, task]));
  for (const caller of new Set(tasks.map((task) => task.caller))) {
    for (let call = 1 as Value, limit = caller.valueLimit; call < limit; call++) {
      const task = caller.op(call) === Op.Call ? tasksById.get(caller.imm(call)) : undefined;
      if (task !== undefined) sendToPool(task, call, records, eager ? 1 : granuleOf(task));
    }
  }
  for (const task of tasks) takeFromPool(task, records);
}

/** Chunks are multiples of this, so that only the last leaves a widened loop a remainder. */
function granuleOf({ func, isColumnwise }: Task): number {
  if (loopsOf(func).outermost.some((loop) => (func.marks(loop.header) & Mark.Widened) !== 0)) return WIDEST_STEP;
  return isColumnwise ? CACHE_LINE_WORDS : 1;
}

/** The numbers of the parameters that travel in memory. */
function passedBy({ func }: Task): number[] {
  return [...func.params.keys()].filter((index) => index >= Parameter.Record && func.isUsed(func.params[index]));
}

function sendToPool(task: Task, call: Value, records: number, granule: number): void {
  const { caller, results } = task;
  const builder = new Structured(caller).before(call);
  const passed = passedBy(task);
  const block = builder.slot(Type.I32, (Math.max(1, passed.length) * ARGUMENT_BYTES) / WORD_BYTES);
  for (const [at, index] of passed.entries()) builder.store(block, caller.operand(call, index), at * ARGUMENT_BYTES);
  const entry = caller.constant(Op.FuncAddress, Type.Ptr, task.func.id);
  const chunks = builder.callExtern(Extern.RunTask, [
    entry,
    block,
    caller.operand(call, Parameter.Trips),
    caller.int(granule - 1),
  ]);
  if (results.length > 0) {
    const rest = splitBefore(caller, call);
    builder.atEnd(caller.block(chunks)).require(builder.withInt(Op.Gt, chunks, 1), rest);
    builder.count(caller.int(1), chunks, (chunk) => {
      const record = builder.index(caller.globalAddress(records), chunk, results.length * WORD_BYTES);
      mergeRecord(builder, results, caller.operand(call, Parameter.Record), record);
    });
    builder.jump(rest);
  }
  caller.remove(call);
}

function mergeRecord(builder: Builder, results: readonly Result[], total: Value, record: Value): void {
  const [earlier, later] = [total, record].map((from) =>
    results.map(({ type }, at) => builder.load(type, from, at * WORD_BYTES)),
  );
  for (const [at, { merge, op, leader }] of results.entries()) {
    let merged = later[at];
    if (merge === Merge.Combine) merged = builder.binary(op, earlier[at], merged);
    else if (merge === Merge.Modular) {
      merged = builder.binary(Op.Rem, builder.binary(Op.Add, earlier[at], merged), earlier[at + 1]);
    } else if (merge === Merge.IfBetter) {
      // The IR writes a float's greater-than with the operands swapped.
      const [lhs, rhs] = op === Op.Gt ? [earlier[leader], later[leader]] : [later[leader], earlier[leader]];
      const isBetter = builder.binary(results[leader].type === Type.F32 ? Op.FLt : Op.Lt, lhs, rhs);
      merged = builder.select(isBetter, merged, earlier[at]);
    }
    builder.store(total, merged, at * WORD_BYTES);
  }
}

/** Gives a task the signature that the pool calls. */
function takeFromPool(task: Task, records: number): void {
  const { func } = task;
  const passed = passedBy(task);
  const old = func.params;
  func.params = [];
  const [block, skipped, dropped, chunk] = [Type.Ptr, Type.I32, Type.I32, Type.I32].map((type) => func.addParam(type));
  func.replaceUses(old[Parameter.Skipped], skipped);
  func.replaceUses(old[Parameter.Dropped], dropped);
  const builder = new Builder(func).before(func.first(func.entry));
  for (const [at, index] of passed.entries()) {
    let value = builder.load(func.type(old[index]), block, at * ARGUMENT_BYTES);
    const scratch = task.scratch.find(({ param }) => param === old[index]);
    if (scratch?.isTally) {
      value = tallyApart(
        builder,
        value,
        scratch.words,
        builder.withInt(Op.Ne, builder.binary(Op.Or, skipped, dropped), 0),
      );
    } else if (scratch !== undefined) {
      value = builder.select(builder.withInt(Op.Eq, dropped, 0), value, builder.slot(Type.I32, scratch.words));
    } else if (index === Parameter.Record) {
      const record = builder.index(func.globalAddress(records), chunk, task.results.length * WORD_BYTES);
      value = builder.select(builder.withInt(Op.Eq, chunk, 0), value, record);
    }
    func.replaceUses(old[index], value);
  }
  for (const param of old) func.remove(param);
}

/** Where a chunk counts: in a copy that is added to `tally` at the end, unless the chunk is the whole loop. */
function tallyApart(builder: Builder, tally: Value, words: number, isSplit: Value): Value {
  const { func } = builder;
  const copy = builder.slot(Type.I32, words);
  builder.emit(Op.Clear, Type.Void, copy, builder.select(isSplit, func.int(words), func.int(0)));
  const ends = flowOf(func).order.filter((block) => func.op(func.last(block)) === Op.Return);
  for (const end of ends) {
    const result = func.lhs(func.last(end));
    const adder = reopen(new Structured(func), end);
    const addWord = (word: Value): undefined => {
      const count = adder.load(Type.I32, adder.index(copy, word, WORD_BYTES));
      adder.when(adder.withInt(Op.Ne, count, 0), () => {
        adder.emit(Op.AtomicAdd, Type.I32, adder.index(tally, word, WORD_BYTES), count);
      });
    };
    adder.when(isSplit, () => adder.count(func.int(0), func.int(words), addWord));
    adder.return(result);
  }
  return builder.select(isSplit, copy, tally);
}
