/** Selection for integer and pointer arithmetic. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { fitsInt32 } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isIntComparison, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import {
  ADD,
  AND,
  type ArithmeticForms,
  DIVIDE,
  EXTEND_DIVIDEND,
  type IntegerForms,
  LEA,
  LEA_CONSTANT,
  MOVE,
  MULTIPLY,
  MULTIPLY_MEMORY_IMMEDIATE,
  NEGATE,
  OR,
  SHIFT_LEFT,
  SHIFT_RIGHT,
  SHIFT_RIGHT_UNSIGNED,
  SUBTRACT,
  XOR,
} from "./opcodes";
import { MULTIPLY_WIDE } from "./opcodes-32";
import { emitAccess, emitAddressed, emitBinary, isScale, isWide, useWide } from "./operands";
import { Register } from "./registers";

/** The instructions for an IR operation that x86 can also do on memory in place. */
export function arithmeticOf(op: Op): ArithmeticForms | undefined {
  switch (op) {
    case Op.Add:
      return ADD;
    case Op.Sub:
      return SUBTRACT;
    case Op.And:
      return AND;
    case Op.Or:
      return OR;
    case Op.Xor:
      return XOR;
    default:
      return undefined;
  }
}

/** Whether an instruction reads only the lower half of its i32 operands' registers, and clears its result's upper. */
function ignoresUpperHalf(op: Op): boolean {
  if ((op >= Op.Add && op <= Op.Max) || isIntComparison(op)) return true;
  return op === Op.Store || op === Op.Index || op === Op.SignExtend || op === Op.IntToFloat || op === Op.Splat;
}

export function selectArithmetic(selector: Selector, forms: IntegerForms, value: Value): void {
  const { code, func } = selector;
  const right = func.rhs(value);
  if (func.isInt(right)) {
    const left = selector.use(func.lhs(value));
    code.emitImmediate(forms.immediate, func.type(value), selector.define(value), left, func.imm(right));
  } else emitBinary(selector, forms, value);
}

function emitScaledSum(
  { code }: Selector,
  type: Type,
  result: number,
  base: number,
  index: number,
  scale: number,
): number {
  const row = code.emit(LEA, type, result, NO_REGISTER, base, index);
  code.set(row, Field.Detail, scale);
  return row;
}

/** The factor of a foldable product that an address can scale by, or 0. */
function scaleOf(selector: Selector, value: Value): number {
  const { func } = selector;
  const op = func.op(value);
  if ((op !== Op.Shl && op !== Op.Mul) || !func.isInt(func.rhs(value)) || !selector.isFoldable(value, op)) return 0;
  const factor = op === Op.Shl ? 2 ** func.imm(func.rhs(value)) : func.imm(func.rhs(value));
  return isScale(factor) ? factor : 0;
}

export function selectAdd(selector: Selector, sum: Value): void {
  const { code, func } = selector;
  const scalesLeft = scaleOf(selector, func.lhs(sum)) !== 0;
  const scaled = scalesLeft ? func.lhs(sum) : func.rhs(sum);
  const other = scalesLeft ? func.rhs(sum) : func.lhs(sum);
  const scale = scaleOf(selector, scaled);
  if (scale === 0) {
    selectArithmetic(selector, ADD, sum);
    return;
  }
  const base = func.isInt(other) ? NO_REGISTER : selector.use(other);
  const row = emitScaledSum(
    selector,
    func.type(sum),
    selector.define(sum),
    base,
    selector.use(func.lhs(scaled)),
    scale,
  );
  if (func.isInt(other)) code.set(row, Field.Offset, func.imm(other));
}

export function selectSubtract(selector: Selector, value: Value): void {
  const { code, func } = selector;
  if (!func.isIntOf(func.lhs(value), 0)) selectArithmetic(selector, SUBTRACT, value);
  else code.emit(NEGATE, func.type(value), selector.define(value), selector.use(func.rhs(value)));
}

function multiplyByConstant(selector: Selector, type: Type, result: number, input: number, factor: number): void {
  const { code } = selector;
  if (isScale(factor - 1)) emitScaledSum(selector, type, result, input, input, factor - 1);
  else if (factor > 0 && (factor & (factor - 1)) === 0) {
    code.emitImmediate(SHIFT_LEFT.immediate, type, result, input, 31 - Math.clz32(factor));
  } else code.emitImmediate(MULTIPLY.immediate, type, result, input, factor);
}

export function selectMultiply(selector: Selector, product: Value): void {
  const { code, func } = selector;
  const left = func.lhs(product);
  const type = func.type(product);
  const factor = func.imm(func.rhs(product));
  if (!func.isInt(func.rhs(product))) emitBinary(selector, MULTIPLY, product);
  else if (selector.isFoldableLoad(left) && !isScale(factor - 1)) {
    const row = emitAccess(selector, MULTIPLY_MEMORY_IMMEDIATE, type, selector.define(product), NO_REGISTER, left);
    code.set(row, Field.Immediate, factor);
  } else multiplyByConstant(selector, type, selector.define(product), selector.use(left), factor);
}

