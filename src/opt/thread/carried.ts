/** The values that pass from one iteration of a loop to the next, and how chunks of the loop can do without that. */

import { Obstacle } from "../../analysis/dependences";
import { isInvariant, nextOf, stepOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { asReduction, dependentsOf } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { asBest } from "./best";
import { Merge } from "./task";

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
  const found = new Map<Value, Carried>();
  for (const phi of phis) {
    if (found.has(phi) || func.type(phi) === Type.Ptr) continue;
    const alone = asIndependent(func, loop, phi) ?? asModularSum(func, loop, phi);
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
  if (stepOf(func, loop, phi) !== NONE || !isUsedInside(func, loop, phi, true)) {
    return { phi, merge: Merge.Last, op: Op.Dead, partner: NONE };
  }
  const reduction = asReduction(func, loop, phi);
  return reduction && { phi, merge: Merge.Combine, op: reduction.op, partner: NONE };
}

/** Whether a value has a use inside the loop, or else outside it. */
export function isUsedInside(func: Func, loop: Loop, value: Value, inside: boolean): boolean {
  for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
    if (loop.contains(func.block(func.user(use))) === inside) return true;
  }
  return false;
}

/**
 * `sum = (sum + term) % modulus`, anywhere in the nest. Chunks may sum on their own only if no term is negative and no
 * addition wraps, which is for the caller to make sure of.
 */
function asModularSum(func: Func, loop: Loop, phi: Value): Carried | undefined {
  const chain = func.type(phi) === Type.I32 ? dependentsOf(func, loop, phi) : undefined;
  if (chain === undefined || !chain.has(nextOf(func, loop, phi))) return undefined;
  const remainders = [...chain].filter((value) => func.op(value) === Op.Rem);
  const modulus = remainders.length > 0 ? func.rhs(remainders[0]) : NONE;
  if (modulus === NONE || !isInvariant(func, loop, modulus)) return undefined;
  const fits = (value: Value): boolean => {
    const op = func.op(value);
    if (op === Op.Rem) return func.rhs(value) === modulus;
    if (op === Op.Add) {
      const isReducedNext = func.hasOneUse(value) && [Op.Add, Op.Rem].includes(func.op(func.users(value)[0]));
      return isReducedNext && chain.has(func.lhs(value)) !== chain.has(func.rhs(value));
    }
    if ((op !== Op.Phi && op !== Op.Select) || func.block(value) === loop.header) return value === phi;
    for (let index = 0; index < func.operandCount(value); index++) {
      if (chain.has(func.operand(value, index)) !== (op === Op.Phi || index > 0)) return false;
    }
    return true;
  };
  if (![...chain].every(fits)) return undefined;
  const steps = remainders.map((remainder) => {
    let sum = func.lhs(remainder);
    while (func.op(sum) === Op.Add) sum = chain.has(func.lhs(sum)) ? func.lhs(sum) : func.rhs(sum);
    return { remainder, sum };
  });
  return { phi, merge: Merge.Modular, op: Op.Add, partner: modulus, steps };
}
