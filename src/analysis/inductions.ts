/** Induction variables, and the loops whose trip count follows from one. */

import { INT_MAX, INT_MIN } from "../ir/evaluate";
import type { Func } from "../ir/func";
import { type Block, type Edge, NO_EDGE, NONE, type Value } from "../ir/ids";
import { negated, Op, swapped } from "../ir/opcodes";
import { Type } from "../ir/types";
import { dominatorsOf } from "./dominators";
import type { Loop } from "./loops";

/** Whether a value is computed outside a loop. */
export function isInvariant(func: Func, loop: Loop, value: Value): boolean {
  return !loop.contains(func.block(value));
}

/** The edge into a loop's header from inside (or from outside), if the header has one of each. */
function soleEdge(func: Func, loop: Loop, inside: boolean): Edge {
  if (func.predecessorCount(loop.header) !== 2) return NO_EDGE;
  return func.incoming(loop.header, loop.contains(func.predecessor(loop.header, 0)) === inside ? 0 : 1);
}

export function entryEdge(func: Func, loop: Loop): Edge {
  return soleEdge(func, loop, false);
}

export function backEdge(func: Func, loop: Loop): Edge {
  return soleEdge(func, loop, true);
}

/** The block ahead of a loop in normal form. It does nothing else than jump to the header. */
export function preheaderOf(func: Func, loop: Loop): Block {
  return func.source(entryEdge(func, loop));
}

export function latchOf(func: Func, loop: Loop): Block {
  return func.source(backEdge(func, loop));
}

/** What a header's phi is in the first iteration. */
export function initialOf(func: Func, loop: Loop, phi: Value): Value {
  return func.phiInput(phi, entryEdge(func, loop));
}

/** What a header's phi becomes for the next iteration. */
export function nextOf(func: Func, loop: Loop, phi: Value): Value {
  return func.phiInput(phi, backEdge(func, loop));
}

/** The invariant that each iteration adds to an i32 phi of the header, or `NONE` if it is no induction variable. */
export function stepOf(func: Func, loop: Loop, phi: Value): Value {
  if (func.op(phi) !== Op.Phi || func.block(phi) !== loop.header || func.type(phi) !== Type.I32) return NONE;
  if (func.predecessorCount(loop.header) !== 2) return NONE;
  const next = nextOf(func, loop, phi);
  if (func.op(next) !== Op.Add) return NONE;
  const step = func.lhs(next) === phi ? func.rhs(next) : func.rhs(next) === phi ? func.lhs(next) : NONE;
  return step !== NONE && isInvariant(func, loop, step) ? step : NONE;
}

/** A test that keeps a loop going while `counter + offset test limit`. */
export interface CounterTest {
  readonly counter: Value;
  /** 0, or the step if the test looks at the counter's next value. */
  readonly offset: number;
  /** A constant other than 0, or an invariant. */
  readonly step: Value;
  /** `Lt` or `Le` for a positive step, `Gt` or `Ge` for a negative one, or `Ne`: for a step of 1 or -1, or with an offset. */
  readonly test: Op;
  readonly limit: Value;
  readonly exit: Edge;
  /** The branch's other edge. */
  readonly onward: Edge;
}

/** The test that a block ends in, if it leaves the loop by comparing an induction variable with an invariant. */
export function counterTestAt(func: Func, loop: Loop, block: Block): CounterTest | undefined {
  const branch = func.last(block);
  if (func.op(branch) !== Op.Branch) return undefined;
  const staysIfTrue = loop.contains(func.successor(block, 0));
  const condition = func.lhs(branch);
  const op = func.op(condition);
  if (staysIfTrue === loop.contains(func.successor(block, 1)) || op < Op.Eq || op > Op.Ge) return undefined;

  const isSwapped = isInvariant(func, loop, func.lhs(condition));
  const tested = func.operand(condition, isSwapped ? 1 : 0);
  const limit = func.operand(condition, isSwapped ? 0 : 1);
  const counter = func.op(tested) === Op.Add ? func.lhs(tested) : tested;
  const step = stepOf(func, loop, counter);
  if (step === NONE || !isInvariant(func, loop, limit)) return undefined;
  if (tested !== counter && !(func.isInt(step) && func.rhs(tested) === step)) return undefined;

  const written = isSwapped ? swapped(op) : op;
  const test = staysIfTrue ? written : negated(written);
  const isValid = func.isInt(step) ? approaches(test, func.imm(step)) : test === Op.Lt || test === Op.Le;
  if (!isValid && !(test === Op.Ne && tested !== counter)) return undefined;
  const exit = func.outgoing(block, staysIfTrue ? 1 : 0);
  const onward = func.outgoing(block, staysIfTrue ? 0 : 1);
  return { counter, offset: tested === counter ? 0 : func.imm(step), step, test, limit, exit, onward };
}

