/** Selection for vectors of eight lanes, with AVX2. */

import { Field, NO_REGISTER, Trait } from "../../../asm-core/machine-format";
import { isSplatOf } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isComparison, isIntComparison, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { compareFloatsToMask } from "./conditions";
import { AVX, avx, BLEND, unary } from "./float-opcodes";
import { selectFloatArithmetic, selectFloatExtreme } from "./floats";
import { define, type Forms } from "./opcodes";
import { emitAccess, emitBinary, emitPooled, emitWithInput } from "./operands";

const ALL_ONES = define("vpcmpeqd {0}, {0}, {0}", "d", Trait.Constant);
const BROADCAST_CONSTANT = define("vbroadcastss {address}, {0}", "d", Trait.Constant);
const BROADCAST = unary("vbroadcastss {input}, {0}", "{2:x}");
const ADD = avx("paddd");
const MINIMUM = avx("pminsd");
const MAXIMUM = avx("pmaxsd");
const UNSIGNED_MINIMUM = avx("pminud");
const AND = avx("pand");
/** Not operand 1, and operand 2. */
const AND_NOT = avx("pandn");
const XOR = avx("pxor");
const EQUAL = avx("pcmpeqd");
const GREATER = avx("pcmpgtd");
const MULTIPLY_EVEN_LANES = avx("pmuldq");
const PERMUTE = avx("permps");
const FROM_INTEGERS = unary("vcvtdq2ps {input}, {0}");
const TO_INTEGERS = unary("vcvttps2dq {input}, {0}");
const SHUFFLE = define("vpshufd {$}, {1}, {0}", "df");
/** The lanes of operand 2 whose bit is set in the immediate, and the others of operand 1. */
const BLEND_LANES = define("vpblendd {$}, {2}, {1}, {0}", "duf");
const UPPER_HALF = define("vextracti128 $1, {1:y}, {0:x}", "du");
const JOIN_HALVES = define("vinserti128 $1, {2:x}, {1}, {0}", "duu");
const TO_DOUBLES = define("vcvtdq2pd {1:x}, {0}", "du");
const DIVIDE_DOUBLES = define("vdivpd {2}, {1}, {0}\nvcvttpd2dq {0}, {0:x}", "duu");
const LOWEST_LANE = define("vmovaps {1:x}, {0:x}", "du", Trait.Tied);
const MASKED_LOAD = define("vmaskmovps {address}, {1}, {0}", "duuu");
/** Operand 0 is the mask. */
const MASKED_STORE = define("vmaskmovps {1}, {0}, {address}", "uuuu");
/** Operand 1 is the mask, which it clears. No two of its three vectors may share a register. */
const GATHER = define("vpxor {0:x}, {0:x}, {0:x}\nvpgatherdd {1}, ({2:p},{3},4), {0}", "exuu");

const BINARY: Partial<Record<Op, Forms>> = {
  [Op.Add]: ADD,
  [Op.Sub]: avx("psubd"),
  [Op.Mul]: avx("pmulld"),
  [Op.And]: AND,
  [Op.Or]: avx("por"),
  [Op.Xor]: XOR,
  [Op.Min]: MINIMUM,
  [Op.Max]: MAXIMUM,
  [Op.Shl]: avx("psllvd"),
  [Op.Sar]: avx("psravd"),
  [Op.Shr]: avx("psrlvd"),
};

/** From `Op.Shl`. */
const SHIFTS_BY_CONSTANT = ["sll", "sra", "srl"].map((name) => define(`vp${name}d {$}, {1}, {0}`, "du"));

/** As the immediate of `SHUFFLE`, which works within each half. */
enum Shuffle {
  OddLanesDown = 0xf5,
  SwapPairs = 0x4e,
  SwapNeighbours = 0xb1,
}

const ODD_LANES = 0xaa;
const HALF_LANES = 4;

export function materializeVector(selector: Selector, register: number, bits: number, type: Type): void {
  if (bits === 0) selector.code.emit(AVX.zero, type, register);
  else if (bits === -1) selector.code.emit(ALL_ONES, type, register);
  else emitPooled(selector, BROADCAST_CONSTANT, type, register, NO_REGISTER, [bits]);
}

/** Emits an instruction into a new vector register, and returns that. */
function compute(selector: Selector, opcode: number, first: number, second = NO_REGISTER, immediate = 0): number {
  const result = selector.temporary(Type.VI32);
  selector.code.set(selector.code.emit(opcode, Type.VI32, result, first, second), Field.Immediate, immediate);
  return result;
}

/** AVX2 has only equal and greater. These comparisons are computed as the opposite one. */
function isComputedNegated(op: Op): boolean {
  return op === Op.Ne || op === Op.Le || op === Op.Ge || op === Op.ULt || op === Op.UGt;
}

