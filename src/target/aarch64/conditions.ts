/** Truth values: comparisons into the flags, and the branches, selects and booleans that read them. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { isNegation } from "../../codegen/patterns";
import type { Selector } from "../../codegen/selector";
import { exactLog2 } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { isComparison, isIntComparison, Op, swapped } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { isArithmeticImmediate, isLogicalImmediate, isWide } from "./immediates";
import {
  AND,
  AND_NOT,
  BRANCH,
  BRANCH_BIT,
  BRANCH_ZERO,
  CHOOSE,
  CHOOSE_INCREMENT,
  CHOOSE_NEGATION,
  COMPARE,
  COMPARE_IF,
  COMPARE_IMMEDIATE_IF,
  COMPARE_NEGATIVE,
  Condition,
  FLOAT_CHOOSE,
  FLOAT_COMPARE,
  FLOAT_COMPARE_ZERO,
  Mode,
  SET,
  SWITCH,
  TEST,
} from "./opcodes";
import { emitWithInput, setMode, useOrZero } from "./operands";
import { Register } from "./registers";
import { useAnyLane } from "./vectors";

/** By IR comparison, from `Op.Eq`. The float ones are those that a NaN leaves as C wants. */
const CONDITIONS = [
  ...[Condition.Equal, Condition.NotEqual],
  ...[Condition.Less, Condition.LessEqual, Condition.Greater, Condition.GreaterEqual],
  ...[Condition.Lower, Condition.LowerSame, Condition.Higher, Condition.HigherSame],
  ...[Condition.Equal, Condition.NotEqual, Condition.Minus, Condition.LowerSame],
];

enum Flag {
  Carry = 2,
  Zero = 4,
  Negative = 8,
}

/** By `Condition`: flags under which it holds. */
const SATISFYING_FLAGS = [Flag.Zero, 0, Flag.Carry, 0, Flag.Negative, 0, Flag.Carry, 0, 0, Flag.Negative, 0, Flag.Zero];

/** How many conditional comparisons may follow the first. */
const LONGEST_CHAIN = 3;
const LARGEST_CONDITIONAL_IMMEDIATE = 31;

/** Whether a comparison is best done again by whatever needs it in the flags. */
export function isFusable(selector: Selector, value: Value): boolean {
  const op = selector.func.op(value);
  return (isComparison(op) || op === Op.Any) && selector.isInSameLoop(value);
}

function compareWithConstant(selector: Selector, left: Value, right: Value, isEquality: boolean): void {
  const { code, func } = selector;
  const type = func.type(left);
  const bound = func.imm(right);
  if (bound === 0 && isEquality && selector.isFoldable(left, Op.And)) {
    const tested = selector.use(func.lhs(left));
    const mask = func.rhs(left);
    if (func.isInt(mask) && isLogicalImmediate(func.imm(mask), type)) {
      code.emitImmediate(TEST.immediate, type, NO_REGISTER, tested, func.imm(mask));
    } else emitWithInput(selector, TEST, NO_REGISTER, tested, mask);
  } else if (isArithmeticImmediate(Math.abs(bound))) {
    const opcode = bound < 0 ? COMPARE_NEGATIVE : COMPARE.immediate;
    code.emitImmediate(opcode, type, NO_REGISTER, selector.use(left), Math.abs(bound));
  } else code.emit(COMPARE.register, type, NO_REGISTER, selector.use(left), selector.use(right));
}

function compareIntegers(selector: Selector, op: Op, left: Value, right: Value): Condition {
  const { func } = selector;
  if (func.isInt(right)) compareWithConstant(selector, left, right, op <= Op.Ne);
  else if (func.isInt(left)) return compareIntegers(selector, swapped(op), right, left);
  else emitWithInput(selector, COMPARE, NO_REGISTER, selector.use(left), right);
  return CONDITIONS[op - Op.Eq];
}