function approaches(test: Op, step: number): boolean {
  if (test === Op.Ne) return Math.abs(step) === 1;
  return test === Op.Lt || test === Op.Le ? step > 0 : test !== Op.Eq && step < 0 && step !== INT_MIN;
}

/** Whether the counter must fail its test before it can wrap around and start over. */
export function cannotSkipLimit(func: Func, { step, test, limit }: CounterTest): boolean {
  if (!func.isInt(step)) return false;
  const stride = func.imm(step);
  const isStrict = test !== Op.Le && test !== Op.Ge;
  if (Math.abs(stride) === 1 && isStrict) return true;
  if (!func.isInt(limit) || test === Op.Ne) return false;
  const furthest = func.imm(limit) + stride - (isStrict ? Math.sign(stride) : 0);
  return furthest >= INT_MIN && furthest <= INT_MAX;
}

/** Whether a loop is sure to be left, provided that each of its iterations ends. */
export function alwaysEnds(func: Func, loop: Loop): boolean {
  if (backEdge(func, loop) === NO_EDGE) return false;
  const endsAt = (block: Block): boolean => {
    const test = counterTestAt(func, loop, block);
    return test !== undefined && cannotSkipLimit(func, test);
  };
  // Most tests are at the top or the bottom, and finding those takes no dominator tree.
  if (endsAt(loop.header)) return true;
  for (let block = latchOf(func, loop); loop.contains(block); block = dominatorsOf(func).parent(block)) {
    if (endsAt(block)) return true;
  }
  return false;
}

/** The edges that leave a loop. */
export function exitsOf(func: Func, loop: Loop): Edge[] {
  const exits: Edge[] = [];
  for (const block of loop.blocks()) {
    // A block with one way on is in the loop only because that way is.
    if (func.successorCount(block) === 1) continue;
    for (let index = func.successorCount(block) - 1; index >= 0; index--) {
      if (!loop.contains(func.successor(block, index))) exits.push(func.outgoing(block, index));
    }
  }
  return exits;
}

/**
 * `while (counter test limit) { ...; counter = counter + step; }` with no other way out, and nothing but phis and the
 * test in its header. Outside the loop, only the header's phis can be seen.
 */
export interface CountedLoop extends CounterTest {
  readonly loop: Loop;
  readonly initial: Value;
  /** The loop's blocks without the header. */
  readonly body: readonly Block[];
}

export function asCounted(func: Func, loop: Loop): CountedLoop | undefined {
  const counted = withHeaderTest(func, loop);
  return counted !== undefined && exitsOf(func, loop).length === 1 ? counted : undefined;
}

/** Like `asCounted`, but the body may have exits of its own. */
export function withHeaderTest(func: Func, loop: Loop): CountedLoop | undefined {
  const { header } = loop;
  const test = loop.blockCount > 1 ? counterTestAt(func, loop, header) : undefined;
  if (test === undefined || test.offset !== 0) return undefined;
  const condition = func.lhs(func.last(header));
  if (func.firstAfterPhis(header) !== condition || func.next(condition) !== func.last(header)) return undefined;
  if (!func.hasOneUse(condition) || func.predecessorCount(func.target(test.onward)) !== 1) return undefined;
  const { counter, step, limit, exit, onward } = test;
  const initial = initialOf(func, loop, counter);
  return {
    counter,
    offset: 0,
    step,
    test: test.test,
    limit,
    exit,
    onward,
    loop,
    initial,
    body: loop.blocks().slice(1),
  };
}

/** How often the body runs, if that is a constant. */
export function constantTrips(func: Func, counted: CountedLoop): number | undefined {
  const { initial, limit, step, test } = counted;
  if (!func.isInt(initial) || !func.isInt(limit) || !cannotSkipLimit(func, counted)) return undefined;
  const distance = (func.imm(limit) - func.imm(initial)) * Math.sign(func.imm(step));
  if (test === Op.Ne) return distance >>> 0;
  return Math.max(0, Math.ceil((distance + (test === Op.Le || test === Op.Ge ? 1 : 0)) / Math.abs(func.imm(step))));
}
