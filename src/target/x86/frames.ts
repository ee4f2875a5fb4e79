/** Prologues and epilogues. Registers are pushed, and there is no frame pointer. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import type { Frame } from "../../codegen/frame";
import { Type } from "../../ir/types";
import { ADD, POP, PUSH, SUBTRACT } from "./opcodes";
import { Register } from "./registers";

export function prologue(code: Code, frame: Frame): void {
  for (const { register, depth } of frame.saved) {
    code.emit(PUSH, Type.Ptr, NO_REGISTER, register);
    code.noteStackDepth(depth);
  }
  if (frame.depth === frame.savedDepth) return;
  code.emitImmediate(SUBTRACT.immediate, Type.Ptr, Register.Sp, Register.Sp, frame.depth - frame.savedDepth);
  code.noteStackDepth(frame.depth);
}

export function epilogue(code: Code, frame: Frame): void {
  if (frame.depth !== frame.savedDepth) {
    code.emitImmediate(ADD.immediate, Type.Ptr, Register.Sp, Register.Sp, frame.depth - frame.savedDepth);
    code.noteStackDepth(frame.savedDepth);
  }
  for (let index = frame.saved.length - 1; index >= 0; index--) {
    code.emit(POP, Type.Ptr, frame.saved[index].register);
    code.noteStackDepth(index === 0 ? frame.entryDepth : frame.saved[index - 1].depth);
  }
}
