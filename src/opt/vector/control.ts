/**
 * Widens the control flow of a loop's body. Both sides of every branch run, each under a mask. Inner loops stay loops:
 * one whose test is the same in all lanes keeps it, and any other goes on while some lane is still in it.
 */

import { backEdge, entryEdge, exitsOf, initialOf, nextOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Mark } from "../edit/loop-form";
import type { TargetTraits } from "../traits";
import { widenLoad, widenStore } from "./accesses";
import type { Lanes, Mask, Parts } from "./lanes";
import { Shape } from "./shapes";

export class BodyWidener {
  private readonly func: Func;
  private readonly edgeMasks = new Map<Edge, Mask>();
  private readonly blockMasks = new Map<Block, Mask>();

  constructor(
    private readonly lanes: Lanes,
    private readonly target: TargetTraits,
  ) {
    this.func = lanes.func;
  }

  /** Widens the blocks of a loop that come after its header. `mask` holds the lanes that are in the loop. */
  widenBody(loop: Loop, mask: Mask): void {
    const { shapes } = this.lanes;
    const blocks = loop === shapes.counted.loop ? [loop.header, ...shapes.counted.body] : loop.blocks();
    for (let at = 1; at < blocks.length; at++) {
      const block = blocks[at];
      const owner = shapes.loops.loopOf(block) as Loop;
      if (owner === loop) {
        this.mergePhis(block);
        this.widenBlock(block, shapes.isOnEveryPath(block) ? mask : this.maskInto(block));
        continue;
      }
      const entering = this.maskOn(entryEdge(this.func, owner));
      if (shapes.isDivergent(owner)) this.widenDivergentLoop(owner, entering);
      else this.widenUniformLoop(owner, entering);
      at += owner.blockCount - 1;
    }
  }

  private widenBlock(block: Block, mask: Mask): void {
    const { func, lanes } = this;
    this.blockMasks.set(block, mask);
    for (let value = func.firstAfterPhis(block); value !== func.last(block); value = func.next(value)) {
      const shape = lanes.shapes.of(value);
      lanes.folder.position = func.position(value);
      if (func.op(value) === Op.Store) widenStore(lanes, value, mask);
      else if (func.op(value) === Op.Load && shape === Shape.Varying)
        lanes.vectors.set(value, widenLoad(lanes, value, mask, this.target));
      else if (shape !== Shape.Serial) lanes.compute(value, block, mask);
    }
  }

  /** The lanes that take an edge whose source has been widened. */
  maskOn(edge: Edge): Mask {
    if (this.edgeMasks.has(edge)) return this.edgeMasks.get(edge);
    const { func, lanes } = this;
    const from = func.source(edge);
    const active = this.blockMasks.get(from);
    if (func.successorCount(from) === 1) return active;
    const condition = lanes.partsOf(func.lhs(func.last(from)));
    const taken = func.outgoing(from, 0) === edge ? condition : condition.map((part) => lanes.folder.not(part));
    return active === undefined ? taken : lanes.combine(Op.And, active, taken);
  }

  /** The lanes that run a block that has been widened. */
  maskOf(block: Block): Mask {
    return this.blockMasks.get(block);
  }

  /** The edges into a block, but for those from blocks that are left out of the body. */
  private edgesInto(block: Block): Edge[] {
    const { func } = this;
    const edges = Array.from({ length: func.predecessorCount(block) }, (_, index) => func.incoming(block, index));
    return edges.length === 1 ? edges : edges.filter((edge) => this.blockMasks.has(func.source(edge)));
  }

  private maskInto(block: Block): Mask {
    let union: Mask;
    for (const edge of this.edgesInto(block)) {
      const mask = this.maskOn(edge);
      if (mask === undefined) return undefined;
      union = union === undefined ? mask : this.lanes.combine(Op.Or, union, mask);
    }
    return union;
  }

  private mergePhis(block: Block): void {
    const { func, lanes } = this;
    if (func.op(func.first(block)) !== Op.Phi) return;
    // The first edge needs no mask, so it should be one whose mask is not at hand as that of its block.
    const edges = this.edgesInto(block).sort(
      (one, other) => func.successorCount(func.source(other)) - func.successorCount(func.source(one)),
    );
    const masks = edges.map((edge, at) => (at === 0 ? undefined : this.maskOn(edge)));
    for (const phi of func.phis(block)) {
      if (lanes.shapes.of(phi) !== Shape.Varying) lanes.scalars.set(phi, lanes.scalarOf(func.lhs(phi)));
      else {
        const inputs = edges.map((edge) => lanes.partsOf(func.phiInput(phi, edge)));
        lanes.vectors.set(
          phi,
          inputs.reduce((merged, input, at) => lanes.blend(masks[at], input, merged)),
        );
      }
    }
  }

