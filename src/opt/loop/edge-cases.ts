/**
 * Finds what a loop does differently only in its first or last few iterations: bounds checks on `i + c`, tests such as
 * `i == 0`, clamped subscripts, and subscripts that wrap around as `(i + c + n) % n`.
 */

import type { CountedLoop } from "../../analysis/inductions";
import { loopsOf } from "../../analysis/loops";
import { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import { compare } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op, swapped } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import type { Replacements } from "./pieces";

/** No edge has more iterations than this, and nothing larger is added to the counter. */
const WIDEST_EDGE = 8;

export class EdgeCases {
  /** How many iterations at each end are special. */
  before = 0;
  after = 0;
  /** What the special instructions are in between, provided that the loop's bounds are far from wrapping. */
  readonly replacements: Replacements = new Map();

  private readonly subscripts: Subscripts;
  private readonly counter: Polynomial;
  private readonly first: Polynomial | undefined;
  private readonly last: Polynomial | undefined;

  constructor(
    private readonly func: Func,
    private readonly counted: CountedLoop,
  ) {
    this.subscripts = new Subscripts(func, counted.loop);
    this.counter = Polynomial.atom(counted.counter);
    this.first = this.subscripts.polynomialOf(counted.initial);
    this.last = this.subscripts.polynomialOf(counted.limit)?.shifted(counted.test === Op.Lt ? -1 : 0);
    for (const block of counted.body) {
      if (loopsOf(func).loopOf(block) !== counted.loop) continue;
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        if (mayBeEdgeCase(func, value)) this.visit(value, func.op(value), func.lhs(value), func.rhs(value));
      }
    }
  }

  private visit(value: Value, op: Op, lhs: Value, rhs: Value): void {
    const left = this.subscripts.polynomialOf(lhs);
    const right = left && this.subscripts.polynomialOf(rhs);
    if (left === undefined || right === undefined) return;
    if (op === Op.Rem) {
      this.visitRemainder(value, left, right);
      return;
    }
    const test = op === Op.Min ? Op.Le : op === Op.Max ? Op.Ge : op;
    const holds = this.settle(test, left, right) ?? this.settle(swapped(test), right, left);
    if (holds === undefined) return;
    this.replacements.set(value, (copier) => (test === op ? this.func.bool(holds) : copier.map(holds ? lhs : rhs)));
  }

  /** (i + c) % n and (i + c + n) % n  =>  i + c, where that is in 0..n - 1. */
  private visitRemainder(value: Value, dividend: Polynomial, modulus: Polynomial): void {
    const { first, last } = this;
    const offset = this.offsetOf(dividend) ?? this.offsetOf(dividend.minus(modulus));
    if (offset === undefined || first === undefined || last === undefined) return;
    const before = distanceWithin(Polynomial.of(-offset), first);
    const after = distanceWithin(last, modulus.shifted(-1 - offset));
    if (before === undefined || after === undefined) return;
    this.before = Math.max(this.before, before);
    this.after = Math.max(this.after, after);
    this.replacements.set(value, (copier) => copier.builder.withInt(Op.Add, copier.map(this.counted.counter), offset));
  }

  /** The outcome of `counter + offset test bound` away from the edges, which are widened to make it so. */
  private settle(test: Op, side: Polynomial, bound: Polynomial): boolean | undefined {
    const offset = this.offsetOf(side);
    if (offset === undefined) return undefined;
    // At this value of the counter the sides are equal. It belongs to the edge unless the outcome is the same there.
    const crossing = bound.shifted(-offset);
    const before = this.first && distanceWithin(crossing, this.first);
    const after = this.last && distanceWithin(this.last, crossing);
    if (before === undefined && after === undefined) return undefined;
    const holds = compare(test, before === undefined ? -1 : 1, 0);
    const extra = compare(test, 0, 0) === holds ? 0 : 1;
    if (before !== undefined) this.before = Math.max(this.before, before + extra);
    else if (after !== undefined) this.after = Math.max(this.after, after + extra);
    return holds;
  }

  private offsetOf(polynomial: Polynomial): number | undefined {
    return distanceWithin(polynomial, this.counter);
  }
}

/** `first - second`, if that is a small constant. */
function distanceWithin(first: Polynomial, second: Polynomial): number | undefined {
  const distance = first.constant - second.constant;
  return first.hasTermsOf(second) && Math.abs(distance) <= WIDEST_EDGE ? distance : undefined;
}

export function mayBeEdgeCase(func: Func, value: Value): boolean {
  const op = func.op(value);
  const isCandidate = op === Op.Rem || op === Op.Min || op === Op.Max || (op >= Op.Eq && op <= Op.Ge);
  return isCandidate && func.type(func.lhs(value)) === Type.I32;
}
