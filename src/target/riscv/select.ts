/** Instruction selection for RISC-V: the choice by opcode, memory accesses and constants. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isComparison, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { selectBranch, selectChoice, selectComparison, selectMinimumOrMaximum } from "./conditions";
import { emitFloatOperation } from "./floats";
import {
  selectArithmetic,
  selectExtension,
  selectIndex,
  selectLogic,
  selectMultiply,
  selectMultiplyHigh,
  selectOnRegisters,
  selectShiftRightUnsigned,
  selectTruncate,
} from "./integers";
import {
  ADD,
  ADDRESS_OF_SYMBOL,
  AND,
  ATOMIC_ADD,
  ATOMIC_LOAD,
  ATOMIC_STORE,
  DIVIDE,
  FLOAT_IMMEDIATE,
  FLOAT_ZERO,
  LOAD_IMMEDIATE,
  OR,
  PAUSE,
  REMAINDER,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SUBTRACT,
  SWITCH,
  XOR,
} from "./opcodes";
import { emitAccess, emitObjectAddress, isWide, useAs, useInteger, useNumber } from "./operands";
import { Register } from "./registers";

export function materialize(selector: Selector, register: number, value: Value, type: Type): void {
  const { code, func, symbols } = selector;
  const op = func.op(value);
  const bits = func.imm(value);
  if (op === Op.Global || op === Op.Slot) emitObjectAddress(selector, register, value, 0);
  else if (op === Op.FuncAddress)
    code.set(code.emit(ADDRESS_OF_SYMBOL, type, register), Field.Symbol, symbols.func(bits));
  else if (op === Op.Int || !isWide(selector)) code.emitImmediate(LOAD_IMMEDIATE, type, register, NO_REGISTER, bits);
  else code.emitImmediate(bits === 0 ? FLOAT_ZERO : FLOAT_IMMEDIATE, type, register, NO_REGISTER, bits);
}

function selectStore(selector: Selector, store: Value): void {
  const { func } = selector;
  const value = func.rhs(store);
  const type = func.type(value);
  // A float constant has no need to visit a float register.
  if (func.op(value) === Op.Float) {
    emitAccess(selector, store, Type.I32, NO_REGISTER, useNumber(selector, Type.I32, func.imm(value)));
  } else emitAccess(selector, store, type, NO_REGISTER, useAs(selector, type, value));
}

function selectAtomic(selector: Selector, opcode: number, value: Value): void {
  const { code, func } = selector;
  const result = opcode === ATOMIC_STORE ? NO_REGISTER : selector.define(value);
  const input = opcode === ATOMIC_LOAD ? NO_REGISTER : useInteger(selector, func.rhs(value));
  code.emit(opcode, Type.I32, result, input, selector.use(func.lhs(value)));
}

function selectSwitch(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const count = useNumber(selector, Type.I32, func.successorCount(func.block(value)) - 1);
  code.emit(SWITCH, Type.Ptr, Register.T5, useInteger(selector, func.lhs(value)), count);
}

export function select(selector: Selector, value: Value): unknown {
  const { code, func } = selector;
  const op = func.op(value);
  switch (op) {
    case Op.Add:
      return selectArithmetic(selector, ADD, value);
    case Op.Sub:
      return selectOnRegisters(selector, SUBTRACT, value);
    case Op.Mul:
      return selectMultiply(selector, value);
    case Op.MulHigh:
      return selectMultiplyHigh(selector, value);
    case Op.Div:
      return selectOnRegisters(selector, DIVIDE, value);
    case Op.Rem:
      return selectOnRegisters(selector, REMAINDER, value);
    case Op.And:
      return selectLogic(selector, AND, value);
    case Op.Or:
      return selectLogic(selector, OR, value);
    case Op.Xor:
      return selectLogic(selector, XOR, value);
    case Op.Shl:
      return selectArithmetic(selector, SHIFT_LEFT, value);
    case Op.Sar:
      return selectArithmetic(selector, SHIFT_RIGHT, value);
    case Op.Shr:
      return selectShiftRightUnsigned(selector, value);
    case Op.Min:
    case Op.Max:
      return selectMinimumOrMaximum(selector, value);
    case Op.ZeroExtend:
    case Op.SignExtend:
      return selectExtension(selector, value);
    case Op.Truncate:
      return selectTruncate(selector, value);
    case Op.Select:
      return selectChoice(selector, value);
    case Op.Index:
      return selectIndex(selector, value);
    case Op.Load:
      return emitAccess(selector, value, func.type(value), selector.define(value), NO_REGISTER);
    case Op.Store:
      return selectStore(selector, value);
    case Op.AtomicLoad:
      return selectAtomic(selector, ATOMIC_LOAD, value);
    case Op.AtomicStore:
      return selectAtomic(selector, ATOMIC_STORE, value);
    case Op.AtomicAdd:
      return selectAtomic(selector, ATOMIC_ADD, value);
    case Op.Pause:
      return code.emit(PAUSE, Type.Void);
    case Op.Branch:
      return selectBranch(selector, value);
    case Op.Switch:
      return selectSwitch(selector, value);
    default:
      if (isComparison(op)) return selectComparison(selector, value);
      return emitFloatOperation(selector, selector.define(value), value);
  }
}
