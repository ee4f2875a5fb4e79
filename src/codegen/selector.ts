/**
 * What instruction selection works with: the registers of values, constants, and the tests that say when a value may
 * be folded into its user. Selection runs backward and on demand: an instruction without an effect gets code only if
 * a later one has asked for its register, so folding one is simply not asking.
 */

import { COPY, NO_REGISTER } from "../../asm-core/machine-format";
import type { Loop } from "../analysis/loops";
import type { Func } from "../ir/func";
import { type Block, NO_USE, NONE, type Value } from "../ir/ids";
import { ints, Table } from "../ir/memory";
import { Op } from "../ir/opcodes";
import { isVector, type Type } from "../ir/types";
import type { MachineBlocks } from "./blocks";
import { Calls, isCall } from "./calls";
import { Area, type Code } from "./code";
import { Locals } from "./frame";
import type { Machine } from "./machine";
import type { Program } from "./program";
import type { Symbols } from "./symbols";

/** A constant is hoisted out of a loop nest if its use runs at least this many times per entry. */
const WORTH_HOISTING = 0.9;
/** The same for a target with more registers than this. Its constants also tend to take two instructions. */
const WORTH_HOISTING_WITH_ROOM = 0.1;
const FEW_REGISTERS = 32;
/** How many rows apart two instructions may be and still share a temporary. */
const SHARING_DISTANCE = 24;
/** How many users of a value a question about all of them looks at. */
const USERS_CONSIDERED = 6;

interface HoistedConstant {
  register: number;
  value: Value;
  type: Type;
}

export class Selector {
  readonly machine: Machine;
  readonly code: Code;
  readonly symbols: Symbols;
  readonly locals: Locals;
  readonly calls: Calls;
  /** By row, for the scheduler: the load or store that it does, if that is known. */
  readonly accesses = new Table<number, Value>(0);
  /** The instruction being selected. */
  root = NONE;
  /** The first row of the root, and the first that no call or block boundary separates from it. */
  private rootStart = 0;
  private shareBarrier = 0;
  /** By key of `share`: one more than its row. */
  private readonly sharedRows: Table<Value>;

  private readonly registers: Int32Array;
  /** By instruction: two have the same number if they share a block and nothing between them writes memory. */
  readonly epochs: Int32Array;
  private loop: Loop | undefined = undefined;
  private hoists = false;
  private hoisted: HoistedConstant[] = [];
  /** By 2 × constant, plus 1 for a vector of it: its register in the current loop nest. */
  private readonly hoistedRegisters: Table<number>;

  constructor(
    program: Program,
    readonly func: Func,
    readonly blocks: MachineBlocks,
  ) {
    this.machine = program.machine;
    this.code = program.code;
    this.symbols = program.symbols;
    this.locals = new Locals(func, program.machine);
    this.calls = new Calls(program, this);
    this.registers = ints(func.valueLimit);
    this.sharedRows = new Table(func.valueLimit);
    this.epochs = ints(func.valueLimit);
    this.hoistedRegisters = new Table(blocks.regionCount > 1 ? 2 * func.valueLimit : 0);
  }

  // For targets

  /** A register that holds the value. It may emit code, and must not be written. */
  use(value: Value): number {
    const func = this.func;
    if (this.isRecomputed(value)) {
      return this.constant(func.op(value) === Op.Splat ? func.lhs(value) : value, func.type(value));
    }
    return this.define(value);
  }

  /** The register that an instruction must leave its result in. */
  define(value: Value): number {
    this.registers[value] ||= this.temporary(this.func.type(value));
    return this.registers[value];
  }

  temporary(type: Type): number {
    return this.code.newRegister(this.machine.kindOf(type));
  }

  /** Like `use`, for a constant. If `type` is a vector's, the register has it in each lane. */
  constant(value: Value, type: Type): number {
    const key = 2 * value + (isVector(type) ? 1 : 0);
    if (this.hoistedRegisters.get(key) !== 0) return this.hoistedRegisters.get(key);
    const register = this.temporary(type);
    if (!this.hoists) {
      const first = this.code.rowCount;
      this.materialize(register, value, type);
      return isVector(type) ? register : this.share(value, first);
    }
    this.hoistedRegisters.set(key, register);
    this.hoisted.push({ register, value, type });
    return register;
  }

  /**
   * Takes the rows from `first` on, which have just made a temporary from nothing but `key` (its sign extension, say),
   * and returns the register to use. If a nearby later instruction made the same, it gets this one instead.
   */
  share(key: Value, first: number): number {
    const code = this.code;
    const row = code.rowCount - 1;
    const later = this.sharedRows.get(key) - 1;
    if (row === first) this.sharedRows.set(key, row + 1);
    if (row !== first || later < Math.max(this.shareBarrier, row - SHARING_DISTANCE)) return code.operand(row, 0);
    const register = code.operand(later, 0);
    if (later >= this.rootStart) {
      this.sharedRows.set(key, later + 1);
      code.retract();
    } else {
      code.setOperand(row, 0, register);
      code.erase(later);
    }
    return register;
  }

