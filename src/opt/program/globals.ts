/**
 * Takes globals out of memory. One that nothing writes becomes a constant, one that nothing reads loses its stores,
 * and a small one that only `main` uses becomes its local. Must be followed by `effects`.
 */

import { finalUses } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { type Global, initialBits, type Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import { promoteLocals } from "../scalar/mem2reg";
import { Access, accessOf, GlobalAccesses, isCalled, mainOf, type Reference } from "./references";

/** An array up to this size may well be split into scalars once it is local. */
const MOST_LOCAL_WORDS = 16;

export function simplifyGlobals(module: Module): void {
  if (module.globals.length === 0) return;
  const main = mainOf(module);
  const runsOnce = main !== undefined && !isCalled(main);
  if (runsOnce) absorbFirstStores(main);
  const accesses = new GlobalAccesses(module);
  let hasNewLocals = false;
  for (const global of module.globals) {
    const references = accesses.references[global.id];
    if (references === undefined) continue;
    const access = accesses.of(global);
    if ((access & Access.Write) === 0) makeConstant(global, references);
    else if (access === Access.Write) removeWrites(references);
    else if (runsOnce && references.length === 1 && references[0].func === main && suitsFrame(global, references[0])) {
      makeLocal(global, references[0]);
      hasNewLocals = true;
    }
  }
  if (runsOnce && hasNewLocals) promoteLocals(main);
}

/** A constant that `main` gives to a scalar before anything can have read it might as well be its initializer. */
function absorbFirstStores(main: Func): void {
  const isTouched = ints(main.module.globalLimit);
  for (let value = main.first(main.entry); value !== NONE && main.op(value) !== Op.Call; value = main.next(value)) {
    for (let index = main.operandCount(value) - 1; index >= 0; index--) {
      if (main.op(main.operand(value, index)) !== Op.Global) continue;
      const global = main.module.global(main.imm(main.operand(value, index)));
      const setsScalar = main.op(value) === Op.Store && main.imm(value) === 0 && global.words === 1;
      if (setsScalar && isTouched[global.id] === 0 && main.isConstant(main.rhs(value))) {
        setInitializer(global, main.imm(main.rhs(value)));
        main.remove(value);
        break;
      }
      isTouched[global.id] = 1;
    }
  }
}

function setInitializer(scalar: Global, bits: number): void {
  scalar.indices.length = scalar.bits.length = 0;
  if (bits === 0) return;
  scalar.indices.push(0);
  scalar.bits.push(bits);
}

function makeConstant(global: Global, references: readonly Reference[]): void {
  global.readOnly = true;
  for (const { func, address } of references) {
    for (const user of func.users(address)) {
      if (func.op(user) !== Op.Load) continue;
      func.replace(user, func.fromBits(func.type(user), initialBits(global, func.imm(user) / WORD_BYTES)));
    }
  }
}

function removeWrites(references: readonly Reference[]): void {
  for (const { func, address } of references) {
    for (const use of finalUses(func, address)) if (accessOf(func, use) === Access.Write) func.remove(func.user(use));
  }
}

/** A one-word global must be a plain scalar, and an array must stay within the function. */
function suitsFrame(global: Global, { func, address }: Reference): boolean {
  if (global.words > MOST_LOCAL_WORDS) return false;
  for (let use = func.firstUse(address); use !== NO_USE; use = func.nextUse(use)) {
    const op = func.op(func.user(use));
    if (op !== Op.Load && op !== Op.Store && op !== Op.Index) return false;
  }
  return true;
}

function makeLocal(global: Global, { func, address }: Reference): void {
  const builder = new Builder(func).before(func.first(func.entry));
  const slot: Value = builder.slot(global.element, global.words);
  for (let word = 0; word < global.words; word++) {
    builder.store(slot, func.fromBits(global.element, initialBits(global, word)), word * WORD_BYTES);
  }
  func.replaceUses(address, slot);
}
