/** The x86-64 target: x86-64-v3 with the System V calling convention, position independent. */

import { FIRST_FLOAT, Kind } from "../../../asm-core/machine-format";
import { BackEnd } from "../../codegen/emit";
import type { Convention, Machine } from "../../codegen/machine";
import { isFloat, isVector, Type } from "../../ir/types";
import type { Target } from "../target";
import { AVX, type FloatOpcodes } from "./float-opcodes";
import { epilogue, legalize, prologue } from "./legalize";
import { CALL, CALL_INDIRECT, JUMP, LOAD, LOAD_CONSTANT, MOVE, OPCODES, RETURN, STORE } from "./opcodes";
import { floatRegisters, REGISTER_COUNT, Register } from "./registers";
import { materialize, select } from "./select";
import { x86Syntax } from "./syntax";

const VECTOR_BYTES = 32;
const FUTEX_CALL = 202;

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

function kindOf(type: Type): Kind {
  if (isVector(type)) return Kind.Vector;
  return isFloat(type) ? Kind.Float : Kind.Integer;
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
      callIndirect: CALL_INDIRECT,
      return: RETURN,
    },
    convention,
    syntax: x86Syntax(convention.wordBytes),
    vectorBytes,
    kindOf,
    select,
    materialize,
    takeForeignResult(selector, register, type) {
      // Foreign code may leave anything in the upper half.
      if (type === Type.I32) selector.code.emit(MOVE, type, register, Register.Ax);
      else selector.copy(register, selector.calls.resultRegister(type));
    },
    legalize,
    prologue,
    epilogue,
  };
}

const backEnd = new BackEnd(x86Machine(SYSTEM_V, AVX, VECTOR_BYTES));

export const X86_64: Target = {
  traits: {
    pointerBytes: 8,
    vectorBytes: VECTOR_BYTES,
    maskedMemory: true,
    intRegisters: REGISTER_COUNT - 1,
    floatRegisters: REGISTER_COUNT,
    cheapSelect: true,
    scaledAddressing: true,
    portable: false,
    threads: { byDefault: true, futexCall: FUTEX_CALL },
  },
  emit: (module, options) => backEnd.emit(module, options),
};
