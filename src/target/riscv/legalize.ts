/** Makes every offset fit its instruction. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import { Type } from "../../ir/types";
import { ADD, LOAD_IMMEDIATE, OPCODES, RiscvTrait } from "./opcodes";
import { fitsImmediate, lowPart } from "./operands";
import { Register } from "./registers";

/** The largest aligned step of the stack pointer that an immediate can take in both directions. */
export const LARGEST_STEP = 2032;

export function addNumber(code: Code, result: number, base: number, number: number): void {
  if (fitsImmediate(number)) code.emitImmediate(ADD.immediate, Type.Ptr, result, base, number);
  else {
    code.emitImmediate(LOAD_IMMEDIATE, Type.Ptr, Register.Scratch, NO_REGISTER, number);
    code.emit(ADD.register, Type.Ptr, result, Register.Scratch, base);
  }
}

export function legalize(code: Code, row: number): void {
  const offset = code.get(row, Field.Offset);
  if (!fitsImmediate(offset) && OPCODES.has(code.opcode(row), RiscvTrait.Displaced)) {
    const step = Math.sign(offset) * LARGEST_STEP;
    const high = fitsImmediate(offset - step) ? step : offset - lowPart(offset);
    addNumber(code, Register.Scratch, code.operand(row, 2), high);
    code.setOperand(row, 2, Register.Scratch);
    code.set(row, Field.Offset, offset - high);
  }
  code.append(row);
}
