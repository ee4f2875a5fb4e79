/** A static estimate of how often each block runs per call, from the loop structure and the branch hints. */

import { type Func, flowAnalysis } from "../ir/func";
import type { Block } from "../ir/ids";
import { ints } from "../ir/memory";
import { Hint, Op } from "../ir/opcodes";
import { type Loop, type Loops, loopsOf } from "./loops";

const ASSUMED_TRIPS = 8;
const HINTED = 0.97;
const ENTERS_LOOP = 0.85;
/** Keeps estimates finite and above zero in single precision, however deep the nesting. */
const LARGEST = 1e24;
const SMALLEST = 1e-12;

export class Frequencies {
  private readonly counts: Float32Array;
  private readonly loops: Loops;

  constructor(private readonly func: Func) {
    const loops = loopsOf(func);
    const storage = ints(func.blockLimit);
    const counts = new Float32Array(storage.buffer, storage.byteOffset, storage.length);
    this.loops = loops;
    this.counts = counts;

    const exitCounts = ints(loops.innerFirst.length);
    for (const block of loops.order) {
      for (let index = 0; index < func.successorCount(block); index++) {
        const left = this.loopLeft(block, func.successor(block, index));
        if (left !== undefined) exitCounts[left.id]++;
      }
    }

    counts[func.entry] = 1;
    for (const block of loops.order) {
      const scale = loops.isHeader(block) ? ASSUMED_TRIPS : 1;
      counts[block] = Math.max(SMALLEST, Math.min(LARGEST, counts[block] * scale));
      for (let index = 0; index < func.successorCount(block); index++) {
        const to = func.successor(block, index);
        if (loops.place(to) <= loops.place(block)) continue;
        // A loop's exits share what entered it, so that errors do not pile up over a row of loops.
        const left = this.loopLeft(block, to);
        if (left === undefined) counts[to] += counts[block] * this.probability(block, index);
        else counts[to] += counts[left.header] / ASSUMED_TRIPS / exitCounts[left.id];
      }
    }
  }

  /** 1 for the entry. */
  of(block: Block): number {
    return this.counts[block];
  }

  /** The chance that `block` leaves by its outgoing edge `index`. */
  probability(block: Block, index: number): number {
    const terminator = this.func.last(block);
    if (this.func.op(terminator) !== Op.Branch) return 1 / this.func.successorCount(block);
    const taken = this.chanceOfTrue(block, this.func.imm(terminator));
    return index === 0 ? taken : 1 - taken;
  }

  private chanceOfTrue(block: Block, hint: Hint): number {
    if (hint !== Hint.Unknown) return hint === Hint.Likely ? HINTED : 1 - HINTED;
    const ifTrue = this.func.successor(block, 0);
    const ifFalse = this.func.successor(block, 1);
    const loop = this.loops.loopOf(block);
    if (loop !== undefined && loop.contains(ifTrue) !== loop.contains(ifFalse)) {
      return loop.contains(ifTrue) ? 1 - 1 / ASSUMED_TRIPS : 1 / ASSUMED_TRIPS;
    }
    const entersIfTrue = this.entersLoop(block, ifTrue);
    if (entersIfTrue !== this.entersLoop(block, ifFalse)) return entersIfTrue ? ENTERS_LOOP : 1 - ENTERS_LOOP;
    return 0.5;
  }

  /** Whether `to` is the header of an inner loop, or jumps straight to one. */
  private entersLoop(from: Block, to: Block): boolean {
    const func = this.func;
    const isPassage = !this.loops.isHeader(to) && func.successorCount(to) === 1 && func.predecessorCount(to) === 1;
    return this.loops.depthOf(isPassage ? func.successor(to, 0) : to) > this.loops.depthOf(from);
  }

  /** The outermost loop that an edge leaves. */
  private loopLeft(from: Block, to: Block): Loop | undefined {
    let left: Loop | undefined;
    for (let loop = this.loops.loopOf(from); loop !== undefined && !loop.contains(to); loop = loop.parent) left = loop;
    return left;
  }
}

export const frequenciesOf = flowAnalysis((func) => new Frequencies(func));