/** The whole 64-bit product of a `MulHigh`'s operands. */
function wideProduct(selector: Selector, value: Value): number {
  const { code, func } = selector;
  const left = useWide(selector, func.lhs(value));
  const right = func.rhs(value);
  const product = selector.temporary(Type.I64);
  if (func.isInt(right)) code.emitImmediate(MULTIPLY.immediate, Type.I64, product, left, func.imm(right));
  else code.emit(MULTIPLY.register, Type.I64, product, left, useWide(selector, right));
  return product;
}

export function selectMultiplyHigh(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const result = selector.define(value);
  if (isWide(selector)) {
    code.emitImmediate(SHIFT_RIGHT_UNSIGNED.immediate, Type.I64, result, wideProduct(selector, value), 32);
    return;
  }
  const left = selector.use(func.lhs(value));
  selector.move(Register.Ax, func.rhs(value));
  code.emit(MULTIPLY_WIDE, Type.I32, Register.Ax, Register.Dx, left);
  selector.copy(result, Register.Dx);
}

export function selectDivision(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const type = func.type(value);
  const divisor = selector.use(func.rhs(value));
  selector.move(Register.Ax, func.lhs(value));
  code.emit(EXTEND_DIVIDEND, type, Register.Dx, Register.Ax);
  code.emit(DIVIDE, type, Register.Ax, Register.Dx, divisor);
  selector.copy(selector.define(value), func.op(value) === Op.Div ? Register.Ax : Register.Dx);
}

/** Whether one shift of the whole product can do for both a `MulHigh` and the shift of it. That dirties the upper half. */
function isFoldableProduct(selector: Selector, product: Value, shift: Value): boolean {
  return isWide(selector) && selector.isFoldable(product, Op.MulHigh) && selector.isUsedOnlyBy(shift, ignoresUpperHalf);
}

export function selectShift(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const forms = op === Op.Shl ? SHIFT_LEFT : op === Op.Sar ? SHIFT_RIGHT : SHIFT_RIGHT_UNSIGNED;
  const type = func.type(value);
  const result = selector.define(value);
  const input = func.lhs(value);
  const count = func.rhs(value);
  if (func.isInt(count)) {
    const bits = func.imm(count);
    if (op === Op.Sar && isFoldableProduct(selector, input, value)) {
      code.emitImmediate(forms.immediate, Type.I64, result, wideProduct(selector, input), 32 + bits);
    } else if (op === Op.Shl && bits === 1) multiplyByConstant(selector, type, result, selector.use(input), 2);
    else code.emitImmediate(forms.immediate, type, result, selector.use(input), bits);
  } else if (isWide(selector)) code.emit(forms.register, type, result, selector.use(input), selector.use(count));
  else {
    const shifted = selector.use(input);
    selector.move(Register.Cx, count);
    code.emit(forms.byCl, type, result, shifted, Register.Cx);
  }
}

export function selectTruncate(selector: Selector, value: Value): void {
  const input = selector.use(selector.func.lhs(value));
  if (selector.isUsedOnlyBy(value, ignoresUpperHalf)) selector.copy(selector.define(value), input);
  else selector.code.emit(MOVE, Type.I32, selector.define(value), input);
}

export function selectIndex(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const result = selector.define(value);
  const count = func.rhs(value);
  const stride = func.imm(value);
  if (func.isInt(count) ? fitsInt32(func.imm(count) * stride) : isScale(stride)) {
    const row = emitAddressed(selector, LEA, Type.Ptr, result, NO_REGISTER, value, 0, false);
    if (code.operand(row, 3) !== NO_REGISTER) return;
    if (code.get(row, Field.Symbol) !== 0) code.set(row, Field.Opcode, LEA_CONSTANT);
    else {
      // An addition asks for its input's register, which a stepping pointer needs.
      code.retract();
      code.emitImmediate(ADD.immediate, Type.Ptr, result, code.operand(row, 2), code.get(row, Field.Offset));
    }
    return;
  }
  const bytes = selector.temporary(Type.Ptr);
  // A stride of 3, 5 or 9 times a scale takes two additions instead of a multiplication.
  const scale = Math.min(stride & -stride, 8);
  const isSplit = isScale(stride / scale - 1);
  multiplyByConstant(selector, Type.Ptr, bytes, useWide(selector, count), isSplit ? stride / scale : stride);
  if (isSplit) emitScaledSum(selector, Type.Ptr, result, selector.use(func.lhs(value)), bytes, scale);
  else code.emit(ADD.register, Type.Ptr, result, bytes, selector.use(func.lhs(value)));
}