function compare(selector: Selector, comparison: Value): Condition {
  const { code, func } = selector;
  const op = func.op(comparison);
  const left = func.lhs(comparison);
  if (op === Op.Any) {
    code.emitImmediate(COMPARE.immediate, Type.I64, NO_REGISTER, useAnyLane(selector, left), 0);
    return Condition.NotEqual;
  }
  const right = func.rhs(comparison);
  if (isIntComparison(op)) return compareIntegers(selector, op, left, right);
  if (func.op(right) === Op.Float && func.floatOf(right) === 0) {
    code.emit(FLOAT_COMPARE_ZERO, Type.F32, NO_REGISTER, selector.use(left));
  } else code.emit(FLOAT_COMPARE, Type.F32, NO_REGISTER, selector.use(left), selector.use(right));
  return CONDITIONS[op - Op.Eq];
}

/** Which operand of a conjunction or disjunction is a comparison that can be made conditionally, or -1. */
function conditionalSide(selector: Selector, truth: Value): number {
  const { func } = selector;
  if (!selector.isFoldable(truth, Op.And) && !selector.isFoldable(truth, Op.Or)) return -1;
  for (let side = 1; side >= 0; side--) {
    const test = func.operand(truth, side);
    if (isIntComparison(func.op(test)) && selector.isInSameLoop(test)) return side;
  }
  return -1;
}

/** The second comparison is made only if the first leaves the answer open. If not, the flags are set to the answer. */
function compareInChain(selector: Selector, truth: Value, side: number, depth: number): Condition {
  const { code, func } = selector;
  const isOr = func.op(truth) === Op.Or ? 1 : 0;
  const test = func.operand(truth, side);
  const right = func.rhs(test);
  const isSmall = func.isInt(right) && func.imm(right) >= 0 && func.imm(right) <= LARGEST_CONDITIONAL_IMMEDIATE;
  const first = setFlags(selector, func.operand(truth, 1 - side), depth + 1);
  const second = CONDITIONS[func.op(test) - Op.Eq];
  const left = selector.use(func.lhs(test));
  const row = isSmall
    ? code.emitImmediate(COMPARE_IMMEDIATE_IF, func.type(right), NO_REGISTER, left, func.imm(right))
    : code.emit(COMPARE_IF, func.type(right), NO_REGISTER, left, selector.use(right));
  code.set(row, Field.Detail, first ^ isOr);
  code.set(row, Field.Offset, SATISFYING_FLAGS[isOr ? second : second ^ 1]);
  return second;
}

/** Sets the flags from a truth value, and returns the condition that then says it is true. */
function setFlags(selector: Selector, truth: Value, depth = 0): Condition {
  if (isFusable(selector, truth)) return compare(selector, truth);
  if (depth < LONGEST_CHAIN) {
    if (isNegation(selector, truth)) return setFlags(selector, selector.func.lhs(truth), depth + 1) ^ 1;
    const side = conditionalSide(selector, truth);
    if (side >= 0) return compareInChain(selector, truth, side, depth);
  }
  selector.code.emitImmediate(COMPARE.immediate, Type.I32, NO_REGISTER, selector.use(truth), 0);
  return Condition.NotEqual;
}

/** Emits a branch that is taken if a register, or one bit of it, is zero; or else if it is not. */
function branchOnRegister({ code }: Selector, type: Type, register: number, bit: number, ifZero: boolean): void {
  const row = code.emitImmediate(bit < 0 ? BRANCH_ZERO : BRANCH_BIT, type, NO_REGISTER, register, bit);
  code.set(row, Field.Detail, ifZero ? Condition.Equal : Condition.NotEqual);
}

/** Branches on a test for zero, for a sign or for one bit, which need no flags. False for any other comparison. */
function branchWithoutFlags(selector: Selector, test: Value): boolean {
  const { func } = selector;
  const op = func.op(test);
  const left = func.lhs(test);
  const type = func.type(left);
  if (op === Op.Any) branchOnRegister(selector, Type.I64, useAnyLane(selector, left), -1, false);
  else if (op <= Op.Ne && func.isIntOf(func.rhs(test), 0)) {
    const isMasked = selector.isFoldable(left, Op.And) && func.isInt(func.rhs(left));
    const bit = isMasked ? exactLog2(func.imm(func.rhs(left))) : -1;
    branchOnRegister(selector, type, selector.use(bit < 0 ? left : func.lhs(left)), bit, op === Op.Eq);
  } else if (op >= Op.Lt && op <= Op.Ge && func.isIntOf(func.rhs(test), op === Op.Lt || op === Op.Ge ? 0 : -1)) {
    branchOnRegister(selector, type, selector.use(left), isWide(type) ? 63 : 31, op >= Op.Gt);
  } else return false;
  return true;
}

