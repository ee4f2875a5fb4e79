/**
 * Loop interchange for locality. The loop that jumps from row to row in more places goes outside. Where a deeper loop
 * has to walk down columns, as in the i-j-k matrix product, the loop that picks the column goes outside: the vectorizer
 * then takes a strip of columns that stays in the cache for the whole of the other loop, which amounts to tiling.
 */

import type { Assumptions } from "../../analysis/assumptions";
import { Obstacle } from "../../analysis/dependences";
import { asCounted, backEdge, type CountedLoop, constantTrips, latchOf, nextOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import { type Loop, loopsOf } from "../../analysis/loops";
import { rootOf, wordsOf } from "../../analysis/pointers";
import type { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Hint, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { emitChecks } from "../edit/checks";
import { Copier } from "../edit/copier";
import { Mark } from "../edit/loop-form";
import { Folder } from "../fold/folder";
import { addVersion, openEntry } from "../loop/counted";
import { CopyBudget, editLoops, isRarelyRun } from "../loop/rounds";
import { type Context, remarkObstacle } from "../pass";
import { asPerfectNest, type PerfectNest, proveExchangeable } from "./perfect-nest";

/** Enough to reverse a nest of three. */
const ROUNDS = 3;
const TALLEST = 3;
const LARGEST_NEST = 160;
const FEWEST_TRIPS = 16;
/** A step of this many words or more lands in another cache line, or nearly. */
const FAR_WORDS = 8;
/** A matrix with fewer words stays in the cache however it is walked. */
const LARGE_WORDS = 1 << 16;

/** How an address moves from one iteration of a loop to the next. */
enum Stride {
  None,
  Near,
  Far,
}

export function interchangeLoops(func: Func, context: Context): void {
  const budget = new CopyBudget(func);
  editLoops(func, ROUNDS, (loop) => {
    const nest = loop.height <= TALLEST && !isRarelyRun(func, loop) ? asPerfectNest(func, loop) : undefined;
    if (nest === undefined || !(context.eager || isBetterExchanged(func, nest))) return undefined;
    const proof = proveExchangeable(func, nest);
    if (proof instanceof Obstacle) {
      remarkObstacle(context, func, loop, "not interchanged", proof);
      return undefined;
    }
    if (!budget.take(loop, proof.cost > 0 ? 1 : 0, LARGEST_NEST)) return undefined;
    return () => {
      const message = `interchanged with the loop inside it${proof.cost > 0 ? ", after a run-time check" : ""}`;
      context.remark?.(func.blockPosition(loop.header), message);
      if (proof.cost > 0) addFallback(func, nest.outer, proof, context);
      exchange(func, nest);
    };
  });
}

function isBetterExchanged(func: Func, { outer, inner }: PerfectNest): boolean {
  const accesses = memoryInstructions(func, inner.body);
  if (accesses.length === 0 || accesses.some((value) => func.op(value) > Op.Store)) return false;
  if ([outer, inner].some((each) => (constantTrips(func, each) ?? FEWEST_TRIPS) < FEWEST_TRIPS)) return false;
  const subscripts = new Subscripts(func, outer.loop);
  let farVotes = 0;
  let columnVotes = 0;
  for (const access of accesses) {
    const home = loopsOf(func).loopOf(func.block(access)) as Loop;
    const { words } = subscripts.addressOf(func.lhs(access), 0);
    if (words === undefined || home.height > 1) continue;
    const [byOuter, byInner] = [strideOf(func, words, outer), strideOf(func, words, inner)];
    farVotes += Number(byInner === Stride.Far) - Number(byOuter === Stride.Far);
    const deepest = home === inner.loop ? undefined : asCounted(func, home);
    if (deepest === undefined || strideOf(func, words, deepest) !== Stride.Far) continue;
    if ((wordsOf(func, rootOf(func, func.lhs(access))) || LARGE_WORDS) < LARGE_WORDS) continue;
    if (byOuter === Stride.None && byInner === Stride.Near) columnVotes++;
    if (byOuter === Stride.Near && byInner === Stride.None) columnVotes--;
  }
  return (columnVotes || farVotes) > 0;
}

function strideOf(func: Func, words: Polynomial, { counter, step }: CountedLoop): Stride {
  const slope = words.coefficientOf(counter);
  if (slope.isZero) return Stride.None;
  return slope.isConstant && func.isInt(step) && Math.abs(slope.constant * func.imm(step)) < FAR_WORDS
    ? Stride.Near
    : Stride.Far;
}

/** A copy in the original order runs if the checks fail. */
function addFallback(func: Func, counted: CountedLoop, assumptions: Assumptions, { target }: Context): void {
  const { loop } = counted;
  const copier = new Copier(func);
  const { builder } = copier;
  const entrance = openEntry(builder, loop);
  const fallback = func.addBlock();
  builder.branch(emitChecks(builder, assumptions, target), entrance, fallback, Hint.Likely);
  addVersion(copier, counted, fallback);
  const join = func.target(counted.exit);
  for (let block = fallback; block !== join; block = func.nextBlock(block)) func.addMarks(block, Mark.Remainder);
}

/** The blocks stay where they are. Each header gets a counter that runs as the other's did. */
function exchange(func: Func, { outer, inner, prologue }: PerfectNest): void {
  const start = func.firstAfterPhis(inner.body[0]);
  for (const value of prologue) func.moveBefore(value, start);
  const [forInner, forOuter] = [countLike(func, outer, inner), countLike(func, inner, outer)];
  const stale = [outer, inner].map(({ loop, counter }) => ({ counter, increment: nextOf(func, loop, counter) }));
  func.replace(outer.counter, forOuter);
  func.replace(inner.counter, forInner);
  for (const { increment } of stale) if (!func.isUsed(increment)) func.remove(increment);

  const position = func.blockPosition(outer.loop.header);
  func.setBlockPosition(outer.loop.header, func.blockPosition(inner.loop.header));
  func.setBlockPosition(inner.loop.header, position);
}

/** Gives `place` a new counter and test like those of `model`. */
function countLike(func: Func, place: CountedLoop, model: CountedLoop): Value {
  const { loop } = place;
  const branch = func.last(loop.header);
  const builder = new Folder(func).before(func.last(latchOf(func, loop)));
  const counter = builder.phi(loop.header, Type.I32, [model.initial, model.initial]);
  func.setOperand(counter, func.edgeIndex(backEdge(func, loop)), builder.binary(Op.Add, counter, model.step));
  const test = func.lhs(branch);
  func.setOperand(branch, 0, builder.before(branch).binary(model.test, counter, model.limit));
  func.remove(test);
  if (func.outgoing(loop.header, 0) === place.exit) func.swapSuccessors(loop.header);
  return counter;
}
