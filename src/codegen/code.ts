/**
 * The machine instructions of one function: a pool of rows (see `machine-format.ts`), and their order.
 * An instruction that accesses memory has its base in operand 2 and any index in operand 3; it loads into operand 0
 * or stores operand 1.
 */

import {
  COPY,
  FIRST_FLOAT,
  FIRST_VIRTUAL,
  Field,
  Kind,
  NO_REGISTER,
  OPERAND_COUNT,
} from "../../asm-core/machine-format";
import { NO_POSITION } from "../ir/ids";
import { grown, ints } from "../ir/memory";
import { Type } from "../ir/types";
import { Generic } from "./opcodes";

/** As a row's symbol: its offset is from the start of that part of the frame, and its base is the stack pointer. */
export enum Area {
  Outgoing = -1,
  Locals = -2,
  Incoming = -3,
}

export const NO_SYMBOL = 0;

export class Code {
  rows = ints(512 * Field.Count);
  rowCount = 0;
  order = ints(512);
  length = 0;
  /** The `Kind` of each register. */
  kinds = ints(512).fill(Kind.Float, FIRST_FLOAT, FIRST_VIRTUAL);
  registerCount = FIRST_VIRTUAL;
  hasVectors = false;
  /** The source position that new rows get. */
  position = NO_POSITION;

  clear(): void {
    this.rowCount = 0;
    this.length = 0;
    this.registerCount = FIRST_VIRTUAL;
    this.hasVectors = false;
  }

  newRegister(kind: Kind): number {
    if (this.registerCount === this.kinds.length) this.kinds = grown(this.kinds, 0);
    if (kind === Kind.Vector) this.hasVectors = true;
    this.kinds[this.registerCount] = kind;
    return this.registerCount++;
  }

  /** Makes a row and appends it to the order. */
  emit(
    opcode: number,
    type: Type | Kind,
    first = NO_REGISTER,
    second = NO_REGISTER,
    third = NO_REGISTER,
    fourth = NO_REGISTER,
  ): number {
    const row = this.rowCount++;
    const start = row * Field.Count;
    if (start + Field.Count > this.rows.length) this.rows = grown(this.rows, start + Field.Count);
    const rows = this.rows;
    rows[start + Field.Opcode] = opcode;
    rows[start + Field.Operand] = first;
    rows[start + Field.Operand + 1] = second;
    rows[start + Field.Operand + 2] = third;
    rows[start + Field.Operand + 3] = fourth;
    rows[start + Field.Type] = type;
    rows[start + Field.Immediate] = 0;
    rows[start + Field.Offset] = 0;
    rows[start + Field.Symbol] = NO_SYMBOL;
    rows[start + Field.Detail] = 0;
    rows[start + Field.Position] = this.position;
    this.append(row);
    return row;
  }

  emitImmediate(opcode: number, type: Type, first: number, second: number, immediate: number): number {
    const row = this.emit(opcode, type, first, second);
    this.rows[row * Field.Count + Field.Immediate] = immediate;
    return row;
  }

  /** Tells debuggers that the caller's stack pointer is now `depth` bytes above ours. */
  noteStackDepth(depth: number): void {
    this.emitImmediate(Generic.StackDepth, Type.Void, NO_REGISTER, NO_REGISTER, depth);
  }

  /** Appends a row that exists already. */
  append(row: number): void {
    if (this.length === this.order.length) this.order = grown(this.order, 0);
    this.order[this.length++] = row;
  }

  /** Takes the last row out of the order and returns it. */
  retract(): number {
    return this.order[--this.length];
  }

  /** Makes a row that is in the order do nothing: it copies its result onto itself, and the allocator drops it. */
  erase(row: number): void {
    const result = this.operand(row, 0);
    this.rows.fill(0, row * Field.Count, row * Field.Count + Field.Position);
    this.set(row, Field.Opcode, COPY);
    this.set(row, Field.Type, this.kinds[result]);
    for (let index = 0; index < OPERAND_COUNT; index++) this.setOperand(row, index, index < 2 ? result : NO_REGISTER);
  }

  /** Reverses the order from `start` on. */
  reverseFrom(start: number): void {
    const order = this.order;
    for (let low = start, high = this.length - 1; low < high; low++, high--) {
      const row = order[low];
      order[low] = order[high];
      order[high] = row;
    }
  }

  get(row: number, field: Field): number {
    return this.rows[row * Field.Count + field];
  }

  set(row: number, field: Field, value: number): void {
    this.rows[row * Field.Count + field] = value;
  }

  opcode(row: number): number {
    return this.rows[row * Field.Count + Field.Opcode];
  }

  operand(row: number, index: number): number {
    return this.rows[row * Field.Count + Field.Operand + index];
  }

  setOperand(row: number, index: number, register: number): void {
    this.rows[row * Field.Count + Field.Operand + index] = register;
  }

  setDisplacement(row: number, symbol: number, offset: number): void {
    this.rows[row * Field.Count + Field.Symbol] = symbol;
    this.rows[row * Field.Count + Field.Offset] = offset;
  }
}
