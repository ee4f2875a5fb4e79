/**
 * Rewrites each tree of integer sums, differences and constant multiples as one flat sum. Equal terms merge or cancel,
 * terms from outer loops are added first so that they can be hoisted, and a loop's own running total is added last so
 * that iterations wait on one addition. All of it is exact, because integer arithmetic wraps.
 */

import { type Loops, loopsOf } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Folder } from "../fold/folder";

/** Sums with more terms than this are not searched for shared parts that would cancel. */
const MOST_TERMS_TO_OPEN = 8;

export function reassociate(func: Func): void {
  const loops = loopsOf(func);
  const folder = new Folder(func);
  for (const block of loops.order) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      if (isLinear(func, value) && !isInterior(func, value) && hasLinearOperand(func, value)) {
        rewrite(folder, loops, value);
      }
    }
  }
}

function isLinear(func: Func, value: Value): boolean {
  const op = func.op(value);
  const isScaling = op === Op.Mul && func.isInt(func.rhs(value));
  return (op === Op.Add || op === Op.Sub || isScaling) && func.type(value) === Type.I32;
}

function hasLinearOperand(func: Func, value: Value): boolean {
  return isLinear(func, func.lhs(value)) || isLinear(func, func.rhs(value));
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

  constructor(private readonly func: Func) {}

  /** Adds `scale` times a linear instruction, taking apart the operands that `opens` accepts, and theirs. */
  open(root: Value, scale: number, opens: (value: Value) => boolean): void {
    const { func } = this;
    const pending = [root, scale];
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

  add(value: Value, factor: number): void {
    const total = ((this.factors.get(value) ?? 0) + factor) | 0;
    if (total === 0) this.factors.delete(value);
    else this.factors.set(value, total);
  }

  /** The instructions that computing it takes. Terms with one factor share their multiplication. */
  cost(): number {
    const magnitudes = new Set<number>();
    for (const factor of this.factors.values()) if (Math.abs(factor) !== 1) magnitudes.add(Math.abs(factor));
    return this.factors.size - 1 + magnitudes.size + (this.constant === 0 ? 0 : 1);
  }
}

function rewrite(folder: Folder, loops: Loops, root: Value): void {
  const { func } = folder;
  const isOwn = (value: Value): boolean => isInterior(func, value);
  let sum = new Sum(func);
  sum.open(root, 1, isOwn);
  const { parts } = sum;
  if (sum.factors.size <= MOST_TERMS_TO_OPEN) {
    // Parts that others use too stay computed, so looking into them must pay for itself.
    let allowance = MOST_TERMS_TO_OPEN + parts.length * 2;
    const deeper = new Sum(func);
    deeper.open(root, 1, () => --allowance > 0);
    if (deeper.cost() < sum.cost()) sum = deeper;
  }

  const depth = loops.depthOf(func.block(root));
  const rankOf = (value: Value): number => {
    const home = func.block(value);
    const isCarried = func.op(value) === Op.Phi && loops.isHeader(home);
    return Math.min(loops.depthOf(home), depth) * 2 + (isCarried ? 1 : 0);
  };
  const terms = [...sum.factors].map(([value, factor]) => ({ value, factor, rank: rankOf(value) }));
  const isOrdered = terms.every((term, at) => at === 0 || terms[at - 1].rank <= term.rank);
  const hasInnerConstant = sum.constant !== 0 && !(func.op(root) === Op.Add && func.isInt(func.rhs(root)));
  const cost = sum.cost();
  if (cost > parts.length || (cost === parts.length && (depth === 0 || (isOrdered && !hasInnerConstant)))) return;

  terms.sort(
    (first, second) =>
      first.rank - second.rank || Math.abs(second.factor) - Math.abs(first.factor) || second.factor - first.factor,
  );
  func.replaceUses(root, folder.withInt(Op.Add, build(folder.before(root), terms), sum.constant));
  for (const part of parts) if (!func.isUsed(part)) func.remove(part);
}

interface Term {
  readonly value: Value;
  readonly factor: number;
  readonly rank: number;
}

function build(folder: Folder, terms: readonly Term[]): Value {
  let total = folder.func.int(0);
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
