/** The values that pass from one iteration of a loop to the next, and how chunks of the loop can do without that. */

import { Obstacle } from "../../analysis/dependences";
import { initialOf, isInvariant, nextOf, stepOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { asReduction, dependentsOf } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { hasUse } from "../loop/counted";
import { asBest } from "./best";
import { Merge } from "./task";

const MOST_PHIS = 64;

export interface Carried {
  readonly phi: Value;
  readonly merge: Merge;
  /** What combines or compares two results. */
  readonly op: Op;
  /** For `Merge.Modular` the modulus, and for `Merge.IfBetter` the phi that is compared. */
  readonly partner: Value;
  readonly steps?: readonly ModularStep[];
}

/** `remainder = (sum + terms) % modulus` */
export interface ModularStep {
  readonly remainder: Value;
  readonly sum: Value;
}

export function classifyCarried(func: Func, loop: Loop): Carried[] | Obstacle {
  const phis = func.phis(loop.header);
  if (phis.length > MOST_PHIS) return new Obstacle("it changes too many variables");
  const found = new Map<Value, Carried>();
  for (const phi of phis) {
    if (found.has(phi) || func.type(phi) === Type.Ptr) continue;
    const alone = asIndependent(func, loop, phi);
    for (const each of alone === undefined ? asBest(func, loop, phi) : [alone]) found.set(each.phi, each);
  }
  const stubborn = phis.find((phi) => !found.has(phi));
  if (stubborn === undefined) return [...found.values()];
  const next = nextOf(func, loop, stubborn);
  const isFloatSum = func.op(next) === Op.FAdd || func.op(next) === Op.FSub;
  return new Obstacle(
    isFloatSum ? "the order of a float sum decides its rounding" : "an iteration needs a value from the one before",
  );
}

function asIndependent(func: Func, loop: Loop, phi: Value): Carried | undefined {
  if (stepOf(func, loop, phi) !== NONE || !hasUse(func, loop, phi, true)) {
    return { phi, merge: Merge.Last, op: Op.Dead, partner: NONE };
  }
  const reduction = asReduction(func, loop, phi);
  if (reduction !== undefined) return { phi, merge: Merge.Combine, op: reduction.op, partner: NONE };
  const chain = func.type(phi) === Type.I32 ? dependentsOf(func, loop, phi) : undefined;
  if (chain === undefined || !chain.has(nextOf(func, loop, phi))) return undefined;
  return asFlag(func, loop, phi, chain) ?? asModularSum(func, loop, phi, chain);
}

/** What a phi or select chooses among. */
function choicesOf(func: Func, loop: Loop, value: Value, chain: Set<Value>): Value[] | undefined {
  const op = func.op(value);
  if (op === Op.Phi) return func.block(value) === loop.header ? undefined : func.operands(value);
  return op === Op.Select && !chain.has(func.lhs(value)) ? func.operands(value).slice(1) : undefined;
}

/** `if (...) found = 1;` only ever moves away from the constant that it starts with, as a maximum or minimum does. */
function asFlag(func: Func, loop: Loop, phi: Value, chain: Set<Value>): Carried | undefined {
  const initial = initialOf(func, loop, phi);
  const assigned = new Set<Value>();
  for (const value of chain) {
    const choices = value === phi ? [] : choicesOf(func, loop, value, chain);
    if (choices === undefined) return undefined;
    for (const choice of choices) if (!chain.has(choice)) assigned.add(choice);
  }
  const [raised] = assigned;
  if (assigned.size !== 1 || !func.isInt(initial) || !func.isInt(raised)) return undefined;
  return { phi, merge: Merge.Combine, op: func.imm(raised) > func.imm(initial) ? Op.Max : Op.Min, partner: NONE };
}

/** What a value is a remainder of, or `NONE`. A mask of low bits counts. */
function modulusOf(func: Func, value: Value): Value {
  if (func.op(value) === Op.Rem) return func.rhs(value);
  const mask = func.op(value) === Op.And && func.isInt(func.rhs(value)) ? func.imm(func.rhs(value)) : 0;
  return mask > 0 && (mask & (mask + 1)) === 0 ? func.int(mask + 1) : NONE;
}

/**
 * `sum = (sum + term) % modulus`, anywhere in the nest. Chunks may sum on their own only if no term is negative and no
 * addition wraps, which is for the caller to make sure of.
 */
function asModularSum(func: Func, loop: Loop, phi: Value, chain: Set<Value>): Carried | undefined {
  const remainders = [...chain].filter((value) => modulusOf(func, value) !== NONE);
  const modulus = remainders.length > 0 ? modulusOf(func, remainders[0]) : NONE;
  if (modulus === NONE || !isInvariant(func, loop, modulus)) return undefined;
  const fits = (value: Value): boolean => {
    if (value === phi || modulusOf(func, value) === modulus) return true;
    if (func.op(value) !== Op.Add)
      return choicesOf(func, loop, value, chain)?.every((each) => chain.has(each)) === true;
    const [user, another] = func.users(value);
    const isReducedNext = another === undefined && (func.op(user) === Op.Add || remainders.includes(user));
    return isReducedNext && chain.has(func.lhs(value)) !== chain.has(func.rhs(value));
  };
  if (![...chain].every(fits)) return undefined;
  const steps = remainders
    .filter((remainder) => func.op(remainder) === Op.Rem)
    .map((remainder) => {
      let sum = func.lhs(remainder);
      while (func.op(sum) === Op.Add) sum = chain.has(func.lhs(sum)) ? func.lhs(sum) : func.rhs(sum);
      return { remainder, sum };
    });
  return { phi, merge: Merge.Modular, op: Op.Add, partner: modulus, steps };
}
