/**
 * The values of one function: one arena row each, with operands in a shared pool and a list of uses per value.
 * Growth replaces the arrays, so none of them leaves this class. `Body` adds blocks, and `Func` the signature.
 */

import { type Block, NO_BLOCK, NO_POSITION, NO_USE, NONE, type Use, type Value } from "./ids";
import { grown, ints } from "./memory";
import { OP_COUNT, Op } from "./opcodes";
import { bitsOfFloat, floatOfBits, Type } from "./types";

enum Row {
  Op,
  Type,
  Block,
  Previous,
  /** For a constant, the next one in its hash bucket. */
  Next,
  Operands,
  OperandCount,
  OperandCapacity,
  FirstUse,
  Imm,
  Aux,
  Position,
  /** The value that was made with the same opcode before this one. */
  Elder,
  Size,
}

enum UseRow {
  Value,
  User,
  Next,
  Previous,
  Size,
}

/** How many rows the arenas start with. Tests lower it so that growth happens all the time. */
export const arenaSettings = { initialRows: 64 };

export class Values {
  /** One more than the largest value id: the size of a side table. */
  valueLimit = 1;
  /** Counts edits, so that callers can tell whether anything changed. */
  revision = 0;

  private rows = ints(arenaSettings.initialRows * Row.Size);
  private uses = ints(arenaSettings.initialRows * 2 * UseRow.Size);
  private useLimit = 1;
  private constantBuckets = ints(16);
  private constantCount = 0;
  /** By opcode, the last value that was made with it. */
  private readonly youngest = ints(OP_COUNT);

  op(value: Value): Op {
    return this.rows[value * Row.Size + Row.Op];
  }

  type(value: Value): Type {
    return this.rows[value * Row.Size + Row.Type];
  }

  imm(value: Value): number {
    return this.rows[value * Row.Size + Row.Imm];
  }

  aux(value: Value): number {
    return this.rows[value * Row.Size + Row.Aux];
  }

  position(value: Value): number {
    return this.rows[value * Row.Size + Row.Position];
  }

  /** `NO_BLOCK` for constants, parameters and instructions that are not placed. */
  block(value: Value): Block {
    return this.rows[value * Row.Size + Row.Block] as Block;
  }

  /** The next instruction of the same block, or `NONE`. */
  next(value: Value): Value {
    return this.rows[value * Row.Size + Row.Next] as Value;
  }

  previous(value: Value): Value {
    return this.rows[value * Row.Size + Row.Previous] as Value;
  }

  /** `valuesWith` does not find a value by its new opcode. */
  setOp(value: Value, op: Op.Jump | Op.Dead): void {
    this.rows[value * Row.Size + Row.Op] = op;
    this.revision++;
  }

  setType(value: Value, type: Type): void {
    this.rows[value * Row.Size + Row.Type] = type;
  }

  setImm(value: Value, imm: number): void {
    this.rows[value * Row.Size + Row.Imm] = imm;
    this.revision++;
  }

  setAux(value: Value, aux: number): void {
    this.rows[value * Row.Size + Row.Aux] = aux;
  }

  /** Puts an instruction between two neighbours in a block. Either may be `NONE`. */
  protected link(value: Value, block: Block, previous: Value, next: Value): void {
    const rows = this.rows;
    const row = value * Row.Size;
    rows[row + Row.Block] = block;
    rows[row + Row.Previous] = previous;
    rows[row + Row.Next] = next;
    if (previous !== NONE) rows[previous * Row.Size + Row.Next] = value;
    if (next !== NONE) rows[next * Row.Size + Row.Previous] = value;
    this.revision++;
  }

  /** Undoes `link`, but the instruction goes on naming its neighbours. */
  protected unlink(value: Value, previous: Value, next: Value): void {
    const rows = this.rows;
    rows[value * Row.Size + Row.Block] = NO_BLOCK;
    if (previous !== NONE) rows[previous * Row.Size + Row.Next] = next;
    if (next !== NONE) rows[next * Row.Size + Row.Previous] = previous;
  }

  /** A value in no block, with room for `capacity` operands but none yet. */
  create(op: Op, type: Type, capacity: number, imm: number, position: number): Value {
    const value = this.valueLimit++ as Value;
    const row = value * Row.Size;
    if (row + Row.Size > this.rows.length) this.rows = grown(this.rows, row + Row.Size);
    const rows = this.rows;
    rows[row + Row.Op] = op;
    rows[row + Row.Type] = type;
    rows[row + Row.Operands] = this.reserveUses(capacity);
    rows[row + Row.OperandCapacity] = capacity;
    rows[row + Row.Imm] = imm;
    rows[row + Row.Position] = position;
    rows[row + Row.Elder] = this.youngest[op];
    this.youngest[op] = value;
    return value;
  }

