/**
 * Vectorizes loops in which most iterations do nothing but look: searches, the place of a minimum, shortest-path
 * relaxations. A vector loop runs ahead while no lane would store, call, leave or change a carried value. At such an
 * event the original loop takes over for a stretch, and then the vector loop tries again. The stretches grow while
 * events are frequent. Since the vector loop changes nothing, only its loads need a proof: that they cannot trap.
 */

import { Assumptions } from "../../analysis/assumptions";
import {
  type CountedLoop,
  constantTrips,
  entryEdge,
  exitsOf,
  initialOf,
  latchOf,
  nextOf,
  stepOf,
  withHeaderTest,
} from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { cannotTrap } from "../../analysis/pointers";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NONE, type Value } from "../../ir/ids";
import { hasEffect, Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { emitChecks } from "../edit/checks";
import { reopen, sizeOf, splitEdge } from "../edit/flow";
import { Mark } from "../edit/loop-form";
import { emitTripCount } from "../edit/trip-counts";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import type { TargetTraits } from "../traits";
import { BodyWidener } from "./control";
import { Lanes, type Mask, type Parts } from "./lanes";
import { Shape, Shapes } from "./shapes";

const LARGEST_QUIET_PART = 60;
const LEAST_TRIPS = 64;
const LONGEST_STRETCH = 4096;

export interface SkipPlan {
  /** Of the quiet blocks: those that an iteration can pass through without an event. */
  readonly shapes: Shapes;
  readonly assumptions: Assumptions;
  /** Edges that are events, and selects, minima and maxima that are events if they do not pass a carried value on. */
  readonly edges: Set<Edge>;
  readonly choices: Map<Value, Value>;
}

export function planSkipping(func: Func, loop: Loop, { eager }: Context): SkipPlan | undefined {
  const whole = withHeaderTest(func, loop);
  if (whole === undefined || !func.isIntOf(whole.step, 1) || whole.test === Op.Ne) return undefined;
  if (!eager && (constantTrips(func, whole) ?? LEAST_TRIPS) < LEAST_TRIPS) return undefined;
  const quiet = findQuietBlocks(func, whole);
  if (!quiet.has(latchOf(func, loop)) || sizeOf(func, [...quiet], LARGEST_QUIET_PART) > LARGEST_QUIET_PART)
    return undefined;

  const shapes = new Shapes(func, { ...whole, body: [...quiet] });
  const plan: SkipPlan = { shapes, assumptions: new Assumptions(), edges: new Set(), choices: new Map() };
  for (const block of quiet) {
    for (let index = 0; index < func.successorCount(block); index++) {
      const to = func.successor(block, index);
      if (!quiet.has(to) && to !== loop.header) plan.edges.add(func.outgoing(block, index));
    }
  }
  const isCarried = (phi: Value): boolean => !func.isInt(stepOf(func, loop, phi));
  if (
    !func
      .phis(loop.header)
      .filter(isCarried)
      .every((phi) => findChanges(plan, quiet, phi, nextOf(func, loop, phi)))
  )
    return undefined;
  return shapes.analyze(true) === undefined && plan.edges.size + plan.choices.size > 0 && areLoadsSafe(plan)
    ? plan
    : undefined;
}

function findQuietBlocks(func: Func, { loop, body }: CountedLoop): Set<Block> {
  const quiet = new Set<Block>();
  for (const block of body) {
    let isReached = false;
    for (let index = 0; index < func.predecessorCount(block); index++) {
      isReached ||= func.predecessor(block, index) === loop.header || quiet.has(func.predecessor(block, index));
    }
    let value = func.firstAfterPhis(block);
    while (!hasEffect(func.op(value)) && (func.op(value) === Op.Load || cannotTrap(func, value)))
      value = func.next(value);
    if (isReached && value === func.last(block)) quiet.add(block);
  }
  return quiet;
}

/** Notes the events at which `value` differs from the carried `phi`. False if it may differ in every iteration. */
function findChanges(plan: SkipPlan, quiet: ReadonlySet<Block>, phi: Value, value: Value, depth = 6): boolean {
  const { func } = plan.shapes;
  const op = func.op(value);
  if (value === phi) return true;
  if (!quiet.has(func.block(value)) || depth === 0) return false;
  const passesOn = (input: Value): boolean => findChanges(plan, quiet, phi, input, depth - 1);
  if (op === Op.Phi) {
    const edges = Array.from({ length: func.operandCount(value) }, (_, index) =>
      func.incoming(func.block(value), index),
    );
    const quietEdges = edges.filter((edge) => quiet.has(func.source(edge)));
    const changing = quietEdges.filter((edge) => !passesOn(func.phiInput(value, edge)));
    if (changing.length === quietEdges.length) return false;
    for (const edge of changing) plan.edges.add(edge);
    return true;
  }
  const inputs =
    op === Op.Select
      ? [func.rhs(value), func.operand(value, 2)]
      : op === Op.Min || op === Op.Max
        ? [func.lhs(value), func.rhs(value)]
        : [];
  const kept = inputs.find(passesOn);
  if (kept === undefined || (plan.choices.get(value) ?? kept) !== kept) return false;
  plan.choices.set(value, kept);
  return true;
}

/** Lanes past an event may load what the program never would. Only neighbouring lanes are worth loading at all. */
function areLoadsSafe({ shapes, assumptions }: SkipPlan): boolean {
  const { func, counted } = shapes;
  const subscripts = new Subscripts(func, counted.loop);
  const runsToTheEnd = exitsOf(func, counted.loop).length === 1;
  let hasVector = false;
  for (const block of counted.body) {
    for (let load = func.first(block); load !== NONE; load = func.next(load)) {
      if (func.op(load) !== Op.Load) continue;
      const address = func.lhs(load);
      if (shapes.of(address) !== Shape.Uniform && Math.abs(shapes.strideOf(address)) !== WORD_BYTES) return false;
      hasVector ||= shapes.of(address) === Shape.Linear;
      const isCertain = runsToTheEnd && !shapes.isMasked(block) && subscripts.addressOf(address, 0).words !== undefined;
      if (!isCertain && !subscripts.assumeInBounds(load, assumptions)) return false;
      shapes.safe.add(load);
    }
  }
  return hasVector && assumptions.isPossible;
}

/** Wraps the loop in one that alternates between skipping ahead and letting the original run a stretch. */
export function addSkipping(plan: SkipPlan, target: TargetTraits): void {
  const { func, counted } = plan.shapes;
  const { loop, counter, limit } = counted;
  const width = target.vectorBytes / WORD_BYTES;
  const phis = func.phis(loop.header);
  const folder = new Folder(func);
  const start = splitEdge(func, entryEdge(func, loop));
  const outer = splitEdge(func, entryEdge(func, loop));
  const resume = splitEdge(func, entryEdge(func, loop));

  folder.before(func.last(start));
  const initial = initialOf(func, loop, counter);
  const trips = folder.select(
    emitChecks(folder, plan.assumptions, target),
    emitTripCount(folder, { ...counted, initial }),
    func.int(0),
  );
  const end = folder.binary(Op.Add, initial, trips);
  const current = phis.map((phi) => folder.phi(outer, func.type(phi), [initialOf(func, loop, phi)]));
  const stretch = folder.phi(outer, Type.I32, [func.int(width / 2)]);
  const from = current[phis.indexOf(counter)];

  const [ahead, look, advance] = [func.addBlock(func.blockPosition(loop.header)), func.addBlock(), func.addBlock()];
  func.addMarks(ahead, Mark.Widened);
  reopen(folder, outer).jump(ahead);
  const reached = folder.phi(ahead, Type.I32, [from]);
  folder.atEnd(ahead).branch(folder.withInt(Op.Ge, folder.binary(Op.Sub, end, reached), width), look, resume);
  const valueAt = (at: number): Value => {
    const step = stepOf(func, loop, phis[at]);
    if (!func.isInt(step)) return current[at];
    return folder.binary(Op.Add, current[at], folder.binary(Op.Mul, folder.binary(Op.Sub, reached, from), step));
  };
  const lanes = new Lanes(folder.atEnd(look), plan.shapes, { lanes: width, parts: 1 });
  for (let at = 0; at < phis.length; at++) lanes.scalars.set(phis[at], valueAt(at));
  folder.branch(lanes.isAnySet(emitEvents(plan, lanes, target)), resume, advance);
  func.addOperand(reached, folder.atEnd(advance).withInt(Op.Add, reached, width));
  folder.jump(ahead);

  folder.before(func.last(resume));
  const entry = func.edgeIndex(entryEdge(func, loop));
  for (let at = 0; at < phis.length; at++) func.setOperand(phis[at], entry, valueAt(at));
  const paidOff = folder.withInt(Op.Ge, folder.binary(Op.Sub, reached, from), 4 * width);
  const length = folder.select(
    paidOff,
    func.int(width),
    folder.withInt(Op.Min, folder.withInt(Op.Mul, stretch, 2), LONGEST_STRETCH),
  );
  const hasMore = folder.binary(Op.Gt, folder.binary(Op.Sub, end, reached), length);
  const stop = folder.select(
    hasMore,
    folder.withInt(Op.Add, folder.binary(Op.Add, reached, length), counted.test === Op.Le ? -1 : 0),
    limit,
  );
  const test = func.lhs(func.last(loop.header));
  func.setOperand(test, func.lhs(test) === counter ? 1 : 0, stop);

  const again = splitEdge(func, counted.exit);
  const done = splitEdge(func, func.outgoing(again, 0));
  reopen(folder, again).branch(hasMore, outer, done);
  for (let at = 0; at < phis.length; at++) func.addOperand(current[at], phis[at]);
  func.addOperand(stretch, length);
  func.addMarks(loop.header, Mark.Widened);
}

/** The lanes in which something would happen. */
function emitEvents({ shapes, edges, choices }: SkipPlan, lanes: Lanes, target: TargetTraits): Parts {
  const { func, folder } = lanes;
  const widener = new BodyWidener(lanes, target);
  widener.widenBody(shapes.counted.loop, undefined);
  const events: Mask[] = [...edges].map((edge) => widener.maskOn(edge));
  for (const [choice, kept] of choices) {
    const op = func.op(choice);
    const other = lanes.partsOf(op === Op.Select || func.lhs(choice) !== kept ? func.lhs(choice) : func.rhs(choice));
    let changes = op === Op.Select ? other : lanes.combine(op === Op.Min ? Op.Lt : Op.Gt, other, lanes.partsOf(kept));
    if (op === Op.Select && func.rhs(choice) === kept) changes = changes.map((part) => folder.not(part));
    const active = widener.maskOf(func.block(choice));
    events.push(active === undefined ? changes : lanes.combine(Op.And, active, changes));
  }
  return events
    .map((mask) => mask ?? lanes.splatParts(func.int(-1)))
    .reduce((first, second) => lanes.combine(Op.Or, first, second));
}