export function selectBranch(selector: Selector, branch: Value): void {
  const { code, func } = selector;
  const truth = func.lhs(branch);
  if (isFusable(selector, truth)) {
    if (branchWithoutFlags(selector, truth)) return;
  } else if (!isNegation(selector, truth) && conditionalSide(selector, truth) < 0) {
    branchOnRegister(selector, Type.I32, selector.use(truth), -1, false);
    return;
  }
  const condition = setFlags(selector, truth);
  code.set(code.emit(BRANCH, Type.Void), Field.Detail, condition);
}

export function selectSwitch(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const index = selector.use(func.lhs(value));
  compareWithConstant(selector, func.lhs(value), func.int(func.successorCount(func.block(value)) - 1), false);
  code.emit(SWITCH, Type.I32, NO_REGISTER, index);
}

export function selectComparison(selector: Selector, comparison: Value): void {
  const { code } = selector;
  const condition = compare(selector, comparison);
  code.set(code.emit(SET, Type.I32, selector.define(comparison)), Field.Detail, condition);
}

/** `result` = `input` + 1 if `truth` holds, else `input`. */
export function selectIncrementIf(selector: Selector, result: number, input: number, truth: Value): void {
  const { code } = selector;
  const condition = setFlags(selector, truth);
  code.set(code.emit(CHOOSE_INCREMENT, Type.I32, result, input, input), Field.Detail, condition ^ 1);
}

/** The select that can compute `value` on its false side from the register that `useAlternative` gives. */
function choiceFor(selector: Selector, value: Value): number {
  const { func } = selector;
  if (func.type(value) === Type.F32) return FLOAT_CHOOSE;
  if (func.isIntOf(value, 1) || (selector.isFoldable(value, Op.Add) && func.isIntOf(func.rhs(value), 1))) {
    return CHOOSE_INCREMENT;
  }
  return selector.isFoldable(value, Op.Sub) && func.isIntOf(func.lhs(value), 0) ? CHOOSE_NEGATION : CHOOSE;
}

function useAlternative(selector: Selector, opcode: number, value: Value): number {
  const { func } = selector;
  if (opcode === CHOOSE_INCREMENT) return func.isInt(value) ? Register.Zero : selector.use(func.lhs(value));
  return useOrZero(selector, opcode === CHOOSE_NEGATION ? func.rhs(value) : value);
}

export function selectChoice(selector: Selector, choice: Value): void {
  const { code, func } = selector;
  const swaps = choiceFor(selector, func.operand(choice, 2)) === CHOOSE ? 1 : 0;
  const alternative = func.operand(choice, 2 - swaps);
  const opcode = choiceFor(selector, alternative);
  const first = useOrZero(selector, func.operand(choice, 1 + swaps));
  const second = useAlternative(selector, opcode, alternative);
  const condition = setFlags(selector, func.lhs(choice));
  code.set(
    code.emit(opcode, func.type(choice), selector.define(choice), first, second),
    Field.Detail,
    condition ^ swaps,
  );
}

export function selectMinimumOrMaximum(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const left = selector.use(func.lhs(value));
  if (func.isIntOf(func.rhs(value), 0)) {
    // max(x, 0)  =>  x & ~(x >> 31), and min(x, 0)  =>  x & (x >> 31)
    const { shifted } = func.op(value) === Op.Min ? AND : AND_NOT;
    setMode(code, code.emit(shifted, Type.I32, selector.define(value), left, left), Mode.ShiftRight, 31);
    return;
  }
  const right = selector.use(func.rhs(value));
  code.emit(COMPARE.register, Type.I32, NO_REGISTER, left, right);
  const row = code.emit(CHOOSE, Type.I32, selector.define(value), left, right);
  code.set(row, Field.Detail, func.op(value) === Op.Min ? Condition.Less : Condition.Greater);
}
