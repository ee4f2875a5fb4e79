/** Makes instructions at an insertion point, exactly as asked. The optimizer's `Folder` also simplifies them. */

import { EXTERNS, type Extern } from "./externs";
import type { Func } from "./func";
import { type Block, NO_BLOCK, NO_POSITION, NONE, type Value } from "./ids";
import { Hint, isComparison, Op } from "./opcodes";
import { isVector, Type } from "./types";

export class Builder {
  /** The source position that new instructions get. */
  position = NO_POSITION;
  block = NO_BLOCK;
  private anchor = NONE;

  constructor(readonly func: Func) {}

  /** Goes on at the end of a block that has no terminator yet. */
  atEnd(block: Block): this {
    this.block = block;
    this.anchor = NONE;
    return this;
  }

  /** Goes on just ahead of an instruction, with its source position. */
  before(value: Value): this {
    this.block = this.func.block(value);
    this.anchor = value;
    this.position = this.func.position(value);
    return this;
  }

  /** Any instruction with up to three operands. */
  emit(op: Op, type: Type, first: Value = NONE, second: Value = NONE, third: Value = NONE, imm = 0): Value {
    const func = this.func;
    const count = third !== NONE ? 3 : second !== NONE ? 2 : first !== NONE ? 1 : 0;
    const value = func.create(op, type, count, imm, this.position);
    if (count > 0) func.addOperand(value, first);
    if (count > 1) func.addOperand(value, second);
    if (count > 2) func.addOperand(value, third);
    func.place(value, this.block, this.anchor);
    return value;
  }

  /** Any instruction, with a list of operands. */
  emitList(op: Op, type: Type, operands: readonly Value[], imm = 0): Value {
    const value = this.func.create(op, type, operands.length, imm, this.position);
    for (const operand of operands) this.func.addOperand(value, operand);
    this.func.place(value, this.block, this.anchor);
    return value;
  }

  /** Arithmetic or a comparison. */
  binary(op: Op, lhs: Value, rhs: Value): Value {
    const type = this.func.type(lhs);
    if (!isComparison(op)) return this.emit(op, type, lhs, rhs);
    return this.emit(op, isVector(type) ? Type.VI32 : Type.I1, lhs, rhs);
  }

  /** `binary` with an integer constant on the right. */
  withInt(op: Op, lhs: Value, rhs: number): Value {
    return this.binary(op, lhs, this.intLike(lhs, rhs));
  }

  /** An integer constant of the same type as `model`, in every lane if that is a vector. */
  intLike(model: Value, value: number): Value {
    const type = this.func.type(model);
    return isVector(type) ? this.emit(Op.Splat, type, this.func.int(value)) : this.func.int(value, type);
  }

  /** The opposite of a truth value or mask. */
  not(condition: Value): Value {
    return this.withInt(Op.Xor, condition, this.func.type(condition) === Type.I1 ? 1 : -1);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): Value {
    return this.emit(Op.Select, this.func.type(ifTrue), condition, ifTrue, ifFalse);
  }

  index(base: Value, index: Value, strideBytes: number): Value {
    return this.emit(Op.Index, Type.Ptr, base, index, NONE, strideBytes);
  }

  load(type: Type, address: Value, offset = 0): Value {
    return this.emit(Op.Load, type, address, NONE, NONE, offset);
  }

  store(address: Value, value: Value, offset = 0): Value {
    return this.emit(Op.Store, Type.Void, address, value, NONE, offset);
  }

  /** A frame slot. It goes to the top of the entry block, wherever the builder is. */
  slot(element: Type, count: number): Value {
    const func = this.func;
    const slot = func.create(Op.Slot, Type.Ptr, 0, count, this.position);
    func.setAux(slot, element);
    func.place(slot, func.entry, func.first(func.entry));
    return slot;
  }

  /** A phi at the top of `block`. Inputs for edges that do not exist yet are added with `Func.addOperand`. */
  phi(block: Block, type: Type, inputs: readonly Value[] = []): Value {
    const func = this.func;
    const phi = func.create(Op.Phi, type, Math.max(2, func.predecessorCount(block)), 0, this.position);
    for (const input of inputs) func.addOperand(phi, input);
    func.place(phi, block, func.first(block));
    return phi;
  }

  call(callee: Func, args: readonly Value[]): Value {
    return this.emitList(Op.Call, callee.result, args, callee.id);
  }

  callExtern(extern: Extern, args: readonly Value[]): Value {
    return this.emitList(Op.CallExtern, EXTERNS[extern].result, args, extern);
  }

  jump(to: Block): void {
    this.emit(Op.Jump, Type.Void);
    this.func.addEdge(this.block, to);
  }

  branch(condition: Value, ifTrue: Block, ifFalse: Block, hint: Hint = Hint.Unknown): void {
    this.emit(Op.Branch, Type.Void, condition, NONE, NONE, hint);
    this.func.addEdge(this.block, ifTrue);
    this.func.addEdge(this.block, ifFalse);
  }

  return(value: Value = NONE): void {
    this.emit(Op.Return, Type.Void, value);
  }
}
