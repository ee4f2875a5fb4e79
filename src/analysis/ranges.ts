/**
 * Value ranges, conditional and optimistic: a block counts only once an edge to it can be taken, and a loop's phis are
 * assumed narrow until a back edge says otherwise. Constants are the ranges of one value, so this includes sparse
 * conditional constant propagation. Ranges tighten below a branch on a value, and below an access that it subscripts.
 */

import { exactLog2, INT_MAX, INT_MIN } from "../ir/evaluate";
import type { Func } from "../ir/func";
import { type Block, type Edge, NONE, type Value } from "../ir/ids";
import { ints } from "../ir/memory";
import { Dividend, negated, Op, swapped } from "../ir/opcodes";
import { Type, WORD_BYTES } from "../ir/types";
import { type Dominators, dominatorsOf } from "./dominators";
import { forEachEntryCondition } from "./known-conditions";
import { wordsOf } from "./pointers";
import { dividendOf, Range, RangeTable } from "./range";
import { Scoped } from "./scoped";

/** After this many sweeps, nothing more is assumed of any loop. */
const OPTIMISTIC_SWEEPS = 4;
/** No array reaches 2 GiB. */
const LARGEST_OFFSET = 2 ** 31 - 1;

/** The entries that each phi has in `Ranges.phis`. */
enum PhiEntry {
  Forward,
  Back,
  Assumed,
  Size,
}

/** What each function has been found to return. Edits only ever narrow that. */
const results = new WeakMap<Func, Range>();

export class Ranges {
  private readonly dominators: Dominators;
  /** Entry `value` is its range where it is defined. Tighter ranges follow, and `tightened` points to them. */
  private readonly table: RangeTable;
  private readonly tightened: Scoped<Value>;
  private readonly valueLimit: number;
  private tableSize = 0;
  /** For each phi, the join of its inputs on forward edges and on back edges, and what is assumed of the latter. */
  private readonly phiNumbers: Int32Array;
  private readonly phis: RangeTable;
  private phiCount = 0;
  /** The last sweep that took a forward edge, or a back edge, to each block. */
  private readonly reached: Int32Array;
  private readonly repeated: Int32Array;
  private sweep = 0;
  private isStable = false;
  private isFinal = false;

  private readonly lhs = new Range();
  private readonly rhs = new Range();
  private readonly result = new Range();

  constructor(private readonly func: Func) {
    this.dominators = dominatorsOf(func);
    this.valueLimit = func.valueLimit;
    this.table = new RangeTable(func.valueLimit + 64);
    this.tightened = new Scoped(this.dominators, func.valueLimit);
    this.phiNumbers = ints(func.valueLimit);
    this.phis = new RangeTable(96);
    this.reached = ints(func.blockLimit);
    this.repeated = ints(func.blockLimit);
  }

  /**
   * Solves, then calls `visit` with each reachable instruction in dominator preorder. During a visit `of` gives ranges
   * at that instruction. The visitor may replace it and change its operands, but not the control flow.
   */
  run(visit: (value: Value) => void): void {
    const hasLoops = this.dominators.flow.headers.length > 0;
    while (hasLoops && !this.isStable) this.sweepOnce(undefined);
    this.isFinal = true;
    this.sweepOnce(visit);
  }

  /** Puts the range of an i32 or truth value into `into`. */
  of(value: Value, into: Range): Range {
    const { func } = this;
    if (func.isInt(value)) return into.setConstant(func.imm(value));
    const entry = this.tightened.get(value) || (value < this.valueLimit ? value : NONE);
    return entry === NONE ? into.setAny(func.type(value)) : this.table.read(entry, into);
  }

  /** Lets a value that the visitor has made keep the range of the one that it replaces. */
  inherit(made: Value, replaced: Value): void {
    if (made >= this.valueLimit) this.tighten(made, this.of(replaced, this.result));
  }

