/**
 * A load of what the iteration before has stored, as in `a[i] = a[i - 1] + x`, takes the value through a phi instead
 * of waiting for memory. Needs rotated loops: the first iteration's load moves to the preheader.
 */

import { mayWrite, writesMemory } from "../../analysis/alias";
import { dominatorsOf } from "../../analysis/dominators";
import { backEdge, latchOf } from "../../analysis/inductions";
import { forEachInLoop, memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import { accessedType } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { isVector, WORD_BYTES } from "../../ir/types";
import { Mark, normalLoops } from "../edit/loop-form";
import { Folder } from "../fold/folder";
import { emitFirstValue, movementOf } from "./steps";

const MOST_ACCESSES = 64;

export function carryStoredValues(func: Func): void {
  for (const loop of normalLoops(func)) {
    if (loop.height > 1 || (func.marks(loop.header) & Mark.Remainder) !== 0) continue;
    const memory = memoryInstructions(func, loop.blocks());
    if (memory.length > MOST_ACCESSES) continue;
    for (const store of memory) {
      const load = func.op(store) === Op.Store ? readerOf(func, loop, store, memory) : undefined;
      if (load !== undefined && isOnlyWriter(func, store, load, memory) && runEveryTime(func, loop, store, load)) {
        carry(func, loop, store, load);
      }
    }
  }
}

/** The load that reads a store's place one iteration later. */
function readerOf(func: Func, loop: Loop, store: Value, memory: readonly Value[]): Value | undefined {
  const address = func.lhs(store);
  const type = accessedType(func, store);
  const isNearby = (each: Value): boolean =>
    func.op(each) === Op.Load && func.lhs(each) === address && func.type(each) === type;
  const step = !isVector(type) && memory.some(isNearby) ? movementOf(func, loop, address) : undefined;
  if (step === undefined || step.scale !== NONE || step.factor === 0) return undefined;
  return memory.find((each) => isNearby(each) && func.imm(each) === func.imm(store) - step.factor * WORD_BYTES);
}

function isOnlyWriter(func: Func, store: Value, load: Value, memory: readonly Value[]): boolean {
  return !memory.some(
    (each) => each !== store && writesMemory(func, each) && (mayWrite(func, each, store) || mayWrite(func, each, load)),
  );
}

function runEveryTime(func: Func, loop: Loop, store: Value, load: Value): boolean {
  let isCertain = false;
  forEachInLoop(func, loop, (value, runs) => {
    isCertain ||= runs && value === load;
  });
  return isCertain && dominatorsOf(func).dominates(func.block(store), latchOf(func, loop));
}

function carry(func: Func, loop: Loop, store: Value, load: Value): void {
  const folder = new Folder(func);
  const first = folder.load(func.type(load), emitFirstValue(folder, loop, func.lhs(load)), func.imm(load));
  const phi = folder.phi(loop.header, func.type(load), [first, first]);
  func.setOperand(phi, func.edgeIndex(backEdge(func, loop)), func.rhs(store));
  func.replace(load, phi);
}
