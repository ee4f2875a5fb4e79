/**
 * Replaces a loop by copies of its iterations when running its test on constants shows how many there are. It pays
 * when the loop is tiny, or when the copies fold well: divisors become constants, or subscripts of small arrays do.
 */

import { constantTrips, initialOf, nextOf, preheaderOf, withHeaderTest } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { wordsOf } from "../../analysis/pointers";
import { evaluate } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { type Block, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Copier } from "../edit/copier";
import { edgeTaken, removeUnreachableBlocks, reopen, sizeOf } from "../edit/flow";
import { normalLoops } from "../edit/loop-form";
import { promoteSlots, routeThroughSlots } from "../edit/ssa";
import type { Context } from "../pass";

/** Limits on the instructions of all copies together. */
const WHEN_PLAIN = 72;
const WHEN_FEW_TRIPS_IN_LOOP = 420;
const WHEN_FOLDING = 640;
const PER_FUNCTION = 2600;
const FEW_TRIPS = 5;
const MOST_TRIPS = 128;
const SMALL_ARRAY_WORDS = 128;
/** Each round takes the loops that are innermost after the round before. */
const ROUNDS = 3;

export function unrollFully(func: Func, context: Context): void {
  let budget = PER_FUNCTION;
  for (let round = 0, hasNewInnermost = true; round < ROUNDS && hasNewInnermost; round++) {
    const slots: Value[] = [];
    const before = budget;
    hasNewInnermost = false;
    for (const loop of normalLoops(func)) {
      const trips = loop.height === 1 ? countTrips(func, loop) : undefined;
      if (trips === undefined) continue;
      const cost = trips * sizeOf(func, loop.blocks(), WHEN_FOLDING);
      if (cost > budget || cost > allowance(func, loop, trips)) continue;
      context.remark?.(func.blockPosition(loop.header), `unrolled completely: ${trips} iterations`);
      unroll(func, loop, trips, slots);
      budget -= cost + 1;
      hasNewInnermost ||= loop.parent !== undefined;
    }
    if (budget === before) return;
    removeUnreachableBlocks(func);
    promoteSlots(func, slots);
  }
}

/** The value of an expression over the header's phis, as far as `phis` knows them. */
function valueIn(
  func: Func,
  value: Value,
  phis: ReadonlyMap<Value, number | undefined>,
  depth = 4,
): number | undefined {
  const op = func.op(value);
  if (op === Op.Int) return func.imm(value);
  if (op === Op.Phi) return phis.get(value);
  if (op < Op.Add || op > Op.UGe || depth === 0 || func.type(func.lhs(value)) !== Type.I32) return undefined;
  const lhs = valueIn(func, func.lhs(value), phis, depth - 1);
  const rhs = lhs === undefined ? undefined : valueIn(func, func.rhs(value), phis, depth - 1);
  return lhs === undefined || rhs === undefined ? undefined : evaluate(op, lhs, rhs);
}

function initialConstants(func: Func, loop: Loop): Map<Value, number | undefined> {
  const phis = func.phis(loop.header).filter((phi) => func.isInt(initialOf(func, loop, phi)));
  return new Map(phis.map((phi) => [phi, func.imm(initialOf(func, loop, phi))]));
}

/** Moves the phis on by one iteration, and forgets those that stop being constant. */
function advance(func: Func, loop: Loop, phis: Map<Value, number | undefined>): void {
  const keys = [...phis.keys()];
  const next = keys.map((phi) => valueIn(func, nextOf(func, loop, phi), phis));
  for (let at = 0; at < keys.length; at++) phis.set(keys[at], next[at]);
}

/** How often the header's test lets the loop go on. */
function countTrips(func: Func, loop: Loop): number | undefined {
  const branch = func.last(loop.header);
  if (func.op(branch) !== Op.Branch) return undefined;
  const condition = func.lhs(branch);
  if (func.op(condition) < Op.Eq || func.op(condition) > Op.Ge || !func.isInt(func.rhs(condition))) return undefined;
  const counted = withHeaderTest(func, loop);
  const known = counted && constantTrips(func, counted);
  if (known !== undefined && known > MOST_TRIPS) return undefined;
  const phis = initialConstants(func, loop);
  for (let trips = 0; trips <= MOST_TRIPS; trips++) {
    const outcome = valueIn(func, condition, phis);
    if (outcome === undefined) return undefined;
    if (!loop.contains(func.target(edgeTaken(func, loop.header, outcome)))) return trips;
    advance(func, loop, phis);
  }
  return undefined;
}

function allowance(func: Func, loop: Loop, trips: number): number {
  const phis = initialConstants(func, loop);
  advance(func, loop, phis);
  const becomesConstant = (value: Value): boolean => !func.isInt(value) && valueIn(func, value, phis) !== undefined;
  let folds = false;
  for (const block of loop.blocks()) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (op === Op.Call || op === Op.CallExtern) return trips <= 1 ? WHEN_FOLDING : 0;
      if (op === Op.Div || op === Op.Rem) folds ||= becomesConstant(func.rhs(value));
      else if (op === Op.Index && isSmallTable(func, func.lhs(value), trips))
        folds ||= becomesConstant(func.rhs(value));
    }
  }
  if (folds) return WHEN_FOLDING;
  return trips <= FEW_TRIPS && loop.parent !== undefined ? WHEN_FEW_TRIPS_IN_LOOP : WHEN_PLAIN;
}

/** A small local or constant array, most of which the loop goes through. Its elements can become plain values. */
function isSmallTable(func: Func, root: Value, trips: number): boolean {
  const words = wordsOf(func, root);
  if (words === 0 || words > SMALL_ARRAY_WORDS || words > trips * 2) return false;
  return func.op(root) === Op.Slot || func.module.global(func.imm(root)).readOnly;
}

function unroll(func: Func, loop: Loop, trips: number, slots: Value[]): void {
  const blocks = loop.blocks();
  routeThroughSlots(func, blocks, (block) => loop.contains(block), slots);
  const copier = new Copier(func);
  for (const phi of func.phis(loop.header)) copier.bind(phi, initialOf(func, loop, phi));
  const preheader = preheaderOf(func, loop);
  const entry = func.outgoing(preheader, 0);
  // The original keeps its entry edge from a block that nothing reaches, so its phis stay whole while it is copied.
  const stranded = func.addBlock();
  func.reroute(entry, stranded);
  copier.builder.atEnd(stranded).emit(Op.Jump, Type.Void);
  reopen(copier.builder, preheader);

  let into: Block | undefined = preheader;
  for (let trip = 0; into !== undefined; trip++) {
    const { departures } = copier.copyRegion(blocks, into);
    const again = departures.find(({ edge }) => func.target(edge) === loop.header);
    for (const departure of departures) if (departure !== again) copier.connect(departure);
    if (again !== undefined && trip === trips) throw new Error("a loop ran on past its last iteration");
    if (again !== undefined) copier.continueFrom(again);
    into = again?.from;
  }
}
