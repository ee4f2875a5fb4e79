/** Turns allocated rows into instructions that can be encoded, with the scratch register where a constant is too large. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { type Code, NO_SYMBOL } from "../../codegen/code";
import { isVector, Type } from "../../ir/types";
import { appendCombined } from "./combine";
import {
  byteShiftOf,
  bytesOf,
  isAccessOffset,
  isArithmeticImmediate,
  isFloatImmediate,
  isMoveImmediate,
} from "./immediates";
import {
  ADD,
  ArmTrait,
  FLOAT_CONSTANT,
  FLOAT_IMMEDIATE,
  FLOAT_MOVE,
  FLOAT_ZERO,
  FRAME_ADDRESS,
  MOVE_IMMEDIATE,
  MOVE_UPPER_BITS,
  OPCODES,
  SUBTRACT,
} from "./opcodes";
import { Register } from "./registers";
import {
  BLEND,
  BLEND_INTO_MASK,
  BLEND_INTO_SET,
  SPLAT_BYTE,
  SPLAT_INTEGER,
  SPLAT_INVERTED_BYTE,
  VECTOR_MOVE,
} from "./vector-opcodes";

function emitInteger(code: Code, type: Type, register: number, value: number): void {
  if (isMoveImmediate(value, type)) code.emitImmediate(MOVE_IMMEDIATE, type, register, NO_REGISTER, value);
  else {
    // The first instruction also fills the upper word with the sign.
    code.emitImmediate(MOVE_IMMEDIATE, type, register, NO_REGISTER, value < 0 ? value | ~0xffff : value & 0xffff);
    code.emitImmediate(MOVE_UPPER_BITS, type, register, NO_REGISTER, value >>> 16);
  }
}

function emitFloat(code: Code, type: Type, register: number, bits: number): void {
  const byte = bits < 0 && byteShiftOf(bits) < 0 ? ~bits : bits;
  const shift = byteShiftOf(byte);
  if (bits === 0) code.emit(FLOAT_ZERO, type, register);
  else if (isFloatImmediate(bits)) code.emitImmediate(FLOAT_IMMEDIATE, type, register, NO_REGISTER, bits);
  else if (shift >= 0) {
    const opcode = byte === bits ? SPLAT_BYTE : SPLAT_INVERTED_BYTE;
    code.set(code.emitImmediate(opcode, Type.VI32, register, NO_REGISTER, byte >>> shift), Field.Offset, shift);
  } else {
    emitInteger(code, Type.I32, Register.Scratch, bits);
    code.emit(isVector(type) ? SPLAT_INTEGER : FLOAT_MOVE, type, register, Register.Scratch);
  }
}

/** `result` = the stack pointer + `amount`, in one step, so that it can be the stack pointer itself. */
export function emitFromStackPointer(code: Code, result: number, amount: number): void {
  const { immediate, register } = amount < 0 ? SUBTRACT : ADD;
  const distance = Math.abs(amount);
  if (isArithmeticImmediate(distance)) code.emitImmediate(immediate, Type.Ptr, result, Register.Sp, distance);
  else {
    emitInteger(code, Type.I32, Register.Scratch, distance);
    code.emit(register, Type.Ptr, result, Register.Sp, Register.Scratch);
  }
}

/** Only offsets into the frame can be out of range: selection sees to the others. */
function legalizeOffset(code: Code, row: number): void {
  const offset = code.get(row, Field.Offset);
  if (code.get(row, Field.Symbol) !== NO_SYMBOL || isAccessOffset(offset, bytesOf(code.get(row, Field.Type)))) return;
  emitInteger(code, Type.I64, Register.Scratch, offset);
  code.setOperand(row, 3, Register.Scratch);
  code.set(row, Field.Offset, 0);
}

/** Gets operand 1 into operand 0, unless the instruction has a form that overwrites the operand that is there. */
function legalizeInPlace(code: Code, row: number): void {
  const result = code.operand(row, 0);
  const isBlend = code.opcode(row) === BLEND;
  if (result === code.operand(row, 1)) return;
  if (isBlend && result === code.operand(row, 2)) code.set(row, Field.Opcode, BLEND_INTO_SET);
  else if (isBlend && result === code.operand(row, 3)) code.set(row, Field.Opcode, BLEND_INTO_MASK);
  else code.emit(VECTOR_MOVE, Type.VI32, result, code.operand(row, 1));
}

export function legalize(code: Code, row: number): void {
  const opcode = code.opcode(row);
  const type: Type = code.get(row, Field.Type);
  const result = code.operand(row, 0);
  if (opcode === MOVE_IMMEDIATE) emitInteger(code, type, result, code.get(row, Field.Immediate));
  else if (opcode === FLOAT_CONSTANT) emitFloat(code, type, result, code.get(row, Field.Immediate));
  else if (opcode === FRAME_ADDRESS) emitFromStackPointer(code, result, code.get(row, Field.Offset));
  else {
    if (OPCODES.has(opcode, ArmTrait.Access)) legalizeOffset(code, row);
    else if (OPCODES.has(opcode, ArmTrait.InPlace)) legalizeInPlace(code, row);
    appendCombined(code, row);
  }
}
