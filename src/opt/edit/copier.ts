/**
 * Copies code within a function or into another, folding as it goes: what is constant in the copy is computed, and
 * blocks that the copy can never reach are left out.
 */

import type { Func } from "../../ir/func";
import { type Block, type Edge, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Folder } from "../fold/folder";
import { edgeTaken } from "./flow";

/** A place where a copy leaves the blocks that were copied. */
export interface Departure {
  /** The original edge. */
  readonly edge: Edge;
  /** The copy's block on that edge. It has no terminator yet. */
  readonly from: Block;
}

export interface Copy {
  /** The block where the copy starts. */
  readonly entry: Block;
  readonly departures: Departure[];
  /** Each copied `Return`: its block, still without a terminator, and its value or `NONE`. */
  readonly returns: { readonly from: Block; readonly value: Value }[];
}

export class Copier {
  readonly builder: Folder;
  /** Sparse, because a copier often copies a small part of a large function. */
  private readonly values = new Map<Value, Value>();

  constructor(
    private readonly source: Func,
    private readonly target: Func = source,
  ) {
    this.builder = new Folder(target);
  }

  /** Makes the copy use `replacement` for `value`. */
  bind(value: Value, replacement: Value): void {
    this.values.set(value, replacement);
  }

  /** What stands for a value in the copy. Within one function, a value that was not copied stands for itself. */
  map(value: Value): Value {
    const { source, target } = this;
    if (!source.isConstant(value)) return this.values.get(value) ?? value;
    if (source === target) return value;
    const bound = source.op(value) === Op.Global ? this.values.get(value) : undefined;
    return bound ?? target.constant(source.op(value), source.type(value), source.imm(value));
  }

  /** Copies an instruction other than a phi or terminator to where `builder` stands. */
  copyInstruction(value: Value): Value {
    const { source, builder } = this;
    const op = source.op(value);
    const count = source.operandCount(value);
    builder.position = source.position(value);
    let copy: Value;
    if (op === Op.Slot) {
      copy = builder.slot(source.aux(value), source.imm(value));
    } else if (count <= 3) {
      const first = count > 0 ? this.map(source.lhs(value)) : NONE;
      const second = count > 1 ? this.map(source.rhs(value)) : NONE;
      const third = count > 2 ? this.map(source.operand(value, 2)) : NONE;
      copy = builder.emit(op, source.type(value), first, second, third, source.imm(value));
    } else {
      const operands = source.operands(value).map(this.map, this);
      copy = builder.emitList(op, source.type(value), operands, source.imm(value));
    }
    this.values.set(value, copy);
    return copy;
  }

  /** Copies all of a block but its phis and terminator. */
  copyBody(block: Block): void {
    const { source } = this;
    const last = source.last(block);
    for (let value = source.firstAfterPhis(block); value !== last; value = source.next(value))
      this.copyInstruction(value);
  }

  /**
   * Copies `blocks`, which must be in an order that follows every forward edge and be entered only at the first.
   * The code goes on at the end of the open block `into`. The caller binds the first block's phis; edges back to that
   * block count as departures. So one call copies one iteration of a loop.
   */
  copyRegion(blocks: readonly Block[], into: Block): Copy {
    const { source } = this;
    const copy: Copy = { entry: into, departures: [], returns: [] };
    const arrivals = new Map<Block, Departure[]>();
    const headers = new Map<Block, Block>();
    for (let at = 1; at < blocks.length; at++) arrivals.set(blocks[at], []);
    const depart = (edge: Edge, from: Block): void => {
      const header = headers.get(source.target(edge));
      if (header !== undefined) this.connect({ edge, from }, header);
      else (arrivals.get(source.target(edge)) ?? copy.departures).push({ edge, from });
    };

    for (const block of blocks) {
      const waiting = arrivals.get(block);
      arrivals.delete(block);
      if (waiting === undefined) this.builder.atEnd(into);
      else if (waiting.length === 0) continue;
      else if (this.isHeader(block, arrivals)) headers.set(block, this.startJoin(block, waiting));
      else if (waiting.length > 1) this.startJoin(block, waiting);
      else this.continueFrom(waiting[0]);
      this.copyBody(block);
      this.copyTerminator(block, copy, depart);
    }
    return copy;
  }

