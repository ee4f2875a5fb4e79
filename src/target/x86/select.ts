/** Instruction selection for x86: the choice by opcode, memory accesses and constants. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isCommutative, isComparison, Op, opName } from "../../ir/opcodes";
import { isFloat, isVector, Type } from "../../ir/types";
import { emitChoice, selectBranch, selectComparison, selectMinimumOrMaximum } from "./conditions";
import { floatOpcodes } from "./float-opcodes";
import { selectConversion, selectFloatArithmetic, selectFloatChoice } from "./floats";
import {
  arithmeticOf,
  selectAdd,
  selectArithmetic,
  selectDivision,
  selectIndex,
  selectMultiply,
  selectMultiplyHigh,
  selectShift,
  selectSubtract,
  selectTruncate,
} from "./integers";
import {
  AND,
  EXCHANGE,
  EXCHANGE_ADD,
  LEA_CONSTANT,
  MOVE_IMMEDIATE,
  OR,
  PAUSE,
  SIGN_EXTEND,
  STORE_IMMEDIATE,
  SWITCH,
  XOR,
} from "./opcodes";
import { ADDRESS_OF_SYMBOL, FLOAT_IMMEDIATE, SWITCH_32 } from "./opcodes-32";
import { emitAccess, emitAddressed, emitPooled, emitWithInput, isWide } from "./operands";
import { Register } from "./registers";
import { materializeVector, selectVector } from "./vectors";

export function materialize(selector: Selector, register: number, value: Value, type: Type): void {
  const { code, func } = selector;
  const op = func.op(value);
  const bits = func.imm(value);
  if (isVector(type)) materializeVector(selector, register, bits, type);
  else if (op === Op.Int) code.emitImmediate(MOVE_IMMEDIATE, bits < 0 ? type : Type.I32, register, NO_REGISTER, bits);
  else if (op === Op.Float) materializeFloat(selector, register, bits);
  else if (op === Op.Slot) emitAddressed(selector, LEA_CONSTANT, type, register, NO_REGISTER, value, 0, false);
  else {
    const row = code.emit(isWide(selector) ? LEA_CONSTANT : ADDRESS_OF_SYMBOL, type, register);
    code.set(row, Field.Symbol, op === Op.Global ? selector.symbols.global(bits) : selector.symbols.func(bits));
  }
}

function materializeFloat(selector: Selector, register: number, bits: number): void {
  const { zero, loadConstant } = floatOpcodes(selector.machine);
  if (bits === 0) selector.code.emit(zero, Type.F32, register);
  else if (isWide(selector)) emitPooled(selector, loadConstant, Type.F32, register, NO_REGISTER, [bits]);
  else selector.code.emitImmediate(FLOAT_IMMEDIATE, Type.F32, register, NO_REGISTER, bits);
}

/** Selects a[i] = a[i] op x as one instruction. False if the store is anything else. */
function selectUpdate(selector: Selector, store: Value): boolean {
  const { code, func } = selector;
  const result = func.rhs(store);
  const forms = arithmeticOf(func.op(result));
  const type = func.type(result);
  if (forms === undefined || isVector(type) || !func.hasOneUse(result)) return false;
  for (let side = 0; side < (isCommutative(func.op(result)) ? 2 : 1); side++) {
    const old = func.operand(result, side);
    if (!selector.isFoldableLoad(old) || func.lhs(old) !== func.lhs(store) || func.imm(old) !== func.imm(store))
      continue;
    const other = func.operand(result, 1 - side);
    if (func.isInt(other)) {
      const row = emitAccess(selector, forms.immediateIntoMemory, type, NO_REGISTER, NO_REGISTER, store);
      code.set(row, Field.Immediate, func.imm(other));
    } else emitAccess(selector, forms.intoMemory, type, NO_REGISTER, selector.use(other), store);
    return true;
  }
  return false;
}

function selectStore(selector: Selector, store: Value): void {
  const { code, func, machine } = selector;
  const value = func.rhs(store);
  const type = func.type(value);
  if (func.isInt(value) || func.op(value) === Op.Float) {
    const row = emitAccess(selector, STORE_IMMEDIATE, isFloat(type) ? Type.I32 : type, NO_REGISTER, NO_REGISTER, store);
    code.set(row, Field.Immediate, func.imm(value));
  } else if (!selectUpdate(selector, store)) {
    emitAccess(selector, machine.basic.store(type), type, NO_REGISTER, selector.use(value), store);
  }
}

