/**
 * Peels off the first iteration of a loop when some of its inner loops have work to do only then, and drops them from
 * the other iterations. An inner loop is spent if its counter is never set back. It is invariant if it changes no
 * memory and its inputs stay the same: this hoists whole loops, such as an inlined search or sum.
 */

import { mayTouchObject, mayWriteInputsOf, writesMemory } from "../../analysis/alias";
import { dominatorsOf } from "../../analysis/dominators";
import { effectsOf } from "../../analysis/effects";
import { asCounted, type CountedLoop, isInvariant, latchOf, nextOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { rootOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { keepOnlyEdge } from "../edit/flow";
import type { Context } from "../pass";
import { initialState, jumpPast, openEntry, setInitialState } from "./counted";
import { CopyBudget, type Edit, editLoops, isRarelyRun } from "./rounds";

const ROUNDS = 2;
const LARGEST_LOOP = 300;
const MOST_INNER_LOOPS = 12;

export function peelLoops(func: Func, context: Context): void {
  const budget = new CopyBudget(func);
  editLoops(func, ROUNDS, (loop) => {
    const isCandidate = loop.height > 1 && loop.children.length <= MOST_INNER_LOOPS && loop.blockCount <= LARGEST_LOOP;
    return isCandidate && !isRarelyRun(func, loop) ? plan(func, loop, budget, context) : undefined;
  });
}

function plan(func: Func, loop: Loop, budget: CopyBudget, context: Context): Edit | undefined {
  const outer = asCounted(func, loop);
  if (outer === undefined) return undefined;
  const spent: CountedLoop[] = [];
  const invariant: CountedLoop[] = [];
  for (const child of loop.children) {
    const inner = asCounted(func, child);
    if (inner === undefined || !isInvariant(func, loop, inner.limit)) continue;
    if (!dominatorsOf(func).dominates(child.header, latchOf(func, loop))) continue;
    const { initial } = inner;
    const isCarried = func.op(initial) === Op.Phi && func.block(initial) === loop.header;
    if (isCarried && nextOf(func, loop, initial) === inner.counter) spent.push(inner);
    else if (hasInvariantInputs(func, loop, child) && readsOnlySettled(func, loop, child, spent)) invariant.push(inner);
  }
  if (spent.length + invariant.length === 0 || !budget.take(loop, 1, LARGEST_LOOP)) return undefined;
  return () => {
    const copier = peel(func, outer);
    for (const inner of [...spent, ...invariant]) {
      context.remark?.(func.blockPosition(inner.loop.header), "runs only in the first iteration of the loop around it");
      const results = func.phis(inner.loop.header).map((phi) => copier.map(phi));
      if (invariant.includes(inner)) setInitialState(func, inner.loop, results);
      keepOnlyEdge(func, inner.exit);
    }
  };
}

function hasInvariantInputs(func: Func, outer: Loop, inner: Loop): boolean {
  for (const block of inner.blocks()) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      if (func.op(value) === Op.Store) return false;
      for (let index = func.operandCount(value) - 1; index >= 0; index--) {
        const home = func.block(func.operand(value, index));
        if (outer.contains(home) && !inner.contains(home)) return false;
      }
    }
  }
  return true;
}

/** Whether `inner` only reads, and only what `outer` leaves alone once the spent loops ahead of it have run. */
function readsOnlySettled(func: Func, outer: Loop, inner: Loop, spent: readonly CountedLoop[]): boolean {
  const blocks = outer.blocks().filter((block) => !spent.some(({ loop }) => loop.contains(block)));
  const writes = memoryInstructions(func, blocks).filter((value) => writesMemory(func, value));
  return memoryInstructions(func, inner.blocks()).every((value: Value) => {
    if (func.op(value) === Op.Load) {
      return !writes.some((write) => mayTouchObject(func, write, rootOf(func, func.lhs(value)), true));
    }
    const isReadOnlyCall = func.op(value) === Op.Call && effectsOf(func.callee(value)).isReadOnly;
    return isReadOnlyCall && !writes.some((write) => mayWriteInputsOf(func, write, value));
  });
}

/** Returns the copier that knows the first iteration's values, which are available all through the loop. */
function peel(func: Func, counted: CountedLoop): Copier {
  const { loop } = counted;
  const copier = new Copier(func);
  const { builder } = copier;
  const state = initialState(func, loop);
  for (const [index, phi] of func.phis(loop.header).entries()) copier.bind(phi, state[index]);
  const entrance = openEntry(builder, loop);
  const first = func.addBlock();
  const never = func.addBlock();
  builder.branch(builder.binary(counted.test, counted.initial, counted.limit), first, never);
  jumpPast(builder.atEnd(never), counted, state);
  // There is no departure if folding shows that the first iteration never ends.
  for (const departure of copier.copyRegion(counted.body, first).departures) {
    setInitialState(func, loop, copier.inputsOf(departure));
    builder.atEnd(departure.from).jump(entrance);
  }
  return copier;
}
