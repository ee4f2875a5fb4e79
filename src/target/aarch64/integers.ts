/** Selection for integer arithmetic. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import { exactLog2 } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isFusable, selectIncrementIf } from "./conditions";
import { isArithmeticImmediate, isLogicalImmediate } from "./immediates";
import {
  ADD,
  AND,
  AND_NOT,
  DIVIDE,
  type Forms,
  MOVE,
  Mode,
  MULTIPLY,
  MULTIPLY_SIGNED,
  MULTIPLY_UNSIGNED,
  NOT,
  type ProductForms,
  SHIFTS,
  SUBTRACT,
  XOR,
} from "./opcodes";
import { emitWithInput, foldableShiftOf, narrowOf, setMode, useOrZero } from "./operands";

const HALF_BITS = 32;

export function emitAddConstant(selector: Selector, type: Type, result: number, input: number, amount: number): void {
  const { code, func } = selector;
  if (isArithmeticImmediate(amount)) code.emitImmediate(ADD.immediate, type, result, input, amount);
  else if (isArithmeticImmediate(-amount)) code.emitImmediate(SUBTRACT.immediate, type, result, input, -amount);
  else
    code.emit(ADD.register, type, result, input, selector.use(func.int(amount, type === Type.I32 ? type : Type.I64)));
}

/** Whether an i64 is what `extension` makes of some i32. */
function isExtended({ func }: Selector, value: Value, extension: Op): boolean {
  if (func.isInt(value)) return extension === Op.SignExtend || func.imm(value) >= 0;
  return func.op(value) === extension;
}

function productFormsOf(selector: Selector, product: Value): ProductForms {
  const { func } = selector;
  const left = func.lhs(product);
  const right = func.rhs(product);
  if (func.type(product) !== Type.I64) return MULTIPLY;
  if (isExtended(selector, left, Op.SignExtend) && isExtended(selector, right, Op.SignExtend)) return MULTIPLY_SIGNED;
  const isUnsigned = isExtended(selector, left, Op.ZeroExtend) && isExtended(selector, right, Op.ZeroExtend);
  return isUnsigned ? MULTIPLY_UNSIGNED : MULTIPLY;
}

/** `result` = `product`, alone or combined with the register `other`. */
function emitProduct(
  selector: Selector,
  form: keyof ProductForms,
  result: number,
  product: Value,
  other: number,
): void {
  const { code, func } = selector;
  const forms = productFormsOf(selector, product);
  const left = selector.use(forms === MULTIPLY ? func.lhs(product) : narrowOf(selector, func.lhs(product)));
  const right = selector.use(forms === MULTIPLY ? func.rhs(product) : narrowOf(selector, func.rhs(product)));
  code.emit(forms[form], func.type(product), result, left, right, other);
}

function isFoldableProduct(selector: Selector, value: Value): boolean {
  return selector.isFoldable(value, Op.Mul) && foldableShiftOf(selector, value) === 0;
}

/** Whether an addition can absorb the instruction. */
function isFoldableAddend(selector: Selector, value: Value): boolean {
  return selector.isFoldable(value, Op.Mul) || foldableShiftOf(selector, value) !== 0 || isCount(selector, value);
}

/** Whether the value is 1 or 0 as a comparison says. */
function isCount(selector: Selector, value: Value): boolean {
  return selector.isFoldable(value, Op.ZeroExtend) && isFusable(selector, selector.func.lhs(value));
}

export function selectAdd(selector: Selector, sum: Value): void {
  const { func } = selector;
  const result = selector.define(sum);
  const right = func.rhs(sum);
  const isFused = selector.hoistsConstants && isFoldableProduct(selector, func.lhs(sum));
  if (func.isInt(right) && !isFused) {
    emitAddConstant(selector, func.type(sum), result, selector.use(func.lhs(sum)), func.imm(right));
    return;
  }
  const swaps = !isFoldableAddend(selector, right) && isFoldableAddend(selector, func.lhs(sum));
  const first = selector.use(swaps ? right : func.lhs(sum));
  const second = swaps ? func.lhs(sum) : right;
  if (isFoldableProduct(selector, second)) emitProduct(selector, "add", result, second, first);
  else if (isCount(selector, second)) selectIncrementIf(selector, result, first, func.lhs(second));
  else emitWithInput(selector, ADD, result, first, second);
}

export function selectSubtract(selector: Selector, value: Value): void {
  const { func } = selector;
  const result = selector.define(value);
  const right = func.rhs(value);
  if (func.isInt(right) && isArithmeticImmediate(Math.abs(func.imm(right)))) {
    emitAddConstant(selector, func.type(value), result, selector.use(func.lhs(value)), -func.imm(right));
    return;
  }
  const first = useOrZero(selector, func.lhs(value));
  if (isFoldableProduct(selector, right)) emitProduct(selector, "subtract", result, right, first);
  else emitWithInput(selector, SUBTRACT, result, first, right);
}

