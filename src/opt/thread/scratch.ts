/**
 * Scratch arrays: each iteration writes whatever it reads of one, so chunks can have a copy each. The last chunk uses
 * the array itself. That leaves it as the serial loop would, provided that all iterations write the same words.
 *
 * Tallies: the loop only adds to the elements of one, so each chunk can count from zero and add its copy at the end.
 */

import { mayTouchObject, mayWriteInputsOf } from "../../analysis/alias";
import { Assumptions } from "../../analysis/assumptions";
import { dominatorsOf } from "../../analysis/dominators";
import { effectsOf, globalsAt, mayShareObject } from "../../analysis/effects";
import { asCounted, type CountedLoop, isInvariant, latchOf } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import { isSamePlace, rootOf, wordsOf } from "../../analysis/pointers";
import { Polynomial, ZERO } from "../../analysis/polynomial";
import { type Interval, Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import type { Block, Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isOnlyAddedTo } from "../loop/promote";

/** The copies are on the stack, also on the main thread's, which may have only 8 MB. */
const MOST_WORDS = 1 << 18;
/** Every chunk clears and adds a whole tally. */
const MOST_TALLY_WORDS = 1 << 12;

export interface Scratch {
  readonly roots: readonly Value[];
  /** Those of the roots that are tallies. */
  readonly tallies: readonly Value[];
  readonly assumptions: readonly Assumptions[];
  /** The instructions that write nothing else, and read nothing else that the loop writes. */
  readonly settled: ReadonlySet<Value>;
}

/** Words that are sure to have been written once control has passed `block`. */
interface Cover extends Interval {
  readonly block: Block;
  /** The writer's place in the body. */
  readonly order: number;
}

/** `instructions` are the loop's `memoryInstructions`, without input and output. */
export function findScratch(func: Func, { loop }: CountedLoop, instructions: readonly Value[]): Scratch {
  const subscripts = new Subscripts(func, loop);
  const writers = instructions.filter((each) => func.op(each) >= Op.Store && func.op(each) <= Op.Copy);
  const roots: Value[] = [];
  const tallies: Value[] = [];
  const assumptions: Assumptions[] = [];
  let room = MOST_WORDS;
  for (const root of new Set(writers.map((each) => rootOf(func, func.lhs(each))))) {
    const words = wordsOf(func, root);
    const proof = words > 0 && words <= room ? new Coverage(subscripts, root).prove(instructions) : undefined;
    if (proof !== undefined) assumptions.push(proof);
    else if (words > 0 && words <= Math.min(room, MOST_TALLY_WORDS) && isTally(func, root, instructions))
      tallies.push(root);
    else continue;
    roots.push(root);
    room -= words;
  }

  const isScratch = (pointer: Value): boolean => roots.includes(rootOf(func, pointer));
  const shared = writers.filter((each) => !isScratch(func.lhs(each)));
  const isSettled = (each: Value): boolean => {
    const op = func.op(each);
    if (op !== Op.Call) {
      const source = op === Op.Copy ? rootOf(func, func.rhs(each)) : undefined;
      const isFed = source !== undefined && shared.some((writer) => mayTouchObject(func, writer, source, true));
      return isScratch(func.lhs(each)) && !isFed;
    }
    const effects = effectsOf(func.callee(each));
    const writesShared = (pointer: Value, index: number): boolean =>
      (effects.writesParams & effects.paramBit(index)) !== 0 && !isScratch(pointer);
    if (effects.writesGlobals !== 0 || func.operands(each).some(writesShared)) return false;
    return !shared.some((writer) => mayWriteInputsOf(func, writer, each));
  };
  return { roots, tallies, assumptions, settled: new Set(instructions.filter(isSettled)) };
}

function isTally(func: Func, root: Value, instructions: readonly Value[]): boolean {
  const accesses = instructions.filter(
    (each) => mayTouchObject(func, each, root, false) || mayTouchObject(func, each, root, true),
  );
  const isPaired = (each: Value, at: number): boolean =>
    rootOf(func, func.lhs(each)) === root && isSamePlace(func, each, accesses[at ^ 1]);
  return isOnlyAddedTo(func, accesses) && accesses.every(isPaired);
}

/** The proof for one scratch array. */
class Coverage {
  private readonly func: Func;
  private readonly loop: Loop;
  private readonly assumptions = new Assumptions();
  private readonly covers: Cover[] = [];
  private readonly whole: Interval;

  constructor(
    private readonly subscripts: Subscripts,
    private readonly root: Value,
  ) {
    this.func = subscripts.func;
    this.loop = subscripts.loop;
    this.whole = { low: ZERO, high: Polynomial.of(wordsOf(this.func, root) - 1) };
  }

  prove(instructions: readonly Value[]): Assumptions | undefined {
    const { func, root } = this;
    const writes: Value[] = [];
    for (const [order, each] of instructions.entries()) {
      const isRead = mayTouchObject(func, each, root, false);
      const isWrite = mayTouchObject(func, each, root, true);
      if (!isRead && !isWrite) continue;
      if (!this.goesThroughRoot(each)) return undefined;
      if (isRead && !this.isCovered(each, func.block(each), order)) return undefined;
      if (!isWrite) continue;
      writes.push(each);
      this.addCover(each, order);
    }
    const latch = latchOf(func, this.loop);
    const isLeftRight =
      this.isDeadAfterwards() || writes.every((each) => this.isCovered(each, latch, instructions.length));
    return isLeftRight && this.assumptions.isPlausible ? this.assumptions : undefined;
  }

  /** Only pointers that come from the root can be pointed at a copy. */
  private goesThroughRoot(instruction: Value): boolean {
    const { func, root } = this;
    if (func.op(instruction) === Op.Call) {
      const { readsGlobals, writesGlobals } = effectsOf(func.callee(instruction));
      if (((readsGlobals | writesGlobals) & globalsAt(func, root)) !== 0) return false;
    }
    const roots = func
      .operands(instruction)
      .filter((operand) => func.type(operand) === Type.Ptr)
      .map((pointer) => rootOf(func, pointer));
    return roots.every((other) => other === root || !mayShareObject(func, other, root));
  }

  private isDeadAfterwards(): boolean {
    const { func, loop, root } = this;
    const staysInside = (pointer: Value): boolean =>
      func
        .users(pointer)
        .every((user) => (func.op(user) === Op.Index ? staysInside(user) : loop.contains(func.block(user))));
    return func.op(root) === Op.Slot && staysInside(root);
  }

  /** The words that a load, store or block operation's first operand may reach. For the rest, the whole array. */
  private reachOf(instruction: Value): Interval {
    const { func, subscripts, assumptions } = this;
    const op = func.op(instruction);
    const isPlain = op === Op.Load || op === Op.Store || op === Op.Clear;
    const { words } = isPlain
      ? subscripts.addressOf(func.lhs(instruction), func.imm(instruction))
      : { words: undefined };
    const count = op === Op.Clear ? subscripts.polynomialOf(func.rhs(instruction)) : Polynomial.of(1);
    const block = func.block(instruction);
    const starts = words && subscripts.intervalOf(words, block, assumptions);
    const ends = words && count && subscripts.intervalOf(words.plus(count).shifted(-1), block, assumptions);
    return starts && ends ? { low: starts.low, high: ends.high } : this.whole;
  }

  /** Whether all that an instruction reaches has been written ahead of place `order` in `block`. */
  private isCovered(instruction: Value, block: Block, order: number): boolean {
    const dominators = dominatorsOf(this.func);
    const earlier = this.covers.filter((cover) => cover.order < order && dominators.dominates(cover.block, block));
    const joined: Interval[] = [...earlier];
    for (const cover of earlier) {
      for (const [at, { low, high }] of joined.entries()) {
        if (touches(high, cover.low) && !isBelow(cover.high, high)) joined[at] = { low, high: cover.high };
        else if (touches(cover.high, low) && !isBelow(low, cover.low)) joined[at] = { low: cover.low, high };
      }
    }
    const contains = (inner: Interval): Polynomial[][] =>
      joined.map(({ low, high }) => [inner.low.minus(low), high.minus(inner.high)]);
    const isCertain = (all: Polynomial[]): boolean => all.every((each) => each.isConstant && each.constant >= 0);
    return contains(this.whole).some(isCertain) || this.assumptions.requireAny(contains(this.reachOf(instruction)));
  }

  /** A write covers something if it goes to the same words in every iteration, or sweeps them in a loop of its own. */
  private addCover(writer: Value, order: number): void {
    const { func, subscripts, assumptions } = this;
    if (func.op(writer) === Op.Call) return;
    const { root, words } = subscripts.addressOf(func.lhs(writer), func.imm(writer));
    const last = func.operand(writer, func.operandCount(writer) - 1);
    const count = func.op(writer) === Op.Store ? Polynomial.of(1) : subscripts.polynomialOf(last);
    if (root !== this.root || words === undefined || count === undefined || count.mentions(subscripts.isCounter))
      return;
    const block = func.block(writer);
    if (!words.mentions(subscripts.isCounter)) {
      const high = words.plus(count).shifted(-1);
      for (const each of [words, high]) assumptions.keepFromWrapping(each);
      this.covers.push({ low: words, high, block, order });
      return;
    }
    const sweep = func.op(writer) === Op.Store ? this.sweepAround(block) : undefined;
    if (sweep === undefined || words.without(sweep.counter).mentions(subscripts.isCounter)) return;
    const slope = words.coefficientOf(sweep.counter);
    const swept =
      slope.isConstant && Math.abs(slope.constant) === 1 && subscripts.intervalOf(words, block, assumptions);
    if (swept) this.covers.push({ low: swept.low, high: swept.high, block: func.target(sweep.exit), order });
  }

  /** The inner loop that runs `block` once for each of a fixed range of numbers. */
  private sweepAround(block: Block): CountedLoop | undefined {
    const { func, loop } = this;
    const inner = loopsOf(func).loopOf(block);
    const sweep = inner === undefined || inner === loop ? undefined : asCounted(func, inner);
    if (sweep === undefined || !(func.isIntOf(sweep.step, 1) || func.isIntOf(sweep.step, -1))) return undefined;
    const isFixed = isInvariant(func, loop, sweep.initial) && isInvariant(func, loop, sweep.limit);
    return isFixed && dominatorsOf(func).dominates(block, latchOf(func, sweep.loop)) ? sweep : undefined;
  }
}

function isBelow(first: Polynomial, second: Polynomial): boolean {
  return first.hasTermsOf(second) && first.constant <= second.constant;
}

/** Whether there is no gap between a stretch that ends at `high` and one that starts at `low`. */
function touches(high: Polynomial, low: Polynomial): boolean {
  return isBelow(low, high.shifted(1));
}
