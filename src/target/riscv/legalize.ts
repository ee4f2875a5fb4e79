/** Makes every offset fit its instruction, and builds prologues and epilogues. */

import { FIRST_FLOAT, Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import type { Frame } from "../../codegen/frame";
import { Generic } from "../../codegen/opcodes";
import { Type } from "../../ir/types";
import { ADD, LOAD, LOAD_IMMEDIATE, OPCODES, RiscvTrait, STORE } from "./opcodes";
import { fitsImmediate, lowPart } from "./operands";
import { Register } from "./registers";

/** The largest aligned step of the stack pointer that an immediate can take in both directions. */
const LARGEST_STEP = 2032;

function addNumber(code: Code, result: number, base: number, number: number): void {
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

function moveStackPointer(code: Code, fromDepth: number, toDepth: number): void {
  if (fromDepth === toDepth) return;
  addNumber(code, Register.Sp, Register.Sp, fromDepth - toDepth);
  code.emitImmediate(Generic.StackDepth, Type.Void, NO_REGISTER, NO_REGISTER, toDepth);
}

/** The stack's depth while registers are saved and restored. A large frame takes two steps, to keep them in reach. */
function savingDepth({ depth, savedDepth }: Frame): number {
  return depth <= LARGEST_STEP ? depth : Math.ceil(savedDepth / 16) * 16;
}

function transferSaved(code: Code, frame: Frame, opcode: number): void {
  for (const { register, depth } of frame.saved) {
    const row = code.emit(opcode, register < FIRST_FLOAT ? Type.Ptr : Type.F64, NO_REGISTER, NO_REGISTER, Register.Sp);
    code.setOperand(row, opcode === LOAD ? 0 : 1, register);
    code.set(row, Field.Offset, savingDepth(frame) - depth);
  }
}

export function prologue(code: Code, frame: Frame): void {
  moveStackPointer(code, 0, savingDepth(frame));
  transferSaved(code, frame, STORE);
  moveStackPointer(code, savingDepth(frame), frame.depth);
}

export function epilogue(code: Code, frame: Frame): void {
  moveStackPointer(code, frame.depth, savingDepth(frame));
  transferSaved(code, frame, LOAD);
  moveStackPointer(code, savingDepth(frame), 0);
}