  /** Copies a whole loop as a loop, entered from the open block `into` with `inputs` for its header's phis. */
  copyLoop(blocks: readonly Block[], into: Block, inputs: readonly Value[]): Copy {
    const [original] = blocks;
    const header = this.startBlock(original);
    this.builder.atEnd(into).jump(header);
    this.target.addPhiInputs(header, inputs);
    const { departures, returns } = this.copyRegion(blocks, header);
    for (const departure of departures) {
      if (this.source.target(departure.edge) === original) this.connect(departure, header);
    }
    return {
      entry: header,
      departures: departures.filter(({ edge }) => this.source.target(edge) !== original),
      returns,
    };
  }

  /** The values that a departure brings for the phis of its edge's target. */
  inputsOf({ edge }: Departure): Value[] {
    const { source } = this;
    const inputs = source.phis(source.target(edge));
    for (let index = 0; index < inputs.length; index++) inputs[index] = this.map(source.phiInput(inputs[index], edge));
    return inputs;
  }

  /** Lets a departure jump to a block whose phis match those of its edge's target: by default, that target itself. */
  connect(departure: Departure, to: Block = this.source.target(departure.edge)): void {
    const inputs = this.inputsOf(departure);
    this.builder.atEnd(departure.from).jump(to);
    this.target.addPhiInputs(to, inputs);
  }

  /** Goes on in a departure's own block, with the phis of its target bound to their inputs. */
  continueFrom(departure: Departure): void {
    const inputs = this.inputsOf(departure);
    const { source } = this;
    for (let index = 0, phi = source.first(source.target(departure.edge)); index < inputs.length; index++) {
      this.values.set(phi, inputs[index]);
      phi = source.next(phi);
    }
    this.builder.atEnd(departure.from);
  }

  /** Whether an edge comes to the block from itself or from one that is still to be copied. */
  private isHeader(block: Block, later: Map<Block, Departure[]>): boolean {
    for (let index = 0; index < this.source.predecessorCount(block); index++) {
      const from = this.source.predecessor(block, index);
      if (from === block || later.has(from)) return true;
    }
    return false;
  }

  private startJoin(block: Block, waiting: readonly Departure[]): Block {
    const join = this.startBlock(block);
    for (const departure of waiting) this.connect(departure, join);
    this.builder.atEnd(join);
    return join;
  }

  /** A block with copies of the phis of `block`, still without inputs. */
  private startBlock(block: Block): Block {
    const { source, target } = this;
    const copy = target.addBlock(source.blockPosition(block));
    target.addMarks(copy, source.marks(block));
    for (let phi = source.first(block); source.op(phi) === Op.Phi; phi = source.next(phi)) {
      const twin = target.create(Op.Phi, source.type(phi), source.operandCount(phi), 0, source.position(phi));
      target.place(twin, copy, NONE);
      this.values.set(phi, twin);
    }
    return copy;
  }

  private copyTerminator(block: Block, copy: Copy, depart: (edge: Edge, from: Block) => void): void {
    const { source, target, builder } = this;
    const terminator = source.last(block);
    const op = source.op(terminator);
    const from = builder.block;
    const operand = source.operandCount(terminator) > 0 ? this.map(source.lhs(terminator)) : NONE;
    builder.position = source.position(terminator);
    if (op === Op.Return) copy.returns.push({ from, value: operand });
    else if (op === Op.Jump) depart(source.outgoing(block, 0), from);
    else if (target.isInt(operand)) depart(edgeTaken(source, block, target.imm(operand)), from);
    else {
      builder.emit(op, Type.Void, operand, NONE, NONE, source.imm(terminator));
      for (let index = 0; index < source.successorCount(block); index++) {
        const next = target.addBlock();
        target.addEdge(from, next);
        depart(source.outgoing(block, index), next);
      }
    }
  }
}
