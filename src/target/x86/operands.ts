/**
 * Addressing modes, and instructions whose last input may be a register, a constant or memory.
 * In 64-bit code the upper half of a register that holds an i32 is zero, unless no user looks at it.
 */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { Area, NO_SYMBOL } from "../../codegen/code";
import { fitsInt32, isNearObject, isNonNegative, objectBytes } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import { NONE, type Value } from "../../ir/ids";
import { isCommutative, Op } from "../../ir/opcodes";
import { isVector, Type } from "../../ir/types";
import { type Forms, SIGN_EXTEND } from "./opcodes";
import { Register } from "./registers";

/** How many `Index` instructions one address may absorb. */
const LONGEST_CHAIN = 6;

export function isWide(selector: Selector): boolean {
  return selector.machine.convention.wordBytes === 8;
}

export function isScale(factor: number): boolean {
  return factor === 1 || factor === 2 || factor === 4 || factor === 8;
}

/** A register with the value sign-extended to a pointer's size. */
export function useWide(selector: Selector, value: Value): number {
  const { func } = selector;
  if (func.type(value) !== Type.I32 || !isWide(selector) || isNonNegative(selector, value)) return selector.use(value);
  if (func.isInt(value)) return selector.use(func.int(func.imm(value), Type.I64));
  const wide = selector.temporary(Type.I64);
  const row = emitWithInput(selector, SIGN_EXTEND, Type.I64, wide, NO_REGISTER, value);
  return selector.code.opcode(row) === SIGN_EXTEND.memory ? wide : selector.share(value, row);
}

/** Whether the upper half of an i32's register may be dirty; see `ignoresUpperHalf`. */
function mayBeDirty({ func }: Selector, value: Value): boolean {
  return func.op(value) === Op.Truncate || (func.op(value) === Op.Sar && func.op(func.lhs(value)) === Op.MulHigh);
}

function useIndex(selector: Selector, index: Value, isInBounds: boolean): number {
  const { func } = selector;
  const op = func.op(index);
  const isWidened = (op === Op.ZeroExtend || op === Op.SignExtend) && selector.isInSameLoop(index);
  const narrow = isWidened ? func.lhs(index) : index;
  const isExact = op === Op.ZeroExtend || (isInBounds && !mayBeDirty(selector, narrow));
  return isExact ? selector.use(narrow) : useWide(selector, index);
}

/** Whether `index` is a pointer-sized sum whose constant can move into the offset. */
function hasConstantPart(selector: Selector, index: Value): boolean {
  const { func } = selector;
  if (func.op(index) !== Op.Add || (func.type(index) === Type.I32 && isWide(selector))) return false;
  return func.isInt(func.rhs(index)) && selector.isFoldableStep(index);
}

/**
 * Emits an instruction on the address `pointer` + `start`, absorbing as much of the pointer's arithmetic as it can.
 * `isAccess` says that the instruction reads or writes a scalar there.
 */
export function emitAddressed(
  selector: Selector,
  opcode: number,
  type: Type,
  first: number,
  second: number,
  pointer: Value,
  start: number,
  isAccess: boolean,
): number {
  const { code, func } = selector;
  let base = pointer;
  let offset = start;
  let index = NONE;
  let scale = 0;
  for (let step = 0; step < LONGEST_CHAIN && func.op(base) === Op.Index; step++) {
    const count = func.rhs(base);
    const stride = func.imm(base);
    const isRoot = base === selector.root;
    if (func.isInt(count)) {
      if (!fitsInt32(offset + func.imm(count) * stride) || !(isRoot || selector.isFoldableStep(base))) break;
      offset += func.imm(count) * stride;
    } else {
      if (index !== NONE || !isScale(stride) || !(isRoot || isWorthRepeating(selector, base))) break;
      index = count;
      scale = stride;
    }
    base = func.lhs(base);
  }
  if (index !== NONE && hasConstantPart(selector, index) && fitsInt32(offset + func.imm(func.rhs(index)) * scale)) {
    offset += func.imm(func.rhs(index)) * scale;
    index = func.lhs(index);
  }

  const bytes = objectBytes(selector, base);
  // An access stays inside its object, so an index from the object's start is not negative.
  const isInBounds = isAccess && bytes >= 0 && offset < scale;
  const indexRegister = index === NONE ? NO_REGISTER : useIndex(selector, index, isInBounds);
  const isNear = isNearObject(selector, base, offset);
  let symbol = NO_SYMBOL;
  let baseRegister = NO_REGISTER;
  if (isNear && func.op(base) === Op.Slot) {
    symbol = Area.Locals;
    baseRegister = Register.Sp;
    offset += selector.locals.offsetOf(base);
  } else if (isNear && index === NONE && isWide(selector)) symbol = selector.symbols.global(func.imm(base));
  else baseRegister = selector.use(base);
  const row = code.emit(opcode, type, first, second, baseRegister, indexRegister);
  code.setDisplacement(row, symbol, offset);
  code.set(row, Field.Detail, scale);
  return row;
}

/** Whether an `Index` is better redone by each access than kept in a register. */
function isWorthRepeating(selector: Selector, address: Value): boolean {
  const { func } = selector;
  if (!selector.isInSameLoop(address) || !selector.isFoldableStep(address)) return false;
  if (func.hasOneUse(address) || func.type(func.rhs(address)) !== Type.I32 || !isWide(selector)) return true;
  if (func.block(address) === func.block(selector.root)) return true;
  // Each block would extend the index again, unless it indexes a whole object.
  return objectBytes(selector, func.lhs(address)) >= 0 || isNonNegative(selector, func.rhs(address));
}

/** Emits an instruction on the memory that a `Load` or a `Store` accesses. */
export function emitAccess(
  selector: Selector,
  opcode: number,
  type: Type,
  first: number,
  second: number,
  access: Value,
): number {
  const { func } = selector;
  const isScalar = !isVector(type);
  return emitAddressed(selector, opcode, type, first, second, func.lhs(access), func.imm(access), isScalar);
}

/** Emits an instruction that reads the given words from read-only memory. */
export function emitPooled(
  { code, symbols }: Selector,
  opcode: number,
  type: Type,
  first: number,
  second: number,
  words: readonly number[],
): number {
  const row = code.emit(opcode, type, first, second);
  code.set(row, Field.Symbol, symbols.constant(words));
  return row;
}

/** Emits the form of an instruction that suits its last input. */
export function emitWithInput(
  selector: Selector,
  forms: Forms,
  type: Type,
  first: number,
  second: number,
  input: Value,
): number {
  const { code, func } = selector;
  if (selector.isFoldableLoad(input)) return emitAccess(selector, forms.memory, type, first, second, input);
  if (func.op(input) === Op.Float && func.imm(input) !== 0 && !selector.hoistsConstants && isWide(selector)) {
    return emitPooled(selector, forms.memory, type, first, second, [func.imm(input)]);
  }
  return code.emit(forms.register, type, first, second, selector.use(input));
}

/** Emits a two-operand IR instruction, exchanging the operands of a commutative one if that lets a load fold. */
export function emitBinary(selector: Selector, forms: Forms, value: Value): number {
  const { func } = selector;
  const left = func.lhs(value);
  const right = func.rhs(value);
  const swaps = isCommutative(func.op(value)) && selector.isFoldableLoad(left) && !selector.isFoldableLoad(right);
  const first = selector.use(swaps ? right : left);
  return emitWithInput(selector, forms, func.type(left), selector.define(value), first, swaps ? left : right);
}
