/**
 * Index-range splitting takes conditions on the counter out of a loop. Special cases at the two ends go to copies that
 * are marked as remainders. A branch on `i < k` cuts the loop in two at k.
 */

import { asCounted, type CountedLoop, constantTrips, counterTestAt, isInvariant } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { INT_MAX, INT_MIN } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import { negated, Op, swapped } from "../../ir/opcodes";
import { Mark } from "../edit/loop-form";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { initialState, openEntry, setInitialState } from "./counted";
import { planCrossing } from "./crossing";
import { EdgeCases, mayBeEdgeCase } from "./edge-cases";
import { buildPiece, risesByOne } from "./pieces";
import { CopyBudget, type Edit, editLoops, isRarelyRun } from "./rounds";

const ROUNDS = 3;
const LARGEST_WITH_EDGES = 200;
const LARGEST_TO_CUT = 100;
/** Loops that run no more often than this are not worth splitting, and do not keep the loop around them from it. */
const FEW_TRIPS = 20;
/** Bounds no further from 0 than this leave room to add them up. */
const SAFE_BOUND = 2 ** 29;

export function splitRanges(func: Func, context: Context): void {
  const budget = new CopyBudget(func);
  editLoops(func, ROUNDS, (loop) => {
    const counted = loop.height <= 2 && !isRarelyRun(func, loop) ? asCounted(func, loop) : undefined;
    if (counted === undefined || !risesByOne(func, counted)) return undefined;
    if (!context.eager && !isWorthSplitting(func, counted)) return undefined;
    return (
      planEdges(func, counted, budget, context) ??
      planCut(func, counted, budget, context) ??
      planCrossing(func, counted, budget, context)
    );
  });
}

function isWorthSplitting(func: Func, counted: CountedLoop): boolean {
  const isShort = (each: CountedLoop | undefined): boolean =>
    ((each && constantTrips(func, each)) ?? INT_MAX) <= FEW_TRIPS;
  if (isShort(counted) || !counted.loop.children.every((inner) => isShort(asCounted(func, inner)))) return false;
  return memoryInstructions(func, counted.body).every((value) => func.op(value) < Op.Call);
}

/** A quick look that spares most loops the analysis: whether anything near the counter could be an edge case. */
function mayHaveEdges(func: Func, loop: Loop, value: Value, depth: number): boolean {
  for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
    const user = func.user(use);
    if (func.block(user) === loop.header || !loop.contains(func.block(user))) continue;
    if (mayBeEdgeCase(func, user)) return true;
    if (func.op(user) === Op.Add && depth > 0 && mayHaveEdges(func, loop, user, depth - 1)) return true;
  }
  return false;
}

function planEdges(func: Func, counted: CountedLoop, budget: CopyBudget, context: Context): Edit | undefined {
  const { loop, initial, limit } = counted;
  if (!mayHaveEdges(func, loop, counted.counter, 2)) return undefined;
  const { before, after, replacements } = new EdgeCases(func, counted);
  if (replacements.size === 0 || !budget.take(loop, 2, LARGEST_WITH_EDGES)) return undefined;
  return () => {
    context.remark?.(func.blockPosition(loop.header), `split off the first ${before} and last ${after} iterations`);
    const builder = new Folder(func);
    const entrance = openEntry(builder, loop);
    const at = func.phis(loop.header).indexOf(counted.counter);
    const isSafe = (bound: Value): Value =>
      builder.withInt(Op.ULe, builder.withInt(Op.Add, bound, SAFE_BOUND), 2 * SAFE_BOUND);
    const end = builder.withInt(Op.Add, limit, counted.test === Op.Le ? 1 : 0);
    const start = builder.withInt(Op.Add, initial, before);
    const edgeEnd = builder.binary(Op.Min, start, end);
    const areSafe = builder.binary(Op.And, isSafe(initial), isSafe(limit));
    const mainEnd = builder.select(areSafe, builder.withInt(Op.Sub, end, after), func.int(INT_MIN));
    // The counter's values are spelled out, so that later analyses need not look through one loop to bound the next.
    const reached = builder.binary(Op.Max, before > 0 ? builder.binary(Op.Max, initial, edgeEnd) : initial, mainEnd);

    let state = initialState(func, loop);
    if (before > 0) state = buildPiece(builder, counted, state, { test: Op.Lt, limit: edgeEnd, marks: Mark.Remainder });
    state = buildPiece(builder, counted, state.with(at, start), { test: Op.Lt, limit: mainEnd, replacements });
    builder.jump(entrance);
    setInitialState(func, loop, state.with(at, reached));
    func.addMarks(loop.header, Mark.Remainder);
  };
}