/** Multiplies by 2^k, 1 + 2^k or 1 - 2^k in one quick instruction. False for any other factor. */
function multiplyByShifting(selector: Selector, product: Value, factor: number): boolean {
  const { code, func } = selector;
  const shift = Math.max(exactLog2(factor), exactLog2(factor - 1), exactLog2(1 - factor));
  if (shift < 0 || shift >= HALF_BITS - 1 || Math.abs(factor) <= 1) return false;
  const type = func.type(product);
  const result = selector.define(product);
  const input = selector.use(func.lhs(product));
  if (factor === 1 << shift) code.emitImmediate(SHIFTS[0].immediate, type, result, input, shift);
  else
    setMode(code, code.emit((factor > 0 ? ADD : SUBTRACT).shifted, type, result, input, input), Mode.ShiftLeft, shift);
  return true;
}

export function selectMultiply(selector: Selector, product: Value): void {
  const { code, func } = selector;
  const left = func.lhs(product);
  const right = func.rhs(product);
  const result = selector.define(product);
  if (func.isInt(right) && multiplyByShifting(selector, product, func.imm(right))) return;
  const factor = narrowOf(selector, right);
  if (
    func.op(left) === Op.SignExtend &&
    func.op(right) === Op.ZeroExtend &&
    func.isInt(factor) &&
    func.imm(factor) < 0
  ) {
    // Read as signed, the factor is 2^32 too small. Making that up is quicker than a 64-bit multiplication.
    const input = selector.use(func.lhs(left));
    const missing = selector.temporary(Type.I64);
    code.emitImmediate(SHIFTS[0].immediate, Type.I64, missing, input, HALF_BITS);
    code.emit(MULTIPLY_SIGNED.add, Type.I64, result, input, selector.use(factor), missing);
  } else emitProduct(selector, "plain", result, product, NO_REGISTER);
}

export function selectMultiplyHigh(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const product = selector.temporary(Type.I64);
  code.emit(MULTIPLY_SIGNED.plain, Type.I64, product, selector.use(func.lhs(value)), selector.use(func.rhs(value)));
  code.emitImmediate(SHIFTS[Op.Shr - Op.Shl].immediate, Type.I64, selector.define(value), product, HALF_BITS);
}

export function selectDivision(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const type = func.type(value);
  const dividend = selector.use(func.lhs(value));
  const divisor = selector.use(func.rhs(value));
  const quotient = func.op(value) === Op.Div ? selector.define(value) : selector.temporary(type);
  code.emit(DIVIDE, type, quotient, dividend, divisor);
  if (func.op(value) === Op.Rem)
    code.emit(MULTIPLY.subtract, type, selector.define(value), quotient, divisor, dividend);
}

export function selectLogical(selector: Selector, forms: Forms, value: Value): void {
  const { code, func } = selector;
  const type = func.type(value);
  const result = selector.define(value);
  const swaps = !func.isInt(func.rhs(value)) && foldableShiftOf(selector, func.lhs(value)) !== 0;
  const first = selector.use(swaps ? func.rhs(value) : func.lhs(value));
  const second = swaps ? func.lhs(value) : func.rhs(value);
  if (func.isInt(second) && isLogicalImmediate(func.imm(second), type)) {
    code.emitImmediate(forms.immediate, type, result, first, func.imm(second));
  } else if (forms === XOR && func.isIntOf(second, -1)) code.emit(NOT, type, result, first);
  else if (forms === AND && selector.isFoldable(second, Op.Xor) && func.isIntOf(func.rhs(second), -1)) {
    code.emit(AND_NOT.register, type, result, first, selector.use(func.lhs(second)));
  } else emitWithInput(selector, forms, result, first, second);
}

export function selectShift(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const { immediate, register } = SHIFTS[func.op(value) - Op.Shl];
  const type = func.type(value);
  const input = selector.use(func.lhs(value));
  const count = func.rhs(value);
  if (func.isInt(count)) code.emitImmediate(immediate, type, selector.define(value), input, func.imm(count));
  else code.emit(register, type, selector.define(value), input, selector.use(narrowOf(selector, count)));
}

export function selectZeroExtend(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const input = func.lhs(value);
  const op = func.op(input);
  // Whatever writes the lower half of a register clears the upper.
  const isClean = func.type(input) === Type.I1 || op === Op.Load || (op >= Op.Add && op <= Op.Max);
  if (isClean) selector.move(selector.define(value), input);
  else code.emit(MOVE, Type.I32, selector.define(value), selector.use(input));
}
