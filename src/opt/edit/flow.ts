/** Edits of the control-flow graph that keep phis right. */

import { flowOf } from "../../analysis/cfg";
import { slotsOf } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";

/** Puts an empty block on an edge. */
export function splitEdge(func: Func, edge: Edge): Block {
  const middle = func.addBlock();
  func.place(func.create(Op.Jump, Type.Void, 0, 0, func.position(func.last(func.source(edge)))), middle, NONE);
  func.reroute(edge, middle);
  return middle;
}

/** Moves `value` and all after it to a new block. The old block is left without a terminator. */
export function splitBefore(func: Func, value: Value): Block {
  const block = func.block(value);
  const rest = func.addBlock();
  moveInstructions(func, value, rest, NONE);
  func.moveOutgoingEdges(block, rest);
  return rest;
}

/** Moves `first` and all after it in its block into `to`, ahead of `before`. */
function moveInstructions(func: Func, first: Value, to: Block, before: Value): void {
  for (let value = first; value !== NONE; ) {
    const next = func.next(value);
    func.place(value, to, before);
    value = next;
  }
}

/** Replaces a block's branch or switch by a jump along one of its edges. */
export function keepOnlyEdge(func: Func, edge: Edge): void {
  const block = func.source(edge);
  const terminator = func.last(block);
  func.removeOutgoingEdges(block, edge);
  func.truncateOperands(terminator, 0);
  func.setOp(terminator, Op.Jump);
  func.setImm(terminator, 0);
}

/** Takes away a block's terminator and edges, and returns a builder that goes on in their place. */
export function reopen<Kind extends Builder>(builder: Kind, block: Block): Kind {
  const { func } = builder;
  builder.position = func.position(func.last(block));
  func.removeOutgoingEdges(block);
  func.remove(func.last(block));
  return builder.atEnd(block);
}

/** The edge that a branch or switch takes when its operand is `constant`. */
export function edgeTaken(func: Func, block: Block, constant: number): Edge {
  if (func.op(func.last(block)) === Op.Branch) return func.outgoing(block, constant !== 0 ? 0 : 1);
  return func.outgoing(block, constant >= 0 && constant + 1 < func.successorCount(block) ? constant + 1 : 0);
}

/** Whether two edges lead to the same block with the same phi inputs. */
export function areAlike(func: Func, first: Edge, second: Edge): boolean {
  if (func.target(first) !== func.target(second)) return false;
  for (let phi = func.first(func.target(first)); func.op(phi) === Op.Phi; phi = func.next(phi)) {
    if (func.phiInput(phi, first) !== func.phiInput(phi, second)) return false;
  }
  return true;
}

/** Sends `edge` to where `model` goes, with the phi inputs that `model` has, each passed through `map`. */
export function redirectLike(func: Func, edge: Edge, model: Edge, map?: (input: Value) => Value): void {
  const to = func.target(model);
  const inputs = func.phis(to);
  for (let index = 0; index < inputs.length; index++) {
    const input = func.phiInput(inputs[index], model);
    inputs[index] = map === undefined ? input : map(input);
  }
  func.redirect(edge, to);
  func.addPhiInputs(to, inputs);
}

/** Leads several edges with one target through a new block, which merges their phi inputs. */
export function funnel(func: Func, edges: readonly Edge[]): Block {
  if (edges.length === 1) return splitEdge(func, edges[0]);
  const to = func.target(edges[0]);
  const phis = func.phis(to);
  const inputs = phis.map((phi) => edges.map((edge) => func.phiInput(phi, edge)));
  const middle = func.addBlock();
  for (const edge of edges) func.redirect(edge, middle);
  const builder = new Builder(func).atEnd(middle);
  builder.position = func.blockPosition(to);
  const merged = inputs.map((values) =>
    values.every((value) => value === values[0]) ? values[0] : builder.phi(middle, func.type(values[0]), values),
  );
  builder.jump(to);
  func.addPhiInputs(to, merged);
  return middle;
}

/** Appends to `block` its only successor, of which it is the only predecessor. */
export function absorbSuccessor(func: Func, block: Block): void {
  const successor = func.successor(block, 0);
  while (func.op(func.first(successor)) === Op.Phi)
    func.replace(func.first(successor), func.lhs(func.first(successor)));
  func.removeOutgoingEdges(block);
  func.remove(func.last(block));
  moveInstructions(func, func.first(successor), block, NONE);
  func.moveOutgoingEdges(successor, block);
  func.removeBlock(successor);
}

export function removeUnreachableBlocks(func: Func): void {
  const flow = flowOf(func);
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    if (!flow.isReachable(block)) func.removeBlock(block);
  }
}

/** The one value other than itself that a phi can take, or `NONE`. */
export function soleInput(func: Func, phi: Value): Value {
  let sole = NONE;
  for (let index = func.operandCount(phi) - 1; index >= 0; index--) {
    const input = func.operand(phi, index);
    if (input === phi || input === sole) continue;
    if (sole !== NONE) return NONE;
    sole = input;
  }
  return sole;
}

/** The number of instructions in some blocks, phis and jumps aside. Counting stops once it is past `limit`. */
export function sizeOf(func: Func, blocks: readonly Block[], limit: number): number {
  let size = 0;
  for (let at = 0; at < blocks.length && size <= limit; at++) {
    for (let value = func.first(blocks[at]); value !== NONE && size <= limit; value = func.next(value)) {
      if (func.op(value) !== Op.Phi && func.op(value) !== Op.Jump) size++;
    }
  }
  return size;
}

/** Moves all of the entry block but its slots to a new block. The entry is left without a terminator. */
export function splitAtStart(func: Func): Block {
  const slots = slotsOf(func);
  const rest = splitBefore(func, func.first(func.entry));
  for (const slot of slots) func.place(slot, func.entry, NONE);
  return rest;
}

/** The `Return` that ends a block, or that its jump leads straight to; else `NONE`. */
export function returnAfter(func: Func, block: Block): Value {
  const last = func.last(block);
  const exit = func.op(last) === Op.Jump ? func.firstAfterPhis(func.successor(block, 0)) : last;
  return func.op(exit) === Op.Return ? exit : NONE;
}
