/** The vectorizer's cost model. A unit is one simple scalar instruction, of which a core runs about three a cycle. */

import { Obstacle } from "../../analysis/dependences";
import { asCounted, constantTrips, nextOf, stepOf } from "../../analysis/inductions";
import { latencyOf } from "../../analysis/latency";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { cannotTrap, isSamePlace } from "../../analysis/pointers";
import { exactLog2 } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { type Block, NO_USE, NONE, type Value } from "../../ir/ids";
import { Dividend, Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import type { TargetTraits } from "../traits";
import { Shape, type Shapes } from "./shapes";

const UNITS_PER_CYCLE = 3;
const VECTOR_OPERATION = 1.5;
/** A branch on data is sometimes mispredicted. */
const BRANCH = 2.5;
/** By a variable, through doubles. Cores with narrow vectors divide those slowly. */
const VECTOR_DIVISION = 32;
const NARROW_VECTOR_DIVISION = 60;
const ASSUMED_TRIPS = 32;
/** An inner loop that reads memory until it finds something mostly stops at once, except in the slowest lane. */
const ASSUMED_SEARCH_TRIPS = 2;

/** How many iterations run together: `parts` vectors of `lanes` each. With one lane, this is unroll-and-jam. */
export interface Layout {
  readonly lanes: number;
  readonly parts: number;
}

/** Whether every lane may access the place of a masked load or store: it is in bounds, or accessed anyway. */
export function isAccessedAnyway(shapes: Shapes, access: Value): boolean {
  const { func, loops } = shapes;
  if (shapes.safe.has(access)) return true;
  const loop = loops.loopOf(func.block(access));
  for (let use = func.firstUse(func.lhs(access)); use !== NO_USE; use = func.nextUse(use)) {
    const other = func.user(use);
    const block = func.block(other);
    const isAccess = func.op(other) === Op.Load || func.op(other) === Op.Store;
    if (isAccess && isSamePlace(func, other, access) && loops.loopOf(block) === loop && !shapes.isMasked(block))
      return true;
  }
  return false;
}

/** How many times faster the loop should run in a layout, or why it cannot have that layout. */
export function estimateGain(shapes: Shapes, layout: Layout, target: TargetTraits): number | Obstacle {
  const estimator = new Estimator(shapes, layout, target);
  const { scalar, wide } = estimator.costOf(shapes.counted.loop);
  return estimator.obstacle ?? (scalar * layout.lanes * layout.parts) / wide;
}

class Estimator {
  obstacle: Obstacle | undefined;
  private readonly func: Func;

  constructor(
    private readonly shapes: Shapes,
    private readonly layout: Layout,
    private readonly target: TargetTraits,
  ) {
    this.func = shapes.func;
  }

  /** Of one iteration of the original, and of one of the widened loop. */
  costOf(loop: Loop): { scalar: number; wide: number } {
    const { func, shapes } = this;
    let scalar = 0;
    let wide = 0;
    for (const block of loop.blocks()) {
      if (shapes.loops.loopOf(block) !== loop) continue;
      const isMasked = shapes.isMasked(block);
      if (isMasked && this.layout.lanes === 1) this.obstacle ??= new Obstacle("its iterations take different paths");
      const share = shapes.isDivergent(loop) || shapes.isOnEveryPath(block) ? 1 : 0.5;
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        scalar += share * scalarCost(func, value, block === loop.header);
        wide += this.wideCost(value, block, isMasked);
      }
    }
    const latency = loop.height === 1 ? carriedLatency(func, loop) * UNITS_PER_CYCLE : 0;
    const isSerial = loop === shapes.counted.loop && shapes.serial.length > 0;
    scalar = Math.max(scalar, latency);
    wide = Math.max(wide, isSerial ? latency * this.layout.lanes * this.layout.parts : latency);
    // Lanes that have finished wait for the slowest.
    if (shapes.isDivergent(loop)) wide = 1.6 * (wide + 6 * this.layout.parts);

    for (const inner of loop.children) {
      const counted = asCounted(func, inner);
      const isSearch = counted === undefined && memoryInstructions(func, inner.blocks()).length > 0;
      const trips = isSearch
        ? ASSUMED_SEARCH_TRIPS
        : Math.min((counted && constantTrips(func, counted)) ?? ASSUMED_TRIPS, ASSUMED_TRIPS);
      const share = shapes.isMasked(inner.header) && !shapes.isDivergent(inner) ? 0.5 : 1;
      const cost = this.costOf(inner);
      scalar += share * trips * cost.scalar;
      wide += (isSearch ? 2 * trips : trips) * cost.wide;
    }
    return { scalar, wide };
  }

  private wideCost(value: Value, block: Block, isMasked: boolean): number {
    const { func, shapes } = this;
    const { lanes, parts } = this.layout;
    const op = func.op(value);
    const shape = shapes.of(value);
    const isHeader = shapes.loops.isHeader(block);
    const scalar = scalarCost(func, value, isHeader);
    if (shape === Shape.Serial) return (scalar + 1.5) * lanes * parts;
    if (op === Op.Branch) return isHeader && shape === Shape.Uniform ? scalar : 2 * VECTOR_OPERATION * parts;
    if (shape !== Shape.Varying)
      return scalar + (isMasked && op >= Op.Add && op <= Op.Load && !cannotTrap(func, value) ? 4 : 0);
    if (lanes === 1) return scalar * parts;
    if (op === Op.Load || op === Op.Store) return this.accessCost(value, isMasked) * parts;
    if (op === Op.Phi) return isHeader ? 0 : (func.operandCount(value) - 1) * VECTOR_OPERATION * parts;
    if (op !== Op.Div && op !== Op.Rem)
      return (op === Op.FDiv ? 15 : op === Op.Mul || op === Op.Index ? 2 : VECTOR_OPERATION) * parts;
    const divisor = func.isInt(func.rhs(value)) ? func.imm(func.rhs(value)) : 0;
    return (
      ((divisor === 0 ? (lanes >= 8 ? VECTOR_DIVISION : NARROW_VECTOR_DIVISION) : exactLog2(divisor) > 0 ? 5 : 12) +
        (op === Op.Rem ? 3 : 0)) *
      parts
    );
  }

  private accessCost(access: Value, isMasked: boolean): number {
    const { func, shapes, target } = this;
    const { lanes } = this.layout;
    const address = func.lhs(access);
    const isStore = func.op(access) === Op.Store;
    const stride = shapes.of(address) === Shape.Linear ? shapes.strideOf(address) : 0;
    const isContiguous = Math.abs(stride) === WORD_BYTES;
    const needsMask = isMasked && !((isContiguous || !isStore) && isAccessedAnyway(shapes, access));
    if (needsMask && (!target.maskedMemory || (isStore && !isContiguous))) {
      this.obstacle ??= new Obstacle("%s is not accessed in every iteration", [access]);
    }
    if (!isContiguous) return lanes * (isStore ? 4 : 3.5);
    const reversal = stride < 0 ? 3 : 0;
    return reversal + (!isStore ? (needsMask ? 2 : 1) * VECTOR_OPERATION : needsMask ? 20 : isMasked ? 6 : 3);
  }
}

