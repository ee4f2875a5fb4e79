/**
 * Removes loops that only compute values: those whose results nothing uses, and those whose results have a formula.
 * The formula hands the loop its final state. Where it may not apply, or the counter may wrap and go on, the loop
 * stays behind it and normally leaves at once.
 */

import {
  alwaysEnds,
  asCounted,
  type CountedLoop,
  cannotSkipLimit,
  entryEdge,
  exitsOf,
} from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { keepOnlyEdge, redirectLike } from "../edit/flow";
import { Mark } from "../edit/loop-form";
import { buildTrips } from "../edit/trip-counts";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { hasSilentIterations, hasUse, openEntry, setInitial } from "./counted";
import { asModularSum, buildIsWellBehaved, buildModularSum, type ModularSum, Polynomials } from "./recurrences";
import { type Edit, editLoops } from "./rounds";

const ROUNDS = 4;

export function closeLoops(func: Func, context: Context): void {
  editLoops(func, ROUNDS, (loop) => {
    if (!hasSilentIterations(func, loop)) return undefined;
    const counted = asCounted(func, loop);
    return counted === undefined ? planRemoval(func, loop, context) : planFormulas(func, counted, context);
  });
}

/** A loop is dead if it is sure to end, and the code after it cannot tell how. */
function planRemoval(func: Func, loop: Loop, context: Context): Edit | undefined {
  if (!alwaysEnds(func, loop)) return undefined;
  const exits = exitsOf(func, loop);
  const after = func.target(exits[0]);
  const phis = func.phis(after);
  for (const exit of exits) {
    if (func.target(exit) !== after) return undefined;
    if (phis.some((phi) => func.phiInput(phi, exit) !== func.phiInput(phi, exits[0]))) return undefined;
  }
  for (const block of loop.blocks()) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      if (hasUse(func, loop, value, false)) return undefined;
    }
  }
  return () => {
    context.remark?.(func.blockPosition(loop.header), "removed: nothing uses its results");
    redirectLike(func, entryEdge(func, loop), exits[0]);
  };
}

function planFormulas(func: Func, counted: CountedLoop, context: Context): Edit | undefined {
  const { loop, counter } = counted;
  const isSureToEnd = cannotSkipLimit(func, counted);
  const isRemainder = (func.marks(loop.header) & Mark.Remainder) !== 0;
  if (!func.isInt(counted.step) || (isRemainder && !isSureToEnd)) return undefined;
  const polynomials = new Polynomials(func, loop);
  let modular: ModularSum | undefined;
  polynomials.includes(counter);
  const phis = func.phis(loop.header);
  const results = phis.filter((phi) => hasUse(func, loop, phi, false));
  for (const phi of results) {
    if (polynomials.includes(phi)) continue;
    if (modular !== undefined || isRemainder) return undefined;
    modular = asModularSum(func, loop, phi);
    if (modular === undefined) return undefined;
  }
  const known = phis.filter((phi) => polynomials.includes(phi));
  // A loop that may go on must not steer by a variable that the formulas leave behind. Without branches, that is dead.
  const leavesSome = known.length + (modular === undefined ? 0 : 1) < phis.length;
  if (leavesSome && loop.blockCount > 2 && !(isSureToEnd && modular === undefined)) return undefined;
  return () => {
    const message = results.length === 0 ? "removed: nothing uses its results" : "replaced by a formula";
    context.remark?.(func.blockPosition(loop.header), message);
    skipIterations(func, counted, polynomials, known, modular);
    if (isSureToEnd && modular === undefined) keepOnlyEdge(func, counted.exit);
    else func.addMarks(loop.header, Mark.Remainder);
  };
}

function skipIterations(
  func: Func,
  counted: CountedLoop,
  polynomials: Polynomials,
  phis: readonly Value[],
  modular: ModularSum | undefined,
): void {
  const { loop } = counted;
  const builder = new Folder(func);
  const entrance = openEntry(builder, loop);
  let trips = buildTrips(builder, counted);
  if (modular !== undefined) {
    trips = builder.select(buildIsWellBehaved(builder, modular), builder.withInt(Op.Max, trips, 0), func.int(0));
    setInitial(func, loop, modular.phi, buildModularSum(builder, modular, trips));
  }
  const finals = phis.map((phi) => polynomials.after(builder, phi, trips));
  for (const [index, phi] of phis.entries()) setInitial(func, loop, phi, finals[index]);
  builder.jump(entrance);
}
