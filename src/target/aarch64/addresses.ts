/** Pointer arithmetic and addressing modes. An access adds either an offset or an index to its base, never both. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import { Area, NO_SYMBOL } from "../../codegen/code";
import { fitsInt32, isNearObject } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import { exactLog2 } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { bytesOf, isAccessOffset, isArithmeticImmediate } from "./immediates";
import { emitAddConstant } from "./integers";
import {
  ADD,
  ADD_EXTENDED,
  ADDRESS_OF,
  FRAME_ADDRESS,
  Mode,
  MULTIPLY,
  MULTIPLY_SIGNED,
  MULTIPLY_UNSIGNED,
  PAGE_OF,
} from "./opcodes";
import { extensionOf, narrowOf, setMode } from "./operands";
import { Register } from "./registers";

/** How many `Index` instructions one address may absorb. */
const LONGEST_CHAIN = 6;
/** How many instructions before an access are searched for its index. */
const LOOK_BACK = 16;
/** An extended operand can be shifted by this much. */
const LARGEST_EXTENDED_SHIFT = 4;

/** Sets a register to an address that is `offset` from a global, a function or a slot. */
export function emitAddressOf(selector: Selector, register: number, object: Value, offset: number): void {
  const { code, func, locals, symbols } = selector;
  const op = func.op(object);
  const row = code.emit(op === Op.Slot ? FRAME_ADDRESS : ADDRESS_OF, Type.Ptr, register);
  if (op === Op.Slot) code.setDisplacement(row, Area.Locals, locals.offsetOf(object) + offset);
  else
    code.setDisplacement(
      row,
      op === Op.Global ? symbols.global(func.imm(object)) : symbols.func(func.imm(object)),
      offset,
    );
}

export function selectIndex(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const result = selector.define(value);
  const base = func.lhs(value);
  const count = func.rhs(value);
  const stride = func.imm(value);
  const offset = func.imm(count) * stride;
  if (func.isInt(count) && fitsInt32(offset)) {
    // In a loop, a global's address is at hand, and one addition is shorter than making another.
    const isAtHand = selector.hoistsConstants && func.op(base) === Op.Global && isArithmeticImmediate(offset);
    if (isNearObject(selector, base, offset) && !isAtHand) emitAddressOf(selector, result, base, offset);
    else emitAddConstant(selector, Type.Ptr, result, selector.use(base), offset);
    return;
  }
  const start = selector.use(base);
  const mode = extensionOf(selector, count);
  const index = selector.use(narrowOf(selector, count));
  const shift = exactLog2(stride);
  if (mode === Mode.ShiftLeft && shift >= 0) {
    setMode(code, code.emit(shift === 0 ? ADD.register : ADD.shifted, Type.Ptr, result, start, index), mode, shift);
  } else if (shift >= 0 && shift <= LARGEST_EXTENDED_SHIFT) {
    setMode(code, code.emit(ADD_EXTENDED, Type.Ptr, result, start, index), mode, shift);
  } else {
    const widening = mode === Mode.SignExtend ? MULTIPLY_SIGNED : MULTIPLY_UNSIGNED;
    const { add } = mode === Mode.ShiftLeft ? MULTIPLY : widening;
    code.emit(add, Type.Ptr, result, index, selector.use(func.int(stride)), start);
  }
}

/** Whether an access of `bytes` can add the index itself, and no other user needs the sum in a register anyway. */
function isFoldableIndex(selector: Selector, address: Value, bytes: number): boolean {
  const { func } = selector;
  if (func.op(address) !== Op.Index || (func.imm(address) !== bytes && func.imm(address) !== 1)) return false;
  if (func.isInt(func.rhs(address)) || !selector.isInSameLoop(address) || !selector.isFoldableStep(address))
    return false;
  return func.hasOneUse(address) || !selector.isDemanded(address);
}

