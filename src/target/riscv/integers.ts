/** Selection for integer and pointer arithmetic. */

import { fitsInt32, isNearObject } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import { exactLog2 } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import {
  ADD,
  AND,
  type Forms,
  MULTIPLY,
  MULTIPLY_HIGH,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
  SIGN_EXTEND,
  SUBTRACT,
} from "./opcodes";
import {
  emitObjectAddress,
  emitWithNumber,
  fitsImmediate,
  isFreeExtension,
  isWide,
  useAs,
  useInteger,
  useNumber,
} from "./operands";

/** For an operation that has a W-form. */
export function selectOnRegisters(selector: Selector, opcode: number, value: Value): void {
  const { code, func } = selector;
  const type = func.type(value);
  const left = useAs(selector, type, func.lhs(value));
  code.emit(opcode, type, selector.define(value), left, useAs(selector, type, func.rhs(value)));
}

/** For an operation that has a W-form and takes an immediate. */
export function selectArithmetic(selector: Selector, forms: Forms, value: Value): void {
  const { func } = selector;
  const type = func.type(value);
  const right = func.rhs(value);
  if (!func.isInt(right)) selectOnRegisters(selector, forms.register, value);
  else
    emitWithNumber(
      selector,
      forms,
      type,
      selector.define(value),
      useAs(selector, type, func.lhs(value)),
      func.imm(right),
    );
}

export function selectShiftRightUnsigned(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const input = func.lhs(value);
  const count = func.rhs(value);
  const isOfSign = func.type(value) === Type.I32 && func.op(input) === Op.Sar && func.isIntOf(func.rhs(input), 31);
  if (isOfSign && isWide(selector) && func.isInt(count) && func.imm(count) > 0 && selector.isInSameLoop(input)) {
    // The upper half of the register is 32 copies of the sign already.
    const source = useInteger(selector, func.lhs(input));
    code.emitImmediate(SHIFT_RIGHT_UNSIGNED.immediate, Type.I64, selector.define(value), source, 32 + func.imm(count));
  } else selectArithmetic(selector, SHIFT_RIGHT_UNSIGNED, value);
}

/** These work on whole registers, and keep them sign-extended. */
export function selectLogic(selector: Selector, forms: Forms, value: Value): void {
  const { code, func } = selector;
  const type = func.type(value);
  const result = selector.define(value);
  const right = func.rhs(value);
  if (!func.isInt(right)) {
    code.emit(forms.register, type, result, useInteger(selector, func.lhs(value)), useInteger(selector, right));
    return;
  }
  const number = func.imm(right);
  const isMask = forms === AND && number > 0;
  const left = isMask ? useAs(selector, type, func.lhs(value)) : useInteger(selector, func.lhs(value));
  if (isMask && (number & (number + 1)) === 0 && !fitsImmediate(number) && !selector.hoistsConstants) {
    keepLowBits(selector, result, left, 32 - Math.clz32(number));
  } else emitWithNumber(selector, forms, type, result, left, number);
}

function keepLowBits(selector: Selector, result: number, input: number, count: number): void {
  const { code, machine } = selector;
  const raised = selector.temporary(Type.Ptr);
  const distance = 8 * machine.convention.wordBytes - count;
  code.emitImmediate(SHIFT_LEFT.immediate, Type.Ptr, raised, input, distance);
  code.emitImmediate(SHIFT_RIGHT_UNSIGNED.immediate, Type.Ptr, result, raised, distance);
}

function multiplyByNumber(selector: Selector, type: Type, result: number, input: number, factor: number): void {
  const { code } = selector;
  if (exactLog2(factor) >= 0) code.emitImmediate(SHIFT_LEFT.immediate, type, result, input, exactLog2(factor));
  else if (factor > 0 && factor < 2 ** 30 && (exactLog2(factor - 1) > 0 || exactLog2(factor + 1) > 0)) {
    const adds = exactLog2(factor - 1) > 0;
    const shifted = selector.temporary(type);
    code.emitImmediate(SHIFT_LEFT.immediate, type, shifted, input, exactLog2(adds ? factor - 1 : factor + 1));
    code.emit(adds ? ADD.register : SUBTRACT, type, result, shifted, input);
  } else code.emit(MULTIPLY, type, result, input, useNumber(selector, type, factor));
}

export function selectMultiply(selector: Selector, product: Value): void {
  const { func } = selector;
  const type = func.type(product);
  const right = func.rhs(product);
  if (!func.isInt(right)) selectOnRegisters(selector, MULTIPLY, product);
  else
    multiplyByNumber(
      selector,
      type,
      selector.define(product),
      useAs(selector, type, func.lhs(product)),
      func.imm(right),
    );
}

export function selectMultiplyHigh(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const left = useInteger(selector, func.lhs(value));
  const right = useInteger(selector, func.rhs(value));
  if (isWide(selector)) {
    const product = selector.temporary(Type.I64);
    code.emit(MULTIPLY, Type.I64, product, left, right);
    code.emitImmediate(SHIFT_RIGHT.immediate, Type.I64, selector.define(value), product, 32);
  } else code.emit(MULTIPLY_HIGH, Type.I32, selector.define(value), left, right);
}

export function selectExtension(selector: Selector, value: Value): void {
  const input = selector.func.lhs(value);
  if (isFreeExtension(selector, value)) selector.move(selector.define(value), input);
  else keepLowBits(selector, selector.define(value), useAs(selector, Type.I32, input), 32);
}

/** Whether an i64 is known to equal its own lower half. */
function isSignExtended(selector: Selector, value: Value): boolean {
  const { func } = selector;
  if (func.op(value) !== Op.Sar) return isFreeExtension(selector, value);
  return func.isInt(func.rhs(value)) && func.imm(func.rhs(value)) >= 32;
}

export function selectTruncate(selector: Selector, value: Value): void {
  const input = selector.func.lhs(value);
  if (isSignExtended(selector, input)) selector.move(selector.define(value), input);
  else selector.code.emit(SIGN_EXTEND, Type.I32, selector.define(value), useInteger(selector, input));
}

export function selectIndex(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const result = selector.define(value);
  const base = func.lhs(value);
  const count = func.rhs(value);
  const stride = func.imm(value);
  const offset = func.imm(count) * stride;
  if (func.isInt(count) && fitsInt32(offset)) {
    if (isNearObject(selector, base, offset)) emitObjectAddress(selector, result, base, offset);
    else emitWithNumber(selector, ADD, Type.Ptr, result, useInteger(selector, base), offset);
    return;
  }
  const index = useInteger(selector, count);
  const bytes = stride === 1 ? index : selector.temporary(Type.Ptr);
  if (stride !== 1) multiplyByNumber(selector, Type.Ptr, bytes, index, stride);
  code.emit(ADD.register, Type.Ptr, result, useInteger(selector, base), bytes);
}