  private sweepOnce(visit: ((value: Value) => void) | undefined): void {
    const { func } = this;
    const returned = new Range().set(INT_MAX, INT_MIN, 32);
    this.sweep++;
    this.isStable = true;
    this.tableSize = this.valueLimit;
    this.reached[func.entry] = this.sweep;
    for (const block of this.dominators.preorder) {
      if (this.reached[block] !== this.sweep) continue;
      this.tightened.enter(block);
      forEachEntryCondition(func, block, this.assume);
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        if (value >= this.valueLimit) continue;
        const type = func.type(value);
        if (type === Type.I32 || type === Type.I1) this.table.write(value, this.compute(value, block, type));
        visit?.(value);
        if (func.op(value) === Op.Load || func.op(value) === Op.Store) this.assumeInBounds(value);
      }
      this.leave(block);
      const last = func.last(block);
      if (func.op(last) === Op.Return && func.result === Type.I32) returned.join(this.of(func.lhs(last), this.lhs));
    }
    if (this.isFinal && returned.low <= returned.high) results.set(func, returned);
  }

  private compute(value: Value, block: Block, type: Type): Range {
    const { func, lhs, rhs, result } = this;
    const op = func.op(value);
    if (op === Op.Phi) return this.computePhi(value, block);
    if (op >= Op.Add && op <= Op.UGe && func.type(func.lhs(value)) <= Type.I32) {
      this.of(func.lhs(value), lhs);
      this.of(func.rhs(value), rhs);
      const promised = op === Op.Div || op === Op.Rem ? func.imm(value) : Dividend.Any;
      return (promised & ~dividendOf(lhs, rhs)) !== 0 ? result.setUnknown() : result.setResult(op, lhs, rhs);
    }
    if (op === Op.ZeroExtend) return this.of(func.lhs(value), result);
    if (op === Op.Select) {
      if (this.of(func.lhs(value), lhs).isConstant) return this.of(func.operand(value, 2 - lhs.low), result);
      this.given(func.rhs(value), func.lhs(value), true, result);
      return result.join(this.given(func.operand(value, 2), func.lhs(value), false, lhs));
    }
    const known = op === Op.Call ? results.get(func.callee(value)) : undefined;
    if (known !== undefined) return result.set(known.low, known.high, known.zeros);
    return result.setAny(type);
  }

  private computePhi(phi: Value, block: Block): Range {
    const { func, phis, result, lhs } = this;
    const at = this.phiNumbers[phi];
    phis.read(at + PhiEntry.Forward, result);
    if (!this.dominators.flow.isHeader(block)) return result;
    // What the back edges brought under the assumption is still true, and often tighter than the assumption.
    if (this.isFinal)
      return this.repeated[block] === this.sweep - 1 ? result.join(phis.read(at + PhiEntry.Back, lhs)) : result;
    if (this.sweep > OPTIMISTIC_SWEEPS) result.setAny(func.type(phi));
    else if (phis.read(at + PhiEntry.Assumed, lhs).low <= lhs.high) result.join(lhs);
    else this.guess(phi, block, result);
    phis.write(at + PhiEntry.Assumed, result);
    return result;
  }

  /** A counter will run in the direction of its step. Starting from that saves a sweep. */
  private guess(phi: Value, header: Block, range: Range): void {
    const { func } = this;
    for (let index = 0; index < func.operandCount(phi); index++) {
      const next = func.operand(phi, index);
      if (func.op(next) !== Op.Add || func.lhs(next) !== phi || !func.isInt(func.rhs(next))) continue;
      const step = this.of(func.rhs(next), this.rhs);
      const margin =
        func.successorCount(header) > 1 && func.op(func.next(func.firstAfterPhis(header))) === Op.Branch ? 0 : 1;
      const zeros = Math.min(range.zeros, step.zeros);
      if (step.low > 0) range.set(range.low, Math.max(range.high, INT_MAX - margin), zeros);
      else range.set(Math.min(range.low, INT_MIN + margin), range.high, zeros);
    }
  }

  /** Follows the edges that the block can take. */
  private leave(block: Block): void {
    const { func } = this;
    const terminator = func.last(block);
    const condition = func.op(terminator) === Op.Branch ? func.lhs(terminator) : NONE;
    const outcome = condition !== NONE && this.of(condition, this.lhs).isConstant ? this.lhs.low : -1;
    for (let index = 0; index < func.successorCount(block); index++) {
      if (outcome !== index) this.follow(func.outgoing(block, index), condition, index === 0);
    }
  }

  private follow(edge: Edge, condition: Value, holds: boolean): void {
    const { func, phis, result, lhs } = this;
    const to = func.target(edge);
    const isBack = this.dominators.flow.isHeader(to) && this.dominators.dominates(to, func.source(edge));
    if (isBack && this.isFinal) return;
    const sweeps = isBack ? this.repeated : this.reached;
    const isFirst = sweeps[to] !== this.sweep;
    sweeps[to] = this.sweep;
    for (let phi = func.first(to); func.op(phi) === Op.Phi; phi = func.next(phi)) {
      if (func.type(phi) > Type.I32) continue;
      const at = this.phiNumbers[phi] || this.numberPhi(phi);
      const input = func.phiInput(phi, edge);
      this.given(input, condition, holds, result);
      if (isBack) this.widen(phi, input, result);
      const entry = at + (isBack ? PhiEntry.Back : PhiEntry.Forward);
      phis.write(entry, isFirst ? result : result.join(phis.read(entry, lhs)));
    }
  }

  private numberPhi(phi: Value): number {
    const at = ++this.phiCount * PhiEntry.Size;
    this.phiNumbers[phi] = at;
    this.phis.write(at + PhiEntry.Assumed, this.lhs.set(INT_MAX, INT_MIN, 0));
    return at;
  }

  /** Gives up as much of the assumption about a header's phi as an input contradicts. */
  private widen(phi: Value, input: Value, arrived: Range): void {
    const { func } = this;
    const entry = this.phiNumbers[phi] + PhiEntry.Assumed;
    const assumed = this.phis.read(entry, this.lhs);
    if (arrived.low >= assumed.low && arrived.high <= assumed.high && arrived.zeros >= assumed.zeros) return;
    // A remainder stays within its divisor, and that bound keeps the next sum from wrapping.
    const divisor = func.op(input) === Op.Rem && func.isInt(func.rhs(input)) ? func.imm(func.rhs(input)) : 0;
    const ceiling = func.type(phi) === Type.I1 ? 1 : divisor > 0 ? divisor - 1 : INT_MAX;
    const low = arrived.low >= assumed.low ? assumed.low : arrived.low >= 0 ? 0 : divisor > 0 ? -ceiling : INT_MIN;
    const high = arrived.high <= assumed.high ? assumed.high : ceiling;
    assumed.set(low, high, arrived.zeros >= assumed.zeros ? assumed.zeros : 0).join(arrived);
    this.phis.write(entry, assumed);
    this.isStable = false;
  }

  /** The range of a value if `condition`, which may be `NONE`, is known to be `holds`. */
  private given(value: Value, condition: Value, holds: boolean, into: Range): Range {
    const { func } = this;
    if (value === condition) return into.setConstant(holds ? 1 : 0);
    this.of(value, into);
    const op = func.op(condition);
    if (op < Op.Eq || op > Op.Ge) return into;
    const test = holds ? op : negated(op);
    if (func.lhs(condition) === value) into.assume(test, this.of(func.rhs(condition), this.rhs));
    else if (func.rhs(condition) === value) into.assume(swapped(test), this.of(func.lhs(condition), this.rhs));
    return into;
  }

  private readonly assume = (condition: Value, holds: boolean): void => {
    const { func, result } = this;
    const op = func.op(condition);
    if (op < Op.Eq || op > Op.Ge || func.type(func.lhs(condition)) !== Type.I32) return;
    const lhs = func.lhs(condition);
    const rhs = func.rhs(condition);
    this.tighten(lhs, this.given(lhs, condition, holds, result));
    // (x & (2^k - 1)) == 0 says that x ends in k zeros.
    if (func.op(lhs) === Op.And && result.low === 0 && result.high === 0 && func.isInt(func.rhs(lhs))) {
      const zeros = exactLog2(func.imm(func.rhs(lhs)) + 1);
      this.of(func.lhs(lhs), result);
      if (zeros > result.zeros) this.tighten(func.lhs(lhs), result.set(result.low, result.high, zeros));
    }
    if (!func.isInt(rhs)) this.tighten(rhs, this.given(rhs, condition, holds, result));
  };

  /** An access that has run was inside its array, which bounds its subscript. */
  private assumeInBounds(access: Value): void {
    const { func, result } = this;
    const address = func.lhs(access);
    if (func.op(address) !== Op.Index || func.type(func.rhs(address)) !== Type.I32) return;
    const stride = func.imm(address);
    const words = wordsOf(func, func.lhs(address));
    const least = words > 0 ? -func.imm(access) : -LARGEST_OFFSET;
    const most = words > 0 ? (words - 1) * WORD_BYTES - func.imm(access) : LARGEST_OFFSET;
    const { low, high, zeros } = this.of(func.rhs(address), result);
    const newLow = Math.max(low, Math.ceil(least / stride));
    const newHigh = Math.min(high, Math.floor(most / stride));
    if (newLow <= newHigh && newHigh - newLow < high - low)
      this.tighten(func.rhs(address), result.set(newLow, newHigh, zeros));
  }

  private tighten(value: Value, range: Range): void {
    if (this.func.isInt(value)) return;
    this.table.write(this.tableSize, range);
    this.tightened.set(value, this.tableSize++);
  }
}
