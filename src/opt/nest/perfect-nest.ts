/** Two counted loops, one directly around the other, and the conditions under which they may trade places. */

import type { Assumptions } from "../../analysis/assumptions";
import { Obstacle, proveIndependent } from "../../analysis/dependences";
import {
  asCounted,
  type CountedLoop,
  cannotSkipLimit,
  initialOf,
  isInvariant,
  nextOf,
} from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { Polynomial } from "../../analysis/polynomial";
import { asReduction } from "../../analysis/reductions";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { isPure } from "../../ir/opcodes";
import { hasUse } from "../loop/counted";

export interface PerfectNest {
  readonly outer: CountedLoop;
  readonly inner: CountedLoop;
  /** What the outer loop computes for the inner one, which could as well do that itself. */
  readonly prologue: readonly Value[];
}

/**
 * The inner loop must have the same bounds each time. Beside the counters, which nothing afterwards may use, the nest
 * may carry only integer reductions.
 */
export function asPerfectNest(func: Func, loop: Loop): PerfectNest | undefined {
  if (loop.children.length !== 1 || loop.blockCount !== loop.children[0].blockCount + 3) return undefined;
  const outer = asCounted(func, loop);
  const inner = outer && asCounted(func, loop.children[0]);
  if (outer === undefined || inner === undefined || !func.isInt(outer.step) || !func.isInt(inner.step))
    return undefined;
  if (!isInvariant(func, loop, inner.initial) || !isInvariant(func, loop, inner.limit)) return undefined;
  if (hasUse(func, loop, outer.counter, false) || hasUse(func, inner.loop, inner.counter, false)) return undefined;

  const [before, after] = [func.target(outer.onward), func.target(inner.exit)];
  if (func.successorCount(before) !== 1 || func.successor(before, 0) !== inner.loop.header) return undefined;
  const increment = nextOf(func, loop, outer.counter);
  for (let value = func.first(after); value !== func.last(after); value = func.next(value)) {
    if (value !== increment) return undefined;
  }
  const prologue: Value[] = [];
  for (let value = func.first(before); value !== func.last(before); value = func.next(value)) prologue.push(value);
  const isPlain = prologue.every((value) => isPure(func.op(value))) && func.successor(after, 0) === loop.header;
  return isPlain && carriesOnlyReductions(func, outer, inner) ? { outer, inner, prologue } : undefined;
}

function carriesOnlyReductions(func: Func, outer: CountedLoop, inner: CountedLoop): boolean {
  const [totals, partials] = [outer, inner].map(({ loop, counter }) =>
    func.phis(loop.header).filter((phi) => phi !== counter),
  );
  const isHandedOn = (total: Value): boolean => {
    const partial = nextOf(func, outer.loop, total);
    if (!partials.includes(partial) || initialOf(func, inner.loop, partial) !== total) return false;
    const uses = func.users(total).filter((user) => outer.loop.contains(func.block(user)));
    return uses.length === 1 && asReduction(func, inner.loop, partial) !== undefined;
  };
  return totals.length === partials.length && totals.every(isHandedOn);
}

/**
 * The exchange keeps the order of iterations that agree in either counter. So it is legal if iterations that differ in
 * the outer counter never meet in memory, or if those that differ in the inner one never do, whatever the outer is.
 */
export function proveExchangeable(func: Func, { outer, inner }: PerfectNest): Assumptions | Obstacle {
  const byOuter = proveIndependent(func, outer);
  const proofs = [byOuter, proveIndependent(func, inner, { across: outer.loop })];
  const [proof] = proofs
    .filter((each): each is Assumptions => !(each instanceof Obstacle) && each.isPlausible)
    .sort((first, second) => first.cost - second.cost);
  if (proof === undefined)
    return byOuter instanceof Obstacle ? byOuter : new Obstacle("an iteration uses what another writes");
  // An endless loop around an empty one would end after the exchange.
  for (const counted of [outer, inner]) {
    if (cannotSkipLimit(func, counted)) continue;
    const values = new Subscripts(func, outer.loop).intervalOf(
      Polynomial.atom(counted.counter),
      counted.body[0],
      proof,
    );
    if (values === undefined || !proof.isPossible) return new Obstacle("it may never end");
  }
  return proof;
}
