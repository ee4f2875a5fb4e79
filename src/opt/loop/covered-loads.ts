/**
 * Proves that a load reads only what the same iteration of an enclosing loop has already written, as when a table is
 * cleared and then filled in. What depends on the loops' bounds is left to a check ahead of the enclosing loop.
 */

import { dominatorsOf } from "../../analysis/dominators";
import { asCounted, type CountedLoop, constantTrips, isInvariant, latchOf } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import { isSamePlace, rootOf, wordsOf } from "../../analysis/pointers";
import type { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import type { Block, Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";

/** The values of one subscript: an invariant, or those of a counter with invariant bounds that steps by one. */
type Span = Value | CountedLoop;

/** `inner`, moved by `shift`, must lie within `outer`, which must not be empty. */
export interface Inclusion {
  readonly inner: Span;
  readonly shift: number;
  readonly outer: Span;
}

/** The places that an access touches in one iteration of the enclosing loop. The last subscript comes first. */
interface Box {
  readonly base: Value;
  readonly spans: Span[];
  readonly strides: number[];
}

/** The conditions under which `write` covers `load` in each iteration of `loop`, if there are any that do. */
export function coverConditions(func: Func, loop: Loop, write: Value, load: Value): Inclusion[] | undefined {
  const root = rootOf(func, func.lhs(load));
  if (func.op(write) === Op.Clear) {
    const isWhole =
      func.lhs(write) === root && wordsOf(func, root) > 0 && func.isIntOf(func.rhs(write), wordsOf(func, root));
    return isWhole && precedes(func, write, load) ? [] : undefined;
  }
  if (func.op(write) !== Op.Store) return undefined;
  if (isSamePlace(func, write, load) && precedes(func, write, load)) return [];
  const written = boxOf(func, loop, write);
  if (written === undefined || !isFinishedBefore(func, write, written, func.block(load))) return undefined;
  if (written.base === root && func.imm(write) === 0 && isWholeArray(func, written)) return [];

  const read = boxOf(func, loop, load);
  if (read === undefined || read.base !== written.base || read.strides.join() !== written.strides.join())
    return undefined;
  const conditions: Inclusion[] = [];
  let distance = func.imm(load) - func.imm(write);
  for (let at = read.spans.length - 1; at >= 0; at--) {
    const shift = Math.round(distance / read.strides[at]);
    distance -= shift * read.strides[at];
    conditions.push({ inner: read.spans[at], shift, outer: written.spans[at] });
  }
  return distance === 0 ? conditions : undefined;
}

function precedes(func: Func, first: Value, second: Value): boolean {
  if (func.block(first) !== func.block(second))
    return dominatorsOf(func).dominates(func.block(first), func.block(second));
  let value = first;
  while (value !== second && value !== func.last(func.block(first))) value = func.next(value);
  return value === second;
}

function boxOf(func: Func, loop: Loop, access: Value): Box | undefined {
  const spans: Span[] = [];
  const strides: number[] = [];
  let base = func.lhs(access);
  for (; func.op(base) === Op.Index; base = func.lhs(base)) {
    const span = spanOf(func, loop, func.rhs(base), func.block(access));
    if (span === undefined) return undefined;
    spans.push(span);
    strides.push(func.imm(base));
  }
  return isInvariant(func, loop, base) ? { base, spans, strides } : undefined;
}

function spanOf(func: Func, loop: Loop, subscript: Value, at: Block): Span | undefined {
  if (isInvariant(func, loop, subscript)) return func.type(subscript) === Type.I32 ? subscript : undefined;
  const counted = asCounted(func, loopsOf(func).loopOf(func.block(subscript)) as Loop);
  if (counted?.counter !== subscript || counted.loop === loop || !counted.loop.contains(at)) return undefined;
  const stepsByOne = counted.test !== Op.Ne && func.isInt(counted.step) && Math.abs(func.imm(counted.step)) === 1;
  return stepsByOne && isInvariant(func, loop, counted.initial) && isInvariant(func, loop, counted.limit)
    ? counted
    : undefined;
}

/** Whether the store has run for all combinations of its subscripts when `reader` is reached. */
function isFinishedBefore(func: Func, store: Value, { spans }: Box, reader: Block): boolean {
  const dominators = dominatorsOf(func);
  const counters = spans.filter((span) => typeof span !== "number");
  let block = func.block(store);
  let nest = loopsOf(func).loopOf(block);
  for (let left = counters.length; left > 0; left--) {
    const level = nest;
    if (level === undefined || !counters.some(({ loop }) => loop === level)) return false;
    if (level.contains(reader) || !dominators.dominates(block, latchOf(func, level))) return false;
    block = level.header;
    nest = level.parent;
  }
  return block !== reader && dominators.dominates(block, reader);
}

function isWholeArray(func: Func, { base, spans, strides }: Box): boolean {
  let bytes = WORD_BYTES;
  for (const [at, span] of spans.entries()) {
    if (typeof span === "number" || strides[at] !== bytes) return false;
    if (!func.isIntOf(span.initial, 0) || func.imm(span.step) !== 1) return false;
    bytes *= constantTrips(func, span) ?? 0;
  }
  return bytes > 0 && bytes === wordsOf(func, base) * WORD_BYTES;
}

/** The shift goes to the outer bounds: they are subscripts that were really used, and so far from wrapping. */
export function buildInclusion(builder: Builder, { inner, shift, outer }: Inclusion): Value {
  const [low, high] = buildBounds(builder, inner);
  const [least, most] = buildBounds(builder, outer);
  const fromAbove = builder.binary(Op.Ge, low, builder.withInt(Op.Sub, least, shift));
  const fits = builder.binary(Op.And, fromAbove, builder.binary(Op.Le, high, builder.withInt(Op.Sub, most, shift)));
  return typeof outer === "number"
    ? fits
    : builder.binary(Op.And, fits, builder.binary(outer.test, outer.initial, outer.limit));
}

function buildBounds(builder: Builder, span: Span): [low: Value, high: Value] {
  if (typeof span === "number") return [span, span];
  const step = builder.func.imm(span.step);
  const last = span.test === Op.Lt || span.test === Op.Gt ? builder.withInt(Op.Sub, span.limit, step) : span.limit;
  return step > 0 ? [span.initial, last] : [last, span.initial];
}
