/**
 * A loop whose iterations all read row k while iteration k writes it, as in Floyd-Warshall, is independent before k
 * and after k. So it is run in three parts: up to k, k alone, and the rest.
 */

import { type CountedLoop, entryEdge, initialOf, isInvariant } from "../../analysis/inductions";
import type { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { negated, Op } from "../../ir/opcodes";
import { reopen, splitEdge } from "../edit/flow";

/** The invariant that a load has in its subscript where a store to the same array has the counter, or `NONE`. */
export function findPivot(func: Func, counted: CountedLoop, instructions: readonly Value[]): Value {
  const { loop, counter, initial, limit, step, test } = counted;
  if (!func.isIntOf(step, 1) || (test !== Op.Lt && test !== Op.Le) || loop.height === 1) return NONE;
  const subscripts = new Subscripts(func, loop);
  const addressesOf = (op: Op): ReturnType<Subscripts["addressOf"]>[] =>
    instructions.filter((each) => func.op(each) === op).map((each) => subscripts.addressOf(func.lhs(each), 0));
  const isBound = (atom: Value): boolean =>
    [initial, limit].some((bound) => subscripts.polynomialOf(bound)?.mentions((each) => each === atom));
  const reads = addressesOf(Op.Load);
  for (const written of addressesOf(Op.Store)) {
    const slope = written.words?.coefficientOf(counter);
    if (slope === undefined || slope.isZero) continue;
    for (const { root, words } of reads) {
      if (root !== written.root || words === undefined || !words.coefficientOf(counter).isZero) continue;
      const pivot = words.terms.map(({ factors }) => rowNumber(subscripts, words, factors[0], slope)).find(Boolean);
      if (pivot !== undefined && isInvariant(func, loop, pivot) && !isBound(pivot)) return pivot;
    }
  }
  return NONE;
}

/** The k for which the part of `words` that mentions `atom` is k × `slope`, or `NONE`. */
function rowNumber(subscripts: Subscripts, words: Polynomial, atom: Value, slope: Polynomial): Value {
  const { func } = subscripts;
  const scale = words.coefficientOf(atom);
  if (scale.equals(slope)) return atom;
  if (func.op(atom) !== Op.Mul) return NONE;
  const isRow = (length: Value): boolean => subscripts.polynomialOf(length)?.times(scale).equals(slope) === true;
  return isRow(func.rhs(atom)) ? func.lhs(atom) : isRow(func.lhs(atom)) ? func.rhs(atom) : NONE;
}

/** Puts a loop over the parts around the loop, which then runs one part each time. */
export function splitAtPivot(func: Func, counted: CountedLoop, pivot: Value): void {
  const { loop, counter, test, limit, exit } = counted;
  const phis = func.phis(loop.header);
  const initials = phis.map((phi) => initialOf(func, loop, phi));
  const parts = splitEdge(func, entryEdge(func, loop));
  const preheader = splitEdge(func, entryEdge(func, loop));
  const done = splitEdge(func, exit);
  const builder = new Builder(func);
  builder.position = func.position(func.last(loop.header));
  const outerPhis = phis.map((phi, at) => {
    const outer = builder.phi(parts, func.type(phi), [initials[at]]);
    for (let use = func.firstUse(phi), next = use; use !== NO_USE; use = next) {
      next = func.nextUse(use);
      if (!loop.contains(func.block(func.user(use)))) func.setUse(use, outer);
    }
    func.setOperand(phi, func.edgeIndex(func.outgoing(preheader, 0)), outer);
    return outer;
  });
  func.redirect(exit, parts);
  for (const [at, outer] of outerPhis.entries()) func.addOperand(outer, phis[at]);
  const from = outerPhis[phis.indexOf(counter)];
  reopen(builder, parts).branch(builder.binary(test, from, limit), preheader, done);

  // A part is never empty, so none of these wraps where it is chosen.
  builder.before(func.last(preheader));
  const past = test === Op.Lt ? 0 : -1;
  const upToPivot = builder.binary(Op.Min, builder.withInt(Op.Add, pivot, past), limit);
  const rest = builder.select(builder.binary(Op.Eq, from, pivot), builder.withInt(Op.Add, pivot, past + 1), limit);
  const to = builder.select(builder.binary(Op.Lt, from, pivot), upToPivot, rest);
  const branch = func.last(loop.header);
  const staysIfTrue = func.outgoing(loop.header, 0) === counted.onward;
  func.replace(func.lhs(branch), builder.before(branch).binary(staysIfTrue ? test : negated(test), counter, to));
}
