/**
 * Loop fusion: neighbouring loops that sweep the same range of a large array become one, so that it comes from memory
 * once. Each array that either writes must be touched at one place only, which moves on by one word in each iteration.
 * Then only iterations with the same counter meet, and the fused loop is as easy to vectorize as its parts.
 */

import { mayShareObject } from "../../analysis/effects";
import { asCounted, backEdge, type CountedLoop, constantTrips, initialOf, nextOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import { type Loop, loopsOf } from "../../analysis/loops";
import { rootOf, wordsOf } from "../../analysis/pointers";
import type { Polynomial } from "../../analysis/polynomial";
import { asReduction } from "../../analysis/reductions";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { keepOnlyEdge, sizeOf } from "../edit/flow";
import { aheadOf } from "../loop/counted";
import { editLoops, isRarelyRun } from "../loop/rounds";
import type { Context } from "../pass";

const ROUNDS = 3;
const LARGEST_TOGETHER = 60;
/** A shorter sweep is still in the cache when the next loop starts. */
const LONG_SWEEP = 1 << 17;

export function fuseLoops(func: Func, context: Context): void {
  const growing = new Set<Loop>();
  editLoops(func, ROUNDS, (loop) => {
    const next = loop.blockCount === 2 ? loopRightAfter(func, loop) : undefined;
    if (next === undefined || next.blockCount !== 2 || growing.has(next) || isRarelyRun(func, loop)) return undefined;
    const [first, second] = [asCounted(func, loop), asCounted(func, next)];
    if (first === undefined || second === undefined || !runAlike(func, first, second)) return undefined;
    if (!(context.eager || shareLongSweep(func, first, second)) || !meetOnlyInStep(func, first, second))
      return undefined;
    growing.add(loop);
    return () => {
      context.remark?.(func.blockPosition(next.header), "fused with the loop before it");
      fuse(func, first, second);
    };
  });
}

/** The loop that starts as soon as this one, which has one block besides its header, ends. */
function loopRightAfter(func: Func, loop: Loop): Loop | undefined {
  if (func.successorCount(loop.header) !== 2) return undefined;
  const between = func.successor(loop.header, loop.contains(func.successor(loop.header, 0)) ? 1 : 0);
  if (func.op(func.first(between)) !== Op.Jump) return undefined;
  const next = loopsOf(func).loopOf(func.successor(between, 0));
  return next?.header === func.successor(between, 0) && next.parent === loop.parent ? next : undefined;
}

function runAlike(func: Func, first: CountedLoop, second: CountedLoop): boolean {
  const isSameRange = first.initial === second.initial && first.limit === second.limit && first.test === second.test;
  if (!isSameRange || !func.isIntOf(first.step, 1) || !func.isIntOf(second.step, 1)) return false;
  if (sizeOf(func, [...first.body, ...second.body], LARGEST_TOGETHER) > LARGEST_TOGETHER) return false;
  for (const phi of func.phis(first.loop.header)) {
    for (let use = func.firstUse(phi); use !== NO_USE; use = func.nextUse(use)) {
      if (second.loop.contains(func.block(func.user(use)))) return false;
    }
  }
  return [first, second].every(({ loop, counter }) =>
    func.phis(loop.header).every((phi) => phi === counter || asReduction(func, loop, phi) !== undefined),
  );
}

function shareLongSweep(func: Func, first: CountedLoop, second: CountedLoop): boolean {
  if ((constantTrips(func, first) ?? LONG_SWEEP) < LONG_SWEEP) return false;
  const [these, those] = [first, second].map(({ body }) =>
    memoryInstructions(func, body)
      .filter((access) => func.op(access) <= Op.Store && func.op(func.lhs(access)) === Op.Index)
      .map((access) => func.lhs(func.lhs(access))),
  );
  const isLong = (base: Value): boolean =>
    base === rootOf(func, base) && (wordsOf(func, base) || LONG_SWEEP) >= LONG_SWEEP;
  return these.some((base) => those.includes(base) && isLong(base));
}

interface Place {
  readonly root: Value;
  readonly writes: boolean;
  /** The address when the counter is 0, if it moves on by one word with the counter. */
  readonly start: Polynomial | undefined;
}

function meetOnlyInStep(func: Func, first: CountedLoop, second: CountedLoop): boolean {
  const places: Place[] = [];
  for (const { loop, body, counter } of [first, second]) {
    const subscripts = new Subscripts(func, loop);
    for (const access of memoryInstructions(func, body)) {
      if (func.op(access) > Op.Store) return false;
      const { root, words } = subscripts.addressOf(func.lhs(access), func.imm(access));
      const slope = words?.coefficientOf(counter);
      const start = slope?.isConstant && slope.constant === 1 ? words?.without(counter) : undefined;
      places.push({ root, writes: func.op(access) === Op.Store, start });
    }
  }
  return places.every(
    ({ root, writes, start }) =>
      !writes ||
      places.every(
        (other) =>
          !mayShareObject(func, root, other.root) ||
          (other.root === root && start !== undefined && other.start?.equals(start)),
      ),
  );
}

function fuse(func: Func, first: CountedLoop, second: CountedLoop): void {
  const [from] = second.body;
  const end = func.last(first.body[0]);
  while (func.first(from) !== func.last(from)) func.moveBefore(func.first(from), end);
  const builder = aheadOf(func, first.loop);
  for (const phi of func.phis(second.loop.header)) {
    let moved = first.counter;
    if (phi !== second.counter) {
      const initial = initialOf(func, second.loop, phi);
      moved = builder.phi(first.loop.header, func.type(phi), [initial, initial]);
      func.setOperand(moved, func.edgeIndex(backEdge(func, first.loop)), nextOf(func, second.loop, phi));
    }
    func.replace(phi, moved);
  }
  keepOnlyEdge(func, second.exit);
}
