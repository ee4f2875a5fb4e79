/** Calls and parameters, by the target's `Convention`. */

import { CallField, FIRST_FLOAT, Field, Kind, NO_REGISTER } from "../../asm-core/machine-format";
import { EXTERNS } from "../ir/externs";
import type { Value } from "../ir/ids";
import { grown, ints } from "../ir/memory";
import { Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import { Area } from "./code";
import type { Machine } from "./machine";
import type { Program } from "./program";
import { addRegister, FLOAT_BYTES, type RegisterSet } from "./registers";
import type { Selector } from "./selector";

export function isCall(op: Op): boolean {
  return op >= Op.Call && op <= Op.CallIndirect;
}

/** Where each argument of a list goes. */
class Placement {
  /** A register, or `NO_REGISTER` and a stack offset. */
  readonly registers: number[] = [];
  readonly offsets: number[] = [];
  floatCount = 0;
  stackBytes = 0;
  private integerCount = 0;

  constructor(private readonly machine: Machine) {}

  add(type: Type): void {
    const { integerArguments, floatArguments, wordBytes, moveBits } = this.machine.convention;
    const kind = this.machine.kindOf(type);
    const overflows = moveBits !== undefined && (type === Type.F64 || this.floatCount === floatArguments.length);
    let register = NO_REGISTER;
    if (kind === Kind.Integer || overflows) {
      if (this.integerCount < integerArguments.length) register = integerArguments[this.integerCount++];
    } else if (this.floatCount < floatArguments.length) register = floatArguments[this.floatCount++];
    this.registers.push(register);
    this.offsets.push(this.stackBytes);
    if (register !== NO_REGISTER) return;
    if (kind === Kind.Vector) this.stackBytes += this.machine.vectorBytes;
    else this.stackBytes += type === Type.F64 ? FLOAT_BYTES : wordBytes;
  }
}

export class Calls {
  /** `CallField` records. */
  records = ints(4 * CallField.Count);
  count = 0;
  /** The most stack that one call's arguments take. */
  outgoingBytes = 0;
  private readonly parameters: Placement;

  constructor(
    private readonly program: Program,
    private readonly selector: Selector,
  ) {
    const { func } = selector;
    this.parameters = new Placement(program.machine);
    for (const parameter of func.params) this.parameters.add(func.type(parameter));
  }

  parameterRegister(parameter: Value): number {
    return this.parameters.registers[this.selector.func.imm(parameter)];
  }

  parameterOffset(parameter: Value): number {
    return this.parameters.offsets[this.selector.func.imm(parameter)];
  }

  resultRegister(type: Type): number {
    const { machine } = this.program;
    return machine.kindOf(type) === Kind.Integer ? machine.convention.integerResult : machine.convention.floatResult;
  }

  /** Parameters on the stack stay there, and are loaded where they are needed. */
  receiveParameters(): void {
    const selector = this.selector;
    for (const parameter of selector.func.params) {
      if (!selector.isDemanded(parameter)) continue;
      const register = this.parameterRegister(parameter);
      const moveBits = this.crossingMove(parameter, register);
      if (moveBits === undefined) selector.copy(selector.define(parameter), register);
      else selector.code.emit(moveBits, selector.func.type(parameter), selector.define(parameter), register);
    }
  }

  /** The opcode to use instead of a copy, if `value` is a float that travels in an integer register. */
  private crossingMove(value: Value, register: number): number | undefined {
    const { machine, func } = this.selector;
    const crosses = register < FIRST_FLOAT && machine.kindOf(func.type(value)) !== Kind.Integer;
    return crosses ? machine.convention.moveBits : undefined;
  }

  /** Calls a function of the C compiler's support library on the operands of `value`. Returns the result's register. */
  callHelper(name: string, value: Value, result: Type): number {
    const { code, machine, symbols } = this.selector;
    const passed = this.passArguments(value, 0);
    const row = code.emit(machine.basic.callForeign ?? machine.basic.call, Type.Void);
    code.set(row, Field.Symbol, symbols.intern(name));
    code.set(row, Field.Immediate, this.addRecord(passed, this.program.callerSaved));
    return this.resultRegister(result);
  }

  select(call: Value): void {
    const { selector, program } = this;
    const { code, func, machine } = selector;
    const op = func.op(call);
    const address = op === Op.CallIndirect ? selector.use(func.lhs(call)) : NO_REGISTER;
    const passed = this.passArguments(call, op === Op.CallIndirect ? 1 : 0);
    const clobbers = op === Op.Call ? program.clobbers[func.imm(call)] : undefined;
    code.set(this.emitCall(call, address), Field.Immediate, this.addRecord(passed, clobbers ?? program.callerSaved));
    const type = func.type(call);
    if (op === Op.CallExtern && machine.takeForeignResult && (selector.isDemanded(call) || type === Type.F32)) {
      machine.takeForeignResult(selector, selector.define(call), type);
    } else if (selector.isDemanded(call)) selector.copy(selector.define(call), this.resultRegister(type));
  }

  private emitCall(call: Value, address: number): number {
    const { code, func, machine, symbols } = this.selector;
    const { basic } = machine;
    if (address !== NO_REGISTER) return code.emit(basic.callIndirect, Type.Void, NO_REGISTER, address);
    const isForeign = func.op(call) === Op.CallExtern;
    const row = code.emit(isForeign ? (basic.callForeign ?? basic.call) : basic.call, Type.Void);
    code.set(row, Field.Symbol, isForeign ? symbols.extern(func.imm(call)) : symbols.func(func.imm(call)));
    return row;
  }

  /** Returns the `Immediate` of a call that reads and overwrites these registers. */
  addRecord(passed: RegisterSet, clobbers: RegisterSet): number {
    const start = this.count * CallField.Count;
    if (start === this.records.length) this.records = grown(this.records, 0);
    this.records[start + CallField.Arguments] = passed.integers;
    this.records[start + CallField.Arguments + 1] = passed.floats;
    this.records[start + CallField.Clobbers] = clobbers.integers;
    this.records[start + CallField.Clobbers + 1] = clobbers.floats;
    return this.count++;
  }

  /** No convention keeps whole vector registers across a call. */
  clobberAllFloats(): void {
    for (let call = 0; call < this.count; call++) this.records[call * CallField.Count + CallField.Clobbers + 1] = -1;
  }

  /** Returns the registers that hold arguments. The stack is filled first, while they are still free. */
  private passArguments(call: Value, first: number): RegisterSet {
    const selector = this.selector;
    const { code, func, machine } = selector;
    const { stackPointer, floatCountRegister, widensStackArguments } = machine.convention;
    const placement = new Placement(machine);
    for (let index = first; index < func.operandCount(call); index++) {
      const argument = func.operand(call, index);
      const type = func.type(argument);
      placement.add(type);
      if (placement.registers[index - first] !== NO_REGISTER) continue;
      const stored = widensStackArguments && type === Type.I32 ? Type.Ptr : type;
      const row = code.emit(machine.basic.store(stored), stored, NO_REGISTER, selector.use(argument), stackPointer);
      code.setDisplacement(row, Area.Outgoing, placement.offsets[index - first]);
    }
    this.outgoingBytes = Math.max(this.outgoingBytes, placement.stackBytes);
    const passed = { integers: 0, floats: 0 };
    for (let index = 0; index < placement.registers.length; index++) {
      if (placement.registers[index] === NO_REGISTER) continue;
      this.passInRegister(placement.registers[index], func.operand(call, first + index));
      addRegister(passed, placement.registers[index]);
    }
    if (floatCountRegister !== undefined && func.op(call) === Op.CallExtern && EXTERNS[func.imm(call)].variadic) {
      selector.move(floatCountRegister, func.int(placement.floatCount));
      addRegister(passed, floatCountRegister);
    }
    return passed;
  }

  private passInRegister(register: number, argument: Value): void {
    const selector = this.selector;
    const moveBits = this.crossingMove(argument, register);
    const bits = selector.func.type(argument) === Type.F64 ? Type.I64 : Type.I32;
    if (moveBits === undefined) selector.move(register, argument);
    else selector.code.emit(moveBits, bits, register, selector.use(argument));
  }
}