function selectChoice(selector: Selector, choice: Value): void {
  const { func } = selector;
  const ifTrue = selector.use(func.operand(choice, 1));
  const ifFalse = selector.use(func.operand(choice, 2));
  emitChoice(selector, func.type(choice), selector.define(choice), func.lhs(choice), ifTrue, ifFalse);
}

function selectSwitch(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const index = selector.use(func.lhs(value));
  const row = isWide(selector)
    ? code.emit(SWITCH, Type.Ptr, Register.Ax, Register.Dx, index)
    : code.emit(SWITCH_32, Type.Ptr, Register.Ax, NO_REGISTER, index);
  code.set(row, Field.Immediate, func.successorCount(func.block(value)) - 1);
}

/** A locked instruction orders all memory, so a plain load is enough beside these. */
function selectAtomicUpdate(selector: Selector, value: Value): void {
  const { func } = selector;
  const isAdd = func.op(value) === Op.AtomicAdd;
  const register = selector.temporary(Type.I32);
  selector.move(register, func.rhs(value));
  emitAccess(selector, isAdd ? EXCHANGE_ADD : EXCHANGE, Type.I32, register, NO_REGISTER, value);
  if (isAdd) selector.copy(selector.define(value), register);
}

function isVectorOperation(op: Op, type: Type): boolean {
  return (isVector(type) || (op >= Op.Splat && op <= Op.Gather)) && op !== Op.Load && op !== Op.Any;
}

export function select(selector: Selector, value: Value): unknown {
  const { code, func, machine } = selector;
  const op = func.op(value);
  const type = func.type(value);
  if (isVectorOperation(op, type)) return selectVector(selector, value);
  switch (op) {
    case Op.Add:
      return selectAdd(selector, value);
    case Op.Sub:
      return selectSubtract(selector, value);
    case Op.Mul:
      return selectMultiply(selector, value);
    case Op.MulHigh:
      return selectMultiplyHigh(selector, value);
    case Op.Div:
    case Op.Rem:
      return selectDivision(selector, value);
    case Op.And:
      return selectArithmetic(selector, AND, value);
    case Op.Or:
      return selectArithmetic(selector, OR, value);
    case Op.Xor:
      return selectArithmetic(selector, XOR, value);
    case Op.Shl:
    case Op.Sar:
    case Op.Shr:
      return selectShift(selector, value);
    case Op.Min:
    case Op.Max:
      return selectMinimumOrMaximum(selector, value);
    case Op.ZeroExtend:
      return selector.move(selector.define(value), func.lhs(value));
    case Op.SignExtend:
      return emitWithInput(selector, SIGN_EXTEND, type, selector.define(value), NO_REGISTER, func.lhs(value));
    case Op.Truncate:
      return selectTruncate(selector, value);
    case Op.Select:
      return isFloat(type) ? selectFloatChoice(selector, value) : selectChoice(selector, value);
    case Op.Index:
      return selectIndex(selector, value);
    case Op.Load:
    case Op.AtomicLoad:
      return emitAccess(selector, machine.basic.load(type), type, selector.define(value), NO_REGISTER, value);
    case Op.Store:
      return selectStore(selector, value);
    case Op.AtomicStore:
    case Op.AtomicAdd:
      return selectAtomicUpdate(selector, value);
    case Op.Pause:
      return code.emit(PAUSE, type);
    case Op.Branch:
      return selectBranch(selector, value);
    case Op.Switch:
      return selectSwitch(selector, value);
    default:
      if (isComparison(op) || op === Op.Any) return selectComparison(selector, value);
      if (op >= Op.FAdd && op <= Op.FNeg) return selectFloatArithmetic(selector, value);
      if (op >= Op.IntToFloat && op <= Op.Bitcast) return selectConversion(selector, value);
      throw new Error(`'${opName(op)}' has no x86 instruction`);
  }
}
