/** Truth values: comparisons into the flags, and the branches, selects and booleans that read them. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { isNegation } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isComparison, isIntComparison, Op, swapped } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { floatOpcodes, TEST_LANES } from "./float-opcodes";
import {
  AND,
  BRANCH,
  COMPARE,
  COMPARE_MEMORY_IMMEDIATE,
  Condition,
  MOVE_IF,
  SET,
  TEST,
  TEST_IMMEDIATE,
} from "./opcodes";
import { emitAccess, emitWithInput, isWide } from "./operands";
import { Register } from "./registers";

/** By IR comparison, from `Op.Eq`. */
const CONDITIONS = [
  Condition.Equal,
  Condition.NotEqual,
  Condition.Less,
  Condition.LessEqual,
  Condition.Greater,
  Condition.GreaterEqual,
  Condition.Below,
  Condition.BelowEqual,
  Condition.Above,
  Condition.AboveEqual,
];

/** The immediates of `cmpps`, from `Op.FEq`. */
const FLOAT_PREDICATES = [0, 4, 1, 2];

/** `legalize` drops this if the instruction before it has set the flags well enough for `condition`. */
function compareWithZero(selector: Selector, value: Value, condition: Condition): Condition {
  const { code, func } = selector;
  const type = func.type(value);
  let wanted = condition;
  if (condition === Condition.Less) wanted = Condition.Sign;
  if (condition === Condition.GreaterEqual) wanted = Condition.NoSign;
  if (!selector.isFoldable(value, Op.And)) {
    code.set(code.emitImmediate(COMPARE.immediate, type, NO_REGISTER, selector.use(value), 0), Field.Detail, wanted);
  } else if (func.isInt(func.rhs(value))) {
    code.emitImmediate(TEST_IMMEDIATE, type, NO_REGISTER, selector.use(func.lhs(value)), func.imm(func.rhs(value)));
  } else code.emit(TEST, type, NO_REGISTER, selector.use(func.lhs(value)), selector.use(func.rhs(value)));
  return wanted;
}

function compareIntegers(selector: Selector, op: Op, left: Value, right: Value): Condition {
  const { code, func } = selector;
  const isBetterLast = func.isInt(left) || (selector.isFoldableLoad(left) && !selector.isFoldableLoad(right));
  if (isBetterLast && !func.isInt(right)) return compareIntegers(selector, swapped(op), right, left);
  const type = func.type(left);
  const condition = CONDITIONS[op - Op.Eq];
  if (!func.isInt(right)) emitWithInput(selector, COMPARE, type, NO_REGISTER, selector.use(left), right);
  else if (selector.isFoldableLoad(left)) {
    const row = emitAccess(selector, COMPARE_MEMORY_IMMEDIATE, type, NO_REGISTER, NO_REGISTER, left);
    code.set(row, Field.Immediate, func.imm(right));
  } else if (func.imm(right) === 0) return compareWithZero(selector, left, condition);
  else code.emitImmediate(COMPARE.immediate, type, NO_REGISTER, selector.use(left), func.imm(right));
  return condition;
}

function isFloatEquality(op: Op): boolean {
  return op === Op.FEq || op === Op.FNe;
}

function compare(selector: Selector, comparison: Value): Condition {
  const { func } = selector;
  const op = func.op(comparison);
  const left = func.lhs(comparison);
  const right = func.rhs(comparison);
  if (isIntComparison(op)) return compareIntegers(selector, op, left, right);
  if (op === Op.Any) {
    selector.code.emit(TEST_LANES, Type.VI32, NO_REGISTER, selector.use(left));
    return Condition.NotEqual;
  }
  const forms = floatOpcodes(selector.machine).compare;
  if (isFloatEquality(op)) {
    emitWithInput(selector, forms, Type.F32, NO_REGISTER, selector.use(left), right);
    return op === Op.FEq ? Condition.FloatEqual : Condition.FloatNotEqual;
  }
  // A NaN counts as below, so the test is whether the right side is above.
  emitWithInput(selector, forms, Type.F32, NO_REGISTER, selector.use(right), left);
  return op === Op.FLt ? Condition.Above : Condition.AboveEqual;
}

