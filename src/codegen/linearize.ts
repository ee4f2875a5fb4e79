/**
 * Turns allocated blocks into the final list of instructions: labels, prologues and epilogues, branches as the layout
 * needs them, and real offsets for everything in the frame.
 */

import { FIRST_SLOT, Field, type Kind, NO_REGISTER, OPERAND_COUNT } from "../../asm-core/machine-format";
import { NO_POSITION } from "../ir/ids";
import { ints } from "../ir/memory";
import { Type } from "../ir/types";
import type { Allocation } from "../wasm/allocator";
import { NO_SYMBOL } from "./code";
import type { Frame } from "./frame";
import { Layout } from "./layout";
import { CodeTrait, Generic } from "./opcodes";
import type { Selector } from "./selector";

const NO_BLOCK = -1;

/** By `Kind`: the type that fills such a register. */
const WHOLE_TYPES = [Type.Ptr, Type.F64, Type.VF32];

class Linearizer {
  private readonly layout: Layout;
  private readonly firstLabel: number;
  /** By block: 1 if it is reached other than by falling into it. */
  private readonly isTarget: Int32Array;
  /** Whether the unwind directives so far describe the inside of the frame. */
  private describesFrame = false;

  constructor(
    private readonly selector: Selector,
    private readonly allocation: Allocation,
    private readonly frame: Frame,
    private readonly unwinds: boolean,
  ) {
    this.layout = new Layout(selector.blocks, allocation);
    this.firstLabel = selector.symbols.newLabels(selector.blocks.count);
    this.isTarget = ints(selector.blocks.count);
  }

  run(): void {
    const { blocks, code, machine } = this.selector;
    const { order } = this.layout;
    for (let place = 0; place < order.length; place++) this.markTargets(order[place], this.blockAt(place + 1));
    code.length = 0;
    // By region: its instructions, until its first block has been aligned.
    const lengths = ints(blocks.regionCount);
    for (const block of order) lengths[blocks.region(block)] += this.layout.end(block) - this.layout.start(block);
    for (let place = 0; place < order.length; place++) {
      const block = order[place];
      const region = blocks.region(block);
      if (region !== 0 && lengths[region] > 0 && blocks.loopOfRegion(region).height === 1) {
        this.directive(machine.syntax.alignLoop?.(lengths[region]) ?? machine.syntax.loopAlignment);
        lengths[region] = 0;
      }
      if (this.isTarget[block]) code.set(code.emit(Generic.Label, Type.Void), Field.Offset, this.firstLabel + block);
      this.emitBlock(block, this.blockAt(place + 1));
    }
  }

  private blockAt(place: number): number {
    return place < this.layout.order.length ? this.layout.order[place] : NO_BLOCK;
  }

  private terminatorOf(block: number): number {
    return this.allocation.order[this.layout.end(block) - 1];
  }

  private markTargets(block: number, next: number): void {
    const { blocks, code, machine } = this.selector;
    const isSwitch = machine.opcodes.has(code.opcode(this.terminatorOf(block)), CodeTrait.Switch);
    for (let index = 0; index < blocks.successorCount(block); index++) {
      const to = this.layout.successor(block, index);
      if (to !== next || isSwitch) this.isTarget[to] = 1;
    }
  }

  private emitBlock(block: number, next: number): void {
    const { code, machine } = this.selector;
    const { layout, frame } = this;
    const { order, framed } = this.allocation;
    if (layout.startsFrame(block)) {
      this.describeFrame(false);
      code.position = NO_POSITION;
      machine.prologue(code, frame);
    }
    this.describeFrame(framed[block] !== 0);
    for (let place = layout.start(block), end = layout.end(block) - 1; place < end; place++) this.emitRow(order[place]);
    const terminator = this.terminatorOf(block);
    const opcode = code.opcode(terminator);
    code.position = code.get(terminator, Field.Position);
    if (opcode === Generic.Jump) this.jump(layout.successor(block, 0), next);
    else if (opcode === Generic.Return) this.leave(block);
    else if (machine.opcodes.has(opcode, CodeTrait.Switch)) this.emitSwitch(block, terminator);
    else this.branch(block, terminator, next);
  }

