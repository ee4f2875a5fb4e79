/**
 * If-conversion: when both sides of a branch are short and cannot trap, both run and selects pick the results. Stores
 * to one place from both sides become one store. The early form takes only sides that are all but empty, so that
 * minima, maxima and the like become plain expressions while loops keep their shape.
 */

import { flowOf } from "../../analysis/cfg";
import { cannotTrap, isSamePlace } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NO_BLOCK, NO_USE, NONE, type Value } from "../../ir/ids";
import { Hint, Op } from "../../ir/opcodes";
import { isVector, Type } from "../../ir/types";
import { absorbSuccessor, keepOnlyEdge } from "../edit/flow";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";

/** What may be spent on selects and on work that turns out to be unneeded, in units of about one cycle. */
const EARLY_BUDGET = 3;
const LATE_BUDGET = 8;
/** Without a conditional move, a select takes several instructions. */
const COSTLY_SELECT = 4;

export function formSelects(func: Func, context: Context): void {
  convertBranches(func, EARLY_BUDGET, context);
}

export function convertUnpredictable(func: Func, context: Context): void {
  convertBranches(func, LATE_BUDGET, context);
}

function convertBranches(func: Func, budget: number, { target }: Context): void {
  const { order } = flowOf(func);
  const converter = new Converter(func, budget, target.cheapSelect ? 1 : COSTLY_SELECT);
  // From the back, so that inner conditionals go first.
  for (let rank = order.length - 1; rank >= 0; rank--) {
    const block = order[rank];
    if (func.isRemoved(block)) continue;
    if (func.predecessorCount(block) > 1) converter.mergeStores(block);
    const branch = func.last(block);
    if (func.op(branch) === Op.Branch && func.imm(branch) === Hint.Unknown) converter.convert(block);
  }
}

/** One side of a branch: the block that belongs to it alone, if any, and the edge on which it comes to the join. */
interface Side {
  readonly block: Block;
  readonly edge: Edge;
}

class Converter {
  private readonly folder: Folder;

  constructor(
    private readonly func: Func,
    private readonly budget: number,
    private readonly selectCost: number,
  ) {
    this.folder = new Folder(func);
  }

  /** If every way into `join` ends by storing to one place, the store moves there. */
  mergeStores(join: Block): void {
    const { func } = this;
    const stores: Value[] = [];
    for (let index = 0; index < func.predecessorCount(join); index++) {
      const from = func.predecessor(join, index);
      const store = func.previous(func.last(from));
      if (func.successorCount(from) !== 1 || func.op(store) !== Op.Store || func.block(func.lhs(store)) === join)
        return;
      if (index > 0 && !isSamePlace(func, store, stores[0])) return;
      stores.push(store);
    }
    const values = stores.map((store) => func.rhs(store));
    func.setOperand(stores[0], 1, this.folder.before(stores[0]).phi(join, func.type(values[0]), values));
    func.moveBefore(stores[0], func.firstAfterPhis(join));
    for (const store of stores.slice(1)) func.remove(store);
  }

  convert(block: Block): void {
    const { func, folder } = this;
    const ifTrue = this.sideOf(func.outgoing(block, 0));
    const ifFalse = this.sideOf(func.outgoing(block, 1));
    const join = func.target(ifTrue.edge);
    if (join !== func.target(ifFalse.edge) || join === block) return;
    const branch = func.last(block);
    const condition = func.lhs(branch);
    let cost = this.costOfBlock(ifTrue.block) + this.costOfBlock(ifFalse.block);
    for (let phi = func.first(join); func.op(phi) === Op.Phi && cost <= this.budget; phi = func.next(phi)) {
      cost += this.costOfSelect(condition, func.phiInput(phi, ifTrue.edge), func.phiInput(phi, ifFalse.edge));
    }
    if (cost > this.budget) return;

    for (const side of [ifTrue.block, ifFalse.block]) {
      while (side !== NO_BLOCK && func.first(side) !== func.last(side)) func.moveBefore(func.first(side), branch);
    }
    folder.before(branch);
    for (const phi of func.phis(join)) {
      const select = folder.select(condition, func.phiInput(phi, ifTrue.edge), func.phiInput(phi, ifFalse.edge));
      func.setOperand(phi, func.edgeIndex(ifTrue.edge), select);
    }
    keepOnlyEdge(func, func.outgoing(block, 0));
    if (ifFalse.block !== NO_BLOCK) func.removeBlock(ifFalse.block);
    if (ifTrue.block !== NO_BLOCK) absorbSuccessor(func, block);
    // A long join would be moved again by every conditional before it, so that is left to the next tidying.
    if (func.predecessorCount(join) === 1 && this.isShort(join)) absorbSuccessor(func, block);
  }