/** Inside a deeper loop, comparing with a constant again takes no more work or registers than testing the outcome. */
function isWorthFusing(selector: Selector, comparison: Value): boolean {
  const { func } = selector;
  if (selector.isInSameLoop(comparison)) return true;
  return (
    isIntComparison(func.op(comparison)) && func.isInt(func.rhs(comparison)) && selector.isInSameOrOuterLoop(comparison)
  );
}

/** Sets the flags from a truth value, and returns the condition that then says it is true. */
function setFlags(selector: Selector, truth: Value, isBranch: boolean): Condition {
  const { func } = selector;
  const isNegated = isNegation(selector, truth);
  const value = isNegated ? func.lhs(truth) : truth;
  const op = func.op(value);
  const isFused =
    (isComparison(op) || op === Op.Any) && isWorthFusing(selector, value) && (isBranch || !isFloatEquality(op));
  const condition = isFused ? compare(selector, value) : compareWithZero(selector, value, Condition.NotEqual);
  return isNegated ? condition ^ 1 : condition;
}

export function selectBranch(selector: Selector, branch: Value): void {
  const condition = setFlags(selector, selector.func.lhs(branch), true);
  selector.code.set(selector.code.emit(BRANCH, Type.Void), Field.Detail, condition);
}

/** Leaves a mask in `mask`: in every lane for vectors, in the lowest for scalars. */
export function compareFloatsToMask(selector: Selector, mask: number, comparison: Value): void {
  const { code, func } = selector;
  const left = func.lhs(comparison);
  const forms = floatOpcodes(selector.machine).compareToMask;
  const row = emitWithInput(selector, forms, func.type(left), mask, selector.use(left), func.rhs(comparison));
  code.set(row, Field.Immediate, FLOAT_PREDICATES[func.op(comparison) - Op.FEq]);
}

/** Only four 32-bit registers have a low byte. */
function emitSet(selector: Selector, result: number, condition: Condition): void {
  const register = isWide(selector) ? result : Register.Ax;
  selector.code.set(selector.code.emit(SET, Type.I32, register), Field.Detail, condition);
  if (register !== result) selector.copy(result, register);
}

export function selectComparison(selector: Selector, comparison: Value): void {
  const { code, func } = selector;
  if (!isFloatEquality(func.op(comparison))) {
    emitSet(selector, selector.define(comparison), compare(selector, comparison));
    return;
  }
  const mask = selector.temporary(Type.F32);
  const bits = selector.temporary(Type.I32);
  compareFloatsToMask(selector, mask, comparison);
  code.emit(floatOpcodes(selector.machine).moveBits, Type.I32, bits, mask);
  code.emitImmediate(AND.immediate, Type.I32, selector.define(comparison), bits, 1);
}

/** `result` = `truth` ? `ifTrue` : `ifFalse`, for integer registers. */
export function emitChoice(
  selector: Selector,
  type: Type,
  result: number,
  truth: Value,
  ifTrue: number,
  ifFalse: number,
): void {
  const condition = setFlags(selector, truth, false);
  selector.code.set(selector.code.emit(MOVE_IF, type, result, ifFalse, ifTrue), Field.Detail, condition);
}

export function selectMinimumOrMaximum(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const left = selector.use(func.lhs(value));
  const right = selector.use(func.rhs(value));
  code.emit(COMPARE.register, Type.I32, NO_REGISTER, left, right);
  const row = code.emit(MOVE_IF, Type.I32, selector.define(value), left, right);
  code.set(row, Field.Detail, func.op(value) === Op.Min ? Condition.Greater : Condition.Less);
}
