/**
 * Inlining, callees first. A call is replaced by the callee's body if that is tiny, if the call is its only one, or if
 * the call is in a loop and the body is of moderate size; all within a budget for the caller and for the program.
 */

import { CallGraph } from "../../analysis/call-graph";
import { flowOf } from "../../analysis/cfg";
import { loopsOf } from "../../analysis/loops";
import { slotsOf } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import type { Module } from "../../ir/module";
import { Type } from "../../ir/types";
import { Copier } from "../edit/copier";
import { removeUnreachableBlocks, sizeOf, splitBefore } from "../edit/flow";
import { removeUnusedFunctions } from "./unused-functions";

/** Sizes in instructions. */
const TINY = 16;
const WHEN_HOT = 90;
const WHEN_HOT_WITH_LOOPS = 50;
const WHEN_ONLY_CALL = 600;
const LARGEST_CALLER = 3000;
const REGISTER_ARGUMENTS = 8;
/** A recursive caller would pay for an inlined array in every one of its frames. */
const FRAME_WORDS_IN_RECURSION = 64;
const FRAME_WORDS = 1 << 16;

export function inlineCalls(module: Module): void {
  if (module.functions.length === 1) return;
  const graph = new CallGraph(module);
  const bodies = new Bodies(module);
  const isHot = findHotFunctions(graph, module);
  // Inlining a chain of single calls copies the innermost body once per link.
  let budget = LARGEST_CALLER * 2;
  for (const group of graph.groups) {
    for (const caller of group) {
      const calls = graph.callsIn(caller);
      let size = bodies.measure(caller);
      budget += size * 4;
      if (calls.length === 0) continue;
      const loops = loopsOf(caller);
      const inLoop = calls.map((call) => loops.depthOf(caller.block(call)) > 0);
      const frameLimit = graph.isRecursive(caller) ? FRAME_WORDS_IN_RECURSION : FRAME_WORDS;
      const { revision } = caller;
      // From the last call back, so that each split moves only the code up to the next call.
      for (let index = calls.length - 1; index >= 0; index--) {
        const callee = caller.callee(calls[index]);
        if (graph.isRecursive(callee) || bodies.frameWords[callee.id] > frameLimit) continue;
        const cost = bodies.sizes[callee.id];
        const overhead = overheadOf(callee);
        if (cost > TINY + overhead && (size + cost > LARGEST_CALLER || cost > budget)) continue;
        if (cost > overhead + sizeLimit(graph, callee, inLoop[index] || isHot[caller.id] !== 0)) continue;
        inlineCall(caller, calls[index]);
        size += cost - overhead;
        budget -= cost;
      }
      if (caller.revision === revision) continue;
      removeUnreachableBlocks(caller);
      bodies.measure(caller);
    }
  }
  removeUnusedFunctions(module);
}

/** The instructions that a call takes: one for an argument in a register, and a store and a load for any other. */
function overheadOf({ params }: Func): number {
  return params.length + Math.max(0, params.length - REGISTER_ARGUMENTS);
}

function sizeLimit(graph: CallGraph, callee: Func, isHot: boolean): number {
  if (graph.callsOf(callee).length === 1) return WHEN_ONLY_CALL;
  if (!isHot) return TINY;
  // Next to a nest of loops, the call costs nothing.
  const { innerFirst } = loopsOf(callee);
  return innerFirst.length === 0 ? WHEN_HOT : innerFirst.length === 1 ? WHEN_HOT_WITH_LOOPS : TINY;
}

/** Marks the functions that may run many times: those called from a loop, from recursion, or from such a function. */
function findHotFunctions(graph: CallGraph, module: Module): Int32Array {
  const isHot = ints(module.functionLimit);
  for (let index = graph.groups.length - 1; index >= 0; index--) {
    for (const func of graph.groups[index]) {
      const isRepeated = graph
        .callsOf(func)
        .some(({ caller, call }) => isHot[caller.id] !== 0 || loopsOf(caller).depthOf(caller.block(call)) > 0);
      isHot[func.id] = isRepeated || graph.isRecursive(func) ? 1 : 0;
    }
  }
  return isHot;
}

/** The sizes of the functions' code and frames. */
class Bodies {
  readonly sizes: Int32Array;
  readonly frameWords: number[];

  constructor(module: Module) {
    this.sizes = ints(module.functionLimit);
    this.frameWords = new Array(module.functionLimit).fill(0);
  }

  measure(func: Func): number {
    this.frameWords[func.id] = slotsOf(func).reduce((words, slot) => words + func.imm(slot), 0);
    this.sizes[func.id] = sizeOf(func, flowOf(func).order, Number.POSITIVE_INFINITY);
    return this.sizes[func.id];
  }
}

/** Replaces a call by a copy of `body`. If that never returns, the code after the call is left unreachable. */
export function inlineCall(caller: Func, call: Value, body: Func = caller.callee(call)): void {
  const copier = new Copier(body, caller);
  for (let index = 0; index < body.params.length; index++) copier.bind(body.params[index], caller.operand(call, index));
  const { order } = flowOf(body);
  if (order.length === 1) {
    copier.builder.before(call);
    copier.copyBody(body.entry);
    if (body.result !== Type.Void) caller.replaceUses(call, copier.map(body.lhs(body.last(body.entry))));
    caller.remove(call);
    return;
  }

  const block = caller.block(call);
  const rest = splitBefore(caller, call);
  const { returns } = copier.copyRegion(order, block);
  const builder = new Builder(caller).before(call);
  for (const { from } of returns) builder.atEnd(from).jump(rest);
  if (caller.isUsed(call)) {
    const results = returns.map(({ value }) => value);
    caller.replaceUses(call, results.length === 1 ? results[0] : builder.phi(rest, body.result, results));
  }
  caller.remove(call);
}

/** Gives an empty function the parameters and the body of another. */
export function copyFunction(source: Func, target: Func): void {
  const copier = new Copier(source, target);
  for (const param of source.params) copier.bind(param, target.addParam(source.type(param)));
  const { returns } = copier.copyRegion(flowOf(source).order, target.addBlock(source.blockPosition(source.entry)));
  for (const { from, value } of returns) copier.builder.atEnd(from).return(value);
}
