/**
 * The integers and addresses in a loop as polynomials over its counters, those of its inner loops, and invariants.
 * A polynomial equals its value modulo 2^32. It is the value itself only if it is small enough not to wrap, which
 * `Assumptions` sees to for every polynomial that a proof reasons about.
 */

import { INT_MAX } from "../ir/evaluate";
import type { Func } from "../ir/func";
import { type Block, NONE, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type, WORD_BYTES } from "../ir/types";
import type { Assumptions } from "./assumptions";
import { extentAt } from "./effects";
import { type CounterTest, counterTestAt, initialOf, isInvariant, stepOf } from "./inductions";
import { type Loop, type Loops, loopsOf } from "./loops";
import { Polynomial } from "./polynomial";

const DEEPEST = 12;
const MOST_TERMS = 8;
const HIGHEST_DEGREE = 3;

export interface Address {
  /** What the pointer is derived from. */
  readonly root: Value;
  /** How far past the root it points, in words; unset if that is no polynomial. */
  readonly words: Polynomial | undefined;
}

/** From `low` to `high`, both included. */
export interface Interval {
  readonly low: Polynomial;
  readonly high: Polynomial;
}

export class Subscripts {
  private readonly loops: Loops;
  private readonly known = new Map<Value, Polynomial | undefined>();
  /** The values of each loop's counter, and the assumptions that they rest on. */
  private readonly counters = new Map<Loop, { values: Interval | undefined; assumptions: Assumptions }>();

  constructor(
    readonly func: Func,
    readonly loop: Loop,
  ) {
    this.loops = loopsOf(func);
  }

  /** Whether an atom of a polynomial is a counter rather than an invariant. */
  readonly isCounter = (atom: Value): boolean => !isInvariant(this.func, this.loop, atom);

  polynomialOf(value: Value, depth = 0): Polynomial | undefined {
    if (this.func.isInt(value)) return Polynomial.of(this.func.imm(value));
    if (this.known.has(value)) return this.known.get(value);
    const expanded = depth < DEEPEST ? this.expand(value, depth + 1) : undefined;
    const fallback = this.isCounter(value) ? undefined : Polynomial.atom(value);
    const polynomial = expanded !== undefined && isManageable(expanded) ? expanded : fallback;
    this.known.set(value, polynomial);
    return polynomial;
  }

  /** The address that is `offset` bytes past `pointer`. */
  addressOf(pointer: Value, offset: number): Address {
    const { func } = this;
    let words: Polynomial | undefined = Polynomial.of(offset / WORD_BYTES);
    let root = pointer;
    for (; func.op(root) === Op.Index; root = func.lhs(root)) {
      const index = func.type(func.rhs(root)) === Type.I32 ? this.polynomialOf(func.rhs(root)) : undefined;
      words = index === undefined ? undefined : words?.plus(index, func.imm(root) / WORD_BYTES);
    }
    return { root, words: this.isCounter(root) || words === undefined || !isManageable(words) ? undefined : words };
  }

  /**
   * The least and greatest value that a polynomial takes in `block` while the loop runs, in terms of invariants.
   * What the answer relies on is added to `assumptions`.
   */
  intervalOf(polynomial: Polynomial, block: Block, assumptions: Assumptions): Interval | undefined {
    let low: Polynomial | undefined = polynomial;
    let high: Polynomial | undefined = polynomial;
    // From the inside out, since an inner loop's bounds may mention outer counters.
    for (let loop = this.loops.loopOf(block); loop !== undefined && loop !== this.loop.parent; loop = loop.parent) {
      if (low.isConstant && high.isConstant) break;
      const test = block === loop.header ? undefined : this.testOf(loop);
      if (test === undefined) continue;
      const isCounter = (atom: Value): boolean => atom === test.counter;
      if (!low.mentions(isCounter) && !high.mentions(isCounter)) continue;
      const values = this.valuesOf(loop, test, assumptions);
      if (values === undefined) return undefined;
      low = this.substitute(low, test.counter, values.low, values.high, assumptions);
      high = this.substitute(high, test.counter, values.high, values.low, assumptions);
      if (low === undefined || high === undefined) return undefined;
    }
    if (low.mentions(this.isCounter) || high.mentions(this.isCounter)) return undefined;
    assumptions.keepFromWrapping(low);
    assumptions.keepFromWrapping(high);
    return { low, high };
  }

  /** Whether a pointer's polynomial is right without any assumption, because no subscript does arithmetic. */
  isExact(pointer: Value): boolean {
    const { func } = this;
    for (let step = pointer; func.op(step) === Op.Index; step = func.lhs(step)) {
      const index = func.rhs(step);
      if (!func.isInt(index) && !this.polynomialOf(index)?.equals(Polynomial.atom(index))) return false;
    }
    return true;
  }

  /** Assumes that a load or store stays inside its array in every iteration, also in those that skip it. */
  assumeInBounds(access: Value, assumptions: Assumptions): boolean {
    const { func } = this;
    const { root, words } = this.addressOf(func.lhs(access), func.imm(access));
    const size = extentAt(func, root);
    const interval =
      size > 0 && words !== undefined ? this.intervalOf(words, func.block(access), assumptions) : undefined;
    return (
      interval !== undefined && assumptions.requireAny([[interval.low, Polynomial.of(size - 1).minus(interval.high)]])
    );
  }

