/**
 * Runs one iteration of a counted loop in place of all. That is right in two cases:
 *
 * - All iterations do the same. The body does not look at the counter, reads no memory that an earlier iteration
 *   wrote, and carries only sums, which are scaled, and extremes or latest values, which a second time cannot change.
 * - Only the last iteration counts. The body changes no memory and looks at nothing carried but the counter.
 */

import { mayTouchObject, mayWrite, mayWriteInputsOf, writesMemory } from "../../analysis/alias";
import { effectsOf } from "../../analysis/effects";
import { asCounted, backEdge, type CountedLoop, cannotSkipLimit, latchOf, nextOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { rootOf } from "../../analysis/pointers";
import { asReduction } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { reopen } from "../edit/flow";
import { buildTrips, counterAfter } from "../edit/trip-counts";
import type { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { aheadOf, hasSilentIterations, hasUse, jumpPast, nextState, setInitial } from "./counted";
import { buildInclusion, coverConditions, type Inclusion } from "./covered-loads";
import { type Edit, editLoops, isRarelyRun } from "./rounds";

const ROUNDS = 3;
const MOST_ACCESSES = 120;
const MOST_PHIS = 16;
/** How many instructions a carried value may pass through. */
const LONGEST_CHAIN = 64;

export function skipRepeats(func: Func, context: Context): void {
  editLoops(func, ROUNDS, (loop) => {
    const counted = asCounted(func, loop);
    if (counted === undefined || !func.isInt(counted.step) || isRarelyRun(func, loop)) return undefined;
    // With a step of one, a counter that does not stop at its limit never stops.
    if (Math.abs(func.imm(counted.step)) !== 1 && !cannotSkipLimit(func, counted)) return undefined;
    return planSame(func, counted, context) ?? planLast(func, counted, context);
  });
}

function planSame(func: Func, counted: CountedLoop, context: Context): Edit | undefined {
  const { loop, counter } = counted;
  const increment = nextOf(func, loop, counter);
  const test = func.lhs(func.last(loop.header));
  const isBlind = (user: Value): boolean => user === increment || user === test || !loop.contains(func.block(user));
  if (!func.hasOneUse(increment) || !func.users(counter).every(isBlind)) return undefined;
  const phis = func.phis(loop.header);
  if (phis.length > MOST_PHIS) return undefined;
  const sums = phis.filter((phi) => phi === counter || asReduction(func, loop, phi)?.op === Op.Add);
  if (!phis.every((phi) => sums.includes(phi) || isIdempotent(func, loop, phi))) return undefined;
  const conditions = conditionsToRepeat(func, loop);
  if (conditions === undefined) return undefined;

  return () => {
    context.remark?.(func.blockPosition(loop.header), "runs once: every iteration does the same");
    const builder = aheadOf(func, loop);
    const holds = conditions.reduce(
      (all, each) => builder.binary(Op.And, all, buildInclusion(builder, each)),
      func.bool(true),
    );
    const times = builder.select(holds, buildTrips(builder, counted), func.int(1));
    builder.before(func.last(latchOf(func, loop)));
    for (const phi of sums) {
      const added = phi === counter ? counted.step : builder.binary(Op.Sub, nextOf(func, loop, phi), phi);
      const next = builder.binary(Op.Add, phi, builder.binary(Op.Mul, times, added));
      func.setOperand(phi, func.edgeIndex(backEdge(func, loop)), next);
    }
    if (func.isIntOf(holds, 1)) leaveAfterOne(builder, counted);
  };
}

function planLast(func: Func, counted: CountedLoop, context: Context): Edit | undefined {
  const { loop, counter } = counted;
  if (!cannotSkipLimit(func, counted)) return undefined;
  if (func.phis(loop.header).some((phi) => phi !== counter && hasUse(func, loop, phi, true))) return undefined;
  if (!hasSilentIterations(func, loop)) return undefined;
  return () => {
    context.remark?.(func.blockPosition(loop.header), "runs once: only the last iteration counts");
    const builder = aheadOf(func, loop);
    const last = counterAfter(builder, counted, builder.withInt(Op.Sub, buildTrips(builder, counted), 1));
    const runs = builder.binary(counted.test, counted.initial, counted.limit);
    setInitial(func, loop, counter, builder.select(runs, last, counted.initial));
    leaveAfterOne(builder, counted);
  };
}

/** Drops the back edge of a loop whose second test is sure to fail, unless it would never end. */
function leaveAfterOne(builder: Folder, counted: CountedLoop): void {
  const { func } = builder;
  if (!cannotSkipLimit(func, counted)) return;
  const state = nextState(func, counted.loop);
  jumpPast(reopen(builder, latchOf(func, counted.loop)), counted, state);
}

/** Whether an iteration only clamps a phi or replaces it, and computes nothing else from it. */
function isIdempotent(func: Func, loop: Loop, phi: Value): boolean {
  const chain = new Set([phi]);
  for (const value of chain) {
    for (const user of func.users(value)) {
      if (user === phi || !loop.contains(func.block(user))) continue;
      const op = func.op(user);
      const picks = op === Op.Min || op === Op.Max || op === Op.Phi || (op === Op.Select && func.lhs(user) !== value);
      if (!picks || func.block(user) === loop.header || chain.add(user).size > LONGEST_CHAIN) return false;
    }
  }
  return true;
}

/** What must hold so that no iteration reads what an earlier one wrote, or does something that shows. */
function conditionsToRepeat(func: Func, loop: Loop): Inclusion[] | undefined {
  const memory = memoryInstructions(func, loop.blocks());
  if (memory.length > MOST_ACCESSES) return undefined;
  const writes = memory.filter((value) => writesMemory(func, value));
  const conditions: Inclusion[] = [];
  for (const value of memory) {
    const op = func.op(value);
    if (op === Op.Load) {
      if (!writes.some((write) => mayShareCells(func, write, value))) continue;
      const cover = firstCover(func, loop, writes, value);
      if (cover === undefined) return undefined;
      conditions.push(...cover);
    } else if (op === Op.Call) {
      if (effectsOf(func.callee(value)).isObservable) return undefined;
      if (writes.some((write) => mayWriteInputsOf(func, write, value))) return undefined;
    } else if (op !== Op.Store && op !== Op.Clear) return undefined;
  }
  return conditions;
}

/** Different offsets from one address tell two accesses apart only if that address is the same all the time. */
function mayShareCells(func: Func, write: Value, load: Value): boolean {
  const isFixed = func.op(func.lhs(load)) <= Op.Slot;
  return isFixed ? mayWrite(func, write, load) : mayTouchObject(func, write, rootOf(func, func.lhs(load)), true);
}

function firstCover(func: Func, loop: Loop, writes: readonly Value[], load: Value): Inclusion[] | undefined {
  for (const write of writes) {
    const conditions = coverConditions(func, loop, write, load);
    if (conditions !== undefined) return conditions;
  }
  return undefined;
}
