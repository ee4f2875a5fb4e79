/**
 * How much work a loop does, in units of one simple instruction: the most that it can be, now, and what it is likely
 * to be, when the loop is about to run. These figures only steer; a wrong one costs time and changes no result.
 */

import type { CallGraph } from "../../analysis/call-graph";
import { asCounted, type CountedLoop, constantTrips, isInvariant } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import { rootOf, wordsOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NO_USE, NONE, type Value } from "../../ir/ids";
import { isComparison, Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { TALLEST_NEST } from "../edit/loop-form";
import type { Folder } from "../fold/folder";

const UNBOUNDED = Number.POSITIVE_INFINITY;
const DIVISION = 6;
const CALL = 10;
/** A call or block operation whose length is unknown counts as a loop of this size. */
const OPAQUE_BODY = 50;
/** How far the estimates follow calls, arguments and operands. */
const DEEPEST = 4;

export class Work {
  private readonly mostByLoop = new Map<Loop, number>();
  private readonly mostByFunction = new Map<Func, number>();
  private readonly tripsByLoop = new Map<Loop, number>();
  private readonly wordsByParam = new Map<Func, number[]>();

  constructor(private readonly graph: CallGraph) {}

  /** The most that one run of a loop can do. */
  most(func: Func, loop: Loop, depth = 0): number {
    let most = this.mostByLoop.get(loop);
    if (most === undefined) {
      if (loop.height > TALLEST_NEST) return UNBOUNDED;
      most = this.mostTrips(func, loop) * this.mostIn(func, loop, depth);
      this.mostByLoop.set(loop, most);
    }
    return most;
  }

  /** A counter that is a subscript stays within that dimension. */
  mostTrips(func: Func, loop: Loop): number {
    let trips = this.tripsByLoop.get(loop);
    if (trips === undefined) {
      const counted = asCounted(func, loop);
      trips =
        counted === undefined ? UNBOUNDED : (constantTrips(func, counted) ?? this.extentOf(func, counted.counter, 0));
      this.tripsByLoop.set(loop, Math.max(1, trips));
    }
    return Math.max(1, trips);
  }

  /** Whether an iteration has no loop and no call in it. */
  isFlat(func: Func, loop: Loop): boolean {
    return loop.height === 1 && this.ownWork(func, loop, () => UNBOUNDED) < UNBOUNDED;
  }

  /** The likely work of one iteration, as a float. A loop whose length cannot be foreseen counts `guess` iterations. */
  emitIteration(folder: Folder, outer: Loop, guess: number, loop: Loop = outer): Value {
    const { func } = folder;
    const opaque = (value: Value): number => Math.min(this.mostOfOpaque(func, value, 0), guess * OPAQUE_BODY);
    let work = func.float(this.ownWork(func, loop, opaque));
    for (const inner of loop.children) {
      const trips = likelyTrips(folder, outer, asCounted(func, inner));
      const count =
        trips === NONE
          ? func.float(Math.min(guess, this.mostTrips(func, inner)))
          : folder.emit(Op.IntToFloat, Type.F32, trips);
      work = folder.binary(
        Op.FAdd,
        work,
        folder.binary(Op.FMul, count, this.emitIteration(folder, outer, guess, inner)),
      );
    }
    return work;
  }

  /** One iteration of a loop, or without one, the whole function. */
  private mostIn(func: Func, loop: Loop | undefined, depth: number): number {
    let most = this.ownWork(func, loop, (value) => this.mostOfOpaque(func, value, depth));
    for (const inner of loop?.children ?? loopsOf(func).outermost) most += this.most(func, inner, depth);
    return most;
  }

  /** The instructions outside inner loops. */
  private ownWork(func: Func, loop: Loop | undefined, opaque: (value: Value) => number): number {
    const loops = loopsOf(func);
    let work = 0;
    for (const block of loop?.blocks() ?? loops.order) {
      if (loops.loopOf(block) === loop) work += workOfBlock(func, block, opaque);
    }
    return work;
  }

  private mostOfOpaque(func: Func, value: Value, depth: number): number {
    if (func.op(value) !== Op.Call) {
      const words = func.operand(value, func.operandCount(value) - 1);
      return func.isInt(words) ? func.imm(words) : this.wordsAt(func, func.lhs(value), 0);
    }
    const callee = func.callee(value);
    let most = this.mostByFunction.get(callee);
    if (most === undefined) {
      if (depth === DEEPEST || this.graph.isRecursive(callee)) return UNBOUNDED;
      most = CALL + this.mostIn(callee, undefined, depth + 1);
      this.mostByFunction.set(callee, most);
    }
    return most;
  }

  /** How many values an integer can take, given the arrays that it or sums and multiples of it subscript. */
  private extentOf(func: Func, value: Value, depth: number): number {
    let extent = UNBOUNDED;
    for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
      const user = func.user(use);
      const op = func.op(user);
      if (op === Op.Index) {
        const base = func.lhs(user);
        const isRow = func.op(base) === Op.Index && func.imm(base) > func.imm(user);
        const bytes = isRow ? func.imm(base) : this.wordsAt(func, base, 0) * WORD_BYTES;
        extent = Math.min(extent, bytes / func.imm(user));
      } else if (depth < 2 && (op === Op.Add || op === Op.Sub || op === Op.Mul)) {
        const isScaled = op === Op.Mul && func.isInt(func.rhs(user));
        const scale = isScaled ? Math.max(1, Math.abs(func.imm(func.rhs(user)))) : 1;
        extent = Math.min(extent, this.extentOf(func, user, depth + 1) / scale);
      }
    }
    return extent;
  }

  /** The size of the largest array that a pointer may be in. */
  private wordsAt(func: Func, pointer: Value, depth: number): number {
    const root = rootOf(func, pointer);
    if (func.op(root) !== Op.Param) return wordsOf(func, root) || UNBOUNDED;
    const known = this.wordsByParam.get(func) ?? [];
    const index = func.imm(root);
    if (known[index] === undefined) {
      if (depth === DEEPEST || this.graph.hasUnknownCallers(func)) return UNBOUNDED;
      this.wordsByParam.set(func, known);
      // A recursive call that passes the array on adds nothing.
      known[index] = 0;
      for (const { caller, call } of this.graph.callsOf(func)) {
        known[index] = Math.max(known[index], this.wordsAt(caller, caller.operand(call, index), depth + 1));
      }
    }
    return known[index];
  }
}

