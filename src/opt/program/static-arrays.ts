/**
 * Makes the large local arrays of a function static if it never has two activations at once: it is not recursive, and
 * no worker thread can reach it. They then need no stack, can get huge pages, and start as zeros.
 */

import { CallGraph } from "../../analysis/call-graph";
import { rootOf, slotsOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import type { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { mainOf } from "./references";

const FEWEST_WORDS = 1 << 16;
/** Frames reuse the same memory and static arrays do not, so there is a limit on all static data. */
const MOST_STATIC_WORDS = 1 << 28;

export function makeArraysStatic(module: Module): void {
  const owners = module.functions.filter((func) => slotsOf(func).some((slot) => isLarge(func, slot)));
  if (owners.length === 0) return;
  const graph = new CallGraph(module);
  const main = mainOf(module);
  const isShared = findSharedFunctions(module, graph, main);
  let total = module.globals.reduce((sum, { words }) => sum + words, 0);
  for (const func of owners) {
    if (!graph.isReachable(func) || graph.isRecursive(func) || isShared[func.id] !== 0) continue;
    for (const slot of slotsOf(func)) {
      if (!isLarge(func, slot) || total + func.imm(slot) > MOST_STATIC_WORDS) continue;
      total += func.imm(slot);
      if (func === main) removeFirstClear(func, slot);
      const global = module.addGlobal(`${func.name}.array.${module.globalLimit}`, func.aux(slot), func.imm(slot));
      func.replace(slot, func.globalAddress(global.id));
    }
  }
}

function isLarge(func: Func, slot: Value): boolean {
  return func.imm(slot) >= FEWEST_WORDS && (func.aux(slot) === Type.I32 || func.aux(slot) === Type.F32);
}

/** Marks what can be reached from a function whose address is taken. */
function findSharedFunctions(module: Module, graph: CallGraph, main: Func | undefined): Int32Array {
  const isShared = ints(module.functionLimit);
  for (const group of graph.groups.toReversed()) {
    if (!group.some((func) => isShared[func.id] !== 0 || (func !== main && graph.hasUnknownCallers(func)))) continue;
    for (const func of group) {
      isShared[func.id] = 1;
      for (const call of graph.callsIn(func)) isShared[func.imm(call)] = 1;
    }
  }
  return isShared;
}

/** `main`'s entry block runs once, so a `Clear` there that is the first to touch the array finds zeros. */
function removeFirstClear(main: Func, slot: Value): void {
  for (let value = main.first(main.entry); value !== NONE; value = main.next(value)) {
    for (let index = 0; main.op(value) !== Op.Index && index < main.operandCount(value); index++) {
      if (rootOf(main, main.operand(value, index)) !== slot) continue;
      if (main.op(value) === Op.Clear) main.remove(value);
      return;
    }
  }
}
