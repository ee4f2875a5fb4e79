/**
 * The values of a loop's phis after any number of iterations, without running them. It knows phis that are polynomials
 * in the iteration number, which is exact because wrapping arithmetic is a ring, and sums modulo an invariant.
 */

import { initialOf, isInvariant, nextOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Builder } from "../../ir/builder";
import { INT_MAX } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isWithInt, rightInt } from "../fold/match";

const HIGHEST_DEGREE = 3;
const NO_DEGREE = Number.POSITIVE_INFINITY;
/** How many instructions the recurrences of one loop may span. This also limits the recursion. */
const MOST_STEPS = 48;
/** 3 times this is 1, modulo 2^32. */
const ONE_THIRD = 0xaaaaaaab;

export class Polynomials {
  private readonly degrees = new Map<Value, number>();
  /** For each of the first iterations, what has been computed of it. */
  private readonly samples: Map<Value, Value>[] = [];
  private steps = 0;

  constructor(
    private readonly func: Func,
    private readonly loop: Loop,
  ) {}

  includes(phi: Value): boolean {
    return this.degree(phi) <= HIGHEST_DEGREE;
  }

  /** Newton's formula: the sum of the k-th difference of the first values times (trips choose k). */
  after(builder: Builder, phi: Value, trips: Value): Value {
    let row = Array.from({ length: this.degree(phi) + 1 }, (_, iteration) => this.sample(builder, phi, iteration));
    let total = row[0];
    for (let order = 1; row.length > 1; order++) {
      row = row.slice(1).map((value, at) => builder.binary(Op.Sub, value, row[at]));
      total = builder.binary(Op.Add, total, builder.binary(Op.Mul, choose(builder, trips, order), row[0]));
    }
    return total;
  }

  private degree(value: Value): number {
    const { func, degrees } = this;
    if (func.type(value) !== Type.I32) return NO_DEGREE;
    if (isInvariant(func, this.loop, value)) return 0;
    const known = degrees.get(value);
    if (known !== undefined || ++this.steps > MOST_STEPS) return known ?? NO_DEGREE;
    // A value that is met again on the way depends on itself in some other way than by being added to.
    degrees.set(value, NO_DEGREE);
    const op = func.op(value);
    let degree = NO_DEGREE;
    if (op === Op.Add || op === Op.Sub) degree = Math.max(this.degree(func.lhs(value)), this.degree(func.rhs(value)));
    else if (op === Op.Mul) degree = this.degree(func.lhs(value)) + this.degree(func.rhs(value));
    else if (op === Op.Phi && func.block(value) === this.loop.header) {
      degree = this.degreeAdded(value, nextOf(func, this.loop, value)) + 1;
    }
    degrees.set(value, degree);
    return degree;
  }

  /** The degree of `sum - phi`, if `sum` is the phi plus or minus other terms. */
  private degreeAdded(phi: Value, sum: Value): number {
    const { func } = this;
    if (sum === phi) return 0;
    const op = func.op(sum);
    if ((op !== Op.Add && op !== Op.Sub) || isInvariant(func, this.loop, sum) || ++this.steps > MOST_STEPS)
      return NO_DEGREE;
    const onLeft = this.degreeAdded(phi, func.lhs(sum));
    if (onLeft !== NO_DEGREE) return Math.max(onLeft, this.degree(func.rhs(sum)));
    const onRight = op === Op.Add ? this.degreeAdded(phi, func.rhs(sum)) : NO_DEGREE;
    return onRight === NO_DEGREE ? NO_DEGREE : Math.max(onRight, this.degree(func.lhs(sum)));
  }

  private sample(builder: Builder, value: Value, iteration: number): Value {
    const { func, loop } = this;
    if (isInvariant(func, loop, value)) return value;
    if (func.op(value) === Op.Phi) {
      return iteration === 0
        ? initialOf(func, loop, value)
        : this.sample(builder, nextOf(func, loop, value), iteration - 1);
    }
    this.samples[iteration] ??= new Map();
    const sample =
      this.samples[iteration].get(value) ??
      builder.binary(
        func.op(value),
        this.sample(builder, func.lhs(value), iteration),
        this.sample(builder, func.rhs(value), iteration),
      );
    this.samples[iteration].set(value, sample);
    return sample;
  }
}

/** The binomial coefficient of an unsigned number, modulo 2^32. */
function choose(builder: Builder, count: Value, order: number): Value {
  if (order === 1) return count;
  // Of n and n - 1, the even one is halved before the product can wrap.
  const odd = builder.withInt(Op.Or, builder.withInt(Op.Sub, count, 1), 1);
  const pairs = builder.binary(Op.Mul, builder.withInt(Op.Shr, count, 1), odd);
  if (order === 2) return pairs;
  return builder.withInt(Op.Mul, builder.binary(Op.Mul, pairs, builder.withInt(Op.Sub, count, 2)), ONE_THIRD);
}