function workOfBlock(func: Func, block: Block, opaque: (value: Value) => number): number {
  let work = 0;
  for (let value = func.firstAfterPhis(block); value !== NONE; value = func.next(value)) {
    const op = func.op(value);
    if (op === Op.Call || op === Op.Clear || op === Op.Copy) work += opaque(value);
    else if (op === Op.Div || op === Op.Rem || op === Op.FDiv) work += DIVISION;
    else if (op !== Op.Index && op < Op.Jump && !isLoopTest(func, value)) work++;
  }
  return work;
}

/** Unrolling and vectorization leave little of it. */
function isLoopTest(func: Func, value: Value): boolean {
  return isComparison(func.op(value)) && loopsOf(func).isHeader(func.block(value));
}

/** The trip count of an inner loop halfway through the loops around it, or `NONE`. */
function likelyTrips(folder: Folder, outer: Loop, inner: CountedLoop | undefined): Value {
  const { func } = folder;
  if (inner === undefined || !func.isInt(inner.step)) return NONE;
  if (!isForeseeable(func, outer, inner.initial, 0) || !isForeseeable(func, outer, inner.limit, 0)) return NONE;
  const [initial, limit] = [inner.initial, inner.limit].map((each) => halfway(folder, outer, each));
  const step = func.imm(inner.step);
  const span = step > 0 ? folder.binary(Op.Sub, limit, initial) : folder.binary(Op.Sub, initial, limit);
  return folder.withInt(Op.Sar, span, 31 - Math.clz32(Math.abs(step)));
}

function countedBy(func: Func, phi: Value): CountedLoop | undefined {
  const loop = loopsOf(func).loopOf(func.block(phi));
  const counted = loop && asCounted(func, loop);
  return counted?.counter === phi ? counted : undefined;
}

/** Whether a value is plain arithmetic on counters and on values from outside `outer`. */
export function isForeseeable(func: Func, outer: Loop, value: Value, depth: number): boolean {
  if (isInvariant(func, outer, value)) return true;
  const op = func.op(value);
  const counted = op === Op.Phi ? countedBy(func, value) : undefined;
  const isPlain = (op >= Op.Add && op <= Op.Mul) || (op >= Op.Shl && op <= Op.Max);
  if (depth === DEEPEST || (counted === undefined && !isPlain)) return false;
  const operands = counted === undefined ? [func.lhs(value), func.rhs(value)] : [counted.initial, counted.limit];
  return operands.every((operand) => isForeseeable(func, outer, operand, depth + 1));
}

/** A foreseeable value with each counter in the middle of its range. */
function halfway(folder: Folder, outer: Loop, value: Value): Value {
  const { func } = folder;
  if (isInvariant(func, outer, value)) return value;
  const counted = func.op(value) === Op.Phi ? countedBy(func, value) : undefined;
  const operands = counted === undefined ? [func.lhs(value), func.rhs(value)] : [counted.initial, counted.limit];
  const [lhs, rhs] = operands.map((operand) => halfway(folder, outer, operand));
  if (counted === undefined) return folder.binary(func.op(value), lhs, rhs);
  return folder.withInt(Op.Sar, folder.binary(Op.Add, lhs, rhs), 1);
}
