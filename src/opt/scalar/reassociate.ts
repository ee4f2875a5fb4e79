/**
 * Rewrites each tree of integer sums, differences and constant multiples as one flat sum. Equal terms merge or cancel,
 * terms from outer loops are added first so that they can be hoisted, and terms that wait for the iteration before are
 * added last. All of it is exact, because integer arithmetic wraps.
 */

import { stepOf } from "../../analysis/inductions";
import { latencyOf } from "../../analysis/latency";
import { type Loops, loopsOf } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { Table } from "../../ir/memory";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Folder } from "../fold/folder";

/** Sums with more terms than this are not searched for shared parts that would cancel. */
const MOST_TERMS_TO_OPEN = 8;
/** Delays are counted up to this many cycles. */
const LONGEST_DELAY = 63;

export function reassociate(func: Func): void {
  new Reassociation(func).run();
}

function isLinear(func: Func, value: Value): boolean {
  const op = func.op(value);
  const isScaling = op === Op.Mul && func.isInt(func.rhs(value));
  return (op === Op.Add || op === Op.Sub || isScaling) && func.type(value) === Type.I32;
}

/** Whether a linear instruction is only a step of a larger sum in its block. */
function isInterior(func: Func, value: Value): boolean {
  if (!func.hasOneUse(value)) return false;
  const user = func.user(func.firstUse(value));
  return isLinear(func, user) && func.block(user) === func.block(value);
}

/** constant + the sum of value × factor. */
class Sum {
  constant = 0;
  readonly factors = new Map<Value, number>();
  /** The instructions that were taken apart, users first. */
  readonly parts: Value[] = [];
  /** Whether it stopped at a linear instruction. */
  hasClosedParts = false;

  /** Takes a linear instruction apart, and so the operands that `opens` accepts, and theirs. */
  constructor(
    private readonly func: Func,
    root: Value,
    opens: (value: Value) => boolean,
  ) {
    const pending = [root, 1];
    while (pending.length > 0) {
      const factor = pending.pop() as number;
      const value = pending.pop() as Value;
      if (func.isInt(value)) this.constant = (this.constant + Math.imul(factor, func.imm(value))) | 0;
      else if (value !== root && !(isLinear(func, value) && opens(value))) this.add(value, factor);
      else {
        this.parts.push(value);
        if (func.op(value) === Op.Mul) pending.push(func.lhs(value), Math.imul(factor, func.imm(func.rhs(value))));
        else pending.push(func.rhs(value), func.op(value) === Op.Sub ? -factor | 0 : factor, func.lhs(value), factor);
      }
    }
  }

  private add(value: Value, factor: number): void {
    const total = ((this.factors.get(value) ?? 0) + factor) | 0;
    if (total === 0) this.factors.delete(value);
    else this.factors.set(value, total);
    this.hasClosedParts ||= isLinear(this.func, value);
  }

  /** The instructions that computing it takes. Terms with one factor share their multiplication. */
  cost(): number {
    const magnitudes = new Set<number>();
    for (const factor of this.factors.values()) if (Math.abs(factor) !== 1) magnitudes.add(Math.abs(factor));
    return this.factors.size - 1 + magnitudes.size + (this.constant === 0 ? 0 : 1);
  }

  /** How many of the parts nothing would need any more. */
  freedParts(): number {
    const { func } = this;
    const freed = new Set([this.parts[0]]);
    for (const part of this.parts) {
      let use = func.firstUse(part);
      while (use !== NO_USE && freed.has(func.user(use))) use = func.nextUse(use);
      if (use === NO_USE && !this.factors.has(part)) freed.add(part);
    }
    return freed.size;
  }
}

interface Term {
  readonly value: Value;
  readonly factor: number;
  readonly rank: number;
}

class Reassociation {
  private readonly loops: Loops;
  private readonly folder: Folder;
  /** For a value that waits for the iteration before: one more than how long after the iteration starts it is ready. */
  private readonly delays: Table<Value>;

  constructor(private readonly func: Func) {
    this.loops = loopsOf(func);
    this.folder = new Folder(func);
    this.delays = new Table(func.valueLimit);
  }

  run(): void {
    const { func, loops } = this;
    for (const block of loops.order) {
      const loop = loops.loopOf(block);
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        if (loop?.header === block && func.op(value) === Op.Phi)
          this.delays.set(value, stepOf(func, loop, value) === NONE ? 1 : 0);
        else if (loop?.height === 1) this.measure(value);
        const isRoot = isLinear(func, value) && !isInterior(func, value);
        if (isRoot && (isLinear(func, func.lhs(value)) || isLinear(func, func.rhs(value)))) this.rewrite(value);
      }
    }
  }

  private measure(value: Value): void {
    const { func, delays } = this;
    let ready = 0;
    for (let index = func.operandCount(value) - 1; index >= 0; index--)
      ready = Math.max(ready, delays.get(func.operand(value, index)));
    if (ready > 0) delays.set(value, Math.min(ready + latencyOf(func, value), LONGEST_DELAY));
  }

  private rewrite(root: Value): void {
    const { func, loops, delays } = this;
    let sum = new Sum(func, root, (value) => isInterior(func, value));
    let saving = sum.parts.length - sum.cost();
    if (sum.hasClosedParts && sum.factors.size <= MOST_TERMS_TO_OPEN) {
      let allowance = MOST_TERMS_TO_OPEN + sum.parts.length * 2;
      const deeper = new Sum(func, root, (value) => func.block(value) === func.block(root) && --allowance > 0);
      const deeperSaving = deeper.freedParts() - deeper.cost();
      if (deeperSaving > saving) [sum, saving] = [deeper, deeperSaving];
    }
    const depth = loops.depthOf(func.block(root));
    if (saving < 0 || (saving === 0 && depth === 0)) return;

    const terms: Term[] = [];
    for (const [value, factor] of sum.factors) {
      const home = Math.min(loops.depthOf(func.block(value)), depth);
      terms.push({ value, factor, rank: home * (LONGEST_DELAY + 1) + (home === depth ? delays.get(value) : 0) });
    }
    const isOrdered = terms.every((term, at) => at === 0 || terms[at - 1].rank <= term.rank);
    const isConstantLast = sum.constant === 0 || (func.op(root) === Op.Add && func.isInt(func.rhs(root)));
    if (saving === 0 && isOrdered && isConstantLast) return;

    terms.sort(
      (first, second) =>
        first.rank - second.rank || Math.abs(second.factor) - Math.abs(first.factor) || second.factor - first.factor,
    );
    const total = this.folder.before(root).withInt(Op.Add, this.build(terms), sum.constant);
    if (func.block(total) === func.block(root) && delays.get(total) === 0) delays.set(total, delays.get(root));
    func.replaceUses(root, total);
    for (const part of sum.parts) if (!func.isUsed(part)) func.remove(part);
  }

  private build(terms: readonly Term[]): Value {
    const { folder } = this;
    let total = this.func.int(0);
    for (let at = 0; at < terms.length; ) {
      const { factor, rank } = terms[at];
      let group = terms[at++].value;
      for (; Math.abs(factor) !== 1 && at < terms.length; at++) {
        if (Math.abs(terms[at].factor) !== Math.abs(factor) || terms[at].rank !== rank) break;
        group = folder.binary(terms[at].factor === factor ? Op.Add : Op.Sub, group, terms[at].value);
      }
      total =
        factor === -1
          ? folder.binary(Op.Sub, total, group)
          : folder.binary(Op.Add, total, folder.withInt(Op.Mul, group, factor));
    }
    return total;
  }
}
