/**
 * What each function can read and write, and what its array parameters can point to.
 *
 * Sets are 32-bit masks, so the cost does not grow with the number of globals: the globals that are ever written take
 * the bits in turn, and so do a function's pointer parameters. Things that share a bit are merely not told apart.
 * `analyzeEffects` takes a snapshot. It stays true while passes only remove, move or copy accesses within a function;
 * functions and globals that are newer than the snapshot get the worst case.
 */

import { INT_MAX } from "../ir/evaluate";
import { EXTERNS } from "../ir/externs";
import type { Func } from "../ir/func";
import { NO_BLOCK, NONE, type Value } from "../ir/ids";
import { ints } from "../ir/memory";
import type { Module } from "../ir/module";
import { Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import { CallGraph } from "./call-graph";
import { alwaysEnds } from "./inductions";
import { loopsOf } from "./loops";
import { rootOf, wordsOf } from "./pointers";

const EVERYTHING = -1;

export class Effects {
  /** Globals that it or its callees access by name. */
  readsGlobals = 0;
  writesGlobals = 0;
  /** Parameters through which it or its callees access memory. */
  readsParams = 0;
  writesParams = 0;
  /** Input, output, timers, atomics: anything that must happen exactly as written. */
  isObservable = false;
  /** It has no recursion, and no loop that is not known to end. */
  alwaysReturns = true;

  /** By parameter number: its own bit, the globals it may point into, and the parameters that may share its object. */
  readonly paramBits: number[] = [];
  readonly pointees: number[] = [];
  readonly peers: number[] = [];
  /** By parameter number: how many words are sure to lie inside the array from where it points. */
  readonly extents: number[] = [];

  /** It changes nothing that its caller or the world can see. */
  get isReadOnly(): boolean {
    return !this.isObservable && this.writesGlobals === 0 && this.writesParams === 0;
  }

  /** Its result depends on nothing but its scalar arguments and memory that never changes. */
  get isPure(): boolean {
    return this.isReadOnly && this.readsGlobals === 0 && this.readsParams === 0;
  }

  paramBit(index: number): number {
    return index < this.paramBits.length ? this.paramBits[index] : EVERYTHING;
  }

  pointeesOf(index: number): number {
    return index < this.pointees.length ? this.pointees[index] : EVERYTHING;
  }

  peersOf(index: number): number {
    return index < this.peers.length ? this.peers[index] : EVERYTHING;
  }
}

const UNKNOWN = new Effects();
UNKNOWN.readsGlobals = UNKNOWN.writesGlobals = UNKNOWN.readsParams = UNKNOWN.writesParams = EVERYTHING;
UNKNOWN.isObservable = true;
UNKNOWN.alwaysReturns = false;

interface Snapshot {
  readonly functions: Effects[];
  readonly globalBits: Int32Array;
}

function snapshotOf(module: Module): Snapshot | undefined {
  return module.effects as Snapshot | undefined;
}

export function effectsOf(func: Func): Effects {
  const functions = snapshotOf(func.module)?.functions;
  return functions !== undefined && func.id < functions.length ? functions[func.id] : UNKNOWN;
}

/** A global's bit in the masks; none if it is read-only. */
function globalBit(module: Module, id: number): number {
  const bits = snapshotOf(module)?.globalBits;
  if (bits !== undefined && id < bits.length) return bits[id];
  return module.global(id).readOnly ? 0 : EVERYTHING;
}

/** The writable globals that a root may point into. */
export function globalsAt(func: Func, root: Value): number {
  const op = func.op(root);
  if (op === Op.Global) return globalBit(func.module, func.imm(root));
  if (op === Op.Param) return effectsOf(func).pointeesOf(func.imm(root));
  return op === Op.Slot ? 0 : EVERYTHING;
}

/** How many words from a root on are sure to be inside its array. The array may be longer. */
export function extentAt(func: Func, root: Value): number {
  return func.op(root) === Op.Param ? (effectsOf(func).extents[func.imm(root)] ?? 0) : wordsOf(func, root);
}

/** Whether two roots in one function may point into the same object, which something may write. */
export function mayShareObject(func: Func, first: Value, second: Value): boolean {
  const firstOp = func.op(first);
  const secondOp = func.op(second);
  if (first === second) return firstOp !== Op.Global || globalBit(func.module, func.imm(first)) !== 0;
  if (firstOp > Op.Slot || secondOp > Op.Slot) return true;
  // Even in a recursive function, a parameter points into another activation's slots.
  if (firstOp === Op.Slot || secondOp === Op.Slot) return false;
  if (firstOp === Op.Param && secondOp === Op.Param) {
    const effects = effectsOf(func);
    return (effects.peersOf(func.imm(first)) & effects.paramBit(func.imm(second))) !== 0;
  }
  return firstOp !== secondOp && (globalsAt(func, first) & globalsAt(func, second)) !== 0;
}

/** Whether a call may be dropped when its result is unused. */
export function isRemovableCall(func: Func, call: Value): boolean {
  const effects = effectsOf(func.callee(call));
  return effects.isReadOnly && effects.alwaysReturns;
}

export function analyzeEffects(module: Module): void {
  const graph = new CallGraph(module);
  const functions: Effects[] = new Array(module.functionLimit).fill(UNKNOWN);
  const globalBits = ints(module.globalLimit);
  let written = 0;
  for (const global of module.globals) if (!global.readOnly) globalBits[global.id] = 1 << written++;
  module.effects = { functions, globalBits } satisfies Snapshot;

  for (const group of graph.groups) {
    for (const func of group) functions[func.id] = blankEffects(func, graph);
    for (const func of group) addOwnEffects(func, functions[func.id]);
    untilStable(group, graph, (func) => addCalleeEffects(func, graph));
  }
  for (let index = graph.groups.length - 1; index >= 0; index--) {
    untilStable(graph.groups[index], graph, (func) => passPointees(func, graph));
  }
}

/** Runs `update` over a group of functions; over a recursive one, until it reports no more change. */
function untilStable(group: readonly Func[], graph: CallGraph, update: (func: Func) => boolean): void {
  for (let changed = true; changed; ) {
    changed = false;
    for (const func of group) changed = update(func) || changed;
    changed &&= graph.isRecursive(group[0]);
  }
}

function blankEffects(func: Func, graph: CallGraph): Effects {
  const effects = new Effects();
  const fromOutside = graph.hasUnknownCallers(func) ? EVERYTHING : 0;
  let pointers = 0;
  for (const param of func.params) {
    effects.paramBits.push(func.type(param) === Type.Ptr ? 1 << pointers++ : 0);
    effects.pointees.push(fromOutside);
    effects.peers.push(fromOutside);
    effects.extents.push(fromOutside === 0 ? INT_MAX : 0);
  }
  effects.alwaysReturns = !graph.isRecursive(func) && loopsOf(func).innerFirst.every((loop) => alwaysEnds(func, loop));
  return effects;
}

function addAccess(func: Func, effects: Effects, pointer: Value, writes: boolean): void {
  const root = rootOf(func, pointer);
  const op = func.op(root);
  if (op === Op.Slot) return;
  const globals = op === Op.Param ? 0 : globalsAt(func, root);
  const params = op === Op.Global ? 0 : op === Op.Param ? effects.paramBit(func.imm(root)) : EVERYTHING;
  if (writes) {
    effects.writesGlobals |= globals;
    effects.writesParams |= params;
  } else {
    effects.readsGlobals |= globals;
    effects.readsParams |= params;
  }
}

function addOwnEffects(func: Func, effects: Effects): void {
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (op < Op.Load) continue;
      if (op === Op.Load || op === Op.MaskedLoad || op === Op.Gather) addAccess(func, effects, func.lhs(value), false);
      else if (op <= Op.Copy || op === Op.MaskedStore) addAccess(func, effects, func.lhs(value), true);
      if (op === Op.Copy) addAccess(func, effects, func.rhs(value), false);
      if (op === Op.CallExtern) addExternEffects(func, effects, value);
      if (isBarrier(func, value)) merge(effects, UNKNOWN, EVERYTHING);
    }
  }
}

