/** The x86 targets, both position independent: x86-64-v3 with the System V convention, and i386 with SSE2 and cdecl. */

import { FIRST_FLOAT } from "../../../asm-core/machine-format";
import { machineTarget } from "../../codegen/emit";
import type { Convention, Machine } from "../../codegen/machine";
import { floatRegisters, kindOf } from "../../codegen/registers";
import type { Selector } from "../../codegen/selector";
import { Type } from "../../ir/types";
import type { TargetTraits } from "../../opt/traits";
import type { Target } from "../target";
import { AVX, type FloatOpcodes, SSE } from "./float-opcodes";
import { epilogue, prologue } from "./frames";
import { legalize } from "./legalize";
import { CALL, CALL_INDIRECT, JUMP, LOAD, LOAD_CONSTANT, MOVE, OPCODES, RETURN, STORE } from "./opcodes";
import { CALL_FOREIGN, POP_FLOAT_RESULT } from "./opcodes-32";
import { isWide } from "./operands";
import { REGISTER_COUNT, Register } from "./registers";
import { materialize, select } from "./select";
import { x86Syntax } from "./syntax";

const SYSTEM_V: Convention = {
  wordBytes: 8,
  allocatable: [...Array(Register.Sp).keys(), ...floatRegisters(REGISTER_COUNT)],
  calleeSaved: [Register.Bx, Register.Bp, Register.R12, Register.R13, Register.R14, Register.R15],
  stackPointer: Register.Sp,
  integerArguments: [Register.Di, Register.Si, Register.Dx, Register.Cx, Register.R8, Register.R9],
  floatArguments: floatRegisters(8),
  integerResult: Register.Ax,
  floatResult: FIRST_FLOAT,
  floatCountRegister: Register.Ax,
};

/** The program's own functions return floats in xmm0, where foreign ones use the x87 stack. */
const CDECL: Convention = {
  wordBytes: 4,
  allocatable: [
    Register.Ax,
    Register.Dx,
    Register.Cx,
    Register.Si,
    Register.Di,
    Register.Bx,
    Register.Bp,
    ...floatRegisters(8),
  ],
  calleeSaved: [Register.Si, Register.Di, Register.Bx, Register.Bp],
  stackPointer: Register.Sp,
  integerArguments: [],
  floatArguments: [],
  integerResult: Register.Ax,
  floatResult: FIRST_FLOAT,
};

function takeForeignResult(selector: Selector, register: number, type: Type): void {
  // In 64-bit code, the upper half may hold anything.
  if (type === Type.I32 && isWide(selector)) selector.code.emit(MOVE, type, register, Register.Ax);
  else if (type === Type.F32 && !isWide(selector)) selector.code.emit(POP_FLOAT_RESULT, type, register);
  else selector.copy(register, selector.calls.resultRegister(type));
}

function x86Machine(convention: Convention, floats: FloatOpcodes, vectorBytes: number): Machine {
  const isInteger = (type: Type): boolean => type < Type.F32;
  return {
    opcodes: OPCODES,
    basic: {
      move: (type) => (isInteger(type) ? MOVE : floats.move),
      load: (type) => (isInteger(type) ? LOAD : floats.load),
      loadArgument: (type) => (isInteger(type) ? LOAD_CONSTANT : floats.loadConstant),
      store: (type) => (isInteger(type) ? STORE : floats.store),
      jump: JUMP,
      call: CALL,
      callForeign: convention === CDECL ? CALL_FOREIGN : CALL,
      callIndirect: CALL_INDIRECT,
      return: RETURN,
    },
    convention,
    syntax: x86Syntax(convention.wordBytes),
    vectorBytes,
    kindOf,
    select,
    materialize,
    takeForeignResult,
    legalize,
    prologue,
    epilogue,
  };
}

function x86Target(convention: Convention, floats: FloatOpcodes, traits: TargetTraits): Target {
  return machineTarget(traits, () => x86Machine(convention, floats, traits.vectorBytes));
}

export const X86_64 = x86Target(SYSTEM_V, AVX, {
  pointerBytes: 8,
  vectorBytes: 32,
  maskedMemory: true,
  intRegisters: REGISTER_COUNT - 1,
  floatRegisters: REGISTER_COUNT,
  cheapSelect: true,
  scaledAddressing: true,
  portable: false,
  threads: { byDefault: true, futexCall: 202 },
});

export const I386 = x86Target(CDECL, SSE, {
  pointerBytes: 4,
  vectorBytes: 0,
  maskedMemory: false,
  intRegisters: 7,
  floatRegisters: 8,
  cheapSelect: true,
  scaledAddressing: true,
  portable: false,
});
