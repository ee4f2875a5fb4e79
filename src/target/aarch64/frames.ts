/**
 * Prologues and epilogues. Registers are saved two at a time, and the access to the deepest also moves the stack
 * pointer. There is no frame pointer: debuggers unwind by the directives.
 */

import { FIRST_FLOAT, Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import type { Frame } from "../../codegen/frame";
import { Type } from "../../ir/types";
import { emitFromStackPointer } from "./legalize";
import { LOAD, LOAD_PAIR, Mode, STORE, STORE_PAIR } from "./opcodes";
import { Register } from "./registers";

/** One or two registers of a class, `offset` bytes above the deepest saved one. */
interface Group {
  readonly lower: number;
  readonly upper: number;
  readonly offset: number;
}

/** From the deepest up. */
function groupsOf({ saved, savedDepth }: Frame): Group[] {
  const groups: Group[] = [];
  for (let index = saved.length - 1; index >= 0; index--) {
    const { register, depth } = saved[index];
    const next = index > 0 ? saved[index - 1] : undefined;
    const isPair = next?.depth === depth - 8 && next.register < FIRST_FLOAT === register < FIRST_FLOAT;
    groups.push({ lower: register, upper: isPair ? saved[--index].register : NO_REGISTER, offset: savedDepth - depth });
  }
  return groups;
}

function transfer(code: Code, { lower, upper, offset }: Group, isSave: boolean, frame: Frame): void {
  let row: number;
  if (upper !== NO_REGISTER) row = code.emit(isSave ? STORE_PAIR : LOAD_PAIR, Type.Ptr, lower, upper, Register.Sp);
  else if (isSave) row = code.emit(STORE, Type.Ptr, NO_REGISTER, lower, Register.Sp);
  else row = code.emit(LOAD, Type.Ptr, lower, NO_REGISTER, Register.Sp);
  if (offset > 0) {
    code.set(row, Field.Offset, offset);
    return;
  }
  code.set(row, Field.Detail, isSave ? Mode.PreIndex : Mode.PostIndex);
  code.set(row, Field.Offset, isSave ? -frame.savedDepth : frame.savedDepth);
  code.noteStackDepth(isSave ? frame.savedDepth : 0);
}

export function prologue(code: Code, frame: Frame): void {
  for (const group of groupsOf(frame)) transfer(code, group, true, frame);
  if (frame.depth === frame.savedDepth) return;
  emitFromStackPointer(code, Register.Sp, frame.savedDepth - frame.depth);
  code.noteStackDepth(frame.depth);
}

export function epilogue(code: Code, frame: Frame): void {
  if (frame.depth !== frame.savedDepth) {
    emitFromStackPointer(code, Register.Sp, frame.depth - frame.savedDepth);
    code.noteStackDepth(frame.savedDepth);
  }
  for (const group of groupsOf(frame).reverse()) transfer(code, group, false, frame);
}