function compareLanes(selector: Selector, mask: number, comparison: Value): void {
  const { code, func } = selector;
  const op = func.op(comparison);
  const swaps = op === Op.Lt || op === Op.Ge || op === Op.UGe || op === Op.ULt;
  const left = selector.use(swaps ? func.rhs(comparison) : func.lhs(comparison));
  const right = swaps ? func.lhs(comparison) : func.rhs(comparison);
  if (op < Op.ULt) emitWithInput(selector, op <= Op.Ne ? EQUAL : GREATER, Type.VI32, mask, left, right);
  else {
    const lesser = compute(selector, UNSIGNED_MINIMUM.register, left, selector.use(right));
    code.emit(EQUAL.register, Type.VI32, mask, left, lesser);
  }
}

/** A register with the opposite of a mask if that is cheaper to compute, or `NO_REGISTER`. */
function useNegation(selector: Selector, mask: Value): number {
  const { func } = selector;
  const op = func.op(mask);
  if (op === Op.Xor && isSplatOf(selector, func.rhs(mask), -1)) return selector.use(func.lhs(mask));
  if (!isComputedNegated(op) || !selector.isFoldable(mask, op)) return NO_REGISTER;
  const negation = selector.temporary(Type.VI32);
  compareLanes(selector, negation, mask);
  return negation;
}

function selectComparison(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const result = selector.define(value);
  if (!isIntComparison(func.op(value))) compareFloatsToMask(selector, result, value);
  else if (!isComputedNegated(func.op(value))) compareLanes(selector, result, value);
  else {
    const negation = selector.temporary(Type.VI32);
    compareLanes(selector, negation, value);
    code.emit(XOR.register, Type.VI32, result, negation, selector.constant(func.int(-1), Type.VI32));
  }
}

function selectChoice(selector: Selector, choice: Value): void {
  if (selectFloatExtreme(selector, choice)) return;
  const { code, func } = selector;
  const negation = useNegation(selector, func.lhs(choice));
  const mask = negation === NO_REGISTER ? selector.use(func.lhs(choice)) : negation;
  const ifSet = func.operand(choice, negation === NO_REGISTER ? 1 : 2);
  const ifClear = func.operand(choice, negation === NO_REGISTER ? 2 : 1);
  const result = selector.define(choice);
  if (isSplatOf(selector, ifClear, 0)) emitWithInput(selector, AND, Type.VI32, result, mask, ifSet);
  else if (isSplatOf(selector, ifSet, 0)) emitWithInput(selector, AND_NOT, Type.VI32, result, mask, ifClear);
  else code.emit(BLEND, Type.VI32, result, selector.use(ifClear), selector.use(ifSet), mask);
}

function selectBinary(selector: Selector, forms: Forms, value: Value): void {
  const { code, func } = selector;
  const op = func.op(value);
  const right = func.rhs(value);
  if (op >= Op.Shl && op <= Op.Shr && func.op(right) === Op.Splat && func.isInt(func.lhs(right))) {
    const input = selector.use(func.lhs(value));
    code.emitImmediate(
      SHIFTS_BY_CONSTANT[op - Op.Shl],
      Type.VI32,
      selector.define(value),
      input,
      func.imm(func.lhs(right)),
    );
    return;
  }
  for (let side = 0; op === Op.And && side < 2; side++) {
    const negation = useNegation(selector, func.operand(value, side));
    if (negation === NO_REGISTER) continue;
    emitWithInput(selector, AND_NOT, Type.VI32, selector.define(value), negation, func.operand(value, 1 - side));
    return;
  }
  emitBinary(selector, forms, value);
}

function multiplyHigh(selector: Selector, value: Value): number {
  const { func } = selector;
  const oddLanes = (register: number): number =>
    compute(selector, SHUFFLE, register, NO_REGISTER, Shuffle.OddLanesDown);
  const left = selector.use(func.lhs(value));
  const right = selector.use(func.rhs(value));
  const even = compute(selector, MULTIPLY_EVEN_LANES.register, left, right);
  const oddRight = func.op(func.rhs(value)) === Op.Splat ? right : oddLanes(right);
  const odd = compute(selector, MULTIPLY_EVEN_LANES.register, oddLanes(left), oddRight);
  return compute(selector, BLEND_LANES, oddLanes(even), odd, ODD_LANES);
}

/** Doubles hold every i32, and their quotient never rounds across an integer. */
function divide(selector: Selector, value: Value): number {
  const { func } = selector;
  const doubles = (register: number, isUpper: boolean): number =>
    compute(selector, TO_DOUBLES, isUpper ? compute(selector, UPPER_HALF, register) : register);
  const left = selector.use(func.lhs(value));
  const right = selector.use(func.rhs(value));
  const lowerRight = doubles(right, false);
  const lower = compute(selector, DIVIDE_DOUBLES, doubles(left, false), lowerRight);
  const upperRight = func.op(func.rhs(value)) === Op.Splat ? lowerRight : doubles(right, true);
  return compute(selector, JOIN_HALVES, lower, compute(selector, DIVIDE_DOUBLES, doubles(left, true), upperRight));
}

