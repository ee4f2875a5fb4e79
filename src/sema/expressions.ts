/** Gives every expression its type and, where it is known, its value. */

import { initialBits } from "../ir/module";
import { noStepOperator } from "../syntax/dialect";
import { Levels } from "../syntax/limits";
import { isComparison, isLogical, Kind, NO_NODE, type Node, TOKEN_TEXTS, Token } from "../syntax/tree";
import { checkCall } from "./calls";
import type { Checker } from "./checker";
import { convertedBits, convertedNumber, foldBinary, foldUnary } from "./constants";
import { checkMacroGrouping } from "./directives";
import { Flag } from "./facts";
import { numberValue } from "./literals";
import { checkName } from "./names";
import { checkTensorOperator, checkTensorValue } from "./tensors";
import { commonType, isArray, isScalar, SourceType } from "./types";

export function checkExpression(checker: Checker, node: Node): SourceType {
  const kind = checker.tree.kind(node);
  if (kind === Kind.Name) return checker.facts.setType(node, checkName(checker, node));
  if (kind === Kind.Number) return checkNumber(checker, node);
  const levels = kind === Kind.Conditional || isLogical(checker.tree.token(node)) ? Levels.Heavy : 1;
  if (!checker.descend(node, levels)) return SourceType.Error;
  let type = SourceType.String;
  if (kind === Kind.Binary) type = checkChain(checker, node);
  else if (kind === Kind.Subscript) type = checkSubscript(checker, node);
  else if (kind === Kind.Call) type = checkCall(checker, node);
  else if (kind === Kind.Unary) type = checkUnary(checker, node);
  else if (kind === Kind.Assign) type = checkAssignment(checker, node);
  else if (kind === Kind.Conditional) type = checkConditional(checker, node);
  checker.ascend(levels);
  return checker.facts.setType(node, type);
}

/** Checks an expression that must be an int or a float. */
export function checkScalar(checker: Checker, node: Node): SourceType {
  const type = checkExpression(checker, node);
  return isScalar(type) ? type : notScalar(checker, node);
}

/** Reports a checked expression that stands where a number should. */
export function notScalar(checker: Checker, node: Node): SourceType {
  const type = checker.facts.type(node);
  checker.facts.setType(node, SourceType.Error);
  if (type === SourceType.Error) return type;
  if (type === SourceType.String)
    return checker.error(node, "misplaced-string", "a string can only be the format of 'putf'");
  if (type === SourceType.Void) {
    const isCall = checker.tree.kind(node) === Kind.Call;
    const subject = isCall ? `${checker.quote(checker.tree.first(node))} returns void, so it` : checker.quote(node);
    return checker.error(node, "void-value", `${subject} has no value to use`);
  }
  const what = checker.types.isTensor(type) ? "a tensor" : "an array";
  const message = `${checker.quote(node)} is ${what} (${checker.types.describe(type)}), but a single number is needed here`;
  return checker.error(node, "array-as-scalar", message);
}

function checkNumber(checker: Checker, node: Node): SourceType {
  const { tree, facts } = checker;
  const short = tree.shortValue(node);
  if (short >= 0) return facts.setConstantBits(node, SourceType.Int, short);

  const text = tree.text(node);
  const literal = numberValue(text);
  if ("error" in literal)
    return checker.error(node, "bad-number", `${checker.quote(node)} is not a valid number: ${literal.error}`);
  if (literal.isFloat) {
    if (literal.value === Infinity) {
      checker.warn(
        tree.start(node),
        tree.end(node),
        "float-overflow",
        `${checker.quote(node)} is too large for a float and becomes infinity`,
      );
    }
    return facts.setConstant(node, SourceType.Float, literal.value);
  }
  const before = (node - 1) as Node;
  const isNegated = tree.kind(before) === Kind.Unary && tree.token(before) === Token.Minus;
  const largest = checker.dialect === "c" && text[0] !== "0" ? 2 ** 31 - (isNegated ? 0 : 1) : 2 ** 32 - 1;
  if (literal.value <= largest) return facts.setConstantBits(node, SourceType.Int, literal.value | 0);
  return checker.error(node, "bad-number", `${checker.quote(node)} is too large for an int`);
}