  private emitRow(row: number): void {
    const { code, machine } = this.selector;
    const { frame } = this;
    code.position = code.get(row, Field.Position);
    if (code.opcode(row) === Generic.Copy) this.lowerCopy(row);
    else if (code.get(row, Field.Symbol) < 0) {
      code.setDisplacement(row, NO_SYMBOL, frame.offsetOf(code.get(row, Field.Symbol)) + code.get(row, Field.Offset));
    }
    for (let index = 0; frame.spillOffset > 0 && index < OPERAND_COUNT; index++) {
      const operand = code.operand(row, index);
      if (operand <= FIRST_SLOT) code.setOperand(row, index, operand - frame.spillOffset);
    }
    machine.legalize(code, row, frame);
  }

  /** Makes the row one of the target's moves, loads or stores. */
  private lowerCopy(row: number): void {
    const { code, machine } = this.selector;
    const kind: Kind = code.get(row, Field.Type);
    const type = WHOLE_TYPES[kind];
    const side = code.operand(row, 0) <= FIRST_SLOT ? 0 : 1;
    const slot = code.operand(row, side);
    code.set(row, Field.Type, type);
    code.set(row, Field.Detail, 0);
    if (slot > FIRST_SLOT) {
      code.set(row, Field.Opcode, machine.basic.move(type));
      return;
    }
    code.set(row, Field.Opcode, side === 0 ? machine.basic.store(type) : machine.basic.load(type));
    code.setOperand(row, side, NO_REGISTER);
    code.setOperand(row, 2, machine.convention.stackPointer);
    code.set(row, Field.Offset, this.frame.spillOffset + FIRST_SLOT - slot);
  }

  private emitBasic(opcode: number, offset: number): void {
    const { code } = this.selector;
    code.set(code.emit(opcode, Type.Void), Field.Offset, offset);
    this.emitRow(code.retract());
  }

  private jump(to: number, next: number): void {
    if (to !== next) this.emitBasic(this.selector.machine.basic.jump, this.firstLabel + to);
  }

  private leave(block: number): void {
    const { code, machine } = this.selector;
    if (this.allocation.framed[block]) machine.epilogue(code, this.frame);
    this.describeFrame(false);
    this.emitBasic(machine.basic.return, 0);
  }

  private branch(block: number, row: number, next: number): void {
    const { blocks, code } = this.selector;
    const ifTrue = this.layout.successor(block, 0);
    const ifFalse = this.layout.successor(block, 1);
    // If neither side follows, the likelier one gets the branch and the other the jump after it.
    const prefersFalse = blocks.frequency(blocks.successor(block, 1)) > blocks.frequency(blocks.successor(block, 0));
    const negates = ifTrue === next || (ifFalse !== next && prefersFalse);
    if (ifTrue !== ifFalse) {
      if (negates) code.set(row, Field.Detail, code.get(row, Field.Detail) ^ 1);
      code.set(row, Field.Offset, this.firstLabel + (negates ? ifFalse : ifTrue));
      this.emitRow(row);
    }
    this.jump(negates ? ifTrue : ifFalse, next);
  }

  private emitSwitch(block: number, row: number): void {
    const { blocks, code, symbols } = this.selector;
    const labels = Array.from(
      { length: blocks.successorCount(block) },
      (_, index) => this.firstLabel + this.layout.successor(block, index),
    );
    code.setDisplacement(row, symbols.jumpTable(labels.slice(1)), labels[0]);
    this.emitRow(row);
  }

  private directive(text: string): void {
    const { code, symbols } = this.selector;
    code.set(code.emit(Generic.Directive, Type.Void), Field.Symbol, symbols.intern(text));
  }

  /** Tells an unwinder where the saved registers are. Framed and unframed code alternate, so each change says it all. */
  private describeFrame(isInside: boolean): void {
    if (!this.unwinds || isInside === this.describesFrame) return;
    const { code, machine } = this.selector;
    const { frame } = this;
    const names = machine.syntax.registerNames(Type.Ptr, undefined);
    this.describesFrame = isInside;
    code.noteStackDepth(isInside ? frame.depth : frame.entryDepth);
    for (const { register, depth } of frame.saved) {
      this.directive(isInside ? `.cfi_offset ${names[register]}, -${depth}` : `.cfi_restore ${names[register]}`);
    }
  }
}

/** Replaces the order of `selector.code`. If `unwinds`, it includes the directives that a backtrace needs. */
export function linearize(selector: Selector, allocation: Allocation, frame: Frame, unwinds: boolean): void {
  new Linearizer(selector, allocation, frame, unwinds).run();
}
