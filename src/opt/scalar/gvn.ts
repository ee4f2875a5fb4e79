/**
 * Simplification and global value numbering, in one walk down the dominator tree: each instruction is folded, then
 * replaced by an equal one that dominates it or can be made to, or by the outcome that a dominating branch has settled.
 */

import { type Dominators, dominatorsOf } from "../../analysis/dominators";
import { effectsOf } from "../../analysis/effects";
import { KnownConditions } from "../../analysis/known-conditions";
import { cannotTrap } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NONE, type Value } from "../../ir/ids";
import { Hint, isComparison, isPure, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { soleInput } from "../edit/flow";
import { ValueSet } from "../edit/value-set";
import { Folder } from "../fold/folder";
import { isWithInt } from "../fold/match";

/** In levels of the dominator tree. */
const NEARBY = 3;

export function numberValues(func: Func): void {
  new Numbering(func).run();
}

class Numbering {
  private readonly dominators: Dominators;
  private readonly folder: Folder;
  private readonly seen: ValueSet;
  private readonly known: KnownConditions;

  constructor(private readonly func: Func) {
    this.dominators = dominatorsOf(func);
    this.folder = new Folder(func);
    this.seen = new ValueSet(func, func.valueLimit / 8 + 16);
    this.known = new KnownConditions(func, this.dominators);
  }

  run(): void {
    const { func } = this;
    for (const block of this.dominators.preorder) {
      this.known.enter(block);
      for (let value = func.first(block); value !== NONE; ) {
        const previous = func.previous(value);
        const limit = func.valueLimit;
        const replacement = this.replacementOf(value, block);
        if (replacement !== NONE) func.replace(value, replacement);
        // New instructions stand where this one stood, and need numbers too.
        const hasNew = replacement !== NONE && func.valueLimit > limit && func.previous(func.next(value)) !== previous;
        value = !hasNew ? func.next(value) : previous === NONE ? func.first(block) : func.next(previous);
      }
    }
    // Only now are the inputs on back edges final.
    for (const header of this.dominators.flow.headers.toReversed()) {
      for (const phi of func.phis(header)) {
        const replacement = soleInput(func, phi) || this.twinCounter(phi);
        if (replacement !== NONE) func.replace(phi, replacement);
      }
    }
  }

  private replacementOf(value: Value, block: Block): Value {
    const { func } = this;
    const op = func.op(value);
    if (op === Op.Phi)
      return soleInput(func, value) || this.commonOperation(value, block) || this.earlier(value, block);
    if (op === Op.Jump || op === Op.CallExtern) return NONE;
    if (op === Op.Branch || op === Op.Select) this.simplifyCondition(value, block);
    if (op === Op.Call) return effectsOf(func.callee(value)).isPure ? this.earlier(value, block) : NONE;
    const folded = this.folder.simplify(value);
    if (folded !== NONE || !isPure(op)) return folded;
    const outcome = isComparison(op) ? this.known.outcomeOf(value) : undefined;
    return outcome !== undefined ? func.bool(outcome) : this.earlier(value, block);
  }

  /** An equal value that dominates this one. Failing that, this one is remembered. */
  private earlier(value: Value, block: Block): Value {
    const found = this.seen.findOrAdd(value);
    if (found === value) return NONE;
    if (this.dominators.dominates(this.func.block(found), block) || this.hoist(found, block)) return found;
    // In preorder, a value that has gone out of sight never comes back.
    this.seen.replaceFound(value);
    return NONE;
  }

  /**
   * Moves a value up to where it serves `block` too: to the branch that leads to both, or for an address, which costs
   * next to nothing, to a branch nearby. Its operands dominate both places, and so that one.
   */
  private hoist(value: Value, block: Block): boolean {
    const { func, dominators } = this;
    const op = func.op(value);
    if (op === Op.Phi || isComparison(op) || !cannotTrap(func, value)) return false;
    const reach = op === Op.Index ? NEARBY : 1;
    let above = func.block(value);
    for (let steps = 0; steps < reach && !dominators.dominates(above, block); steps++) above = dominators.parent(above);
    if (!dominators.dominates(above, block)) return false;
    let below = block;
    for (let steps = 0; steps < reach && below !== above; steps++) below = dominators.parent(below);
    const isOnBothSides = func.predecessorCount(block) === 1 && func.predecessorCount(func.block(value)) === 1;
    if (below !== above || !(op === Op.Index || isOnBothSides) || dominators.flow.isHeader(above)) return false;
    func.moveBefore(value, func.last(above));
    return true;
  }

  private simplifyCondition(value: Value, block: Block): void {
    const { func } = this;
    const condition = func.lhs(value);
    if (func.type(condition) !== Type.I1) return;
    const outcome = this.known.outcomeOf(condition);
    if (outcome !== undefined) func.setOperand(value, 0, func.bool(outcome));
    else if (func.op(value) === Op.Branch && isWithInt(func, condition, Op.Xor)) {
      const hint = func.imm(value);
      func.setOperand(value, 0, func.lhs(condition));
      func.setImm(value, hint === Hint.Unknown ? hint : hint === Hint.Likely ? Hint.Unlikely : Hint.Likely);
      func.swapSuccessors(block);
    }
  }

  /** phi(x + 1, x + 1)  =>  x + 1, as arises from `i = i + 1; continue;`. */
  private commonOperation(phi: Value, block: Block): Value {
    const { func } = this;
    const model = func.lhs(phi);
    if (!isPure(func.op(model)) || func.operandCount(model) !== 2) return NONE;
    for (let index = 1; index < func.operandCount(phi); index++) {
      if (!this.seen.areEqual(model, func.operand(phi, index))) return NONE;
    }
    if (this.dominators.flow.isHeader(block)) return NONE;
    this.folder.before(func.firstAfterPhis(block));
    return this.folder.emit(func.op(model), func.type(model), func.lhs(model), func.rhs(model), NONE, func.imm(model));
  }

  /** A nearby phi of the same header that starts equal and is stepped alike. */
  private twinCounter(phi: Value): Value {
    const { func } = this;
    if (func.operandCount(phi) !== 2) return NONE;
    const isStepped = (input: Value, counter: Value): boolean =>
      func.op(input) === Op.Add && func.lhs(input) === counter;
    const back = isStepped(func.lhs(phi), phi) ? 0 : 1;
    const next = func.operand(phi, back);
    if (!isStepped(next, phi)) return NONE;
    for (
      let other = func.next(phi), tries = 8;
      func.op(other) === Op.Phi && tries > 0;
      other = func.next(other), tries--
    ) {
      const otherNext = func.operand(other, back);
      const startsEqual = func.operand(other, 1 - back) === func.operand(phi, 1 - back);
      if (startsEqual && isStepped(otherNext, other) && func.rhs(otherNext) === func.rhs(next)) return other;
    }
    return NONE;
  }
}
