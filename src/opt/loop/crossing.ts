/**
 * A loop that writes along a row often reads one fixed cell that may lie in that row, as `d[i][k]` does in the
 * Floyd-Warshall algorithm. Only the iteration that crosses the cell can change it. The stretches on either side go to
 * a copy that holds the cell in a register, and the original is left with the crossing and the last iteration.
 */

import { mayTouchObject } from "../../analysis/alias";
import { dominatorsOf } from "../../analysis/dominators";
import { type CountedLoop, isInvariant, latchOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import { isSamePlace, rootOf } from "../../analysis/pointers";
import { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { emitPolynomial } from "../edit/checks";
import { reopen, splitEdge } from "../edit/flow";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { aheadOf } from "./counted";
import { buildPiece } from "./pieces";
import type { CopyBudget, Edit } from "./rounds";

const LARGEST_LOOP = 60;

export function planCrossing(func: Func, counted: CountedLoop, budget: CopyBudget, context: Context): Edit | undefined {
  const { loop } = counted;
  if (loop.height > 1) return undefined;
  const memory = memoryInstructions(func, counted.body);
  if (memory.length > LARGEST_LOOP || memory.some((value) => func.op(value) > Op.Store)) return undefined;
  for (const load of memory) {
    if (func.op(load) !== Op.Load || !isInvariant(func, loop, func.lhs(load))) continue;
    if (!dominatorsOf(func).dominates(func.block(load), latchOf(func, loop))) continue;
    const crossing = crossingOf(func, counted, load, memory);
    if (crossing === undefined || !budget.take(loop, 1, LARGEST_LOOP)) continue;
    return () => {
      context.remark?.(
        func.blockPosition(loop.header),
        "split around the one iteration that may write a cell that all read",
      );
      const loads = memory.filter((value) => func.op(value) === Op.Load && isSamePlace(func, value, load));
      splitAround(func, counted, emitPolynomial(aheadOf(func, loop), crossing), loads);
    };
  }
  return undefined;
}

/** The only value of the counter for which a store can hit the cell, unless that is plainly outside its range. */
function crossingOf(func: Func, counted: CountedLoop, load: Value, memory: readonly Value[]): Polynomial | undefined {
  const root = rootOf(func, func.lhs(load));
  const stores = memory.filter((value) => mayTouchObject(func, value, root, true));
  if (stores.length === 0 || !stores.every((store) => isSamePlace(func, store, stores[0]))) return undefined;
  const subscripts = new Subscripts(func, counted.loop);
  const [cell, row] = [load, stores[0]].map((access) => subscripts.addressOf(func.lhs(access), func.imm(access)));
  if (cell.root !== row.root || cell.words === undefined || row.words === undefined) return undefined;
  const crossing = cell.words.minus(row.words).plus(Polynomial.atom(counted.counter));
  // With more terms, the cell is in another row, and a check of the two ranges will tell.
  if (crossing.mentions(subscripts.isCounter) || crossing.terms.length > 1) return undefined;
  const [first, limit] = [counted.initial, counted.limit].map((bound) => subscripts.polynomialOf(bound));
  const isBefore = first?.hasTermsOf(crossing) && crossing.constant < first.constant;
  const isAfter = limit?.hasTermsOf(crossing) && crossing.constant >= limit.constant + (counted.test === Op.Le ? 1 : 0);
  return isBefore || isAfter ? undefined : crossing;
}

function splitAround(func: Func, counted: CountedLoop, crossing: Value, loads: readonly Value[]): void {
  const { loop, counter } = counted;
  const phis = func.phis(loop.header);
  const builder = new Folder(func);
  // The copy is made while the original is whole, and then put on the edge into its body.
  const start = func.addBlock();
  builder.before(loads[0]).atEnd(start);
  const last = builder.withInt(Op.Sub, counted.limit, counted.test === Op.Lt ? 1 : 0);
  const limit = builder.select(builder.binary(Op.Le, counter, crossing), builder.binary(Op.Min, crossing, last), last);
  const held = builder.load(func.type(loads[0]), func.lhs(loads[0]), func.imm(loads[0]));
  const replacements = new Map(loads.map((load) => [load, () => held]));
  const state = buildPiece(builder, counted, phis, { test: Op.Lt, limit, replacements });

  for (const [index, phi] of phis.entries()) {
    for (let use = func.firstUse(phi), next = use; use !== NO_USE; use = next) {
      next = func.nextUse(use);
      const user = func.user(use);
      const isInBody = func.block(user) === loop.header ? func.op(user) === Op.Phi : loop.contains(func.block(user));
      if (isInBody) func.setUse(use, state[index]);
    }
  }
  const gap = splitEdge(func, counted.onward);
  builder.jump(splitEdge(func, func.outgoing(gap, 0)));
  reopen(builder, gap).jump(start);
}
