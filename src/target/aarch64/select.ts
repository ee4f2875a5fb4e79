/** Instruction selection for AArch64: the choice by opcode, memory accesses, floats and constants. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isComparison, Op, opName } from "../../ir/opcodes";
import { isVector, Type } from "../../ir/types";
import { emitAccess, emitAddressOf, selectIndex } from "./addresses";
import { selectBranch, selectChoice, selectComparison, selectMinimumOrMaximum, selectSwitch } from "./conditions";
import {
  selectAdd,
  selectDivision,
  selectLogical,
  selectMultiply,
  selectMultiplyHigh,
  selectShift,
  selectSubtract,
  selectZeroExtend,
} from "./integers";
import {
  AND,
  FETCH_ADD,
  FLOAT_ARITHMETIC,
  FLOAT_CONSTANT,
  FLOAT_MOVE,
  FLOAT_NEGATE,
  FROM_INTEGER,
  LOAD_ACQUIRE,
  LOAD_SIGNED,
  MOVE_IMMEDIATE,
  OR,
  SIGN_EXTEND,
  STORE,
  STORE_RELEASE,
  TO_DOUBLE,
  TO_INTEGER,
  XOR,
  YIELD,
} from "./opcodes";
import { useOrZero } from "./operands";
import { selectVector } from "./vectors";

/** From `Op.IntToFloat`. */
const CONVERSIONS = [FROM_INTEGER, TO_INTEGER, TO_DOUBLE, FLOAT_MOVE];

export function materialize(selector: Selector, register: number, value: Value, type: Type): void {
  const { code, func } = selector;
  const bits = func.imm(value);
  if (isVector(type) || type === Type.F32) code.emitImmediate(FLOAT_CONSTANT, type, register, NO_REGISTER, bits);
  else if (func.isInt(value))
    code.emitImmediate(MOVE_IMMEDIATE, bits < 0 ? type : Type.I32, register, NO_REGISTER, bits);
  else emitAddressOf(selector, register, value, 0);
}

/** A float constant is stored from an integer register, where it is made. */
function selectStore(selector: Selector, store: Value): void {
  const { func } = selector;
  const value = func.op(func.rhs(store)) === Op.Float ? func.int(func.imm(func.rhs(store))) : func.rhs(store);
  emitAccess(selector, STORE, func.type(value), NO_REGISTER, useOrZero(selector, value), store);
}

function selectUnary(selector: Selector, opcode: number, type: Type, value: Value): void {
  selector.code.emit(opcode, type, selector.define(value), selector.use(selector.func.lhs(value)));
}

function selectSignExtend(selector: Selector, value: Value): void {
  const input = selector.func.lhs(value);
  if (!selector.isFoldableLoad(input)) selectUnary(selector, SIGN_EXTEND, Type.I64, value);
  else emitAccess(selector, LOAD_SIGNED, Type.I32, selector.define(value), NO_REGISTER, input);
}

function selectFloatArithmetic(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const opcode = FLOAT_ARITHMETIC[func.op(value) - Op.FAdd];
  code.emit(opcode, Type.F32, selector.define(value), selector.use(func.lhs(value)), selector.use(func.rhs(value)));
}

/** Acquiring loads and releasing stores are sequentially consistent with each other. */
function selectAtomic(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const opcode = op === Op.AtomicLoad ? LOAD_ACQUIRE : op === Op.AtomicStore ? STORE_RELEASE : FETCH_ADD;
  const result = op === Op.AtomicStore ? NO_REGISTER : selector.define(value);
  const input = op === Op.AtomicLoad ? NO_REGISTER : useOrZero(selector, func.rhs(value));
  code.emit(opcode, Type.I32, result, input, selector.use(func.lhs(value)));
}

export function select(selector: Selector, value: Value): unknown {
  const { code, func, machine } = selector;
  const op = func.op(value);
  const type = func.type(value);
  if (op === Op.Load)
    return emitAccess(selector, machine.basic.load(type), type, selector.define(value), NO_REGISTER, value);
  if (isVector(type) || (op >= Op.Splat && op < Op.Any)) return selectVector(selector, value);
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
      return selectLogical(selector, AND, value);
    case Op.Or:
      return selectLogical(selector, OR, value);
    case Op.Xor:
      return selectLogical(selector, XOR, value);
    case Op.Min:
    case Op.Max:
      return selectMinimumOrMaximum(selector, value);
    case Op.FNeg:
      return selectUnary(selector, FLOAT_NEGATE, type, value);
    case Op.ZeroExtend:
      return selectZeroExtend(selector, value);
    case Op.SignExtend:
      return selectSignExtend(selector, value);
    case Op.Truncate:
      return selector.move(selector.define(value), func.lhs(value));
    case Op.Select:
      return selectChoice(selector, value);
    case Op.Index:
      return selectIndex(selector, value);
    case Op.Store:
      return selectStore(selector, value);
    case Op.Pause:
      return code.emit(YIELD, type);
    case Op.Branch:
      return selectBranch(selector, value);
    case Op.Switch:
      return selectSwitch(selector, value);
    default:
      if (isComparison(op) || op === Op.Any) return selectComparison(selector, value);
      if (op >= Op.Shl && op <= Op.Shr) return selectShift(selector, value);
      if (op >= Op.FAdd && op <= Op.FDiv) return selectFloatArithmetic(selector, value);
      if (op >= Op.IntToFloat && op <= Op.Bitcast)
        return selectUnary(selector, CONVERSIONS[op - Op.IntToFloat], Type.I32, value);
      if (op >= Op.AtomicLoad && op <= Op.AtomicAdd) return selectAtomic(selector, value);
      throw new Error(`'${opName(op)}' has no AArch64 instruction`);
  }
}