  /** A snapshot of the values that have an opcode, oldest first, found without a look at any others. */
  valuesWith(op: Op): Value[] {
    const rows = this.rows;
    const values: Value[] = [];
    for (let value = this.youngest[op]; value !== NONE; value = rows[value * Row.Size + Row.Elder]) {
      if (rows[value * Row.Size + Row.Op] === op) values.push(value as Value);
    }
    return values.reverse();
  }

  // Operands

  operandCount(value: Value): number {
    return this.rows[value * Row.Size + Row.OperandCount];
  }

  operand(value: Value, index: number): Value {
    return this.uses[(this.rows[value * Row.Size + Row.Operands] + index) * UseRow.Size] as Value;
  }

  /** A snapshot of the operands. */
  operands(value: Value): Value[] {
    const operands: Value[] = [];
    for (let index = 0; index < this.operandCount(value); index++) operands.push(this.operand(value, index));
    return operands;
  }

  /** Operand 0. */
  lhs(value: Value): Value {
    return this.uses[this.rows[value * Row.Size + Row.Operands] * UseRow.Size] as Value;
  }

  /** Operand 1. */
  rhs(value: Value): Value {
    return this.uses[(this.rows[value * Row.Size + Row.Operands] + 1) * UseRow.Size] as Value;
  }

  setOperand(value: Value, index: number, operand: Value): void {
    this.setUse((this.rows[value * Row.Size + Row.Operands] + index) as Use, operand);
  }

  setOperands(value: Value, lhs: Value, rhs: Value): void {
    this.setOperand(value, 0, lhs);
    this.setOperand(value, 1, rhs);
  }

  addOperand(value: Value, operand: Value): void {
    const rows = this.rows;
    const row = value * Row.Size;
    const count = rows[row + Row.OperandCount];
    if (count === rows[row + Row.OperandCapacity]) this.relocateOperands(value, count * 2 + 1);
    rows[row + Row.OperandCount] = count + 1;
    const use = (rows[row + Row.Operands] + count) as Use;
    this.uses[use * UseRow.Size + UseRow.User] = value;
    this.attach(use, operand);
    this.revision++;
  }

  /** Drops all but the first `count` operands. */
  truncateOperands(value: Value, count: number): void {
    const row = value * Row.Size;
    const first = this.rows[row + Row.Operands];
    for (let index = this.rows[row + Row.OperandCount] - 1; index >= count; index--) {
      this.detach((first + index) as Use);
    }
    this.rows[row + Row.OperandCount] = count;
    this.revision++;
  }

  private reserveUses(count: number): number {
    this.useLimit += count;
    if (this.useLimit * UseRow.Size > this.uses.length) this.uses = grown(this.uses, this.useLimit * UseRow.Size);
    return this.useLimit - count;
  }

  private relocateOperands(value: Value, capacity: number): void {
    const from = this.rows[value * Row.Size + Row.Operands];
    const to = this.reserveUses(capacity);
    for (let index = 0; index < this.operandCount(value); index++) {
      this.detach((from + index) as Use);
      this.uses[(to + index) * UseRow.Size + UseRow.User] = value;
      this.attach((to + index) as Use, this.uses[(from + index) * UseRow.Size] as Value);
    }
    this.rows[value * Row.Size + Row.Operands] = to;
    this.rows[value * Row.Size + Row.OperandCapacity] = capacity;
  }

  // Uses

  firstUse(value: Value): Use {
    return this.rows[value * Row.Size + Row.FirstUse] as Use;
  }

  nextUse(use: Use): Use {
    return this.uses[use * UseRow.Size + UseRow.Next] as Use;
  }

  user(use: Use): Value {
    return this.uses[use * UseRow.Size + UseRow.User] as Value;
  }

  /** Which of its user's operands this is. */
  useIndex(use: Use): number {
    return use - this.rows[this.user(use) * Row.Size + Row.Operands];
  }

  isUsed(value: Value): boolean {
    return this.rows[value * Row.Size + Row.FirstUse] !== NO_USE;
  }

  hasOneUse(value: Value): boolean {
    const use = this.firstUse(value);
    return use !== NO_USE && this.nextUse(use) === NO_USE;
  }

