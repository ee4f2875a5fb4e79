/**
 * Tidies the control-flow graph: decides constant branches, drops unreachable blocks, joins straight runs of blocks
 * and bypasses empty ones. A loop keeps its preheader and gains no back edge.
 */

import { type Flow, flowOf } from "../../analysis/cfg";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import {
  absorbSuccessor,
  areAlike,
  edgeTaken,
  keepOnlyEdge,
  redirectLike,
  removeUnreachableBlocks,
} from "../edit/flow";

export function simplifyFlow(func: Func): void {
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    const terminator = func.last(block);
    if (func.successorCount(block) > 1 && func.isInt(func.lhs(terminator))) {
      keepOnlyEdge(func, edgeTaken(func, block, func.imm(func.lhs(terminator))));
    }
  }
  const flow = flowOf(func);
  removeUnreachableBlocks(func);
  // Joining runs from the front moves each instruction once. Empty blocks go from the back, so that nests collapse.
  for (const block of flow.order) joinRun(func, block);
  let collapsed = false;
  for (let rank = flow.order.length - 1; rank >= 0; rank--) {
    const block = flow.order[rank];
    if (func.isRemoved(block)) continue;
    if (hasEqualEdges(func, block)) {
      keepOnlyEdge(func, func.outgoing(block, 0));
      if (func.next(func.first(block)) === func.last(block)) dropUnusedTest(func, block);
      collapsed = true;
    }
    if (rank > 0 && canBypass(func, flow, block)) bypass(func, block);
  }
  if (collapsed) for (const block of flow.order) joinRun(func, block);
}

function joinRun(func: Func, block: Block): void {
  while (func.successorCount(block) === 1 && func.predecessorCount(func.successor(block, 0)) === 1) {
    absorbSuccessor(func, block);
  }
}

/** Whether a branch does the same either way. */
function hasEqualEdges(func: Func, block: Block): boolean {
  return func.successorCount(block) === 2 && areAlike(func, func.outgoing(block, 0), func.outgoing(block, 1));
}

function dropUnusedTest(func: Func, block: Block): void {
  const test = func.first(block);
  if (func.op(test) >= Op.Eq && func.op(test) <= Op.FLe && !func.isUsed(test)) func.remove(test);
}

/** Limits the edges that one bypass moves, since a nest of joins would move the same ones again at every level. */
const MOST_EDGES = 8;

function canBypass(func: Func, flow: Flow, block: Block): boolean {
  if (func.op(func.first(block)) !== Op.Jump || func.predecessorCount(block) > MOST_EDGES) return false;
  const to = func.successor(block, 0);
  if (flow.rank(to) <= flow.rank(block)) return to !== block && func.predecessorCount(block) === 1;
  return !flow.isHeader(to);
}

function bypass(func: Func, block: Block): void {
  while (func.predecessorCount(block) > 0) redirectLike(func, func.incoming(block, 0), func.outgoing(block, 0));
  func.removeBlock(block);
}
