/**
 * The normal form that loop passes work on: a loop is entered from a preheader that only jumps to the header, has one
 * back edge, and leaves to blocks that nothing outside it leads to.
 */

import { backEdge, exitsOf, preheaderOf } from "../../analysis/inductions";
import { type Loop, type Loops, loopsOf } from "../../analysis/loops";
import { type Func, flowAnalysis } from "../../ir/func";
import { type Block, type Edge, NO_EDGE } from "../../ir/ids";
import { funnel } from "./flow";

/** Loops with more levels than this inside them are left alone, so that a deep nest costs linear time. */
export const TALLEST_NEST = 8;

/** Bits in `Func.marks` of a loop's header. */
export enum Mark {
  /** It only runs the few iterations that a faster copy leaves over, or none at all unless a check fails. */
  Remainder = 1,
  /** A pass has already laid out several iterations side by side. */
  Widened = 2,
  /** Its counter goes from start to end without wrapping. */
  NeverWraps = 4,
}

/** Brings the loops into normal form and returns those that passes may work on, inner ones first. */
export const normalLoops = flowAnalysis((func: Func): readonly Loop[] => {
  for (const loop of loopsOf(func).innerFirst) normalizeHeader(func, loop);
  const loops = loopsOf(func);
  for (const loop of workable(loops)) normalizeExits(func, loops, loop);
  return workable(loopsOf(func));
});

function isWorkable(loop: Loop): boolean {
  return loop.height <= TALLEST_NEST;
}

function workable({ innerFirst, outermost }: Loops): readonly Loop[] {
  return outermost.every(isWorkable) ? innerFirst : innerFirst.filter(isWorkable);
}

function normalizeExits(func: Func, loops: Loops, loop: Loop): void {
  let exits: Map<Block, Edge[]> | undefined;
  for (const edge of exitsOf(func, loop)) {
    if (loops.loopOf(func.source(edge)) !== loop || func.predecessorCount(func.target(edge)) === 1) continue;
    exits ??= new Map();
    const siblings = exits.get(func.target(edge));
    if (siblings === undefined) exits.set(func.target(edge), [edge]);
    else siblings.push(edge);
  }
  if (exits === undefined) return;
  for (const [to, edges] of exits) if (edges.length < func.predecessorCount(to)) funnel(func, edges);
}

function normalizeHeader(func: Func, loop: Loop): void {
  const back = backEdge(func, loop);
  const hasPreheader = back !== NO_EDGE && func.successorCount(preheaderOf(func, loop)) === 1;
  if (hasPreheader && (loop.height === 1 || !isFromInnerLoop(func, loop, back))) return;
  const entries: Edge[] = [];
  const backEdges: Edge[] = [];
  for (let index = 0; index < func.predecessorCount(loop.header); index++) {
    const edge = func.incoming(loop.header, index);
    (loop.contains(func.source(edge)) ? backEdges : entries).push(edge);
  }
  if (entries.length > 1 || func.successorCount(func.source(entries[0])) > 1) funnel(func, entries);
  // A back edge from an inner loop gets a block of its own, which belongs to this loop alone.
  if (backEdges.length > 1 || isFromInnerLoop(func, loop, backEdges[0])) funnel(func, backEdges);
}

function isFromInnerLoop(func: Func, loop: Loop, edge: Edge): boolean {
  return loop.children.some((inner) => inner.contains(func.source(edge)));
}

/** The pass that does nothing else, for the sake of the analyses that follow it. */
export function normalizeLoops(func: Func): void {
  normalLoops(func);
}