/** Whether an instruction may touch any memory: other threads are involved, or the callee is unknown. */
export function isBarrier(func: Func, value: Value): boolean {
  const op = func.op(value);
  return op === Op.CallIndirect || (op >= Op.AtomicLoad && op <= Op.Pause);
}

function addExternEffects(func: Func, effects: Effects, call: Value): void {
  effects.isObservable = true;
  for (let index = 0; index < func.operandCount(call); index++) {
    const argument = func.operand(call, index);
    if (func.type(argument) !== Type.Ptr) continue;
    addAccess(func, effects, argument, false);
    if (EXTERNS[func.imm(call)].writes) addAccess(func, effects, argument, true);
  }
}

function merge(effects: Effects, callee: Effects, params: number): void {
  effects.readsGlobals |= callee.readsGlobals;
  effects.writesGlobals |= callee.writesGlobals;
  effects.readsParams |= params;
  effects.writesParams |= params;
  effects.isObservable ||= callee.isObservable;
  effects.alwaysReturns &&= callee.alwaysReturns;
}

function addCalleeEffects(func: Func, graph: CallGraph): boolean {
  const effects = effectsOf(func);
  const { readsGlobals, writesGlobals, readsParams, writesParams, isObservable } = effects;
  for (const call of graph.callsIn(func)) {
    const callee = effectsOf(func.callee(call));
    merge(effects, callee, 0);
    for (let index = 0; index < func.operandCount(call); index++) {
      const bit = callee.paramBit(index);
      if ((callee.readsParams & bit) !== 0) addAccess(func, effects, func.operand(call, index), false);
      if ((callee.writesParams & bit) !== 0) addAccess(func, effects, func.operand(call, index), true);
    }
  }
  const sameGlobals = readsGlobals === effects.readsGlobals && writesGlobals === effects.writesGlobals;
  const sameParams = readsParams === effects.readsParams && writesParams === effects.writesParams;
  return !(sameGlobals && sameParams && isObservable === effects.isObservable);
}

/** With more arrays than this in one call, all are taken to overlap. */
const MOST_COMPARED = 32;

/** Tells each callee of `func` what its array arguments can point to. */
function passPointees(func: Func, graph: CallGraph): boolean {
  let changed = false;
  for (const call of graph.callsIn(func)) {
    const callee = effectsOf(func.callee(call));
    const arrays: number[] = [];
    for (let index = 0; index < func.operandCount(call); index++) if (callee.paramBits[index] !== 0) arrays.push(index);
    for (const index of arrays) {
      const root = rootOf(func, func.operand(call, index));
      let peers = arrays.length > MOST_COMPARED ? EVERYTHING : callee.peers[index];
      for (const other of peers === EVERYTHING ? [] : arrays) {
        if (mayShareObject(func, root, rootOf(func, func.operand(call, other)))) peers |= callee.paramBits[other];
      }
      const pointees = callee.pointees[index] | globalsAt(func, root);
      const extent = root === func.operand(call, index) ? Math.min(callee.extents[index], extentAt(func, root)) : 0;
      changed ||=
        peers !== callee.peers[index] || pointees !== callee.pointees[index] || extent !== callee.extents[index];
      callee.extents[index] = extent;
      callee.peers[index] = peers;
      callee.pointees[index] = pointees;
    }
  }
  return changed;
}