  /** Starts the copy of an inner loop's header. The function that it returns gives the phis their back-edge inputs. */
  private beginLoop(loop: Loop): [Block, () => void] {
    const { func, lanes } = this;
    const { folder } = lanes;
    const phis = func.phis(loop.header);
    const widened = (phi: Value, input: Value): Parts =>
      lanes.shapes.of(phi) === Shape.Varying ? lanes.partsOf(input) : [lanes.scalarOf(input)];
    const initials = phis.map((phi) => widened(phi, initialOf(func, loop, phi)));
    const header = func.addBlock(func.blockPosition(loop.header));
    func.addMarks(header, Mark.Widened);
    folder.jump(header);
    folder.atEnd(header);
    const copies = initials.map((parts) => parts.map((part) => folder.phi(header, func.type(part), [part])));
    phis.forEach((phi, at) => {
      if (lanes.shapes.of(phi) === Shape.Varying) lanes.vectors.set(phi, copies[at]);
      else lanes.scalars.set(phi, copies[at][0]);
    });
    const nexts = (): Parts => phis.flatMap((phi) => widened(phi, nextOf(func, loop, phi)));
    return [header, () => this.addInputs(copies.flat(), nexts())];
  }

  private addInputs(phis: Parts, inputs: Parts): void {
    for (let at = 0; at < phis.length; at++) this.func.addOperand(phis[at], inputs[at]);
  }

  private widenUniformLoop(loop: Loop, mask: Mask): void {
    const { func, lanes } = this;
    const { folder } = lanes;
    // With no lane active, the test may be of values that the program never meant it for.
    const isEntered = mask === undefined ? func.bool(true) : lanes.isAnySet(mask);
    const [header, close] = this.beginLoop(loop);
    this.widenBlock(loop.header, mask);
    const staysIfTrue = loop.contains(func.successor(loop.header, 0));
    const test = lanes.scalarOf(func.lhs(func.last(loop.header)));
    const [body, after] = [func.addBlock(), func.addBlock()];
    folder.branch(folder.binary(Op.And, staysIfTrue ? test : folder.not(test), isEntered), body, after);
    this.edgeMasks.set(func.outgoing(loop.header, 0), mask).set(func.outgoing(loop.header, 1), mask);
    folder.atEnd(body);
    this.widenBody(loop, mask);
    close();
    folder.jump(header);
    folder.atEnd(after);
  }

  private widenDivergentLoop(loop: Loop, mask: Mask): void {
    const { func, lanes } = this;
    const { folder } = lanes;
    const exits = exitsOf(func, loop);
    const results = this.resultsOf(loop);
    const none = lanes.splatParts(func.int(0));
    const blanks = results.map((value) => lanes.splatParts(func.fromBits(func.type(value), 0)));
    const starts = [mask ?? lanes.splatParts(func.int(-1)), ...exits.map(() => none), ...blanks];
    const [header, close] = this.beginLoop(loop);
    // The lanes still in the loop; those that have left by each exit; and each result as its lane last computed it.
    const carried = starts.map((parts) => parts.map((part) => folder.phi(header, func.type(part), [part])));
    const [active] = carried;
    this.widenBlock(loop.header, active);
    this.widenBody(loop, active);

    const staying = this.maskOn(backEdge(func, loop)) as Parts;
    const left = exits.map((exit, at) => lanes.combine(Op.Or, carried[1 + at], this.maskOn(exit) as Parts));
    const kept = results.map((value, at) =>
      lanes.blend(this.lanesComputing(value, loop), lanes.partsOf(value), carried[1 + exits.length + at]),
    );
    close();
    this.addInputs(carried.flat(), [staying, ...left, ...kept].flat());
    const after = func.addBlock();
    folder.branch(lanes.isAnySet(staying), header, after);
    folder.atEnd(after);
    for (let at = 0; at < exits.length; at++) this.edgeMasks.set(exits[at], exits.length === 1 ? mask : left[at]);
    for (let at = 0; at < results.length; at++) lanes.vectors.set(results[at], kept[at]);
  }

  /**
   * The lanes that may have computed a value in this iteration of `loop`. For one from an inner loop, those are all that
   * entered it: the masks of its blocks tell only of its last iteration.
   */
  private lanesComputing(value: Value, loop: Loop): Mask {
    const block = this.func.block(value);
    const inner = loop.children.find((child) => child.contains(block));
    return inner === undefined ? this.maskOf(block) : this.maskOn(entryEdge(this.func, inner));
  }

  /** The values of a loop that are used after it. */
  private resultsOf(loop: Loop): Value[] {
    const { func } = this;
    const results: Value[] = [];
    for (const block of loop.blocks()) {
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        let use = func.firstUse(value);
        while (use !== NO_USE && loop.contains(func.block(func.user(use)))) use = func.nextUse(use);
        if (use !== NO_USE) results.push(value);
      }
    }
    return results;
  }
}
