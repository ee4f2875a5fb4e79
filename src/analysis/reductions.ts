/** Integer sums, minima and maxima that a loop builds up. Their terms may be combined in any order. */

import { INT_MAX, INT_MIN } from "../ir/evaluate";
import type { Func } from "../ir/func";
import { NO_USE, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import { nextOf } from "./inductions";
import type { Loop } from "./loops";

export interface Reduction {
  readonly phi: Value;
  /** `Add`, `Min` or `Max`: what combines two partial results. */
  readonly op: Op;
  /** The partial result of no iterations. */
  readonly identity: number;
}

const LARGEST_CHAIN = 200;

/** The values in a loop that depend on a phi of its header. Unset if there are too many. */
export function dependentsOf(func: Func, loop: Loop, phi: Value): Set<Value> | undefined {
  const dependents = new Set([phi]);
  for (const value of dependents) {
    for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
      if (loop.contains(func.block(func.user(use)))) dependents.add(func.user(use));
      if (dependents.size > LARGEST_CHAIN) return undefined;
    }
  }
  return dependents;
}

/** A header's phi is a reduction if all that the loop does with it is to combine it with terms that do not depend on it. */
export function asReduction(func: Func, loop: Loop, phi: Value): Reduction | undefined {
  if (func.type(phi) !== Type.I32) return undefined;
  const chain = dependentsOf(func, loop, phi);
  if (chain === undefined || !chain.has(nextOf(func, loop, phi))) return undefined;
  let combiner: Op | undefined;
  for (const value of chain) {
    if (value === phi) continue;
    const op = func.op(value);
    if (op === Op.Phi || op === Op.Select) {
      // It chooses among partial results, by a condition that is not one of them.
      if (func.block(value) === loop.header) return undefined;
      for (let index = 0; index < func.operandCount(value); index++) {
        if (chain.has(func.operand(value, index)) !== (op === Op.Phi || index > 0)) return undefined;
      }
      continue;
    }
    const kind = op === Op.Sub ? Op.Add : op;
    if ((kind !== Op.Add && kind !== Op.Min && kind !== Op.Max) || (combiner ?? kind) !== kind) return undefined;
    if (chain.has(func.rhs(value)) && (op === Op.Sub || chain.has(func.lhs(value)))) return undefined;
    combiner = kind;
  }
  if (combiner === undefined) return undefined;
  return { phi, op: combiner, identity: combiner === Op.Add ? 0 : combiner === Op.Min ? INT_MAX : INT_MIN };
}
