/** Whether a counted loop's iterations can run in any order, and under which conditions. */

import type { Assumptions } from "../../analysis/assumptions";
import { Obstacle, proveIndependent } from "../../analysis/dependences";
import { effectsOf } from "../../analysis/effects";
import { type CountedLoop, cannotSkipLimit, initialOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Dividend, negated, Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import { emitChecks } from "../edit/checks";
import type { Folder } from "../fold/folder";
import type { TargetTraits } from "../traits";
import { type Carried, classifyCarried, type ModularStep } from "./carried";
import { findPivot } from "./pivot";
import { findScratch, type Scratch } from "./scratch";
import { Merge } from "./task";

/** A modulus and a term of up to 2^30 cannot wrap when they are added. */
export const MODULUS_BITS = 30;
const MOST_INSTRUCTIONS = 400;
const NO_SCRATCH: Scratch = { roots: [], tallies: [], assumptions: [], settled: new Set() };

export interface Plan {
  readonly counted: CountedLoop;
  readonly carried: readonly Carried[];
  /** The steps of modular sums whose terms must be watched as they come. Such a loop can be run again from its start. */
  readonly doubtful: readonly ModularStep[];
  /** The arrays that chunks have copies of, and those of them that are tallies. */
  readonly scratch: readonly Value[];
  readonly tallies: readonly Value[];
  readonly assumptions: readonly Assumptions[];
  /** If set, the assumptions hold only once the loop is split there. */
  readonly pivot: Value;
  readonly isColumnwise: boolean;
}

export function planLoop(func: Func, counted: CountedLoop): Plan | Obstacle {
  const instructions = memoryInstructions(func, counted.body);
  const isObservable = (each: Value): boolean =>
    func.op(each) === Op.Call ? effectsOf(func.callee(each)).isObservable : func.op(each) > Op.Call;
  if (instructions.some(isObservable)) return new Obstacle("it does input or output");
  const carried = classifyCarried(func, counted.loop);
  if (carried instanceof Obstacle) return carried;

  const doubtful = carried
    .flatMap(({ steps }) => steps ?? [])
    .filter(({ remainder }) => !(func.isInt(func.rhs(remainder)) && func.imm(remainder) & Dividend.NonNegative));
  const writes = instructions.filter((each) => func.op(each) >= Op.Store && func.op(each) <= Op.Copy);
  if (doubtful.length > 0 && writes.length > 0)
    return new Obstacle("a term of its modular sum may be negative or wrap");

  let scratch = NO_SCRATCH;
  let proof = provePlausibly(func, counted, scratch);
  if (proof instanceof Obstacle && writes.length > 0 && instructions.length <= MOST_INSTRUCTIONS) {
    scratch = findScratch(func, counted, instructions);
    if (scratch.roots.length > 0) proof = provePlausibly(func, counted, scratch);
  }
  if (proof instanceof Obstacle) return proof;

  const shared = instructions.filter((each) => !scratch.settled.has(each));
  return {
    counted,
    carried,
    doubtful,
    scratch: scratch.roots,
    tallies: scratch.tallies,
    assumptions: [proof, ...scratch.assumptions],
    pivot: proof.checks.length > 0 ? findPivot(func, counted, shared) : NONE,
    isColumnwise: counted.loop.height > 1 && walksColumns(func, counted, instructions),
  };
}

function provePlausibly(func: Func, counted: CountedLoop, { settled }: Scratch): Assumptions | Obstacle {
  const proof = proveIndependent(func, counted, { ignores: (each) => settled.has(each) });
  return proof instanceof Obstacle || proof.isPlausible ? proof : new Obstacle("an iteration uses what another writes");
}

/** Whether the counter is the last subscript of an access, and an inner loop moves its row. */
function walksColumns(func: Func, { loop, counter }: CountedLoop, instructions: readonly Value[]): boolean {
  return instructions.some((each) => {
    const address = func.op(each) <= Op.Store ? func.lhs(each) : NONE;
    const isLast = func.op(address) === Op.Index && func.rhs(address) === counter && func.imm(address) === WORD_BYTES;
    return isLast && loop.contains(func.block(func.lhs(address)));
  });
}

/** Whether the plan holds this time. `trips` is from `emitTripCount`. */
export function emitConditions(
  folder: Folder,
  { counted, carried, assumptions }: Plan,
  trips: Value,
  target: TargetTraits,
): Value {
  const { func } = folder;
  const conditions = assumptions.map((each) => emitChecks(folder, each, target));
  if (counted.test !== Op.Ne && !cannotSkipLimit(func, counted)) {
    // Had the counter wrapped instead of reaching its limit, it would go on.
    const final = folder.binary(Op.Add, counted.initial, folder.binary(Op.Mul, trips, counted.step));
    conditions.push(folder.binary(negated(counted.test), final, counted.limit));
  }
  for (const { phi, merge, partner: modulus } of carried) {
    if (merge !== Merge.Modular) continue;
    conditions.push(folder.withInt(Op.ULe, modulus, 2 ** MODULUS_BITS));
    conditions.push(folder.binary(Op.ULt, initialOf(func, counted.loop, phi), modulus));
  }
  return conditions.reduce((all, condition) => folder.binary(Op.And, all, condition));
}
