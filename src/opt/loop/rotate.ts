/**
 * Loop rotation: `while (c) body` becomes `if (c) do body while (c)`. An iteration then takes one branch instead of
 * two, and the preheader runs only if the body does, so that loads and divisions can be hoisted into it.
 */

import { entryEdge, initialOf, latchOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { removeUnreachableBlocks, reopen, sizeOf, splitEdge } from "../edit/flow";
import { normalLoops } from "../edit/loop-form";
import { promoteSlots, routeThroughSlots } from "../edit/ssa";

const LARGEST_HEADER = 24;

export function rotateLoops(func: Func): void {
  const slots: Value[] = [];
  const loops = normalLoops(func).filter((loop) => isTestedAtTop(func, loop));
  for (const loop of loops) rotate(func, loop, slots);
  if (loops.length === 0) return;
  removeUnreachableBlocks(func);
  promoteSlots(func, slots);
}

function isTestedAtTop(func: Func, loop: Loop): boolean {
  const { header } = loop;
  if (func.op(func.last(header)) !== Op.Branch || func.successorCount(latchOf(func, loop)) > 1) return false;
  if (loop.contains(func.successor(header, 0)) === loop.contains(func.successor(header, 1))) return false;
  return sizeOf(func, [header], LARGEST_HEADER) <= LARGEST_HEADER;
}

function rotate(func: Func, loop: Loop, slots: Value[]): void {
  const { header } = loop;
  const onward = func.outgoing(header, loop.contains(func.successor(header, 0)) ? 0 : 1);
  const body = func.predecessorCount(func.target(onward)) === 1 ? func.target(onward) : splitEdge(func, onward);
  func.setBlockPosition(body, func.blockPosition(header));
  func.addMarks(body, func.marks(header));
  routeThroughSlots(func, [header], (block) => block === header, slots);

  const copier = new Copier(func);
  for (const phi of func.phis(header)) copier.bind(phi, initialOf(func, loop, phi));
  const preheader = func.source(entryEdge(func, loop));
  reopen(copier.builder, preheader);
  for (const departure of copier.copyRegion([header], preheader).departures) copier.connect(departure);
}