function broadcast(selector: Selector, scalar: Value): number {
  const { code, func } = selector;
  const result = selector.temporary(Type.VI32);
  if (selector.isFoldableLoad(scalar) || func.type(scalar) === Type.F32) {
    emitWithInput(selector, BROADCAST, Type.VI32, result, NO_REGISTER, scalar);
  } else {
    const lane = selector.temporary(Type.F32);
    code.emit(AVX.moveBits, Type.I32, lane, selector.use(scalar));
    code.emit(BROADCAST.register, Type.VI32, result, NO_REGISTER, lane);
  }
  return result;
}

function takeLowestLane(selector: Selector, value: Value, vector: number): void {
  const opcode = selector.func.type(value) === Type.F32 ? LOWEST_LANE : AVX.moveBits;
  selector.code.emit(opcode, Type.I32, selector.define(value), vector);
}

function selectExtract(selector: Selector, value: Value): void {
  const lane = selector.func.imm(value);
  let vector = selector.use(selector.func.lhs(value));
  if (lane >= HALF_LANES) vector = compute(selector, UPPER_HALF, vector);
  if (lane % HALF_LANES !== 0) vector = compute(selector, SHUFFLE, vector, NO_REGISTER, lane % HALF_LANES);
  takeLowestLane(selector, value, vector);
}

function selectReduction(selector: Selector, { register: opcode }: Forms, value: Value): void {
  let vector = selector.use(selector.func.lhs(value));
  vector = compute(selector, opcode, vector, compute(selector, UPPER_HALF, vector));
  vector = compute(selector, opcode, vector, compute(selector, SHUFFLE, vector, NO_REGISTER, Shuffle.SwapPairs));
  vector = compute(selector, opcode, vector, compute(selector, SHUFFLE, vector, NO_REGISTER, Shuffle.SwapNeighbours));
  takeLowestLane(selector, value, vector);
}

function selectGather(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const base = selector.use(func.lhs(value));
  const indices = selector.use(func.rhs(value));
  const mask = selector.use(func.operand(value, 2));
  const result = selector.define(value);
  const consumed = selector.temporary(Type.VI32);
  code.emit(AVX.move, Type.VI32, consumed, mask);
  code.emit(GATHER, Type.VI32, result, consumed, base, indices);
}

function loadLanes(selector: Selector, register: number, lanes: readonly number[]): number {
  emitPooled(selector, AVX.loadConstant, Type.VI32, register, NO_REGISTER, lanes);
  return register;
}

/** Selects an instruction that has a vector as its result or operand, other than a plain load or store. */
export function selectVector(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const forms = BINARY[op];
  if (forms !== undefined) selectBinary(selector, forms, value);
  else if (isComparison(op)) selectComparison(selector, value);
  else if (op >= Op.FAdd && op <= Op.FNeg) selectFloatArithmetic(selector, value);
  else if (op === Op.MaskedStore) {
    const mask = selector.use(func.operand(value, 2));
    emitAccess(selector, MASKED_STORE, Type.VI32, mask, selector.use(func.rhs(value)), value);
  } else selectOther(selector, value, selector.define(value));
}

function selectOther(selector: Selector, value: Value, result: number): unknown {
  const { func } = selector;
  const input = func.lhs(value);
  switch (func.op(value)) {
    case Op.MulHigh:
      return selector.copy(result, multiplyHigh(selector, value));
    case Op.Div:
      return selector.copy(result, divide(selector, value));
    case Op.IntToFloat:
      return emitWithInput(selector, FROM_INTEGERS, Type.VF32, result, NO_REGISTER, input);
    case Op.FloatToInt:
      return emitWithInput(selector, TO_INTEGERS, Type.VI32, result, NO_REGISTER, input);
    case Op.Bitcast:
      return selector.move(result, input);
    case Op.Select:
      return selectChoice(selector, value);
    case Op.Splat:
      return selector.copy(result, broadcast(selector, input));
    case Op.LaneNumbers:
      return loadLanes(selector, result, [0, 1, 2, 3, 4, 5, 6, 7]);
    case Op.Extract:
      return selectExtract(selector, value);
    case Op.Insert: {
      const lanes = broadcast(selector, func.rhs(value));
      return selector.copy(result, compute(selector, BLEND_LANES, selector.use(input), lanes, 1 << func.imm(value)));
    }
    case Op.Reverse: {
      const order = loadLanes(selector, selector.temporary(Type.VI32), [7, 6, 5, 4, 3, 2, 1, 0]);
      return emitWithInput(selector, PERMUTE, Type.VI32, result, order, input);
    }
    case Op.ReduceAdd:
      return selectReduction(selector, ADD, value);
    case Op.ReduceMin:
      return selectReduction(selector, MINIMUM, value);
    case Op.ReduceMax:
      return selectReduction(selector, MAXIMUM, value);
    case Op.MaskedLoad:
      return emitAccess(selector, MASKED_LOAD, Type.VI32, result, selector.use(func.rhs(value)), value);
    default:
      return selectGather(selector, value);
  }
}
