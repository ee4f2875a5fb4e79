/**
 * Loop distribution: when a recurrence keeps a loop from being vectorized, the elementwise stores that do not depend on
 * it move to a loop of their own, which runs first. The original then reads their results back from memory.
 */

import { mayShareObject } from "../../analysis/effects";
import { asCounted, type CountedLoop, stepOf } from "../../analysis/inductions";
import { latencyOf } from "../../analysis/latency";
import { memoryInstructions } from "../../analysis/loop-memory";
import { isSamePlace, rootOf } from "../../analysis/pointers";
import { asReduction } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { initialState, openEntry } from "../loop/counted";
import { editLoops, isRarelyRun } from "../loop/rounds";
import { movementOf } from "../loop/steps";
import type { Context } from "../pass";

const MOST_ACCESSES = 24;
/** The work that must move, as a sum of latencies, to pay for a second sweep. */
const LEAST_WORK = 16;

export function distributeLoops(func: Func, context: Context): void {
  editLoops(func, 1, (loop) => {
    const counted = loop.blockCount === 2 && !isRarelyRun(func, loop) ? asCounted(func, loop) : undefined;
    const accesses = counted === undefined ? [] : memoryInstructions(func, counted.body);
    const stores = accesses.filter((access) => func.op(access) !== Op.Load);
    if (counted === undefined || stores.length < 2 || accesses.length > MOST_ACCESSES) return undefined;
    if (stores.some((store) => func.op(store) !== Op.Store) || !hasRecurrence(func, counted, accesses))
      return undefined;

    const moved = stores.filter((store) => isElementwise(func, counted, store, accesses));
    const work = [...sliceOf(func, counted, moved)].reduce((sum, value) => sum + latencyOf(func, value), 0);
    if (moved.length === 0 || moved.length === stores.length || (work < LEAST_WORK && !context.eager)) return undefined;
    return () => {
      context.remark?.(func.blockPosition(loop.header), "distributed: its elementwise part has a loop of its own");
      distribute(func, counted, moved);
    };
  });
}

function mayMeet(func: Func, first: Value, second: Value): boolean {
  const writes = func.op(first) === Op.Store || func.op(second) === Op.Store;
  return writes && mayShareObject(func, rootOf(func, func.lhs(first)), rootOf(func, func.lhs(second)));
}

function hasRecurrence(func: Func, { loop }: CountedLoop, accesses: readonly Value[]): boolean {
  const isCarried = (phi: Value): boolean =>
    stepOf(func, loop, phi) === NONE && asReduction(func, loop, phi) === undefined;
  const meetsAnother = (store: Value): boolean =>
    func.op(store) === Op.Store &&
    accesses.some((other) => func.lhs(other) === func.lhs(store) && !isSamePlace(func, other, store));
  return func.phis(loop.header).some(isCarried) || accesses.some(meetsAnother);
}

/** The instructions of the loop that some others need, those included. It stops at phis. */
function sliceOf(func: Func, { loop }: CountedLoop, roots: readonly Value[]): Set<Value> {
  const slice = new Set(roots);
  for (const value of slice) {
    for (let index = func.op(value) === Op.Phi ? 0 : func.operandCount(value); index > 0; index--) {
      const operand = func.operand(value, index - 1);
      if (loop.contains(func.block(operand))) slice.add(operand);
    }
  }
  return slice;
}

/** Whether a store fills an array that the loop does not otherwise touch, from arrays that the loop does not write. */
function isElementwise(func: Func, counted: CountedLoop, store: Value, accesses: readonly Value[]): boolean {
  const step = movementOf(func, counted.loop, func.lhs(store));
  if (step === undefined || step.scale !== NONE || Math.abs(step.factor) !== 1) return false;
  for (const value of sliceOf(func, counted, [store])) {
    if (func.op(value) === Op.Phi && stepOf(func, counted.loop, value) === NONE) return false;
    if (accesses.includes(value) && accesses.some((other) => other !== value && mayMeet(func, value, other)))
      return false;
  }
  return true;
}

function distribute(func: Func, counted: CountedLoop, moved: readonly Value[]): void {
  const { loop, body } = counted;
  const copier = new Copier(func);
  const { builder } = copier;
  const state = initialState(func, loop);
  const entrance = openEntry(builder, loop);
  const { departures } = copier.copyLoop(loop.blocks(), builder.block, state);
  for (const { from } of departures) builder.atEnd(from).jump(entrance);

  const isLater = new Set<Value>();
  for (let value = func.last(body[0]); value !== NONE; value = func.previous(value)) {
    isLater.add(value);
    if (func.op(value) !== Op.Store) continue;
    if (!moved.includes(value)) {
      func.remove(copier.map(value));
      continue;
    }
    const stored = func.rhs(value);
    const reloaded = builder.before(value).load(func.type(stored), func.lhs(value), func.imm(value));
    for (const user of func.block(stored) === body[0] ? func.users(stored) : []) {
      for (let index = isLater.has(user) && user !== value ? func.operandCount(user) : 0; index > 0; index--) {
        if (func.operand(user, index - 1) === stored) func.setOperand(user, index - 1, reloaded);
      }
    }
    func.remove(value);
  }
}