  private isShort(block: Block): boolean {
    let value = this.func.first(block);
    for (let left = 2 * LATE_BUDGET; left > 0 && value !== NONE; left--) value = this.func.next(value);
    return value === NONE;
  }

  private sideOf(edge: Edge): Side {
    const { func } = this;
    const block = func.target(edge);
    const isPrivate = func.predecessorCount(block) === 1 && func.successorCount(block) === 1;
    return isPrivate ? { block, edge: func.outgoing(block, 0) } : { block: NO_BLOCK, edge };
  }

  private costOfBlock(block: Block): number {
    const { func } = this;
    let cost = 0;
    for (let value = func.first(block); value !== func.last(block) && cost <= this.budget; value = func.next(value)) {
      const op = func.op(value);
      const isSlow =
        op === Op.Div || op === Op.Rem || op === Op.FDiv || !(cannotTrap(func, value) || this.isReread(value));
      if (isSlow) return Number.POSITIVE_INFINITY;
      if (op !== Op.Index) cost += op === Op.Select ? this.selectCost : op >= Op.FAdd && op <= Op.FMul ? 3 : 1;
    }
    return cost;
  }

  /** Whether a load is of a place that the block before its own accesses anyway. */
  private isReread(load: Value): boolean {
    const { func } = this;
    if (func.op(load) !== Op.Load) return false;
    const before = func.predecessor(func.block(load), 0);
    let use = func.firstUse(func.lhs(load));
    for (let left = 8; left > 0 && use !== NO_USE; left--, use = func.nextUse(use)) {
      const other = func.user(use);
      const op = func.op(other);
      if ((op === Op.Load || op === Op.Store) && func.block(other) === before && isSamePlace(func, other, load))
        return true;
    }
    return false;
  }

  /**
   * Whether a value is a loop's best subscript so far, as in `if (a[i] > a[best]) best = i`. It seldom changes, and as a
   * select it would make each iteration wait for the load of the one before.
   */
  private steersLoads(value: Value): boolean {
    const { func } = this;
    if (func.op(value) !== Op.Phi || func.operandCount(value) !== 2) return false;
    let isSubscript = false;
    let isChosenAgain = false;
    for (let use = func.firstUse(value), left = 8; use !== NO_USE && left > 0; use = func.nextUse(use), left--) {
      const user = func.user(use);
      isSubscript ||= func.op(user) === Op.Index;
      isChosenAgain ||= func.op(user) === Op.Phi && (func.lhs(value) === user || func.rhs(value) === user);
      if (func.op(user) === Op.Add) return false;
    }
    return isSubscript && isChosenAgain;
  }

  private costOfSelect(condition: Value, ifTrue: Value, ifFalse: Value): number {
    const { func } = this;
    if (ifTrue === ifFalse) return 0;
    const type = func.type(ifTrue);
    if (isVector(type) || this.steersLoads(ifTrue) || this.steersLoads(ifFalse)) return Number.POSITIVE_INFINITY;
    if (type !== Type.F32) return type === Type.I1 ? 1 : this.selectCost;
    // A float select is cheap only when its mask comes from a float comparison.
    return func.op(condition) >= Op.FEq && func.op(condition) <= Op.FLe
      ? 2 * this.selectCost
      : LATE_BUDGET / 2 + this.selectCost;
  }
}