  /** A snapshot that stays valid while the users are edited. A user appears once for each of its uses. */
  users(value: Value): Value[] {
    const users: Value[] = [];
    for (let use = this.firstUse(value); use !== NO_USE; use = this.nextUse(use)) users.push(this.user(use));
    return users;
  }

  setUse(use: Use, operand: Value): void {
    if (this.uses[use * UseRow.Size] === operand) return;
    this.detach(use);
    this.attach(use, operand);
    this.revision++;
  }

  replaceUses(value: Value, replacement: Value): void {
    if (value === replacement) return;
    for (let use = this.firstUse(value); use !== NO_USE; use = this.firstUse(value)) this.setUse(use, replacement);
  }

  private attach(use: Use, operand: Value): void {
    const uses = this.uses;
    const head = this.rows[operand * Row.Size + Row.FirstUse];
    uses[use * UseRow.Size + UseRow.Value] = operand;
    uses[use * UseRow.Size + UseRow.Next] = head;
    uses[use * UseRow.Size + UseRow.Previous] = NO_USE;
    uses[head * UseRow.Size + UseRow.Previous] = use; // With no head, this lands in the unused row.
    this.rows[operand * Row.Size + Row.FirstUse] = use;
  }

  private detach(use: Use): void {
    const uses = this.uses;
    const next = uses[use * UseRow.Size + UseRow.Next];
    const previous = uses[use * UseRow.Size + UseRow.Previous];
    uses[next * UseRow.Size + UseRow.Previous] = previous;
    if (previous !== NO_USE) uses[previous * UseRow.Size + UseRow.Next] = next;
    else this.rows[uses[use * UseRow.Size] * Row.Size + Row.FirstUse] = next;
  }

  // Constants. Each exists once, so equal constants are the same value.

  constant(op: Op, type: Type, imm: number): Value {
    const rows = this.rows;
    let value = this.constantBuckets[this.bucketOf(imm)] as Value;
    for (; value !== NONE; value = rows[value * Row.Size + Row.Next] as Value) {
      const row = value * Row.Size;
      if (rows[row + Row.Imm] === imm && rows[row + Row.Op] === op && rows[row + Row.Type] === type) return value;
    }
    if (++this.constantCount > this.constantBuckets.length) this.rehashConstants();
    value = this.create(op, type, 0, imm, NO_POSITION);
    this.addToBucket(value);
    return value;
  }

  int(value: number, type: Type = Type.I32): Value {
    return this.constant(Op.Int, type, value | 0);
  }

  bool(value: boolean): Value {
    return this.constant(Op.Int, Type.I1, value ? 1 : 0);
  }

  float(value: number): Value {
    return this.constant(Op.Float, Type.F32, bitsOfFloat(value));
  }

  /** The constant of a scalar type that has these bits. */
  fromBits(type: Type, bits: number): Value {
    return this.constant(type === Type.F32 ? Op.Float : Op.Int, type, bits);
  }

  globalAddress(globalId: number): Value {
    return this.constant(Op.Global, Type.Ptr, globalId);
  }

  isInt(value: Value): boolean {
    return this.rows[value * Row.Size + Row.Op] === Op.Int;
  }

  /** Whether `value` is the integer constant `expected`. */
  isIntOf(value: Value, expected: number): boolean {
    return this.rows[value * Row.Size + Row.Op] === Op.Int && this.rows[value * Row.Size + Row.Imm] === expected;
  }

  /** Whether `value` is a number or an address that is known at compile time. */
  isConstant(value: Value): boolean {
    const op = this.rows[value * Row.Size + Row.Op];
    return op >= Op.Int && op <= Op.FuncAddress;
  }

  floatOf(value: Value): number {
    return floatOfBits(this.imm(value));
  }

  private bucketOf(imm: number): number {
    const mixed = Math.imul(imm, 0x9e3779b1);
    return (mixed ^ (mixed >>> 16)) & (this.constantBuckets.length - 1);
  }

  private addToBucket(value: Value): void {
    const bucket = this.bucketOf(this.imm(value));
    this.rows[value * Row.Size + Row.Next] = this.constantBuckets[bucket];
    this.constantBuckets[bucket] = value;
  }

  private rehashConstants(): void {
    this.constantBuckets = ints(this.constantBuckets.length * 4);
    for (let value = 1 as Value; value < this.valueLimit; value++) {
      if (this.isConstant(value)) this.addToBucket(value);
    }
  }
}
