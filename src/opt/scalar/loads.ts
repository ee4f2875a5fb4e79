/**
 * Redundant load removal. A load takes its value from a dominating load or store of the same address, from a `Clear`,
 * or from a read-only global. Calls that only read memory are shared in the same way.
 */

import { mayWrite, mayWriteInputsOf, writesMemory } from "../../analysis/alias";
import { type Dominators, dominatorsOf } from "../../analysis/dominators";
import { effectsOf } from "../../analysis/effects";
import { accessedType, isAlwaysInBounds, rootOf } from "../../analysis/pointers";
import { Scoped } from "../../analysis/scoped";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { ints, Table } from "../../ir/memory";
import { initialBits } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { ValueSet } from "../edit/value-set";

/** How many earlier accesses of an address, and how many blocks and writes since then, one look-up examines. */
const MOST_CANDIDATES = 48;
const SEARCH_BUDGET = 160;

export function removeRedundantLoads(func: Func): void {
  new LoadRemoval(func).run();
}

class LoadRemoval {
  private readonly dominators: Dominators;
  /** Equal addresses and calls. Replaced loads make more of them equal as the walk goes on. */
  private readonly seen: ValueSet;
  /** The latest access of each address, and for each access the one before it. */
  private readonly latest: Scoped<Value, Value>;
  private readonly earlier: Table<Value, Value>;
  /** The writes of a block form a list from its end. Each instruction points into that list. */
  private readonly lastWrite: Int32Array;
  private readonly writeBefore: Table<Value, Value>;
  private readonly visits: Int32Array;
  private search = 0;

  constructor(private readonly func: Func) {
    this.dominators = dominatorsOf(func);
    this.seen = new ValueSet(func);
    this.latest = new Scoped(this.dominators, func.valueLimit);
    this.earlier = new Table(func.valueLimit);
    this.lastWrite = ints(func.blockLimit);
    this.writeBefore = new Table(func.valueLimit);
    this.visits = ints(func.blockLimit);
  }

  run(): void {
    const { func } = this;
    this.listWrites();
    for (const block of this.dominators.preorder) {
      this.latest.enter(block);
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        const op = func.op(value);
        if (op === Op.Load) this.visitLoad(value);
        else if (op === Op.Store) this.visitStore(value);
        else if (op === Op.Clear) this.remember(value);
        else if (op === Op.Index) this.share(value, false);
        else if (op === Op.Call && effectsOf(func.callee(value)).isReadOnly) this.share(value, true);
      }
    }
  }

  private listWrites(): void {
    const { func } = this;
    for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
      let write = NONE;
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        if (func.op(value) < Op.Load) continue;
        this.writeBefore.set(value, write);
        if (writesMemory(func, value)) write = value;
      }
      this.lastWrite[block] = write;
    }
  }

  private remember(access: Value): void {
    this.earlier.set(access, this.latest.get(this.func.lhs(access)));
    this.latest.set(this.func.lhs(access), access);
  }

  private visitLoad(load: Value): void {
    const known = this.constantAt(load) || this.heldBy(load);
    if (known === NONE) this.remember(load);
    else this.func.replace(load, known);
  }

  /** Storing what is already there changes nothing. */
  private visitStore(store: Value): void {
    const stored = this.func.rhs(store);
    const mayBeThere = this.func.op(stored) === Op.Load || this.func.isConstant(stored);
    if (mayBeThere && this.heldBy(store) === stored) this.func.remove(store);
    else this.remember(store);
  }

  private share(value: Value, readsMemory: boolean): void {
    const { func } = this;
    const found = this.seen.findOrAdd(value);
    if (found === value) return;
    const isAvailable = this.dominators.dominates(func.block(found), func.block(value));
    if (isAvailable && !(readsMemory && this.isClobbered(found, value))) func.replace(value, found);
    else this.seen.replaceFound(value);
  }

  private constantAt(load: Value): Value {
    const { func } = this;
    const root = rootOf(func, func.lhs(load));
    if (func.op(root) !== Op.Global) return NONE;
    const global = func.module.global(func.imm(root));
    if (!global.readOnly || func.type(load) !== global.element) return NONE;
    if (global.indices.length > 0 && !isAlwaysInBounds(func, load)) return NONE;
    return func.fromBits(global.element, initialBits(global, func.imm(load) / WORD_BYTES));
  }

  /** The value that is in the place of a load or store just before it, or `NONE`. */
  private heldBy(access: Value): Value {
    const { func } = this;
    const type = accessedType(func, access);
    const offset = func.imm(access);
    let source = this.latest.get(func.lhs(access));
    for (let left = MOST_CANDIDATES; source !== NONE && left > 0; source = this.earlier.get(source), left--) {
      if (func.op(source) === Op.Clear) {
        const words = func.isInt(func.rhs(source)) ? func.imm(func.rhs(source)) : 0;
        const isCovered = (type === Type.I32 || type === Type.F32) && offset >= 0 && offset < words * WORD_BYTES;
        return isCovered && !this.isClobbered(source, access) ? func.fromBits(type, 0) : NONE;
      }
      if (func.imm(source) !== offset) continue;
      if (accessedType(func, source) !== type || this.isClobbered(source, access)) return NONE;
      return func.op(source) === Op.Store ? func.rhs(source) : source;
    }
    return NONE;
  }

  /** Whether some path from `source` to `reader`, which it dominates, may write what `reader` reads. */
  private isClobbered(source: Value, reader: Value): boolean {
    const { func } = this;
    const home = func.block(source);
    const stop = this.writeBefore.get(source);
    const clobbers = func.op(reader) === Op.Call ? mayWriteInputsOf : mayWrite;
    const pending: Block[] = [];
    this.search++;
    let budget = SEARCH_BUDGET;
    let block: Block | undefined = func.block(reader);
    let write = this.writeBefore.get(reader);
    while (block !== undefined) {
      for (; write !== source && write !== (block === home ? stop : NONE); write = this.writeBefore.get(write)) {
        if (--budget < 0 || clobbers(func, write, reader)) return true;
      }
      for (let index = block === home ? 0 : func.predecessorCount(block); index > 0; index--) {
        const from = func.predecessor(block, index - 1);
        if (--budget < 0) return true;
        if (this.visits[from] !== this.search) pending.push(from);
        this.visits[from] = this.search;
      }
      block = pending.pop();
      write = this.lastWrite[block ?? NO_BLOCK] as Value;
    }
    return false;
  }
}
