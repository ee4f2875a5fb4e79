/**
 * The last input of an instruction, which may be a constant or a shifted or extended register.
 * Nothing is assumed of the upper half of a register that holds an i32, so truncation is a copy.
 */

import { Field } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import type { Selector } from "../../codegen/selector";
import { exactLog2 } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { type Forms, Mode } from "./opcodes";
import { Register } from "./registers";

/** Like `use`, for an operand where register 31 means zero rather than the stack pointer. */
export function useOrZero(selector: Selector, value: Value): number {
  return selector.func.isIntOf(value, 0) ? Register.Zero : selector.use(value);
}

export function setMode(code: Code, row: number, mode: Mode, amount: number): void {
  code.set(row, Field.Detail, mode);
  code.set(row, Field.Immediate, amount);
}

/** By how many bits an instruction can shift the value's left operand to get the value, or 0. */
export function foldableShiftOf(selector: Selector, value: Value): number {
  const { func } = selector;
  const op = func.op(value);
  if ((op < Op.Shl || op > Op.Shr) && op !== Op.Mul) return 0;
  if (!func.isInt(func.rhs(value)) || !selector.isFoldable(value, op)) return 0;
  return op === Op.Mul ? Math.max(exactLog2(func.imm(func.rhs(value))), 0) : func.imm(func.rhs(value));
}

/** Emits the register or the shifted form of an instruction, whichever suits its last input. */
export function emitWithInput(selector: Selector, forms: Forms, result: number, first: number, input: Value): void {
  const { code, func } = selector;
  const type = func.type(input);
  const amount = foldableShiftOf(selector, input);
  if (amount === 0) {
    code.emit(forms.register, type, result, first, selector.use(input));
    return;
  }
  const row = code.emit(forms.shifted, type, result, first, selector.use(func.lhs(input)));
  setMode(code, row, func.op(input) === Op.Mul ? Mode.ShiftLeft : func.op(input) - Op.Shl, amount);
}

/** How an instruction widens `narrowOf(index)` to get the index. `ShiftLeft` stands for not at all. */
export function extensionOf({ func }: Selector, index: Value): Mode {
  if (func.type(index) === Type.I32 || func.op(index) === Op.SignExtend) return Mode.SignExtend;
  return func.op(index) === Op.ZeroExtend ? Mode.ZeroExtend : Mode.ShiftLeft;
}

/** The i32 that an i64 was extended from, or else the value itself. */
export function narrowOf({ func }: Selector, value: Value): Value {
  const isExtension = func.op(value) === Op.SignExtend || func.op(value) === Op.ZeroExtend;
  return isExtension && func.type(value) === Type.I64 ? func.lhs(value) : value;
}
