/** Truth values. There are no flags: a branch compares two registers, and anything else computes a 0 or a 1. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { isNegation } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { isComparison, isIntComparison, negated, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { emitFloatOperation } from "./floats";
import {
  ADD,
  AND,
  BRANCH,
  Condition,
  MOVE_IF,
  SET_BELOW,
  SET_LESS,
  SET_NOT_ZERO,
  SET_ZERO,
  SUBTRACT,
  XOR,
} from "./opcodes";
import { emitWithNumber, fitsImmediate, isWide, useInteger } from "./operands";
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

/** By float comparison, from `Op.FEq`: how the result of `emitFloatOperation` compares with 0 if it holds. */
const AFTER_INSTRUCTION = [Op.Ne, Op.Eq, Op.Ne, Op.Ne];
const AFTER_HELPER = [Op.Eq, Op.Ne, Op.Lt, Op.Le];

/** Emits an instruction whose condition, between operands 1 and 2, is `truth`; or its opposite, if `negates`. */
function emitTest(selector: Selector, opcode: number, type: Type, truth: Value, negates: boolean): void {
  const { code, func } = selector;
  const isNegated = isNegation(selector, truth);
  const value = isNegated ? func.lhs(truth) : truth;
  let op = func.op(value);
  let left: number;
  let right: number = Register.Zero;
  if (isIntComparison(op) && selector.isInSameLoop(value)) {
    const bound = func.rhs(value);
    left = useInteger(selector, func.lhs(value));
    // x < 1 is x <= 0, and so on: zero needs no register.
    if (func.isIntOf(bound, 1) && (op === Op.Lt || op === Op.Ge)) op = op === Op.Lt ? Op.Le : Op.Gt;
    else if (func.isIntOf(bound, -1) && (op === Op.Gt || op === Op.Le)) op = op === Op.Gt ? Op.Ge : Op.Lt;
    else right = useInteger(selector, bound);
  } else if (isComparison(op) && selector.isFoldable(value, op)) {
    left = selector.temporary(Type.I32);
    emitFloatOperation(selector, left, value);
    op = (isWide(selector) ? AFTER_INSTRUCTION : AFTER_HELPER)[op - Op.FEq];
  } else {
    left = useInteger(selector, value);
    op = Op.Ne;
  }
  const row = code.emit(opcode, type, NO_REGISTER, left, right);
  code.set(row, Field.Detail, CONDITIONS[(isNegated === negates ? op : negated(op)) - Op.Eq]);
}

export function selectBranch(selector: Selector, branch: Value): void {
  emitTest(selector, BRANCH, Type.Void, selector.func.lhs(branch), false);
}

/** `result` = 1 - `truth`. */
function emitNot({ code }: Selector, result: number, truth: number): void {
  code.emitImmediate(XOR.immediate, Type.I1, result, truth, 1);
}

function setIfEqual(selector: Selector, result: number, op: Op, left: number, right: Value): void {
  const { code, func } = selector;
  const difference = func.isIntOf(right, 0) ? left : selector.temporary(Type.Ptr);
  if (!func.isInt(right)) code.emit(XOR.register, Type.Ptr, difference, left, useInteger(selector, right));
  else if (difference !== left) emitWithNumber(selector, XOR, Type.Ptr, difference, left, func.imm(right));
  code.emit(op === Op.Eq ? SET_ZERO : SET_NOT_ZERO, Type.I1, result, difference);
}

/** Only less-than has an instruction: the other orders exchange its operands, raise its constant or negate it. */
function setIfOrdered(selector: Selector, result: number, op: Op, left: number, right: Value): void {
  const { code, func } = selector;
  const isSigned = op <= Op.Ge;
  const order = isSigned ? op : op - Op.ULt + Op.Lt;
  const forms = isSigned ? SET_LESS : SET_BELOW;
  const includesEqual = order === Op.Le || order === Op.Gt;
  const bound = func.imm(right) + (includesEqual ? 1 : 0);
  const isImmediate =
    func.isInt(right) && fitsImmediate(bound) && (isSigned || func.imm(right) >= 0) && order !== Op.Gt;
  const negates = order === Op.Ge || (order === Op.Le && !isImmediate);
  const less = negates ? selector.temporary(Type.I1) : result;
  if (isImmediate) code.emitImmediate(forms.immediate, Type.I1, less, left, bound);
  else if (includesEqual) code.emit(forms.register, Type.I1, less, useInteger(selector, right), left);
  else code.emit(forms.register, Type.I1, less, left, useInteger(selector, right));
  if (negates) emitNot(selector, result, less);
}

