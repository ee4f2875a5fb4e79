/** Drives instruction selection over a function, last instruction first, and turns phis into copies on edges. */

import { BlockField, NO_REGISTER } from "../../asm-core/machine-format";
import { type Block, type Edge, NO_POSITION, NONE, type Value } from "../ir/ids";
import { ints } from "../ir/memory";
import { hasEffect, Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import { BlockKind } from "./blocks";
import { isCall } from "./calls";
import { Generic } from "./opcodes";
import type { Selector } from "./selector";

const COPIED = -1;

class FunctionSelection {
  /** By phi, during one edge's copies: how many copies have yet to read it, or `COPIED`. */
  private readonly readers: Int32Array;
  private epoch = 0;
  /** Where the code of the current root starts in the order. */
  private start = 0;

  constructor(private readonly selector: Selector) {
    this.readers = ints(selector.func.valueLimit);
  }

  run(): void {
    const { blocks, code } = this.selector;
    for (let block = blocks.count - 1; block >= 0; block--) {
      // The order is built backward, so for now this is the distance from the end.
      blocks.records[block * BlockField.Count + BlockField.End] = code.length;
      this.selectBlock(block);
      if (block === 0) {
        code.position = NO_POSITION;
        this.selector.calls.receiveParameters();
      }
      this.finishRoot();
    }
    code.reverseFrom(0);
    for (let end: number = BlockField.End; end < blocks.count * BlockField.Count; end += BlockField.Count) {
      blocks.records[end] = code.length - blocks.records[end];
    }
  }

  private finishRoot(): void {
    const { code } = this.selector;
    code.reverseFrom(this.start);
    this.start = code.length;
  }

  private selectBlock(block: number): void {
    const selector = this.selector;
    const { blocks, code, func } = selector;
    const kind = blocks.kind(block);
    const source = kind === BlockKind.Edge ? func.source(blocks.edge(block)) : blocks.body(block);
    selector.enterBlock(block, source);
    code.position = NO_POSITION;
    if (kind === BlockKind.Body) this.selectBody(source);
    else if (kind === BlockKind.Edge) this.takeEdge(blocks.edge(block));
    else {
      selector.emitHoistedConstants();
      code.emit(Generic.Jump, Type.Void);
    }
  }

  private selectBody(block: Block): void {
    const selector = this.selector;
    const { func, epochs } = selector;
    this.epoch++;
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      epochs[value] = this.epoch;
      if (hasEffect(func.op(value))) this.epoch++;
    }
    for (let value = func.last(block); value !== NONE; value = func.previous(value)) {
      const op = func.op(value);
      if (op === Op.Phi) break;
      if (!selector.isDemanded(value) && !hasEffect(op)) continue;
      selector.enterRoot(value);
      if (op === Op.Jump) this.takeEdge(func.outgoing(block, 0));
      else if (op === Op.Return) this.leave(func.operandCount(value) === 0 ? NONE : func.lhs(value));
      else if (isCall(op)) selector.calls.select(value);
      else selector.machine.select(selector, value);
      if ((op === Op.Load || op === Op.Store) && selector.machine.issueWidth) {
        selector.accesses.set(selector.code.rowCount - 1, value);
      }
      this.finishRoot();
    }
  }

  private leave(result: Value): void {
    const { calls, code, func } = this.selector;
    const register = result === NONE ? NO_REGISTER : calls.resultRegister(func.result);
    if (result !== NONE) this.selector.move(register, result);
    code.emit(Generic.Return, Type.Void, register);
  }

  private takeEdge(edge: Edge): void {
    const { blocks, code, func } = this.selector;
    const to = func.target(edge);
    if (blocks.isReturnedOnEdges(to)) {
      const exit = func.last(to);
      const result = func.operandCount(exit) === 0 ? NONE : func.lhs(exit);
      code.position = func.position(exit);
      this.leave(this.isPhiOf(result, to) ? func.phiInput(result, edge) : result);
      return;
    }
    if (func.op(func.first(to)) === Op.Phi) this.copyToPhis(edge, to);
    code.emit(Generic.Jump, Type.Void);
  }

  private isPhiOf(value: Value, block: Block): boolean {
    return this.selector.func.op(value) === Op.Phi && this.selector.func.block(value) === block;
  }

  /** The copies of an edge happen at once: each waits for those that read its phi, and a cycle needs a temporary. */
  private copyToPhis(edge: Edge, to: Block): void {
    const { selector, readers } = this;
    const { func } = selector;
    const first = func.first(to);
    for (let phi = first; func.op(phi) === Op.Phi; phi = func.next(phi)) readers[phi] = 0;
    for (let phi = first; func.op(phi) === Op.Phi; phi = func.next(phi)) {
      const input = func.phiInput(phi, edge);
      if (this.isPhiOf(input, to)) readers[input]++;
    }
    for (let phi = first; func.op(phi) === Op.Phi; phi = func.next(phi)) {
      for (let ready = phi; readers[ready] === 0; ) {
        const input = func.phiInput(ready, edge);
        selector.move(selector.define(ready), input);
        readers[ready] = COPIED;
        if (!this.isPhiOf(input, to)) break;
        readers[input]--;
        ready = input;
      }
    }
    for (let phi = first; func.op(phi) === Op.Phi; phi = func.next(phi)) {
      if (readers[phi] !== COPIED && func.phiInput(phi, edge) !== phi) this.rotate(phi, edge);
    }
  }

  private rotate(first: Value, edge: Edge): void {
    const selector = this.selector;
    const saved = selector.temporary(selector.func.type(first));
    selector.move(saved, first);
    let phi = first;
    do {
      const input = selector.func.phiInput(phi, edge);
      selector.copy(selector.define(phi), input === first ? saved : selector.define(input));
      this.readers[phi] = COPIED;
      phi = input;
    } while (phi !== first);
  }
}

/** Fills `selector.code`, and the ends of `selector.blocks`. */
export function selectInstructions(selector: Selector): void {
  new FunctionSelection(selector).run();
}