  /** Whether `constant` costs nothing here, because it is set up before the loop. */
  get hoistsConstants(): boolean {
    return this.hoists;
  }

  copy(to: number, from: number): void {
    this.code.emit(COPY, this.code.kinds[Math.max(to, from)], to, from);
  }

  /** Puts a value in a given register. */
  move(to: number, value: Value): void {
    const func = this.func;
    if (!this.isRecomputed(value)) this.copy(to, this.define(value));
    else this.materialize(to, func.op(value) === Op.Splat ? func.lhs(value) : value, func.type(value));
  }

  /** Whether `value` is an `op` that nothing else uses and that is no cheaper to compute where it stands. */
  isFoldable(value: Value, op: Op): boolean {
    return this.func.op(value) === op && this.func.hasOneUse(value) && this.isInSameLoop(value);
  }

  /** Whether `value` is a load that nothing else uses, and that would read the same if it were done by the root. */
  isFoldableLoad(value: Value): boolean {
    return (
      this.func.op(value) === Op.Load && this.epochs[value] === this.epochs[this.root] && this.func.hasOneUse(value)
    );
  }

  isInSameOrOuterLoop(value: Value): boolean {
    const home = this.blocks.loops.loopOf(this.func.block(value));
    return home === this.loop || home === undefined || home.contains(this.func.block(this.root));
  }

  isInSameLoop(value: Value): boolean {
    return this.blocks.loops.loopOf(this.func.block(value)) === this.loop;
  }

  /**
   * Whether the sum of a value and a constant can be replaced by its parts in an address. It cannot outside its loop,
   * or if it is the next value of a phi: the old value would have to be kept beside the new one.
   */
  isFoldableStep(step: Value): boolean {
    const func = this.func;
    if (!this.isInSameOrOuterLoop(step)) return false;
    const start = func.lhs(step);
    if (func.op(start) !== Op.Phi) return true;
    for (let index = Math.min(func.operandCount(start), USERS_CONSIDERED) - 1; index >= 0; index--) {
      if (func.operand(start, index) === step) return false;
    }
    return true;
  }

  /** Whether the value has few users and `accepts` each one's opcode. */
  isUsedOnlyBy(value: Value, accepts: (op: Op) => boolean): boolean {
    const func = this.func;
    let count = 0;
    for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
      if (++count > USERS_CONSIDERED || !accepts(func.op(func.user(use)))) return false;
    }
    return true;
  }

  // For the driver

  isDemanded(value: Value): boolean {
    return this.registers[value] !== 0;
  }

  /** Whether the value has no register of its own, but is made again where it is needed. */
  isRecomputed(value: Value): boolean {
    const func = this.func;
    const op = func.op(value);
    if (op > Op.Slot) return op === Op.Splat && func.isConstant(func.lhs(value));
    return op !== Op.Param || this.calls.parameterRegister(value) === NO_REGISTER;
  }

  enterBlock(block: number, source: Block): void {
    const blocks = this.blocks;
    let nest = blocks.region(block);
    while (nest !== 0 && blocks.parentRegion(nest) !== 0) nest = blocks.parentRegion(nest);
    const worth =
      this.machine.convention.allocatable.length > FEW_REGISTERS ? WORTH_HOISTING_WITH_ROOM : WORTH_HOISTING;
    this.hoists = nest !== 0 && blocks.frequency(block) >= worth * blocks.frequency(blocks.header(nest) - 1);
    this.shareBarrier = this.code.rowCount;
    this.rootStart = this.code.rowCount;
    this.loop = blocks.loops.loopOf(source);
  }

  enterRoot(value: Value): void {
    const { code, func } = this;
    if (isCall(func.op(value))) this.shareBarrier = code.rowCount;
    this.root = value;
    this.rootStart = code.rowCount;
    code.position = func.position(value);
  }

  /** Emits the constants of the loop nest that has just been selected. */
  emitHoistedConstants(): void {
    for (const { register, value, type } of this.hoisted) {
      this.hoistedRegisters.set(2 * value + (isVector(type) ? 1 : 0), 0);
      this.materialize(register, value, type);
    }
    this.hoisted = [];
  }

  private materialize(register: number, value: Value, type: Type): void {
    const { code, machine } = this;
    if (this.func.op(value) !== Op.Param) {
      machine.materialize(this, register, value, type);
      return;
    }
    const row = code.emit(
      machine.basic.loadArgument(type),
      type,
      register,
      NO_REGISTER,
      machine.convention.stackPointer,
    );
    code.setDisplacement(row, Area.Incoming, this.calls.parameterOffset(value));
  }
}