function scalarCost(func: Func, value: Value, isInHeader: boolean): number {
  const op = func.op(value);
  if (op === Op.Phi || op === Op.Jump || op === Op.Index) return 0;
  if (op === Op.Branch) return isInHeader ? 0.5 : BRANCH;
  if (op === Op.Rem && (func.imm(value) & Dividend.Small) !== 0) return 4;
  if (op === Op.Div || op === Op.Rem) {
    const divisor = func.isInt(func.rhs(value)) ? func.imm(func.rhs(value)) : 0;
    return (divisor === 0 ? 7 : exactLog2(divisor) > 0 ? 3 : 5) + (op === Op.Rem ? 2 : 0);
  }
  if (op === Op.FDiv) return 11;
  return op === Op.Store || op === Op.Min || op === Op.Max || op === Op.Select || (op >= Op.FAdd && op <= Op.FMul)
    ? 1.5
    : 1;
}

/** About how many cycles an iteration must wait for the one before. */
function carriedLatency(func: Func, loop: Loop): number {
  const carried = func.phis(loop.header).filter((phi) => stepOf(func, loop, phi) === NONE);
  if (carried.length === 0) return 1;
  const times = new Map(carried.map((phi) => [phi, 0]));
  for (const block of loop.blocks()) {
    for (
      let value = block === loop.header ? func.firstAfterPhis(block) : func.first(block);
      value !== NONE;
      value = func.next(value)
    ) {
      let ready = -1;
      for (let index = func.operandCount(value) - 1; index >= 0; index--) {
        ready = Math.max(ready, times.get(func.operand(value, index)) ?? -1);
      }
      if (ready >= 0) times.set(value, ready + latencyOf(func, value));
    }
  }
  return Math.max(1, ...carried.map((phi) => times.get(nextOf(func, loop, phi)) ?? 0));
}
