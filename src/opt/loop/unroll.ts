/**
 * Partial unrolling: a short straight loop gets a fast copy that does several iterations per test. Cores with vector
 * units hide a loop's own instructions well, so there it is done only for the very shortest.
 */

import { asCounted, type CountedLoop, constantTrips, nextOf } from "../../analysis/inductions";
import type { Func } from "../../ir/func";
import { NONE } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { FastLoop } from "../edit/fast-loop";
import { sizeOf } from "../edit/flow";
import { Mark, normalLoops } from "../edit/loop-form";
import type { Context } from "../pass";

const COPIES = 4;
/** Sizes of the body in instructions. */
const LARGEST_ON_WIDE_CORES = 5;
const LARGEST = 16;
const MOST_LOOPS = 24;

export function unrollLoops(func: Func, context: Context): void {
  const largest = context.target.vectorBytes > 16 && !context.eager ? LARGEST_ON_WIDE_CORES : LARGEST;
  const chosen: CountedLoop[] = [];
  for (const loop of normalLoops(func)) {
    const isCandidate = loop.blockCount === 2 && (func.marks(loop.header) & Mark.Remainder) === 0;
    const counted = isCandidate && chosen.length < MOST_LOOPS ? asCounted(func, loop) : undefined;
    if (counted === undefined || sizeOf(func, counted.body, largest) > largest || !func.isInt(counted.step)) continue;
    if ((constantTrips(func, counted) ?? Number.POSITIVE_INFINITY) >= 4 * COPIES && isQuick(func, counted))
      chosen.push(counted);
  }
  for (const counted of chosen) {
    unroll(func, counted);
    context.remark?.(func.blockPosition(counted.loop.header), `unrolled ${COPIES} times`);
  }
}

/** Next to a call or a division, the test costs nothing. */
function isQuick(func: Func, { body }: CountedLoop): boolean {
  for (let value = func.first(body[0]); value !== NONE; value = func.next(value)) {
    const op = func.op(value);
    if (op === Op.Div || op === Op.Rem || op === Op.FDiv || (op >= Op.Clear && op <= Op.CallIndirect)) return false;
  }
  return true;
}

function unroll(func: Func, counted: CountedLoop): void {
  const copier = new Copier(func);
  const fast = new FastLoop(copier.builder, counted, COPIES);
  fast.begin();
  const phis = fast.initials.map((initial) => fast.carry(initial));
  let values = phis;
  for (let copy = 0; copy < COPIES; copy++) {
    for (let at = 0; at < phis.length; at++) copier.bind(fast.phis[at], values[at]);
    for (const phi of func.phis(counted.body[0])) copier.bind(phi, copier.map(func.lhs(phi)));
    copier.copyBody(counted.body[0]);
    values = fast.phis.map((phi) => copier.map(nextOf(func, counted.loop, phi)));
  }
  fast.repeat(values[fast.phis.indexOf(counted.counter)]);
  for (let at = 0; at < phis.length; at++) func.addOperand(phis[at], values[at]);
  fast.finish(values);
}
