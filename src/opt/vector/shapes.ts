/**
 * How the values of a loop differ between neighbouring iterations, which become the lanes of a vector, and where those
 * iterations take different paths.
 */

import { Obstacle } from "../../analysis/dependences";
import { type Dominators, dominatorsOf } from "../../analysis/dominators";
import { type CountedLoop, exitsOf, latchOf, nextOf, preheaderOf, stepOf } from "../../analysis/inductions";
import { type Loop, type Loops, loopsOf } from "../../analysis/loops";
import { asReduction, type Reduction } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import { type Block, NONE, type Value } from "../../ir/ids";
import { isPure, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isTask } from "../thread/task";

export enum Shape {
  /** The same in every lane. */
  Uniform,
  /** Each lane is a constant stride past the one before, so lane 0 says all. */
  Linear,
  Varying,
  /** It depends on the iteration before, so the lanes are computed one after another. */
  Serial,
}

/** The stride of a linear pointer is below this many bytes, so that its lanes are near each other. */
const LONGEST_STRIDE = 2 ** 22;

export class Shapes {
  readonly loops: Loops;
  readonly reductions: Reduction[] = [];
  /** The instructions of the body that are serial, in order. */
  readonly serial: Value[] = [];
  /** Loads and stores that cannot trap even in the lanes that skip them. */
  readonly safe = new Set<Value>();

  private readonly dominators: Dominators;
  private readonly shapes = new Map<Value, Shape>();
  private readonly strides = new Map<Value, number>();
  /** Inner loops that the lanes may leave at different times. */
  private readonly divergent = new Set<Loop>();
  private changed = false;

  constructor(
    readonly func: Func,
    readonly counted: CountedLoop,
  ) {
    this.loops = loopsOf(func);
    this.dominators = dominatorsOf(func);
  }

  of(value: Value): Shape {
    return this.shapes.get(value) ?? Shape.Uniform;
  }

  /** In bytes for a pointer. 0 for a uniform value. */
  strideOf(value: Value): number {
    return this.strides.get(value) ?? 0;
  }

  isDivergent(loop: Loop): boolean {
    return this.divergent.has(loop);
  }

  /** The shape of a value as seen from a block. Past a divergent loop, each lane has the value that it left with. */
  seenFrom(value: Value, block: Block): Shape {
    return this.divergent.size > 0 && this.isPastDivergence(value, block) ? Shape.Varying : this.of(value);
  }

  private isPastDivergence(value: Value, block: Block): boolean {
    for (
      let loop = this.loops.loopOf(this.func.block(value));
      loop !== undefined && !loop.contains(block);
      loop = loop.parent
    ) {
      if (this.divergent.has(loop)) return true;
    }
    return false;
  }

  /** Whether a block runs in all the lanes that run its loop's header. */
  isOnEveryPath(block: Block): boolean {
    const loop = this.loops.loopOf(block) as Loop;
    if (this.divergent.has(loop)) return block === loop.header;
    return this.dominators.dominates(block, latchOf(this.func, loop));
  }

  /** Whether some lanes may skip a block. */
  isMasked(block: Block): boolean {
    const loop = this.loops.loopOf(block) as Loop;
    if (this.divergent.has(loop) || !this.isOnEveryPath(block)) return true;
    return loop !== this.counted.loop && this.isMasked(preheaderOf(this.func, loop));
  }

  /**
   * Works out the shapes, assuming the best of inner loops until they prove otherwise. With `isQuiet`, the caller sees
   * to it that only inductions with a constant step change from one iteration to the next.
   */
  analyze(isQuiet = false): Obstacle | undefined {
    const { func, counted } = this;
    for (const phi of func.phis(counted.loop.header)) {
      if (!isQuiet || func.isInt(stepOf(func, counted.loop, phi))) this.classifyCarried(phi);
    }
    do {
      this.changed = false;
      for (const block of counted.body) {
        for (let value = func.first(block); value !== NONE; value = func.next(value)) this.classify(value, block);
      }
      this.reviewInnerLoops(counted.loop);
      this.reviewReductions();
    } while (this.changed);
    return this.findObstacle();
  }

  private classifyCarried(phi: Value): void {
    const { func } = this;
    const { loop } = this.counted;
    const step = stepOf(func, loop, phi);
    const reduction = step === NONE ? asReduction(func, loop, phi) : undefined;
    if (reduction !== undefined) this.reductions.push(reduction);
    if (func.isInt(step)) this.setLinear(phi, func.imm(step));
    else this.shapes.set(phi, step !== NONE || reduction !== undefined ? Shape.Varying : Shape.Serial);
  }

  private setLinear(value: Value, stride: number): void {
    this.shapes.set(value, stride === 0 ? Shape.Uniform : Shape.Linear);
    this.strides.set(value, stride);
  }