/** Emits an instruction on the memory that a `Load` or a `Store` accesses. `type` is that of the data there. */
export function emitAccess(
  selector: Selector,
  opcode: number,
  type: Type,
  first: number,
  second: number,
  access: Value,
): number {
  const { code, func } = selector;
  let base = func.lhs(access);
  let offset = func.imm(access);
  for (let step = 0; step < LONGEST_CHAIN && func.op(base) === Op.Index && func.isInt(func.rhs(base)); step++) {
    const total = offset + func.imm(func.rhs(base)) * func.imm(base);
    if (!isAccessOffset(total, bytesOf(type)) || !selector.isFoldableStep(base)) break;
    offset = total;
    base = func.lhs(base);
  }
  const index = isFoldableIndex(selector, base, bytesOf(type)) ? indexWith(selector, base, offset) : NONE;
  if (index === NONE) return emitAtOffset(selector, opcode, type, first, second, base, offset);
  const start = useStart(selector, func.lhs(base), index === func.rhs(base) ? offset : 0);
  const row = code.emit(opcode, type, first, second, start, selector.use(narrowOf(selector, index)));
  setMode(code, row, extensionOf(selector, index), exactLog2(func.imm(base)));
  return row;
}

/** A register with `pointer` + `offset`. Only a global or a slot may have an offset. */
function useStart(selector: Selector, pointer: Value, offset: number): number {
  if (offset === 0) return selector.use(pointer);
  const start = selector.temporary(Type.Ptr);
  emitAddressOf(selector, start, pointer, offset);
  return start;
}

/**
 * The index for an access at `address` + `offset`, or `NONE` if the offset has nowhere to go. It can go into a sum that
 * is at hand, as in `n = n + 1; a[n] = x`, which does not wrap because the access stays inside its array; or into the
 * address of an object, if that has to be made here anyway.
 */
function indexWith(selector: Selector, address: Value, offset: number): Value {
  const { func } = selector;
  if (offset === 0) return func.rhs(address);
  if (!func.hasOneUse(address)) return NONE;
  let value = func.previous(selector.root);
  for (let step = 0; step < LOOK_BACK && value !== NONE; step++, value = func.previous(value)) {
    if (func.op(value) !== Op.Add || func.lhs(value) !== func.rhs(address)) continue;
    if (func.isInt(func.rhs(value)) && func.imm(func.rhs(value)) * func.imm(address) === offset) return value;
  }
  return !selector.hoistsConstants && isNearObject(selector, func.lhs(address), offset) ? func.rhs(address) : NONE;
}

function emitAtOffset(
  selector: Selector,
  opcode: number,
  type: Type,
  first: number,
  second: number,
  base: Value,
  start: number,
): number {
  const { code, func, hoistsConstants } = selector;
  const bytes = bytesOf(type);
  let symbol = NO_SYMBOL;
  let offset = start;
  let baseRegister: number;
  let index = NO_REGISTER;
  const isNear = isNearObject(selector, base, offset);
  const isSlot = func.op(base) === Op.Slot;
  if (isNear && isSlot && (!hoistsConstants || isAccessOffset(selector.locals.offsetOf(base) + offset, bytes))) {
    symbol = Area.Locals;
    offset += selector.locals.offsetOf(base);
    baseRegister = Register.Sp;
  } else if (isNear && !isSlot && !hoistsConstants && bytes === WORD_BYTES) {
    // The low bits of a symbol are scaled like any offset, and only a word is sure to be aligned.
    symbol = selector.symbols.global(func.imm(base));
    baseRegister = selector.temporary(Type.Ptr);
    code.setDisplacement(code.emit(PAGE_OF, Type.Ptr, baseRegister), symbol, offset);
  } else {
    baseRegister = selector.use(base);
    if (!isAccessOffset(offset, bytes)) {
      index = selector.use(func.int(offset, Type.I64));
      offset = 0;
    }
  }
  const row = code.emit(opcode, type, first, second, baseRegister, index);
  code.setDisplacement(row, symbol, offset);
  return row;
}