  /** Whether the counters have the same bounds at two instructions. */
  areInSameLoop(first: Value, second: Value): boolean {
    const [one, other] = [this.func.block(first), this.func.block(second)];
    const isInBodies = !this.loops.isHeader(one) && !this.loops.isHeader(other);
    return one === other || (isInBodies && this.loops.loopOf(one) === this.loops.loopOf(other));
  }

  private testOf(loop: Loop): CounterTest | undefined {
    const test = counterTestAt(this.func, loop, loop.header);
    return test?.offset === 0 ? test : undefined;
  }

  /** The values that a loop's counter takes in its body. */
  private valuesOf(loop: Loop, test: CounterTest, assumptions: Assumptions): Interval | undefined {
    const earlier = this.counters.get(loop);
    if (earlier?.assumptions === assumptions) return earlier.values;
    const values = this.deriveValues(loop, test, assumptions);
    this.counters.set(loop, { values, assumptions });
    return values;
  }

  private deriveValues(loop: Loop, test: CounterTest, assumptions: Assumptions): Interval | undefined {
    const { func } = this;
    const first = this.polynomialOf(initialOf(func, loop, test.counter));
    const limit = this.polynomialOf(test.limit);
    const step = this.polynomialOf(test.step);
    if (first === undefined || limit === undefined || step === undefined) return undefined;
    const direction = step.isConstant ? Math.sign(step.constant) : 1;
    const last = limit.shifted(test.test === Op.Le || test.test === Op.Ge ? 0 : -direction);

    // The counter must start where the polynomial says, move toward its limit, and stop before it wraps.
    const outside = func.predecessor(loop.header, loop.contains(func.predecessor(loop.header, 0)) ? 1 : 0);
    const progress = test.test === Op.Ne ? limit.minus(first).scaled(direction) : step.scaled(direction).shifted(-1);
    const bounds = [first, limit, last.plus(step), progress].map((each) => this.intervalOf(each, outside, assumptions));
    if (bounds.includes(undefined) || !assumptions.require((bounds[3] as Interval).low)) return undefined;
    return direction > 0 ? { low: first, high: last } : { low: last, high: first };
  }

  /** Puts `ifRising` for the counter if the polynomial rises with it, and else `ifFalling`. */
  private substitute(
    polynomial: Polynomial,
    counter: Value,
    ifRising: Polynomial,
    ifFalling: Polynomial,
    assumptions: Assumptions,
  ): Polynomial | undefined {
    const slope = polynomial.coefficientOf(counter);
    if (slope.mentions(this.isCounter)) return undefined;
    const sign = assumptions.signOf(slope);
    const result = polynomial.without(counter).plus(slope.times(sign > 0 ? ifRising : ifFalling));
    return isManageable(result) ? result : undefined;
  }

  private expand(value: Value, depth: number): Polynomial | undefined {
    const { func } = this;
    const op = func.op(value);
    if (op === Op.Phi) return this.isCounter(value) ? this.expandInduction(value, depth) : undefined;
    if (op !== Op.Add && op !== Op.Sub && op !== Op.Mul) return undefined;
    // A product of invariants is better left whole: it is one value to keep from wrapping, not two to keep small.
    if (op === Op.Mul && !this.isCounter(value) && !func.isInt(func.rhs(value))) return undefined;
    const lhs = this.polynomialOf(func.lhs(value), depth);
    const rhs = lhs && this.polynomialOf(func.rhs(value), depth);
    if (lhs === undefined || rhs === undefined) return undefined;
    return op === Op.Mul ? lhs.times(rhs) : lhs.plus(rhs, op === Op.Add ? 1 : -1);
  }

  /** A loop's tested counter is an atom. Its other inductions are expressed by that one. */
  private expandInduction(phi: Value, depth: number): Polynomial | undefined {
    const { func } = this;
    const loop = this.loops.loopOf(func.block(phi));
    const step = loop === undefined ? NONE : stepOf(func, loop, phi);
    const test = loop === undefined || step === NONE ? undefined : this.testOf(loop);
    if (loop === undefined || test === undefined) return undefined;
    if (test.counter === phi) return Polynomial.atom(phi);
    if (!func.isInt(test.step) || Math.abs(func.imm(test.step)) !== 1) return undefined;
    const [initial, amount, start] = [initialOf(func, loop, phi), step, initialOf(func, loop, test.counter)].map(
      (each) => this.polynomialOf(each, depth),
    );
    if (initial === undefined || amount === undefined || start === undefined) return undefined;
    return initial.plus(amount.times(Polynomial.atom(test.counter).minus(start)), func.imm(test.step));
  }
}

/** Small coefficients also keep the arithmetic on them exact. */
function isManageable(polynomial: Polynomial): boolean {
  const { terms, constant } = polynomial;
  if (terms.length > MOST_TERMS || polynomial.degree > HIGHEST_DEGREE || Math.abs(constant) > INT_MAX) return false;
  return terms.every((term) => Math.abs(term.coefficient) <= INT_MAX);
}