  private classify(value: Value, block: Block): void {
    const { func } = this;
    const op = func.op(value);
    if (this.of(value) === Shape.Serial) return;
    if (op === Op.Phi && this.loops.isHeader(block)) {
      const entry = this.loops.loopOf(block)?.contains(func.predecessor(block, 0)) ? 1 : 0;
      const initial = func.operand(value, entry);
      if (this.seenFrom(initial, block) > Shape.Linear) this.shapes.set(value, this.seenFrom(initial, block));
      else if (this.of(value) !== Shape.Varying) this.setLinear(value, this.strideOf(initial));
      return;
    }
    let shape = op === Op.Phi && func.operandCount(value) > 1 ? Shape.Varying : Shape.Uniform;
    for (let index = func.operandCount(value) - 1; index >= 0; index--) {
      shape = Math.max(shape, this.seenFrom(func.operand(value, index), block));
    }
    const stride = shape === Shape.Linear ? this.strideFrom(value, op) : undefined;
    if (stride !== undefined) this.setLinear(value, stride);
    else if (shape !== Shape.Uniform) this.shapes.set(value, Math.max(shape, Shape.Varying));
    else if (this.shapes.has(value)) this.setLinear(value, 0);
  }

  /** The stride of an instruction whose operands are all linear or uniform, if it is linear too. */
  private strideFrom(value: Value, op: Op): number | undefined {
    const { func } = this;
    const left = this.strideOf(func.lhs(value));
    if (op === Op.Phi) return left;
    if (op === Op.Mul && func.isInt(func.rhs(value))) return Math.imul(left, func.imm(func.rhs(value)));
    if (op === Op.Add || op === Op.Sub) return (left + (op === Op.Add ? 1 : -1) * this.strideOf(func.rhs(value))) | 0;
    const bytes = op === Op.Index ? this.strideOf(func.rhs(value)) * func.imm(value) : LONGEST_STRIDE;
    return Math.abs(bytes) < LONGEST_STRIDE && Math.abs(left + bytes) < LONGEST_STRIDE ? left + bytes : undefined;
  }

  /** Terms that come one after another are also combined so. */
  private reviewReductions(): void {
    const { func, reductions } = this;
    for (let at = reductions.length - 1; at >= 0; at--) {
      const { phi } = reductions[at];
      if (this.of(nextOf(func, this.counted.loop, phi)) !== Shape.Serial) continue;
      reductions.splice(at, 1);
      this.shapes.set(phi, Shape.Serial);
      this.changed = true;
    }
  }

  private reviewInnerLoops(outer: Loop): void {
    const { func } = this;
    for (const loop of outer.children) {
      const { header } = loop;
      for (const phi of func.phis(header)) {
        const next = func.operand(phi, loop.contains(func.predecessor(header, 0)) ? 0 : 1);
        const incoming = this.seenFrom(next, header);
        const agrees = incoming <= Shape.Linear && this.strideOf(next) === this.strideOf(phi);
        const shape = Math.max(incoming, Shape.Varying);
        if (agrees || this.of(phi) >= shape) continue;
        this.shapes.set(phi, shape);
        this.changed = true;
      }
      const exits = exitsOf(func, loop);
      const isInStep = exits.length === 1 && func.source(exits[0]) === header && loop.blockCount > 1;
      if (!this.divergent.has(loop) && !(isInStep && this.of(func.last(header)) === Shape.Uniform)) {
        this.divergent.add(loop);
        this.changed = true;
      }
      this.reviewInnerLoops(loop);
    }
  }

  private isUsedPastDivergence(value: Value): boolean {
    return (
      this.divergent.size > 0 &&
      this.func.users(value).some((user) => this.isPastDivergence(value, this.func.block(user)))
    );
  }

  private findObstacle(): Obstacle | undefined {
    const { func, counted } = this;
    for (const block of counted.body) {
      const loop = this.loops.loopOf(block) as Loop;
      for (let index = 0; index < func.successorCount(block); index++) {
        if (loop !== counted.loop && !loop.parent?.contains(func.successor(block, index)))
          return new Obstacle("it leaves two loops at once");
      }
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        const op = func.op(value);
        const type = func.type(value);
        if (op === Op.Call && isTask(func.callee(value))) return new Obstacle("a loop inside it is threaded");
        if (op === Op.Call || op === Op.CallExtern) return new Obstacle("it calls a function");
        const isPlain = (op >= Op.Phi && op <= Op.Store) || op === Op.Jump || op === Op.Branch;
        const isAddress = op === Op.Index && func.type(func.rhs(value)) === Type.I32;
        const isLaneType = type <= Type.I32 || type === Type.F32 || this.of(value) === Shape.Uniform;
        if (!isPlain || type > Type.F32 || !(isLaneType || isAddress))
          return new Obstacle("an operation has no vector form");
        if (type === Type.Ptr && this.isUsedPastDivergence(value)) return new Obstacle("an address has no vector form");
        if (this.of(value) !== Shape.Serial) continue;
        if (!isPure(op) || isAddress || loop !== counted.loop || this.isMasked(block)) return CARRIED;
        this.serial.push(value);
      }
    }
    const isCarried = (phi: Value): boolean => this.of(phi) === Shape.Serial;
    const carried = func.phis(counted.loop.header).filter(isCarried);
    const isSupported = carried.every((phi) => func.type(phi) === Type.I32 || func.type(phi) === Type.F32);
    return isSupported ? undefined : CARRIED;
  }
}

const CARRIED = new Obstacle("each iteration needs a value from the one before");
