/**
 * Edits of counted loops. Only the header's phis are seen outside such a loop, so they are its whole state: code ahead
 * of it can do some of its iterations and hand it the state, or do them all and go around it.
 */

import { isRemovableCall } from "../../analysis/effects";
import { alwaysEnds, type CountedLoop, entryEdge, initialOf, nextOf, preheaderOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import type { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { type Block, NO_USE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import type { Copier } from "../edit/copier";
import { reopen, splitEdge } from "../edit/flow";
import { Folder } from "../fold/folder";

/** A builder for code that runs just ahead of a loop. */
export function aheadOf(func: Func, loop: Loop): Folder {
  return new Folder(func).before(func.last(preheaderOf(func, loop)));
}

/** Makes room for control flow ahead of a loop. The builder goes on there; the block returned enters the loop. */
export function openEntry(builder: Builder, loop: Loop): Block {
  const preheader = preheaderOf(builder.func, loop);
  const entrance = splitEdge(builder.func, entryEdge(builder.func, loop));
  reopen(builder, preheader);
  return entrance;
}

/** What the header's phis start as, in their order. */
export function initialState(func: Func, loop: Loop): Value[] {
  return func.phis(loop.header).map((phi) => initialOf(func, loop, phi));
}

export function nextState(func: Func, loop: Loop): Value[] {
  return func.phis(loop.header).map((phi) => nextOf(func, loop, phi));
}

export function setInitial(func: Func, loop: Loop, phi: Value, initial: Value): void {
  func.setOperand(phi, func.edgeIndex(entryEdge(func, loop)), initial);
}

export function setInitialState(func: Func, loop: Loop, state: readonly Value[]): void {
  for (const [index, phi] of func.phis(loop.header).entries()) setInitial(func, loop, phi, state[index]);
}

/** Ends the builder's block with a jump to the code after a loop, as if the loop had left in `state`. */
export function jumpPast(builder: Builder, { loop, exit }: CountedLoop, state: readonly Value[]): void {
  const { func } = builder;
  const join = splitEdge(func, exit);
  builder.jump(join);
  const phis = func.phis(loop.header);
  const merged = phis.map((phi) => builder.phi(join, func.type(phi)));
  // The inputs come afterwards, since `state` may hold the header's phis themselves.
  for (const [index, phi] of phis.entries()) replaceUsesOutside(func, loop, phi, merged[index]);
  for (const [index, phi] of phis.entries()) {
    func.addOperand(merged[index], phi);
    func.addOperand(merged[index], state[index]);
  }
}

/** Lets the open block `from` run a copy of the whole loop in its place. */
export function addVersion(copier: Copier, counted: CountedLoop, from: Block): void {
  const { builder } = copier;
  const [departure] = copier.copyLoop(counted.loop.blocks(), from, initialState(builder.func, counted.loop)).departures;
  const finals = builder.func.phis(counted.loop.header).map((phi) => copier.map(phi));
  jumpPast(builder.atEnd(departure.from), counted, finals);
}

export function replaceUsesOutside(func: Func, loop: Loop, value: Value, replacement: Value): void {
  for (let use = func.firstUse(value), next = use; use !== NO_USE; use = next) {
    next = func.nextUse(use);
    if (!loop.contains(func.block(func.user(use)))) func.setUse(use, replacement);
  }
}

/** Whether a value has a use inside a loop (or else outside it). */
export function hasUse(func: Func, loop: Loop, value: Value, inside: boolean): boolean {
  for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
    if (loop.contains(func.block(func.user(use))) === inside) return true;
  }
  return false;
}

/** Whether each iteration of a loop is sure to end, and changes nothing but the loop's own values. */
export function hasSilentIterations(func: Func, loop: Loop): boolean {
  const isSilent = (value: Value): boolean =>
    func.op(value) === Op.Load || (func.op(value) === Op.Call && isRemovableCall(func, value));
  const innerLoopsEnd = (outer: Loop): boolean =>
    outer.children.every((inner) => alwaysEnds(func, inner) && innerLoopsEnd(inner));
  return memoryInstructions(func, loop.blocks()).every(isSilent) && innerLoopsEnd(loop);
}
