/** Selection for vectors of four lanes, with NEON. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { constantLane } from "../../analysis/pointers";
import { isSplatOf } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import { INT_MIN } from "../../ir/evaluate";
import { NONE, type Value } from "../../ir/ids";
import { isComparison, Op, opName } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { FLOAT_MOVE } from "./opcodes";
import * as neon from "./vector-opcodes";

const SIGN_BIT = 31;

/** Emits an instruction into a new vector register, and returns that. */
function compute(selector: Selector, opcode: number, first: number, second = NO_REGISTER): number {
  const result = selector.temporary(Type.VI32);
  selector.code.emit(opcode, Type.VI32, result, first, second);
  return result;
}

/** An integer register that is nonzero, in its 64 bits, if any lane of the mask is set. */
export function useAnyLane(selector: Selector, mask: Value): number {
  const bits = selector.temporary(Type.I64);
  selector.code.emit(FLOAT_MOVE, Type.I64, bits, compute(selector, neon.NARROW, selector.use(mask)));
  return bits;
}

function emitBinary(selector: Selector, opcode: number, result: number, value: Value): void {
  const { code, func } = selector;
  code.emit(opcode, Type.VI32, result, selector.use(func.lhs(value)), selector.use(func.rhs(value)));
}

/** A register with the opposite of a mask if that is cheaper to compute, or `NO_REGISTER`. */
function useNegation(selector: Selector, mask: Value): number {
  const { func } = selector;
  const op = func.op(mask);
  if (op === Op.Xor && isSplatOf(selector, func.rhs(mask), -1)) return selector.use(func.lhs(mask));
  if ((op !== Op.Ne && op !== Op.FNe) || (mask !== selector.root && !selector.isFoldable(mask, op))) return NO_REGISTER;
  const negation = selector.temporary(Type.VI32);
  emitBinary(selector, neon.VECTOR_COMPARISONS[op - Op.Eq], negation, mask);
  return negation;
}

function selectChoice(selector: Selector, result: number, choice: Value): void {
  const { code, func } = selector;
  const negation = useNegation(selector, func.lhs(choice));
  const mask = negation === NO_REGISTER ? selector.use(func.lhs(choice)) : negation;
  const ifSet = func.operand(choice, negation === NO_REGISTER ? 1 : 2);
  const ifClear = func.operand(choice, negation === NO_REGISTER ? 2 : 1);
  if (isSplatOf(selector, ifClear, 0)) code.emit(neon.VECTOR_AND, Type.VI32, result, selector.use(ifSet), mask);
  else if (isSplatOf(selector, ifSet, 0))
    code.emit(neon.VECTOR_AND_NOT, Type.VI32, result, selector.use(ifClear), mask);
  else code.emit(neon.BLEND, Type.VI32, result, selector.use(ifClear), selector.use(ifSet), mask);
}

/** The count of a shift if all lanes have the same constant, or -1. */
function countOf({ func }: Selector, shift: Value): number {
  const count = constantLane(func, func.rhs(shift));
  return count === NONE ? -1 : func.imm(count);
}

/** Selects `total` plus or minus a product or a shift as one instruction. False if `term` is neither. */
function accumulate(selector: Selector, result: number, total: Value, term: Value, subtracts: boolean): boolean {
  const { code, func } = selector;
  const op = func.op(term);
  if (!selector.isFoldable(term, op)) return false;
  if (op === Op.Mul) {
    const opcode = subtracts ? neon.MULTIPLY_SUBTRACT : neon.MULTIPLY_ADD;
    code.emit(
      opcode,
      Type.VI32,
      result,
      selector.use(total),
      selector.use(func.lhs(term)),
      selector.use(func.rhs(term)),
    );
    return true;
  }
  const count = op === Op.Sar || op === Op.Shr ? countOf(selector, term) : -1;
  if (count <= 0 || (subtracts && count !== SIGN_BIT) || isHighProductByConstant(selector, func.lhs(term)))
    return false;
  // x - (y >> 31)  =>  x + (y >>> 31), and the reverse: one gives -1 where the other gives 1.
  const opcode = (op === Op.Sar) === subtracts ? neon.ADD_SHIFTED_UNSIGNED : neon.ADD_SHIFTED;
  code.set(
    code.emit(opcode, Type.VI32, result, selector.use(total), selector.use(func.lhs(term))),
    Field.Immediate,
    count,
  );
  return true;
}

/** Selects `value` together with its operand on `side`, if one instruction does both. */
function selectFused(selector: Selector, result: number, value: Value, side: number): boolean {
  const { code, func } = selector;
  const op = func.op(value);
  const inner = func.operand(value, side);
  const other = func.operand(value, 1 - side);
  if (op === Op.Add || (op === Op.Sub && side === 1)) return accumulate(selector, result, other, inner, op === Op.Sub);
  if (op === Op.FMul && func.op(inner) === Op.Splat && !selector.isRecomputed(inner) && selector.isInSameLoop(inner)) {
    code.emit(neon.MULTIPLY_BY_FLOAT, Type.VF32, result, selector.use(other), selector.use(func.lhs(inner)));
    return true;
  }
  const negation = op === Op.And ? useNegation(selector, inner) : NO_REGISTER;
  if (negation !== NO_REGISTER) code.emit(neon.VECTOR_AND_NOT, Type.VI32, result, selector.use(other), negation);
  return negation !== NO_REGISTER;
}