/** `phi = (phi + addend) % modulus`, with both invariant. */
export interface ModularSum {
  readonly phi: Value;
  readonly initial: Value;
  readonly addend: Value;
  readonly modulus: Value;
  /** It is written as `if (sum >= modulus) sum -= modulus`, which is the same only below twice the modulus. */
  readonly subtractsOnce: boolean;
}

export function asModularSum(func: Func, loop: Loop, phi: Value): ModularSum | undefined {
  let next = nextOf(func, loop, phi);
  // What happens to a negative sum does not matter here.
  if (func.op(next) === Op.Select && isWithInt(func, func.lhs(next), Op.Lt) && rightInt(func, func.lhs(next)) <= 0) {
    const otherwise = func.operand(next, 2);
    if (func.op(otherwise) === Op.Select && func.operand(otherwise, 2) === func.lhs(func.lhs(next))) next = otherwise;
  }
  const subtractsOnce = func.op(next) === Op.Select;
  if (!subtractsOnce && func.op(next) !== Op.Rem) return undefined;
  const sum = func.operand(next, subtractsOnce ? 2 : 0);
  const modulus = subtractsOnce ? subtractedModulus(func, next, sum) : func.rhs(next);
  if (modulus === NONE || func.op(sum) !== Op.Add || !isInvariant(func, loop, modulus)) return undefined;
  const addend = func.lhs(sum) === phi ? func.rhs(sum) : func.rhs(sum) === phi ? func.lhs(sum) : NONE;
  if (addend === NONE || !isInvariant(func, loop, addend)) return undefined;
  return { phi, initial: initialOf(func, loop, phi), addend, modulus, subtractsOnce };
}

/** The constant m of `sum > m - 1 ? sum - m : sum`, or `NONE`. */
function subtractedModulus(func: Func, select: Value, sum: Value): Value {
  const test = func.lhs(select);
  const reduced = func.rhs(select);
  if (!isWithInt(func, test, Op.Gt) || func.lhs(test) !== sum || !isWithInt(func, reduced, Op.Add)) return NONE;
  const modulus = rightInt(func, test) + 1;
  // Folding has merged -m with a constant addend.
  const isMerged = isWithInt(func, sum, Op.Add) && func.lhs(reduced) === func.lhs(sum);
  if (!isMerged && func.lhs(reduced) !== sum) return NONE;
  return rightInt(func, reduced) - (isMerged ? rightInt(func, sum) : 0) === -modulus ? func.int(modulus) : NONE;
}

/** Whether the sum stays in 0..modulus - 1 and no addition wraps. */
export function buildIsWellBehaved(builder: Builder, { initial, addend, modulus, subtractsOnce }: ModularSum): Value {
  const room = builder.binary(Op.Sub, builder.func.int(INT_MAX), modulus);
  return [
    builder.withInt(Op.Ge, initial, 0),
    builder.binary(Op.Lt, initial, modulus),
    builder.withInt(Op.Gt, addend, 0),
    builder.binary(Op.Le, addend, subtractsOnce ? builder.binary(Op.Min, room, modulus) : room),
  ].reduce((all, each) => builder.binary(Op.And, all, each));
}

/** A well-behaved sum after `trips` iterations, by a loop that adds as many addends at once as cannot wrap. */
export function buildModularSum(builder: Builder, { initial, addend, modulus }: ModularSum, trips: Value): Value {
  const { func } = builder;
  const room = builder.binary(Op.Sub, func.int(INT_MAX), modulus);
  const most = builder.binary(Op.Div, room, builder.withInt(Op.Max, addend, 1));
  const header = func.addBlock();
  const body = func.addBlock();
  const after = func.addBlock();
  builder.jump(header);
  const sum = builder.phi(header, Type.I32, [initial]);
  const left = builder.phi(header, Type.I32, [trips]);
  builder.atEnd(header).branch(builder.withInt(Op.Gt, left, 0), body, after);
  const count = builder.atEnd(body).binary(Op.Min, left, most);
  const total = builder.binary(Op.Add, sum, builder.binary(Op.Mul, count, addend));
  func.addOperand(sum, builder.binary(Op.Rem, total, modulus));
  func.addOperand(left, builder.binary(Op.Sub, left, count));
  builder.jump(header);
  builder.atEnd(after);
  return sum;
}
