/**
 * Takes local arrays out of the frame. A small one whose subscripts are all constant is split into scalars. One that
 * always holds the same constants by the time it is read becomes a read-only global.
 */

import { dominatorsOf } from "../../analysis/dominators";
import { effectsOf } from "../../analysis/effects";
import { accessedType, finalUses, isAlwaysInBounds, slotsOf } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { NONE, type Use, type Value } from "../../ir/ids";
import { initialBits } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import { removeUnreachableBlocks } from "../edit/flow";
import { promoteSlots } from "../edit/ssa";
import { addTable } from "../edit/tables";
import { Access, accessOf } from "./references";

const MOST_SPLIT_WORDS = 128;
const MOST_CONSTANT_WORDS = 4096;
/** Each constant array costs a walk through the block that fills it. */
const MOST_CONSTANT_ARRAYS = 32;

export function simplifyLocalArrays(func: Func): void {
  const scalars: Value[] = [];
  let tries = MOST_CONSTANT_ARRAYS;
  for (const slot of slotsOf(func)) {
    if (func.imm(slot) > MOST_CONSTANT_WORDS || !func.isUsed(slot)) continue;
    const uses = finalUses(func, slot);
    const users = uses.map((use) => func.user(use));
    if (func.imm(slot) <= MOST_SPLIT_WORDS && users.every((user) => hasFixedPlace(func, slot, user))) {
      split(func, slot, users, scalars);
    } else if (tries-- > 0) {
      makeConstant(func, slot, uses);
    }
  }
  if (scalars.length === 0) return;
  removeUnreachableBlocks(func);
  promoteSlots(func, scalars);
}

/** The word of `slot` that an address points to, or -1 if that is not constant. */
function wordAt(func: Func, slot: Value, address: Value): number {
  if (address === slot) return 0;
  if (func.op(address) !== Op.Index || func.lhs(address) !== slot || !func.isInt(func.rhs(address))) return -1;
  return (func.imm(func.rhs(address)) * func.imm(address)) / WORD_BYTES;
}

/** Whether an instruction loads or stores a known element of the array, or fills a known part with constants. */
function hasFixedPlace(func: Func, slot: Value, user: Value): boolean {
  const op = func.op(user);
  if (op === Op.Load || op === Op.Store) {
    return func.lhs(user) === slot && isAlwaysInBounds(func, user) && accessedType(func, user) === func.aux(slot);
  }
  if (op !== Op.Clear && op !== Op.Copy) return false;
  const source = func.rhs(user);
  if (op === Op.Copy && (func.op(source) !== Op.Global || !func.module.global(func.imm(source)).readOnly)) return false;
  const start = wordAt(func, slot, func.lhs(user));
  const count = func.operand(user, func.operandCount(user) - 1);
  return start >= 0 && func.isInt(count) && start + func.imm(count) <= func.imm(slot);
}

/** Calls `visit` for each word that a `Clear` or `Copy` with a fixed place writes. */
function forEachFilled(func: Func, slot: Value, fill: Value, visit: (word: number, bits: number) => void): void {
  const start = wordAt(func, slot, func.lhs(fill));
  const count = func.imm(func.operand(fill, func.operandCount(fill) - 1));
  const source = func.op(fill) === Op.Copy ? func.module.global(func.imm(func.rhs(fill))) : undefined;
  for (let at = 0; at < count; at++) visit(start + at, source === undefined ? 0 : initialBits(source, at));
}

/** Gives each element that is ever loaded a slot of its own. Writes to the others go. */
function split(func: Func, slot: Value, users: readonly Value[], scalars: Value[]): void {
  const builder = new Builder(func).before(slot);
  const element = func.aux(slot);
  const parts: Value[] = new Array(func.imm(slot)).fill(NONE);
  for (const user of users) {
    const word = func.imm(user) / WORD_BYTES;
    if (func.op(user) !== Op.Load || parts[word] !== NONE) continue;
    parts[word] = builder.slot(element, 1);
    scalars.push(parts[word]);
  }
  for (const user of users) {
    const isFill = func.op(user) === Op.Clear || func.op(user) === Op.Copy;
    if (isFill) {
      forEachFilled(func, slot, user, (word, bits) => {
        if (parts[word] !== NONE) builder.before(user).store(parts[word], func.fromBits(element, bits));
      });
    }
    const part = isFill ? NONE : parts[func.imm(user) / WORD_BYTES];
    if (part === NONE) {
      func.remove(user);
    } else {
      func.setOperand(user, 0, part);
      func.setImm(user, 0);
    }
  }
  // What still refers to the array are addresses that a removed `Clear` began at.
  for (const address of func.users(slot)) if (!func.isUsed(address)) func.remove(address);
  if (!func.isUsed(slot)) func.remove(slot);
}

function onlyReads(func: Func, use: Use): boolean {
  const user = func.user(use);
  if (func.op(user) !== Op.Call) return accessOf(func, use) === Access.Read;
  const effects = effectsOf(func.callee(user));
  return (effects.writesParams & effects.paramBit(func.useIndex(use))) === 0;
}

/** One block must do all the writing, with constants, ahead of every read. */
function makeConstant(func: Func, slot: Value, uses: readonly Use[]): void {
  const writes = uses.filter((use) => !onlyReads(func, use)).map((use) => func.user(use));
  if (writes.length === 0 || writes.length === uses.length) return;
  const block = func.block(writes[0]);
  const isConstantWrite = (write: Value): boolean =>
    func.block(write) === block &&
    hasFixedPlace(func, slot, write) &&
    (func.op(write) !== Op.Store || func.isConstant(func.rhs(write)));
  if (!writes.every(isConstantWrite)) return;
  const dominators = dominatorsOf(func);
  const users = new Set(uses.map((use) => func.user(use)));
  for (const user of users) if (!dominators.dominates(block, func.block(user))) return;

  const contents = new Int32Array(func.imm(slot));
  const pending = new Set(writes);
  for (let value = func.first(block); pending.size > 0; value = func.next(value)) {
    if (!users.has(value)) continue;
    if (!pending.delete(value)) return;
    if (func.op(value) === Op.Store) contents[func.imm(value) / WORD_BYTES] = func.imm(func.rhs(value));
    else forEachFilled(func, slot, value, (word, bits) => contents.fill(bits, word, word + 1));
  }
  for (const write of writes) func.remove(write);
  func.replace(slot, addTable(func, func.aux(slot), contents));
}
