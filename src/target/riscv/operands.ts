/**
 * Registers, immediates and addresses as inputs.
 * On RV64 a register that holds an i32 is always sign-extended, as the calling convention and the comparisons need.
 * Loads and the W-forms leave it so, and `SignExtend` is therefore free.
 */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { Area, NO_SYMBOL } from "../../codegen/code";
import { fitsInt32, isNearObject, isNonNegative } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import {
  ADD,
  ADDRESS_IN_FRAME,
  ADDRESS_OF_SYMBOL,
  type Forms,
  LOAD,
  LOAD_FLOAT_SYMBOL,
  LOAD_SYMBOL,
  STORE,
  STORE_SYMBOL,
} from "./opcodes";
import { Register } from "./registers";

/** How many `Index` instructions one address may absorb. */
const LONGEST_CHAIN = 6;
/** A guess at the spill slots and outgoing arguments that will lie between the stack pointer and the locals. */
const BELOW_LOCALS = 256;

export function isWide(selector: Selector): boolean {
  return selector.machine.convention.wordBytes === 8;
}

export function fitsImmediate(number: number): boolean {
  return number >= -2048 && number < 2048;
}

/** Whether the value is an extension whose register would equal its operand's. */
export function isFreeExtension(selector: Selector, value: Value): boolean {
  const { func } = selector;
  const op = func.op(value);
  if (op !== Op.ZeroExtend) return op === Op.SignExtend;
  return func.type(value) === Type.I32 || isNonNegative(selector, func.lhs(value));
}

/** A register with an integer or a pointer. */
export function useInteger(selector: Selector, value: Value): number {
  const { func } = selector;
  let source = value;
  while (isFreeExtension(selector, source)) source = func.lhs(source);
  return func.isIntOf(source, 0) ? Register.Zero : selector.use(source);
}

/** For an instruction on `type`. One on i32 must read only the lower half, because the upper may be left as it was. */
export function useAs(selector: Selector, type: Type, value: Value): number {
  const { func } = selector;
  const isCut = type === Type.I32 && func.op(value) === Op.Truncate && selector.isInSameLoop(value);
  return useInteger(selector, isCut ? func.lhs(value) : value);
}

export function useNumber(selector: Selector, type: Type, number: number): number {
  return useInteger(selector, selector.func.int(number, type === Type.Ptr ? Type.I32 : type));
}

/** `result` = `left` op `number`, which must fit in 32 bits. */
export function emitWithNumber(
  selector: Selector,
  forms: Forms,
  type: Type,
  result: number,
  left: number,
  number: number,
): void {
  if (fitsImmediate(number)) selector.code.emitImmediate(forms.immediate, type, result, left, number);
  else selector.code.emit(forms.register, type, result, left, useNumber(selector, type, number));
}

/** Sets a register to an address in or near a global or a slot. */
export function emitObjectAddress(selector: Selector, register: number, object: Value, offset: number): void {
  const { code, func, locals, symbols } = selector;
  if (func.op(object) === Op.Global) {
    code.setDisplacement(code.emit(ADDRESS_OF_SYMBOL, Type.Ptr, register), symbols.global(func.imm(object)), offset);
  } else {
    const row = code.emit(ADDRESS_IN_FRAME, Type.Ptr, register, NO_REGISTER, Register.Sp);
    code.setDisplacement(row, Area.Locals, locals.offsetOf(object) + offset);
  }
}

/** Emits a `Load` into `loaded` or a `Store` of `stored`, absorbing the constant steps that lead to its address. */
export function emitAccess(selector: Selector, access: Value, type: Type, loaded: number, stored: number): void {
  const { code, func } = selector;
  let base = func.lhs(access);
  let offset = func.imm(access);
  for (let step = 0; step < LONGEST_CHAIN && func.op(base) === Op.Index && func.isInt(func.rhs(base)); step++) {
    const sum = offset + func.imm(func.rhs(base)) * func.imm(base);
    const fits = fitsImmediate(sum) || (!selector.hoistsConstants && isNearObject(selector, func.lhs(base), sum));
    if (!fits || !selector.isFoldableStep(base)) break;
    offset = sum;
    base = func.lhs(base);
  }
  let opcode = stored === NO_REGISTER ? LOAD : STORE;
  let symbol = NO_SYMBOL;
  let register = NO_REGISTER;
  if (!isNamedDirectly(selector, base, offset)) {
    register = selector.use(base);
    // Elsewhere `legalize` does as well, without taking a register.
    if (!fitsImmediate(offset) && selector.hoistsConstants) {
      const sum = selector.temporary(Type.Ptr);
      emitWithNumber(selector, ADD, Type.Ptr, sum, register, offset - lowPart(offset));
      register = sum;
      offset = lowPart(offset);
    }
  } else if (func.op(base) === Op.Slot) {
    register = Register.Sp;
    symbol = Area.Locals;
    offset += selector.locals.offsetOf(base);
  } else {
    if (opcode === STORE) opcode = STORE_SYMBOL;
    else opcode = type === Type.F32 && isWide(selector) ? LOAD_FLOAT_SYMBOL : LOAD_SYMBOL;
    symbol = selector.symbols.global(func.imm(base));
  }
  const row = code.emit(opcode, type, loaded, stored, register);
  code.set(row, Field.Symbol, symbol);
  code.set(row, Field.Offset, offset);
}

/** Whether an access to a global or slot is no better with the object's address in a register. */
function isNamedDirectly(selector: Selector, base: Value, offset: number): boolean {
  if (!isNearObject(selector, base, offset)) return false;
  if (!selector.hoistsConstants || !fitsImmediate(offset)) return true;
  return selector.func.op(base) === Op.Slot && fitsImmediate(BELOW_LOCALS + selector.locals.offsetOf(base) + offset);
}

/** The part of an offset to leave in the instruction. What remains fits in 32 bits, and nearly always in one `lui`. */
export function lowPart(offset: number): number {
  const low = (offset << 20) >> 20;
  return fitsInt32(offset - low) ? low : 0;
}
