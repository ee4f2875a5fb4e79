/** Calls and parameters, by the target's `Convention`. */

import { CallField, Field, Kind, NO_REGISTER } from "../../asm-core/machine-format";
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
    const { integerArguments, floatArguments, wordBytes } = this.machine.convention;
    const kind = this.machine.kindOf(type);
    let register = NO_REGISTER;
    if (kind === Kind.Integer) {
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
      if (selector.isDemanded(parameter)) selector.copy(selector.define(parameter), this.parameterRegister(parameter));
    }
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
    const { stackPointer, floatCountRegister } = machine.convention;
    const placement = new Placement(machine);
    for (let index = first; index < func.operandCount(call); index++) {
      const argument = func.operand(call, index);
      const type = func.type(argument);
      placement.add(type);
      if (placement.registers[index - first] !== NO_REGISTER) continue;
      const row = code.emit(machine.basic.store(type), type, NO_REGISTER, selector.use(argument), stackPointer);
      code.setDisplacement(row, Area.Outgoing, placement.offsets[index - first]);
    }
    this.outgoingBytes = Math.max(this.outgoingBytes, placement.stackBytes);
    const passed = { integers: 0, floats: 0 };
    for (let index = 0; index < placement.registers.length; index++) {
      if (placement.registers[index] === NO_REGISTER) continue;
      selector.move(placement.registers[index], func.operand(call, first + index));
      addRegister(passed, placement.registers[index]);
    }
    if (floatCountRegister !== undefined && func.op(call) === Op.CallExtern && EXTERNS[func.imm(call)].variadic) {
      selector.move(floatCountRegister, func.int(placement.floatCount));
      addRegister(passed, floatCountRegister);
    }
    return passed;
  }
}
