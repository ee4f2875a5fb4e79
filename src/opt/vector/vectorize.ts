/**
 * The loop vectorizer. It runs neighbouring iterations of a counted loop in the lanes of vectors. The loop may have
 * inner loops: each lane then runs its own copy of them, so a float sum inside keeps its order. With one lane and
 * several parts the same mechanism is unroll-and-jam, which needs no vector instructions.
 */

import { Assumptions } from "../../analysis/assumptions";
import { Obstacle, proveIndependent } from "../../analysis/dependences";
import { asCounted, constantTrips } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { rootOf } from "../../analysis/pointers";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import { Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import { sizeOf } from "../edit/flow";
import { Mark, normalLoops } from "../edit/loop-form";
import { type Context, remarkObstacle } from "../pass";
import { estimateGain, isAccessedAnyway, type Layout } from "./costs";
import { Shape, Shapes } from "./shapes";
import { addSkipping, planSkipping, type SkipPlan } from "./skip";
import { widenLoop } from "./widen";

const TALLEST = 3;
/** Sizes in instructions: of a loop, of all its parts together, and of all that one function may gain. */
const LARGEST_LOOP = 300;
const LARGEST_INTERLEAVED = 110;
const PER_FUNCTION = 3000;
const SKIPPING_SIZE = 80;
const LONGEST_SERIAL_PART = 6;
const LEAST_GAIN = 1.3;
/** A loop that runs once must have at least this many iterations to be worth more code. */
const LEAST_TRIPS_IF_COLD = 512;

interface Plan {
  readonly shapes: Shapes;
  readonly layout: Layout;
  readonly assumptions: Assumptions;
  readonly gain: number;
  readonly size: number;
  readonly trips: number | undefined;
}

export function vectorizeLoops(func: Func, context: Context): void {
  const plans = new Map<Loop, Plan>();
  const skipPlans = new Map<Loop, SkipPlan>();
  for (const loop of normalLoops(func)) {
    if (loop.height > TALLEST || (func.marks(loop.header) & (Mark.Remainder | Mark.Widened)) !== 0) continue;
    // An outer loop takes over only from inner loops that do poorly.
    const inner = innermostOf(loop).map((each) => gainWithin(plans, each, loop));
    const rival = loop.height === 1 ? 0 : inner.reduce((sum, gain) => sum + gain) / inner.length;
    if (
      rival >= context.target.vectorBytes / WORD_BYTES / 3 &&
      rival > LEAST_GAIN &&
      !(context.eager && loop.id % 2 === 0)
    )
      continue;
    const plan = planFor(func, loop, context);
    const maySkip =
      loop.height === 1 && context.target.vectorBytes > 0 && (plan instanceof Obstacle || isDoubtful(plan));
    const skipPlan = maySkip ? planSkipping(func, loop, context) : undefined;
    if (skipPlan !== undefined) skipPlans.set(loop, skipPlan);
    else if (plan instanceof Obstacle) remarkObstacle(context, func, loop, "not vectorized", plan);
    else if (context.eager || plan.gain > rival * 1.2) plans.set(loop, plan);
  }

  let budget = PER_FUNCTION;
  const isFree = (loop: Loop): boolean =>
    budget > 0 && !plans.has(loop.parent as Loop) && !plans.has(loop.parent?.parent as Loop);
  for (const [loop, plan] of plans) {
    if (!isFree(loop)) continue;
    budget -= plan.size * plan.layout.parts;
    apply(plan, context);
  }
  for (const [loop, plan] of skipPlans) {
    if (!isFree(loop)) continue;
    budget -= SKIPPING_SIZE;
    addSkipping(plan, context.target);
    context.remark?.(func.blockPosition(loop.header), "vectorized: skips iterations that change nothing");
  }
}

/** A loop that reads a fixed element of an array that it writes often reaches that element, and fails its check. */
function isDoubtful({ shapes, assumptions }: Plan): boolean {
  const { func } = shapes;
  const accesses = assumptions.cost > 0 ? memoryInstructions(func, shapes.counted.body) : [];
  const written = accesses.filter((each) => func.op(each) === Op.Store).map((each) => rootOf(func, func.lhs(each)));
  return accesses.some((each) => shapes.of(each) === Shape.Uniform && written.includes(rootOf(func, func.lhs(each))));
}

/**
 * Masked stores are slow, and some targets have no masked loads. Whole vectors do instead if they are inside the array
 * in every iteration.
 */
function assumeMasksUnneeded(shapes: Shapes, assumptions: Assumptions, { target }: Context): void {
  const { func, counted } = shapes;
  const subscripts = new Subscripts(func, counted.loop);
  for (const access of memoryInstructions(
    func,
    counted.body.filter((block) => shapes.isMasked(block)),
  )) {
    const isWanted = (func.op(access) === Op.Store || !target.maskedMemory) && !isAccessedAnyway(shapes, access);
    if (isWanted && subscripts.assumeInBounds(access, assumptions)) shapes.safe.add(access);
  }
}

function innermostOf(loop: Loop): Loop[] {
  return loop.height === 1 ? [loop] : loop.children.flatMap(innermostOf);
}

/** The best gain that the plans so far have for an innermost loop. */
function gainWithin(plans: ReadonlyMap<Loop, Plan>, innermost: Loop, outer: Loop): number {
  let gain = 1;
  for (let loop = innermost; loop !== outer; loop = loop.parent as Loop) gain = plans.get(loop)?.gain ?? gain;
  return gain;
}

function planFor(func: Func, loop: Loop, context: Context): Plan | Obstacle {
  const { target, eager } = context;
  const counted = asCounted(func, loop);
  if (counted === undefined) return new Obstacle("its number of iterations is not known when it starts");
  const size = sizeOf(func, counted.body, LARGEST_LOOP);
  if (size > LARGEST_LOOP) return new Obstacle("it is too large");
  const trips = constantTrips(func, counted);
  const isCold = func.name === "main" && loop.depth === 1 && loop.height === 1;
  if (!eager && isCold && trips !== undefined && trips < LEAST_TRIPS_IF_COLD)
    return new Obstacle("it does too little work");
  if (loop.height === 1 && target.vectorBytes === 0) return new Obstacle("the target has no vectors");
  const shapes = new Shapes(func, counted);
  let obstacle = shapes.analyze();
  if (obstacle !== undefined) return obstacle;
  if (shapes.serial.length > LONGEST_SERIAL_PART) return new Obstacle("most of it depends on the iteration before");

  const assumptions = new Assumptions();
  if (loop.height === 1) assumeMasksUnneeded(shapes, assumptions, context);
  let best: { layout: Layout; gain: number } | undefined;
  for (const layout of layoutsFor(shapes, size, trips, target)) {
    const gain = estimateGain(shapes, layout, target);
    if (gain instanceof Obstacle) obstacle ??= gain;
    else if (best === undefined || gain > best.gain) best = { layout, gain };
  }
  if (best === undefined) return obstacle ?? new Obstacle("it has too few iterations");
  if (best.gain < LEAST_GAIN && !eager) return new Obstacle("it would not be faster");
  const { layout, gain } = best;
  const window = loop.height === 1 ? layout.lanes * layout.parts : undefined;
  const proof = proveIndependent(func, counted, { window, assumptions });
  return proof instanceof Obstacle ? proof : { shapes, layout, assumptions, gain, size, trips };
}

/** The layouts worth estimating: full vectors, and single lanes around one inner loop. */
function layoutsFor(shapes: Shapes, size: number, trips: number | undefined, target: Context["target"]): Layout[] {
  const { func } = shapes;
  const { loop } = shapes.counted;
  const layouts: Layout[] = [];
  const innermost = innermostOf(loop);
  const carried = Math.max(
    1,
    ...innermost.map(({ header }) => func.phis(header).filter((phi) => shapes.of(phi) === Shape.Varying).length),
  );
  const add = (lanes: number, most: number, registers: number): void => {
    let parts = most;
    const fits = (): boolean =>
      size * parts <= LARGEST_INTERLEAVED &&
      carried * parts * 2 <= registers &&
      lanes * parts <= (trips ?? lanes * parts);
    while (parts > 1 && !fits()) parts /= 2;
    if (lanes * parts > 1 && lanes <= (trips ?? lanes)) layouts.push({ lanes, parts });
  };
  const lanes = target.vectorBytes / WORD_BYTES;
  if (loop.height === 1) {
    // Short vectors need company to pay for the loop's own instructions. Longer ones would leave too much over.
    const isTiny = size <= 12 && shapes.serial.length === 0;
    add(
      lanes,
      isTiny && (lanes < 8 || (trips !== undefined && trips % (2 * lanes) === 0)) ? 2 : 1,
      target.floatRegisters,
    );
    return layouts;
  }
  // Several vectors side by side hide the latency of the inner loops' sums, and use whole cache lines.
  if (lanes > 1) add(lanes, innermost.some((each) => shapes.isDivergent(each)) ? 2 : 4, target.floatRegisters);
  if (loop.height === 2) add(1, 4, Math.min(target.intRegisters - 4, target.floatRegisters));
  return layouts;
}

function apply({ shapes, layout, assumptions, trips }: Plan, context: Context): void {
  const { lanes, parts } = layout;
  const { loop } = shapes.counted;
  widenLoop(shapes, layout, assumptions, context.target);
  // What an outer loop leaves over is costly, so single vectors take most of it.
  const leftOver = trips === undefined ? lanes * parts - 1 : trips % (lanes * parts);
  if (loop.height > 1 && lanes > 1 && leftOver >= lanes)
    widenLoop(shapes, { lanes, parts: 1 }, assumptions, context.target);

  const how =
    lanes === 1
      ? `unrolled and jammed ${parts} times`
      : `vectorized: ${lanes} lanes${parts > 1 ? `, ${parts} vectors at a time` : ""}`;
  context.remark?.(
    shapes.func.blockPosition(loop.header),
    assumptions.cost > 0 ? `${how}, after a run-time check` : how,
  );
}