function setIf(selector: Selector, result: number, op: Op, left: number, right: Value): void {
  if (op === Op.Eq || op === Op.Ne) setIfEqual(selector, result, op, left, right);
  else setIfOrdered(selector, result, op, left, right);
}

export function selectComparison(selector: Selector, comparison: Value): void {
  const { func } = selector;
  const op = func.op(comparison);
  const result = selector.define(comparison);
  if (isIntComparison(op))
    setIf(selector, result, op, useInteger(selector, func.lhs(comparison)), func.rhs(comparison));
  else if (isWide(selector) && op !== Op.FNe) emitFloatOperation(selector, result, comparison);
  else {
    const outcome = selector.temporary(Type.I32);
    emitFloatOperation(selector, outcome, comparison);
    setIf(selector, result, (isWide(selector) ? AFTER_INSTRUCTION : AFTER_HELPER)[op - Op.FEq], outcome, func.int(0));
  }
}

/** `result` = `value` if `truth` is `keeps`, and else 0. */
function emitMasked(selector: Selector, result: number, truth: Value, keeps: boolean, value: Value): void {
  const { code } = selector;
  const mask = selector.temporary(Type.Ptr);
  if (keeps) code.emit(SUBTRACT, Type.Ptr, mask, Register.Zero, useInteger(selector, truth));
  else code.emitImmediate(ADD.immediate, Type.Ptr, mask, useInteger(selector, truth), -1);
  if (selector.func.isInt(value)) emitWithNumber(selector, AND, Type.Ptr, result, mask, selector.func.imm(value));
  else code.emit(AND.register, Type.Ptr, result, mask, useInteger(selector, value));
}

/** How likely it is that the result can start as this value at no cost, or at the cost that the value has anyway. */
function fitnessAsStart({ func }: Selector, value: Value): number {
  if (func.op(value) === Op.Phi) return 2;
  return func.hasOneUse(value) || func.isConstant(value) ? 1 : 0;
}

/** Completes the `MOVE_IF` that was emitted last, so that it gives `start` unless it moves `other`. */
function completeMove(selector: Selector, choice: Value, start: Value, other: Value): void {
  const { code, func } = selector;
  const row = code.retract();
  const result = selector.define(choice);
  const source = func.type(choice) === Type.F32 ? selector.use(other) : useInteger(selector, other);
  selector.move(result, start);
  // Testing the copy lets the original die before it.
  for (let index = 1; index <= 2 && !selector.isRecomputed(start); index++) {
    if (code.operand(row, index) === selector.define(start)) code.setOperand(row, index, result);
  }
  code.setOperand(row, 0, result);
  code.setOperand(row, 3, source);
  code.append(row);
}

export function selectChoice(selector: Selector, choice: Value): void {
  const { func } = selector;
  const truth = func.lhs(choice);
  const ifTrue = func.operand(choice, 1);
  const ifFalse = func.operand(choice, 2);
  if (func.isIntOf(ifFalse, 0)) emitMasked(selector, selector.define(choice), truth, true, ifTrue);
  else if (func.isIntOf(ifTrue, 0)) emitMasked(selector, selector.define(choice), truth, false, ifFalse);
  else {
    const startsTrue = fitnessAsStart(selector, ifTrue) > fitnessAsStart(selector, ifFalse);
    emitTest(selector, MOVE_IF, func.type(choice), truth, startsTrue);
    completeMove(selector, choice, startsTrue ? ifTrue : ifFalse, startsTrue ? ifFalse : ifTrue);
  }
}

export function selectMinimumOrMaximum(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const startsRight =
    !func.isInt(func.rhs(value)) &&
    fitnessAsStart(selector, func.rhs(value)) > fitnessAsStart(selector, func.lhs(value));
  const result = selector.define(value);
  const other = useInteger(selector, func.operand(value, startsRight ? 0 : 1));
  selector.move(result, func.operand(value, startsRight ? 1 : 0));
  const row = code.emit(MOVE_IF, Type.I32, result, result, other, other);
  code.set(row, Field.Detail, func.op(value) === Op.Min ? Condition.Greater : Condition.Less);
}
