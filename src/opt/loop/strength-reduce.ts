/**
 * Strength reduction of addresses in rotated innermost loops. An access whose address moves by a fixed step gets a
 * pointer that is stepped with it; or, where one instruction can add a base and a scaled index, a base of its own and
 * a 64-bit counter that all share. If the loop's counter is then only tested, the test moves to its replacement.
 *
 * A stepped address is right only if the subscript does not wrap on the way. An access that runs in every iteration
 * proves that, by staying inside its array.
 */

import { dominatorsOf } from "../../analysis/dominators";
import {
  backEdge,
  type CounterTest,
  counterTestAt,
  exitsOf,
  initialOf,
  isInvariant,
  latchOf,
  nextOf,
  preheaderOf,
} from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { isAccess } from "../../analysis/pointers";
import { INT_MAX } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { type Block, NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { Mark, normalLoops } from "../edit/loop-form";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import type { TargetTraits } from "../traits";
import { hoistFrom } from "./licm";
import { DEEPEST_STEP, emitFirstValue, movementOf, type Step } from "./steps";

/** An address that moves by a step, in words. */
interface Walk {
  readonly address: Value;
  readonly step: Step;
  isUnconditional: boolean;
}

export function reduceStrength(func: Func, { target }: Context): void {
  const { revision } = func;
  for (const loop of normalLoops(func)) {
    if (loop.height === 1 && (func.marks(loop.header) & Mark.Remainder) === 0) new Reducer(func, loop, target).run();
  }
  // What the preheaders now compute is often the same throughout the loop around them.
  if (func.revision !== revision) for (const loop of normalLoops(func)) if (loop.height === 2) hoistFrom(func, loop);
}

class Reducer {
  private readonly folder: Folder;
  private readonly latch: Block;
  private readonly test: CounterTest | undefined;
  /** The counter's 64-bit copy, once an address needs it. */
  private wideCounter = NONE;
  /** A pointer that could stand in for the counter in the exit test, and the words that it steps by. */
  private tested: { phi: Value; words: number } | undefined;

  constructor(
    private readonly func: Func,
    private readonly loop: Loop,
    private readonly target: TargetTraits,
  ) {
    this.folder = new Folder(func);
    this.latch = latchOf(func, loop);
    const test = counterTestAt(func, loop, this.latch);
    this.test = test?.offset === 0 ? undefined : test;
  }

  run(): void {
    const walks = this.findWalks();
    // Each walk holds a register throughout the loop.
    if (walks.length === 0 || walks.length > this.target.intRegisters - 4) return;
    for (const walk of walks) this.reduce(walk);
    if (this.test === undefined) return;
    if (this.wideCounter !== NONE) this.narrowCounter(this.test, this.wideCounter);
    else if (this.tested !== undefined) this.testPointer(this.test, this.tested.phi, this.tested.words);
  }

  private findWalks(): Walk[] {
    const { func } = this;
    const dominators = dominatorsOf(func);
    const walks: Walk[] = [];
    for (const access of memoryInstructions(func, this.loop.blocks())) {
      const address = func.lhs(access);
      if (!isAccess(func.op(access)) || func.op(address) !== Op.Index || isInvariant(func, this.loop, address))
        continue;
      const isUnconditional = func.op(access) <= Op.Store && dominators.dominates(func.block(access), this.latch);
      const known = walks.find((walk) => walk.address === address);
      const step = known === undefined ? movementOf(func, this.loop, address) : undefined;
      if (known !== undefined) known.isUnconditional ||= isUnconditional;
      else if (step !== undefined && step.factor !== 0) walks.push({ address, step, isUnconditional });
    }
    return walks.filter((walk) => walk.isUnconditional || this.isPlainlyIndexed(walk.address));
  }

  /** Whether an address is `base[counter]`, for a counter that its test keeps from wrapping. */
  private isPlainlyIndexed(address: Value): boolean {
    const { func, test } = this;
    if (test === undefined || func.rhs(address) !== test.counter || !isInvariant(func, this.loop, func.lhs(address)))
      return false;
    const initial = initialOf(func, this.loop, test.counter);
    const stopsInTime = test.test === Op.Lt && test.offset === 1 && func.isInt(initial) && func.imm(initial) < INT_MAX;
    return stopsInTime || (func.marks(this.loop.header) & Mark.NeverWraps) !== 0;
  }

  private inPreheader(): Folder {
    return this.folder.before(this.func.last(preheaderOf(this.func, this.loop)));
  }

  private get indexType(): Type {
    return this.target.pointerBytes === 8 ? Type.I64 : Type.I32;
  }

  /** An i32 as wide as a pointer, computed in the preheader. */
  private widened(value: Value): Value {
    return this.indexType === Type.I32 ? value : this.inPreheader().emit(Op.SignExtend, Type.I64, value);
  }

  private addPhi(initial: Value, advance: (phi: Value) => Value): Value {
    const { func, folder, loop } = this;
    const phi = folder.phi(loop.header, func.type(initial), [initial, initial]);
    const branch = func.last(this.latch);
    folder.before(this.test !== undefined && func.block(func.lhs(branch)) === this.latch ? func.lhs(branch) : branch);
    func.setOperand(phi, func.edgeIndex(backEdge(func, loop)), advance(phi));
    return phi;
  }

  private reduce({ address, step, isUnconditional }: Walk): void {
    const { func, folder, test } = this;
    const words = step.scale === NONE ? step.factor : 0;
    let replacement: Value;
    if (this.target.scaledAddressing && test !== undefined && words === test.offset) {
      replacement = this.indexFromCounter(address, test);
    } else {
      const start = emitFirstValue(folder, this.loop, address);
      const amount =
        step.scale === NONE
          ? func.int(words)
          : this.widened(this.inPreheader().withInt(Op.Mul, step.scale, step.factor));
      replacement = this.addPhi(start, (phi) => folder.index(phi, amount, WORD_BYTES));
      if (words !== 0 && isUnconditional) this.tested ??= { phi: replacement, words };
    }
    for (const user of func.users(address)) {
      if (isAccess(func.op(user)) && this.loop.contains(func.block(user))) func.setOperand(user, 0, replacement);
    }
  }

  /** The address as a base of its own plus a pointer-wide copy of the counter. */
  private indexFromCounter(address: Value, test: CounterTest): Value {
    const { func, folder } = this;
    const isPlain = func.rhs(address) === test.counter && isInvariant(func, this.loop, func.lhs(address));
    const first = this.widened(initialOf(func, this.loop, test.counter));
    if (this.indexType === Type.I64)
      this.wideCounter ||= this.addPhi(first, (phi) => folder.withInt(Op.Add, phi, test.offset));
    let base = func.lhs(address);
    if (!isPlain) {
      const start = emitFirstValue(folder, this.loop, address);
      base = this.inPreheader().index(start, folder.binary(Op.Sub, func.int(0, this.indexType), first), WORD_BYTES);
    }
    return folder.before(address).index(base, this.wideCounter || test.counter, WORD_BYTES);
  }

  /** The counter becomes the low half of its wide copy. */
  private narrowCounter({ counter }: CounterTest, wide: Value): void {
    const { func, folder, loop } = this;
    const [next, wideNext] = [nextOf(func, loop, counter), nextOf(func, loop, wide)];
    func.moveBefore(wideNext, next);
    func.replace(next, folder.before(next).emit(Op.Truncate, Type.I32, wideNext));
    func.replace(counter, folder.before(func.firstAfterPhis(loop.header)).emit(Op.Truncate, Type.I32, wide));
  }

  /** Moves the exit test to a stepped pointer, if that leaves the counter without work. */
  private testPointer(test: CounterTest, pointer: Value, words: number): void {
    const { func, folder, loop } = this;
    const isExact =
      test.test === Op.Ne || (Math.abs(test.offset) === 1 && (test.test === Op.Lt || test.test === Op.Gt));
    // A loop that can leave early may have a limit far outside the array, where a 32-bit pointer would wrap.
    const mayWrap = this.indexType === Type.I32 && exitsOf(func, loop).length > 1;
    if (!isExact || mayWrap || words % test.offset !== 0 || !this.isOnlyTested(test)) return;

    const initial = initialOf(func, loop, test.counter);
    // A rotated loop runs once even if its counter starts past the limit.
    const once = this.inPreheader().binary(Op.Add, initial, test.step);
    const last =
      test.test === Op.Ne ? test.limit : folder.binary(test.test === Op.Lt ? Op.Max : Op.Min, test.limit, once);
    const ratio = words / test.offset;
    const span = ratio > 0 ? folder.binary(Op.Sub, last, initial) : folder.binary(Op.Sub, initial, last);
    const end = folder.index(initialOf(func, loop, pointer), span, Math.abs(ratio) * WORD_BYTES);
    const branch = func.last(this.latch);
    const op = func.outgoing(this.latch, 0) === test.onward ? Op.Ne : Op.Eq;
    func.setOperand(branch, 0, folder.before(branch).binary(op, nextOf(func, loop, pointer), end));
  }

  /** Whether nothing needs the counter but its own step and the exit test. */
  private isOnlyTested({ counter }: CounterTest): boolean {
    const { func } = this;
    const isNeeded = (value: Value, depth: number): boolean => {
      for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
        const user = func.user(use);
        if (user === counter || user === func.last(this.latch)) continue;
        if (func.op(user) === Op.Phi || func.op(user) > Op.Index || depth === 0 || isNeeded(user, depth - 1))
          return true;
      }
      return false;
    };
    return !isNeeded(counter, DEEPEST_STEP);
  }
}
