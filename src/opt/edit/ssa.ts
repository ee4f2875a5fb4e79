/**
 * The one SSA construction: it turns frame slots into values, with phis on the iterated dominance frontiers of their
 * stores. A pass that needs new phis (for a promoted global, a split array, copied code) writes plain loads and
 * stores of fresh slots and leaves the rest to `promoteSlots`.
 */

import { type Dominators, dominatorsOf } from "../../analysis/dominators";
import { Scoped } from "../../analysis/scoped";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NO_USE, NONE, type Use, type Value } from "../../ir/ids";
import { ints, Table } from "../../ir/memory";
import { Op } from "../../ir/opcodes";
import { isVector, laneOf, type Type } from "../../ir/types";
import { iteratedFrontiers } from "../../wasm/dominators";

/** Each slot must be used only as the address of whole loads and stores, and every block must be reachable. */
export function promoteSlots(func: Func, slots: readonly Value[]): void {
  if (slots.length > 0) new Promotion(func, slots).run();
}

class Promotion {
  private readonly dominators: Dominators;
  /** For each slot, and each phi made for it, one more than its place in `slots`. */
  private readonly variables: Table<Value>;

  constructor(
    private readonly func: Func,
    private readonly slots: readonly Value[],
  ) {
    this.dominators = dominatorsOf(func);
    this.variables = new Table(func.valueLimit + slots.length);
    for (let index = 0; index < slots.length; index++) this.variables.set(slots[index], index + 1);
  }

  run(): void {
    if (this.dominators.preorder.length > 1) this.placePhis();
    this.rename();
    for (const slot of this.slots) this.func.remove(slot);
  }

  private placePhis(): void {
    const { func, slots, dominators } = this;
    const { flow } = dominators;
    const starts = ints(slots.length + 1);
    const scopes = ints(slots.length);
    const ranks: number[] = [];
    for (let index = 0; index < slots.length; index++) {
      for (let use = func.firstUse(slots[index]); use !== NO_USE; use = func.nextUse(use)) {
        if (func.op(func.user(use)) === Op.Store) ranks.push(flow.rank(func.block(func.user(use))));
      }
      starts[index + 1] = ranks.length;
    }
    this.findScopes(scopes);
    const nodes = ints(ranks.length);
    nodes.set(ranks);

    const sites = iteratedFrontiers(
      dominators.graph,
      dominators.parentRanks,
      { count: slots.length, starts, nodes },
      scopes,
    );
    const builder = new Builder(func);
    for (let index = 0; index < slots.length; index++) {
      for (let site = sites.starts[index]; site < sites.starts[index + 1]; site++) {
        const block = flow.order[sites.nodes[site]];
        builder.position = func.position(slots[index]);
        const phi = builder.phi(block, func.aux(slots[index]));
        // Stand-ins, until `rename` comes to each predecessor.
        for (let edge = func.predecessorCount(block); edge > 0; edge--) func.addOperand(phi, phi);
        this.variables.set(phi, index + 1);
      }
    }
  }

  /** A variable whose first access is a store that dominates all others needs no phi above that store's block. */
  private findScopes(scopes: Int32Array): void {
    const { func, dominators } = this;
    const homes = ints(scopes.length);
    for (const block of dominators.preorder) {
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        const variable = this.accessed(value) - 1;
        if (variable < 0) continue;
        const home = homes[variable] as Block;
        if (home === NO_BLOCK) homes[variable] = func.op(value) === Op.Store ? block : func.entry;
        else if (!dominators.dominates(home, block)) homes[variable] = func.entry;
        scopes[variable] = dominators.flow.rank(homes[variable] as Block);
      }
    }
  }

  private accessed(value: Value): number {
    const { func } = this;
    const op = func.op(value);
    const isOfSlot = (op === Op.Load || op === Op.Store) && func.op(func.lhs(value)) === Op.Slot;
    return isOfSlot ? this.variables.get(func.lhs(value)) : 0;
  }

  private rename(): void {
    const { func, variables } = this;
    const current = new Scoped<number, Value>(this.dominators, this.slots.length + 1);
    const held = (variable: number): Value => current.get(variable) || this.zero(func.aux(this.slots[variable - 1]));
    for (const block of this.dominators.preorder) {
      current.enter(block);
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        const op = func.op(value);
        const variable = op === Op.Phi ? variables.get(value) : this.accessed(value);
        if (variable === 0) continue;
        if (op === Op.Load) func.replace(value, held(variable));
        else current.set(variable, op === Op.Phi ? value : func.rhs(value));
        if (op === Op.Store) func.remove(value);
      }
      for (let index = 0; index < func.successorCount(block); index++) {
        const edge = func.outgoing(block, index);
        // The new phis are the first in their block.
        for (let phi = func.first(func.target(edge)); func.op(phi) === Op.Phi; phi = func.next(phi)) {
          if (variables.get(phi) === 0) break;
          func.setOperand(phi, func.edgeIndex(edge), held(variables.get(phi)));
        }
      }
    }
  }

  /** What a variable holds before its first store. */
  private zero(type: Type): Value {
    const { func } = this;
    if (!isVector(type)) return func.fromBits(type, 0);
    return new Builder(func).before(func.first(func.entry)).emit(Op.Splat, type, func.fromBits(laneOf(type), 0));
  }
}

/** The block in which a use needs its value: for a phi, the predecessor that the value comes from. */
export function blockOfUse(func: Func, use: Use): Block {
  const user = func.user(use);
  return func.op(user) === Op.Phi ? func.predecessor(func.block(user), func.useIndex(use)) : func.block(user);
}

/** The instruction ahead of which a use needs its value. */
function placeOfUse(func: Func, use: Use): Value {
  return func.op(func.user(use)) === Op.Phi ? func.last(blockOfUse(func, use)) : func.user(use);
}

/**
 * Readies blocks for copying: their values reach the code outside through slots, which are added to `slots`. Copies
 * store to the same slots, so `promoteSlots` afterwards merges the versions wherever they meet.
 */
export function routeThroughSlots(
  func: Func,
  blocks: readonly Block[],
  contains: (block: Block) => boolean,
  slots: Value[],
): void {
  const builder = new Builder(func);
  for (const block of blocks) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      let slot = NONE;
      for (let use = func.firstUse(value), next = use; use !== NO_USE; use = next) {
        next = func.nextUse(use);
        if (contains(blockOfUse(func, use))) continue;
        slot ||= builder.slot(func.type(value), 1);
        func.setUse(use, builder.before(placeOfUse(func, use)).load(func.type(value), slot));
      }
      if (slot === NONE) continue;
      slots.push(slot);
      builder.before(func.op(value) === Op.Phi ? func.firstAfterPhis(block) : func.next(value)).store(slot, value);
    }
  }
}