function checkSubscript(checker: Checker, node: Node): SourceType {
  const { tree, facts, types } = checker;
  const array = tree.first(node);
  const index = tree.next(array);
  const type = checkExpression(checker, array);
  let indexType = checkScalar(checker, index);
  if (indexType === SourceType.Float)
    indexType = checker.error(index, "float-subscript", "a subscript must be an int, not a float");
  if (type === SourceType.Error) return type;
  if (!isArray(type)) {
    const hasFewer = tree.kind(array) === Kind.Subscript;
    const message = `${checker.quote(array)} is not an array${hasFewer ? "; there are more subscripts than dimensions" : ""}`;
    return checker.error(node, "not-an-array", message);
  }
  if (indexType === SourceType.Error) return indexType;

  const variable = facts.variable(array);
  const element = types.element(type);
  facts.setVariable(node, variable);
  if (!facts.has(array, Flag.ConstantPart) || !facts.isConstant(index)) return element;
  const offset = facts.value(array) + facts.value(index) * types.words(element);
  const contents = checker.contents.get(variable);
  if (contents === undefined || offset < 0 || offset >= types.words(facts.type(variable))) return element;
  if (!isArray(element)) return facts.setConstantBits(node, element, initialBits(contents, offset));
  facts.add(node, Flag.ConstantPart);
  facts.setValue(node, offset);
  return element;
}

/** `++x` parses as two signs. That is what SysY means by it, but in C it would silently do nothing. */
function checkDoubledSign(checker: Checker, node: Node): void {
  const { tree } = checker;
  const position = tree.position(node);
  const sign = TOKEN_TEXTS[tree.token(node)];
  const before = tree.kind((node - 1) as Node);
  if (tree.bytes[position - 1] !== tree.bytes[position] || (sign !== "+" && sign !== "-")) return;
  if (checker.dialect === "c") {
    checker.operatorError(node, "unsupported-feature", noStepOperator(sign));
  } else if (before === Kind.Unary && tree.kind((node - 2) as Node) === Kind.Evaluate) {
    checker.warn(position - 1, position + 1, "doubled-sign", `this statement does nothing: ${noStepOperator(sign)}`);
  }
}

function checkUnary(checker: Checker, node: Node): SourceType {
  const { tree, facts } = checker;
  const operand = tree.first(node);
  const operator = tree.token(node);
  const type = checkExpression(checker, operand);
  checkDoubledSign(checker, node);
  if (checker.types.isTensor(type)) return checkTensorOperator(checker, node, operand, operand);
  if (!isScalar(type)) return notScalar(checker, operand);
  if (checker.dialect === "c") checkMacroGrouping(checker, node, operand);
  if (operator === Token.Complement && type === SourceType.Float) {
    return checker.operatorError(node, "float-operand", "'~' needs an int, not a float");
  }
  const result = operator === Token.Not ? SourceType.Int : type;
  if (!facts.isConstant(operand)) return result;
  return facts.setConstant(node, result, foldUnary(operator, type === SourceType.Int, facts.number(operand)));
}

/** Walks the operators down the left side with a loop. A change between `&&` or `||` and the rest starts a new level. */
function checkChain(checker: Checker, last: Node): SourceType {
  const { tree, facts } = checker;
  let first = last;
  for (let left = tree.first(first); tree.kind(left) === Kind.Binary; left = tree.first(first)) {
    if (isLogical(tree.token(left)) !== isLogical(tree.token(first))) break;
    first = left;
  }
  checkExpression(checker, tree.first(first));
  for (let node = first; node >= last; node--) {
    const left = tree.first(node);
    const right = tree.next(left);
    checkExpression(checker, right);
    facts.setType(node, checkBinary(checker, node, left, right));
    if (checker.dialect !== "c") continue;
    checkMacroGrouping(checker, node, left);
    checkMacroGrouping(checker, node, right);
  }
  return facts.type(last);
}

