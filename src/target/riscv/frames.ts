/** Prologues and epilogues. There is no frame pointer. */

import { FIRST_FLOAT, Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import type { Frame } from "../../codegen/frame";
import { Type } from "../../ir/types";
import { addNumber, LARGEST_STEP } from "./legalize";
import { LOAD, STORE } from "./opcodes";
import { Register } from "./registers";

function moveStackPointer(code: Code, fromDepth: number, toDepth: number): void {
  if (fromDepth === toDepth) return;
  addNumber(code, Register.Sp, Register.Sp, fromDepth - toDepth);
  code.noteStackDepth(toDepth);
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
