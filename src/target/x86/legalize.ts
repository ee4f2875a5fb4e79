/** Turns allocated rows into instructions that x86 has, picking the shortest. */

import { FIRST_FLOAT, Field, Trait } from "../../../asm-core/machine-format";
import type { Code } from "../../codegen/code";
import { Generic } from "../../codegen/opcodes";
import { Type } from "../../ir/types";
import { CLEAR_UPPER_LANES, SSE } from "./float-opcodes";
import {
  ADD,
  BRANCH,
  BRANCH_FLOAT_EQUAL,
  BRANCH_FLOAT_NOT_EQUAL,
  CALL,
  COMPARE,
  Condition,
  FLAGS_ARE_SET,
  LEA,
  MOVE,
  MOVE_IMMEDIATE,
  OPCODES,
  RETURN,
  TEST,
  X86Trait,
  ZERO,
} from "./opcodes";

/** The allocator puts a few moves at most between a comparison and its reader. Past this many, assume the worst. */
const LOOK_BACK = 16;

/** Whether a comparison is waiting for its reader. */
function areFlagsLive(code: Code): boolean {
  for (let place = code.length - 1; place >= Math.max(0, code.length - LOOK_BACK); place--) {
    const opcode = code.opcode(code.order[place]);
    if (OPCODES.has(opcode, X86Trait.Compares)) return true;
    if (OPCODES.has(opcode, X86Trait.ReadsFlags | Trait.Call) || opcode === ZERO || opcode <= Generic.StackDepth)
      return false;
  }
  return code.length > LOOK_BACK;
}

/** Whether the last instruction has set the flags that this comparison with zero is wanted for. */
function areFlagsSet(code: Code, comparison: number): boolean {
  const condition: Condition = code.get(comparison, Field.Detail);
  if (code.length === 0 || (condition > Condition.NotEqual && condition < Condition.Sign)) return false;
  const last = code.order[code.length - 1];
  return (
    OPCODES.has(code.opcode(last), X86Trait.FlagsResult) &&
    code.operand(last, 0) === code.operand(comparison, 1) &&
    code.get(last, Field.Type) === code.get(comparison, Field.Type)
  );
}

function legalizeZeroComparison(code: Code, row: number): void {
  const register = code.operand(row, 1);
  if (areFlagsSet(code, row)) code.set(row, Field.Opcode, FLAGS_ARE_SET);
  else if (register >= 0) {
    code.set(row, Field.Opcode, TEST);
    code.setOperand(row, 2, register);
  }
}

/** An addition of registers or a constant can put its result anywhere as an address. */
function becomesAddress(code: Code, row: number): boolean {
  const opcode = code.opcode(row);
  const left = code.operand(row, 1);
  const right = code.operand(row, 2);
  if (left < 0 || (opcode !== ADD.immediate && (opcode !== ADD.register || right < 0))) return false;
  code.set(row, Field.Opcode, LEA);
  code.set(row, Field.Offset, code.get(row, Field.Immediate));
  code.set(row, Field.Detail, 1);
  code.setOperand(row, 2, left);
  code.setOperand(row, 3, right);
  return true;
}

/** Gets operand 1 into operand 0. */
function legalizeTwoAddress(code: Code, row: number): void {
  const opcode = code.opcode(row);
  const result = code.operand(row, 0);
  const left = code.operand(row, 1);
  if (result === left) return;
  if (result === code.operand(row, 2) && OPCODES.has(opcode, Trait.Commutative)) {
    code.setOperand(row, 2, left);
    if (OPCODES.has(opcode, X86Trait.ReadsFlags)) code.set(row, Field.Detail, code.get(row, Field.Detail) ^ 1);
  } else if (!becomesAddress(code, row)) {
    code.emit(result < FIRST_FLOAT ? MOVE : SSE.move, code.get(row, Field.Type), result, left);
  }
}

export function legalize(code: Code, row: number): void {
  const opcode = code.opcode(row);
  if (OPCODES.has(opcode, X86Trait.TwoAddress)) legalizeTwoAddress(code, row);
  else if (opcode === MOVE_IMMEDIATE) {
    if (code.get(row, Field.Immediate) === 0 && !areFlagsLive(code)) code.set(row, Field.Opcode, ZERO);
  } else if (opcode === COMPARE.immediate) {
    if (code.get(row, Field.Immediate) === 0) legalizeZeroComparison(code, row);
  } else if (opcode === BRANCH) {
    const condition: Condition = code.get(row, Field.Detail);
    if (condition === Condition.FloatEqual) code.set(row, Field.Opcode, BRANCH_FLOAT_EQUAL);
    if (condition === Condition.FloatNotEqual) code.set(row, Field.Opcode, BRANCH_FLOAT_NOT_EQUAL);
  } else if (code.hasVectors && (opcode === CALL || opcode === RETURN)) {
    // Code without AVX, like the runtime, is slow while any upper lane is in use.
    code.emit(CLEAR_UPPER_LANES, Type.Void);
  }
  code.append(row);
}