function checkBinary(checker: Checker, node: Node, left: Node, right: Node): SourceType {
  const { tree, facts } = checker;
  const operator = tree.token(node);
  const leftType = facts.type(left);
  const rightType = facts.type(right);
  if (!isScalar(leftType) || !isScalar(rightType) || operator === Token.MatrixTimes) {
    if (leftType === SourceType.Error || rightType === SourceType.Error) return SourceType.Error;
    const hasTensor = checker.types.isTensor(leftType) || checker.types.isTensor(rightType);
    if (hasTensor || operator === Token.MatrixTimes) return checkTensorOperator(checker, node, left, right);
    return notScalar(checker, isScalar(leftType) ? right : left);
  }
  if (isLogical(operator)) return checkLogical(checker, node, left, right);

  const type = commonType(leftType, rightType);
  const isInt = type === SourceType.Int;
  if (operator === Token.Remainder && !isInt) return floatRemainder(checker, node);
  const result = isComparison(operator) ? SourceType.Int : type;
  if (!facts.isConstant(right)) return result;
  if (isInt && facts.value(right) === 0 && (operator === Token.Divide || operator === Token.Remainder)) {
    checker.warn(tree.position(node), tree.position(node) + 1, "division-by-zero", "division by zero");
    return result;
  }
  if (!facts.isConstant(left)) return result;
  const value = foldBinary(operator, isInt, convertedNumber(facts, left, type), convertedNumber(facts, right, type));
  return facts.setConstant(node, result, value);
}

export function floatRemainder(checker: Checker, node: Node): SourceType {
  return checker.operatorError(node, "float-operand", "'%' needs int operands, not float");
}

function checkLogical({ tree, facts }: Checker, node: Node, left: Node, right: Node): SourceType {
  if (!facts.isConstant(left)) return SourceType.Int;
  const decider = (facts.number(left) !== 0) === (tree.token(node) === Token.Or) ? left : right;
  if (!facts.isConstant(decider)) return SourceType.Int;
  return facts.setConstantBits(node, SourceType.Int, Number(facts.number(decider) !== 0));
}

function checkConditional(checker: Checker, node: Node): SourceType {
  const { tree, facts } = checker;
  const condition = tree.first(node);
  const ifTrue = tree.next(condition);
  const ifFalse = tree.next(ifTrue);
  const conditionType = checkScalar(checker, condition);
  checkMacroGrouping(checker, node, condition);
  const trueType = checkExpression(checker, ifTrue);
  const falseType = checkExpression(checker, ifFalse);
  if (conditionType === SourceType.Error) return conditionType;
  if (trueType === SourceType.Void && falseType === SourceType.Void) return SourceType.Void;
  if (!isScalar(trueType) || !isScalar(falseType)) return notScalar(checker, isScalar(trueType) ? ifFalse : ifTrue);

  const type = commonType(trueType, falseType);
  if (!facts.isConstant(condition)) return type;
  const chosen = facts.number(condition) !== 0 ? ifTrue : ifFalse;
  return facts.isConstant(chosen) ? facts.setConstantBits(node, type, convertedBits(facts, chosen, type)) : type;
}

/** Whether a checked expression may be assigned to. If not, that is reported. */
function checkAssignable(checker: Checker, target: Node): boolean {
  const { tree, facts, types } = checker;
  const type = facts.type(target);
  const variable = facts.variable(target);
  if (variable === NO_NODE) {
    checker.error(target, "not-assignable", `cannot assign to ${checker.quote(target)}; it is not a variable`);
  } else if (facts.has(variable, Flag.ReadOnly)) {
    const note = checker.remark(variable, "it is declared here");
    checker.error(target, "assignment-to-const", `cannot assign to ${checker.quote(variable)}, which is const`, note);
  } else if (isArray(type) && !types.isTensor(type)) {
    const message = `cannot assign to ${checker.quote(target)}, which is an array (${types.describe(type)}); assign to its elements`;
    checker.error(target, "not-assignable", message);
  } else {
    const isArrayParameter = facts.has(variable, Flag.Parameter) && (tree.kind(target) !== Kind.Name || isArray(type));
    if (isArrayParameter && checker.current) checker.current.parameters[facts.value(variable)].writtenAt ||= target;
    return true;
  }
  return false;
}

export function checkAssignment(checker: Checker, node: Node): SourceType {
  const target = checker.tree.first(node);
  const value = checker.tree.next(target);
  const type = checkExpression(checker, target);
  const isValid = type !== SourceType.Error && checkAssignable(checker, target);
  const valueType = checkExpression(checker, value);
  if (!isValid) return SourceType.Error;
  checker.facts.add(checker.facts.variable(target), Flag.Assigned);
  if (isScalar(type)) return isScalar(valueType) ? type : notScalar(checker, value);
  // Assigning a whole tensor gives no value.
  return checkTensorValue(checker, target, value) ? SourceType.Void : SourceType.Error;
}