function planCut(func: Func, counted: CountedLoop, budget: CopyBudget, context: Context): Edit | undefined {
  const { loop, counter } = counted;
  const condition = loop.height === 1 && loop.blockCount > 2 ? findCut(func, counted) : undefined;
  if (condition === undefined || !budget.take(loop, 1, LARGEST_TO_CUT)) return undefined;
  const isSwapped = func.lhs(condition) !== counter;
  const bound = func.operand(condition, isSwapped ? 0 : 1);
  const written = isSwapped ? swapped(func.op(condition)) : func.op(condition);
  const holdsFirst = written === Op.Lt || written === Op.Le;
  const test = holdsFirst ? written : negated(written);
  const hasSuccessor = isBelowLargest(func, loop, bound);
  return () => {
    context.remark?.(func.blockPosition(loop.header), "split in two where a condition on the counter changes");
    const builder = new Folder(func);
    const entrance = openEntry(builder, loop);
    const limit = buildCommonLimit(builder, counted, test, bound, hasSuccessor);
    const isInclusive = test === Op.Le && counted.test === Op.Le;
    const reached = builder.binary(Op.Max, counted.initial, builder.withInt(Op.Add, limit, isInclusive ? 1 : 0));
    const replacements = new Map([[condition, () => func.bool(holdsFirst)]]);
    const state = buildPiece(builder, counted, initialState(func, loop), {
      test: isInclusive ? Op.Le : Op.Lt,
      limit,
      replacements,
    });
    builder.jump(entrance);
    setInitialState(func, loop, state.with(func.phis(loop.header).indexOf(counter), reached));
    func.replace(condition, func.bool(!holdsFirst));
  };
}

/** The earliest comparison of the counter with an invariant that the body branches on. */
function findCut(func: Func, { loop, counter, body }: CountedLoop): Value | undefined {
  for (const block of body) {
    if (func.op(func.last(block)) !== Op.Branch) continue;
    const condition = func.lhs(func.last(block));
    if (func.op(condition) < Op.Lt || func.op(condition) > Op.Ge) continue;
    const [lhs, rhs] = [func.lhs(condition), func.rhs(condition)];
    if ((lhs === counter || rhs === counter) && isInvariant(func, loop, lhs === counter ? rhs : lhs)) return condition;
  }
  return undefined;
}

/** The limit for the loop's test and `counter test bound` together. It is inclusive only if both are. */
function buildCommonLimit(builder: Folder, counted: CountedLoop, test: Op, bound: Value, hasSuccessor: boolean): Value {
  if (test === counted.test) return builder.binary(Op.Min, counted.limit, bound);
  const [inclusive, strict] = test === Op.Le ? [bound, counted.limit] : [counted.limit, bound];
  const successor = builder.withInt(Op.Add, inclusive, 1);
  if (test === Op.Le && hasSuccessor) return builder.binary(Op.Min, strict, successor);
  return builder.select(builder.binary(Op.Lt, inclusive, strict), successor, strict);
}

/** Whether adding one to an invariant cannot wrap: it is a constant, or a counter that has just passed `<`. */
function isBelowLargest(func: Func, loop: Loop, value: Value): boolean {
  if (func.isInt(value)) return func.imm(value) < INT_MAX;
  const outer = loop.parent && counterTestAt(func, loop.parent, loop.parent.header);
  return outer?.counter === value && outer.offset === 0 && outer.test === Op.Lt;
}
