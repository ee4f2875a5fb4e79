/** The register allocator's steps, in order. The host first loads a target, the blocks and the code. */

import { Groups, List } from "../lists";
import { ResultField } from "../machine-format";
import { Ints, Masks, reserve } from "../memory";
import { assignRegisters } from "./assign";
import { coalesce, separateNodes } from "./coalesce";
import { blocks, order, rowCount, rows, slotKinds, unspillable } from "./code";
import { colourGraph } from "./colour";
import { findFramedBlocks, framed, splitAtPrologues } from "./framing";
import { buildInterference, neighbours } from "./interference";
import { limitPressure, shareSlots } from "./intervals";
import { computeLiveness, liveOut } from "./liveness";
import { relievePressure } from "./pressure";
import { forwardReloads } from "./reloads";
import { spill } from "./spill";
import { splitAroundLoops } from "./split";
import { enclosingRegions, measureUsage } from "./usage";

/** From this round on, values are spilled whole and no temporary serves twice, so that the rounds soon end. */
const FIRST_BLUNT_ROUND = 3;

function buildGraph(): void {
  computeLiveness();
  buildInterference();
  separateNodes();
}

/** Evicts each node from the innermost region that holds it, which leaves it in registers in the loops inside. */
function evictionsOf(nodes: List): List {
  const evictions = List.create(2 * nodes.length);
  for (let index = 0; index < nodes.length; index++) {
    // An instruction demands more registers than the target has.
    if (unspillable[nodes[index]]) unreachable();
    evictions.pushPair(nodes[index], max(enclosingRegions[nodes[index]], 0));
  }
  return evictions;
}

function colourOrSpill(isShrinkWrapped: bool): void {
  for (let round = 0; ; round++) {
    buildGraph();
    if (round === 0) coalesce();
    measureUsage();
    let evictions = round === 0 ? relievePressure() : List.create(0);
    if (evictions.length === 0) evictions = evictionsOf(colourGraph(isShrinkWrapped, round === 0));
    if (evictions.length === 0) return;
    if (round < FIRST_BLUNT_ROUND) splitAroundLoops(evictions);
    spill(evictions, round < FIRST_BLUNT_ROUND);
  }
}

function limitGraphSize(): void {
  const evictions = limitPressure();
  if (evictions.length > 0) spill(evictions, false);
}

/** Returns a `ResultField` record. */
export function allocate(): Ints {
  limitGraphSize();
  const isShrinkWrapped = findFramedBlocks();
  if (isShrinkWrapped) {
    computeLiveness();
    splitAtPrologues();
  }
  colourOrSpill(isShrinkWrapped);
  const result = reserve(ResultField.Count);
  changetype<Masks>(result.from(ResultField.Written))[0] = assignRegisters();
  forwardReloads();
  result[ResultField.SpillBytes] = shareSlots();
  result[ResultField.SlotCount] = slotKinds.length;
  findFramedBlocks();
  result[ResultField.Rows] = changetype<i32>(rows);
  result[ResultField.RowCount] = rowCount();
  result[ResultField.Order] = changetype<i32>(order.items);
  result[ResultField.OrderLength] = order.length;
  result[ResultField.Blocks] = changetype<i32>(blocks);
  result[ResultField.Framed] = changetype<i32>(framed);
  return result;
}

/** For inspection: the virtual registers live out of each block. */
export function liveSets(): Groups {
  computeLiveness();
  return liveOut;
}

/** For inspection: the neighbours of each register, leaving out the values that are spilled to bound the graph. */
export function interferenceGraph(): Groups {
  limitGraphSize();
  buildGraph();
  return neighbours;
}
