/** Arithmetic on constants, exactly as the program would do it, and the reason why an expression is not constant. */

import { bitsOfFloat } from "../ir/types";
import { isLogical, Kind, NO_NODE, type Node, Token } from "../syntax/tree";
import type { Checker } from "./checker";
import { type Facts, Flag } from "./facts";
import { SourceType } from "./types";

/** A constant's value as a `type`. A float out of range gives the nearest int, and NaN gives 0. */
export function convertedNumber(facts: Facts, constant: Node, type: SourceType): number {
  const value = facts.number(constant);
  if (facts.type(constant) === type) return value;
  return type === SourceType.Float ? Math.fround(value) : Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, value)) | 0;
}

export function convertedBits(facts: Facts, constant: Node, type: SourceType): number {
  if (facts.type(constant) === type) return facts.value(constant);
  const value = convertedNumber(facts, constant, type);
  return type === SourceType.Float ? bitsOfFloat(value) : value;
}

/** The caller rounds a float result. A double holds enough bits for that second rounding to be harmless. */
export function foldBinary(operator: Token, isInt: boolean, left: number, right: number): number {
  switch (operator) {
    case Token.Plus:
      return isInt ? (left + right) | 0 : left + right;
    case Token.Minus:
      return isInt ? (left - right) | 0 : left - right;
    case Token.Times:
      return isInt ? Math.imul(left, right) : left * right;
    case Token.Divide:
      return isInt ? (left / right) | 0 : left / right;
    case Token.Remainder:
      return (left % right) | 0;
    case Token.Equal:
      return Number(left === right);
    case Token.NotEqual:
      return Number(left !== right);
    case Token.Less:
      return Number(left < right);
    case Token.LessOrEqual:
      return Number(left <= right);
    case Token.Greater:
      return Number(left > right);
    default:
      return Number(left >= right);
  }
}

export function foldUnary(operator: Token, isInt: boolean, operand: number): number {
  if (operator === Token.Minus) return isInt ? -operand | 0 : -operand;
  if (operator === Token.Not) return Number(operand === 0);
  return operator === Token.Complement ? ~operand : operand;
}

/** The operand to blame for `node` not being constant, or `NO_NODE` if the fault is its own. */
function nonConstantOperand({ tree, facts }: Checker, node: Node): Node {
  const kind = tree.kind(node);
  if (kind === Kind.Name || kind === Kind.Call || kind === Kind.Assign) return NO_NODE;
  const first = tree.first(node);
  if (!facts.has(first, Flag.Constant | Flag.ConstantPart)) return first;
  let other = tree.next(first);
  if (kind === Kind.Conditional && facts.number(first) === 0) other = tree.next(other);
  return facts.isConstant(other) && !isLogical(tree.token(node)) ? NO_NODE : other;
}

/** Whether a checked scalar expression is constant. If not, says which part of it is at fault. */
export function requireConstant(checker: Checker, expression: Node, subject: string): boolean {
  const { tree, facts } = checker;
  if (facts.isConstant(expression)) return true;
  if (facts.type(expression) === SourceType.Error) return false;
  let culprit = expression;
  for (let inner = culprit; inner !== NO_NODE; inner = nonConstantOperand(checker, inner)) culprit = inner;

  const kind = tree.kind(culprit);
  if (kind === Kind.Binary) {
    // The error takes the place of the warning that the division got.
    const warning = checker.problems.findLastIndex((problem) => problem.start === tree.position(culprit));
    if (warning >= 0) checker.problems.splice(warning, 1);
    checker.operatorError(culprit, "division-by-zero", "division by zero in a constant expression");
    return false;
  }
  let reason = "an assignment is not";
  if (kind === Kind.Call) reason = `it calls ${checker.quote(tree.first(culprit))}`;
  if (kind === Kind.Subscript) reason = `${checker.quote(culprit)} is outside the array`;
  if (kind === Kind.Name) {
    const isConst = facts.has(facts.variable(culprit), Flag.ReadOnly);
    reason = isConst
      ? `the value of ${checker.quote(culprit)} is not known here`
      : `${checker.quote(culprit)} is a variable`;
  }
  checker.error(culprit, "not-constant", `${subject} must be constant, but ${reason}`);
  return false;
}
