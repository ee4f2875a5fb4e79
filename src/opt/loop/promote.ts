/**
 * Keeps a memory cell in a register while a loop runs: it is loaded before the loop and stored at the exits. Nothing
 * else in the loop may touch the cell, and the new load must not trap. An integer cell that the loop only adds to
 * needs no such load: the loop sums from zero, and the exits add that sum if there is one.
 */

import { mayRead, mayWrite } from "../../analysis/alias";
import { exitsOf, isInvariant, preheaderOf } from "../../analysis/inductions";
import { forEachInLoop, memoryInstructions } from "../../analysis/loop-memory";
import { type Loop, loopsOf } from "../../analysis/loops";
import { accessedType, isAlwaysInBounds, isSamePlace } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { type Edge, NONE, type Value } from "../../ir/ids";
import { Hint, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { reopen, splitEdge } from "../edit/flow";
import { normalLoops } from "../edit/loop-form";
import { promoteSlots } from "../edit/ssa";

const MOST_CELLS = 24;
const MOST_ACCESSES = 400;
const MOST_EXITS = 8;
const STORE_WINDOW = 16;

interface Cell {
  readonly accesses: readonly Value[];
  readonly address: Value;
  readonly offset: number;
  readonly type: Type;
  /** The register holds what the loop has added, not the cell's value. */
  readonly isSum: boolean;
}

export function promoteMemory(func: Func): void {
  // Outer loops go first, so that a cell stays in its register as long as it can. All is planned before any edit.
  const taken = new Set<Value>();
  const plans: { loop: Loop; cells: Cell[]; exits: Edge[] }[] = [];
  for (const loop of normalLoops(func).toReversed()) {
    const cells = findCells(func, loop, taken);
    if (cells.length > 0) plans.push({ loop, cells, exits: exitsOf(func, loop) });
  }
  const slots: Value[] = [];
  const builder = new Builder(func);
  for (const { loop, cells, exits } of plans) {
    for (const cell of cells) slots.push(promote(builder, func.last(preheaderOf(func, loop)), exits, cell));
  }
  promoteSlots(func, slots);
}

function findCells(func: Func, loop: Loop, taken: Set<Value>): Cell[] {
  const cells: Cell[] = [];
  const memory = memoryInstructions(func, loop.blocks());
  if (memory.length > MOST_ACCESSES) return cells;
  const tried = new Set<Value>();
  for (const store of memory) {
    if (func.op(store) !== Op.Store || !isInvariant(func, loop, func.lhs(store))) continue;
    if (taken.has(store) || tried.has(store) || cells.length === MOST_CELLS) continue;
    const isTwin = (value: Value): boolean => func.op(value) <= Op.Store && isSamePlace(func, value, store);
    const accesses = memory.filter(isTwin);
    for (const access of accesses) tried.add(access);
    if (memory.some((other) => !isTwin(other) && (mayWrite(func, other, store) || mayRead(func, other, store))))
      continue;
    const isSum =
      !isAlwaysInBounds(func, store) && !isStoredAhead(func, loop, store) && !isAnyCertain(func, loop, accesses);
    const type = accessedType(func, store);
    if (isSum && !isOnlyAddedTo(func, accesses)) continue;
    if (exitsOf(func, loop).length > MOST_EXITS) return cells;
    for (const access of accesses) taken.add(access);
    cells.push({ accesses, address: func.lhs(store), offset: func.imm(store), type, isSum });
  }
  return cells;
}

/** Whether the preheader ends by storing to the same place, as `c[i][j] = 0` does ahead of a dot product. */
function isStoredAhead(func: Func, loop: Loop, store: Value): boolean {
  let value = func.last(preheaderOf(func, loop));
  for (let left = STORE_WINDOW; left > 0 && value !== NONE; left--, value = func.previous(value)) {
    if (func.op(value) === Op.Store && isSamePlace(func, value, store)) return true;
  }
  return false;
}

function isAnyCertain(func: Func, loop: Loop, accesses: readonly Value[]): boolean {
  let found = false;
  if (!accesses.some((access) => loopsOf(func).loopOf(func.block(access)) === loop)) return false;
  forEachInLoop(func, loop, (value, isCertain) => {
    found ||= isCertain && accesses.includes(value);
  });
  return found;
}

/** Whether the accesses pair up as `cell = cell + x` or `cell = cell - x`, with no other use of the values. */
export function isOnlyAddedTo(func: Func, accesses: readonly Value[]): boolean {
  if (accesses.length % 2 !== 0) return false;
  for (let at = 0; at < accesses.length; at += 2) {
    const load = accesses[at];
    const store = accesses[at + 1];
    if (func.op(load) !== Op.Load || func.op(store) !== Op.Store || func.type(load) !== Type.I32) return false;
    const sum = func.rhs(store);
    const op = func.op(sum);
    const addsToLoad =
      (op === Op.Add || op === Op.Sub) && (func.lhs(sum) === load || (op === Op.Add && func.rhs(sum) === load));
    if (!addsToLoad || !func.hasOneUse(load) || !func.hasOneUse(sum) || func.block(load) !== func.block(store))
      return false;
  }
  return true;
}

function promote(builder: Builder, beforeLoop: Value, exits: readonly Edge[], cell: Cell): Value {
  const { func } = builder;
  const { address, offset, type } = cell;
  const slot = builder.before(beforeLoop).slot(type, 1);
  builder.store(slot, cell.isSum ? func.int(0) : builder.load(type, address, offset));
  for (const access of cell.accesses) {
    func.setOperand(access, 0, slot);
    func.setImm(access, 0);
  }
  for (const exit of exits) {
    const landing = splitEdge(func, exit);
    const held = builder.before(func.last(landing)).load(type, slot);
    let stored = held;
    if (cell.isSum) {
      const onward = func.outgoing(landing, 0);
      const update = splitEdge(func, onward);
      const join = splitEdge(func, func.outgoing(update, 0));
      reopen(builder, landing).branch(builder.withInt(Op.Ne, held, 0), update, join, Hint.Likely);
      stored = builder.binary(Op.Add, builder.before(func.last(update)).load(type, address, offset), held);
    }
    builder.store(address, stored, offset);
  }
  return slot;
}
