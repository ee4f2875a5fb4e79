/**
 * Jump threading: where the edge that a block is entered by decides its branch, that edge gets its own copy of the
 * block, which jumps straight on. This is what an inlined `if (isValid(x))` needs. Loop headers are left alone, since
 * passing one would give the loop a second entry.
 */

import { loopsOf } from "../../analysis/loops";
import { compare } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import type { Block, Edge, Value } from "../../ir/ids";
import { isIntComparison, Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { edgeTaken, funnel, removeUnreachableBlocks, reopen, sizeOf } from "../edit/flow";
import { promoteSlots, routeThroughSlots } from "../edit/ssa";

const LARGEST_BLOCK = 6;

export function threadJumps(func: Func): void {
  const loops = loopsOf(func);
  const slots: Value[] = [];
  const { flowRevision } = func;
  for (const block of loops.order) {
    if (func.predecessorCount(block) < 2 || func.op(func.last(block)) !== Op.Branch || loops.isHeader(block)) continue;
    const decided: Edge[][] = [[], []];
    for (let index = 0; index < func.predecessorCount(block); index++) {
      const outcome = outcomeFrom(func, func.incoming(block, index));
      if (outcome !== undefined) decided[outcome ? 1 : 0].push(func.incoming(block, index));
    }
    if (decided[0].length + decided[1].length === 0 || sizeOf(func, [block], LARGEST_BLOCK) > LARGEST_BLOCK) continue;
    routeThroughSlots(func, [block], (other) => other === block, slots);
    decided.forEach((edges, outcome) => {
      if (edges.length > 0) thread(func, block, funnel(func, edges), edgeTaken(func, block, outcome));
    });
  }
  if (func.flowRevision === flowRevision) return;
  removeUnreachableBlocks(func);
  promoteSlots(func, slots);
}

/** Which way the branch of an edge's target goes after that edge, if that is known. */
function outcomeFrom(func: Func, edge: Edge): boolean | undefined {
  const block = func.target(edge);
  const condition = func.lhs(func.last(block));
  const inputOf = (value: Value): Value =>
    func.op(value) === Op.Phi && func.block(value) === block ? func.phiInput(value, edge) : value;
  if (func.isInt(inputOf(condition))) return func.imm(inputOf(condition)) !== 0;
  if (func.block(condition) !== block) {
    const from = func.source(edge);
    const isRepeated = func.op(func.last(from)) === Op.Branch && func.lhs(func.last(from)) === condition;
    return isRepeated ? func.outgoing(from, 0) === edge : undefined;
  }
  if (!isIntComparison(func.op(condition))) return undefined;
  const lhs = inputOf(func.lhs(condition));
  const rhs = inputOf(func.rhs(condition));
  return func.isInt(lhs) && func.isInt(rhs) ? compare(func.op(condition), func.imm(lhs), func.imm(rhs)) : undefined;
}

/** Makes `from`, which jumps to `block`, do that block's work and go on along `taken`. */
function thread(func: Func, block: Block, from: Block, taken: Edge): void {
  const copier = new Copier(func);
  copier.continueFrom({ edge: func.outgoing(from, 0), from });
  reopen(copier.builder, from);
  copier.copyBody(block);
  copier.connect({ edge: taken, from });
}