/** Whether the value is a `MulHigh` that `MULTIPLY_DOUBLING` cannot saturate on. */
function isHighProductByConstant(selector: Selector, value: Value): boolean {
  const { func } = selector;
  if (func.op(value) !== Op.MulHigh || (value !== selector.root && !selector.isFoldable(value, Op.MulHigh)))
    return false;
  const factor = constantLane(func, func.rhs(value));
  return factor !== NONE && func.imm(factor) !== INT_MIN;
}

/** `result` = `product` >> `count`, for a product that `isHighProductByConstant`. */
function shiftHighProduct(selector: Selector, result: number, product: Value, count: number): void {
  const doubled = selector.temporary(Type.VI32);
  emitBinary(selector, neon.MULTIPLY_DOUBLING, doubled, product);
  selector.code.emitImmediate(neon.SHIFTS_BY_CONSTANT[Op.Sar - Op.Shl], Type.VI32, result, doubled, count + 1);
}

function selectMultiplyHigh(selector: Selector, result: number, value: Value): void {
  const { code, func } = selector;
  if (isHighProductByConstant(selector, value)) {
    shiftHighProduct(selector, result, value, 0);
    return;
  }
  const left = selector.use(func.lhs(value));
  const right = selector.use(func.rhs(value));
  const [lower, upper] = neon.WIDE_PRODUCTS.map((opcode) => compute(selector, opcode, left, right));
  code.emit(neon.HIGH_WORDS, Type.VI32, result, lower, upper);
}

function selectShift(selector: Selector, result: number, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const input = func.lhs(value);
  const count = countOf(selector, value);
  if (count === 0) selector.move(result, input);
  else if (count < 0) {
    const counts = selector.use(func.rhs(value));
    const leftward = op === Op.Shl ? counts : compute(selector, neon.VECTOR_NEGATE, counts);
    code.emit(neon.SHIFTS_BY_LANES[op - Op.Shl], Type.VI32, result, selector.use(input), leftward);
  } else if (op === Op.Sar && isHighProductByConstant(selector, input))
    shiftHighProduct(selector, result, input, count);
  else code.emitImmediate(neon.SHIFTS_BY_CONSTANT[op - Op.Shl], Type.VI32, result, selector.use(input), count);
}

/** Doubles hold every i32, and their quotient never rounds across an integer. */
function selectDivision(selector: Selector, result: number, value: Value): void {
  const { code, func } = selector;
  const doubles = (register: number, half: number): number =>
    compute(selector, neon.TO_DOUBLES, compute(selector, neon.WIDEN[half], register));
  const left = selector.use(func.lhs(value));
  const right = selector.use(func.rhs(value));
  const lowerRight = doubles(right, 0);
  const upperRight = func.op(func.rhs(value)) === Op.Splat ? lowerRight : doubles(right, 1);
  const [lower, upper] = [lowerRight, upperRight].map((divisor, half) =>
    compute(selector, neon.FROM_DOUBLES, compute(selector, neon.DIVIDE_DOUBLES, doubles(left, half), divisor)),
  );
  code.emit(neon.LOW_WORDS, Type.VI32, result, lower, upper);
}

function selectLaneOperation(selector: Selector, result: number, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const isFloat = func.type(value) === Type.VF32;
  const input = selector.use(func.lhs(value));
  if (op === Op.Splat) code.emit(isFloat ? neon.SPLAT_FLOAT : neon.SPLAT_INTEGER, Type.VI32, result, input);
  else if (op === Op.Extract) code.emitImmediate(neon.EXTRACT, Type.VI32, result, input, func.imm(value));
  else if (op === Op.Insert) {
    const opcode = isFloat ? neon.INSERT_FLOAT : neon.INSERT_INTEGER;
    code.set(
      code.emit(opcode, Type.VI32, result, input, selector.use(func.rhs(value))),
      Field.Immediate,
      func.imm(value),
    );
  } else if (op >= Op.ReduceAdd && op <= Op.ReduceMax) {
    code.emit(FLOAT_MOVE, Type.I32, result, compute(selector, neon.REDUCTIONS[op - Op.ReduceAdd], input));
  } else throw new Error(`'${opName(op)}' has no NEON instruction`);
}

/** Selects an instruction that has a vector as its result or operand, other than a load, a store or `Any`. */
export function selectVector(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const result = selector.define(value);
  const negation = useNegation(selector, value);
  const binary = neon.VECTOR_BINARY[op];
  const unary = neon.VECTOR_UNARY[op];
  if (negation !== NO_REGISTER) code.emit(neon.VECTOR_NOT, Type.VI32, result, negation);
  else if (binary !== undefined) {
    const isFused = selectFused(selector, result, value, 1) || selectFused(selector, result, value, 0);
    if (!isFused) emitBinary(selector, binary, result, value);
  } else if (unary !== undefined) code.emit(unary, Type.VI32, result, selector.use(func.lhs(value)));
  else if (isComparison(op)) emitBinary(selector, neon.VECTOR_COMPARISONS[op - Op.Eq], result, value);
  else if (op >= Op.Shl && op <= Op.Shr) selectShift(selector, result, value);
  else if (op === Op.MulHigh) selectMultiplyHigh(selector, result, value);
  else if (op === Op.Div) selectDivision(selector, result, value);
  else if (op === Op.Select) selectChoice(selector, result, value);
  else if (op === Op.Bitcast) selector.move(result, func.lhs(value));
  else if (op !== Op.LaneNumbers) selectLaneOperation(selector, result, value);
  else code.set(code.emit(neon.LOAD_LANES, Type.VI32, result), Field.Symbol, selector.symbols.constant([0, 1, 2, 3]));
}
