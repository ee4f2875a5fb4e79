/** The rules for tensors used whole: in operators, assignments and returns. Shapes must match exactly. */

import { WORD_BYTES } from "../ir/types";
import { MAX_ARRAY_BYTES } from "../syntax/limits";
import { type Node, TOKEN_TEXTS, Token } from "../syntax/tree";
import type { Checker } from "./checker";
import { floatRemainder, notScalar } from "./expressions";
import type { Signature } from "./signature";
import { commonType, isArray, isScalar, SourceType, UNSIZED } from "./types";

/** Whether a checked expression is a number or a tensor of known shape. If not, that is reported. */
function checkOperand(checker: Checker, node: Node): boolean {
  const { facts, types } = checker;
  const type = facts.type(node);
  if (isScalar(type) || (types.isTensor(type) && types.length(type) !== UNSIZED)) return true;
  if (types.isTensor(type)) {
    const message = `${checker.quote(node)} is a '[]' parameter, so it can be indexed but not used whole; give it a length`;
    checker.error(node, "unsized-tensor", message);
  } else if (isArray(type)) {
    checker.error(
      node,
      "not-a-tensor",
      `${checker.quote(node)} is a plain array; declare it with 'tensor' to use it whole`,
    );
  } else {
    notScalar(checker, node);
  }
  return false;
}

function matrixProduct(checker: Checker, node: Node, left: SourceType, right: SourceType): number[] | undefined {
  const leftShape = checker.types.shape(left);
  const rightShape = checker.types.shape(right);
  const both = `${checker.quoteType(left)} and ${checker.quoteType(right)}`;
  if (leftShape.length !== 2 || rightShape.length !== 2) {
    checker.operatorError(node, "shape-mismatch", `'@' needs two tensors of two dimensions, not ${both}`);
  } else if (leftShape[1] !== rightShape[0]) {
    checker.operatorError(
      node,
      "shape-mismatch",
      `'@' needs as many columns on the left as rows on the right, not ${both}`,
    );
  } else if (leftShape[0] * rightShape[1] * WORD_BYTES > MAX_ARRAY_BYTES) {
    checker.operatorError(node, "array-limit", "this product is too large; an array must be smaller than 2 GiB");
  } else {
    return [leftShape[0], rightShape[1]];
  }
  return undefined;
}

function elementwise(checker: Checker, node: Node, left: SourceType, right: SourceType): number[] | undefined {
  if (!isArray(left) || !isArray(right) || checker.types.sameShape(left, right)) {
    return checker.types.shape(isArray(left) ? left : right);
  }
  const operator = TOKEN_TEXTS[checker.tree.token(node)];
  const both = `${checker.quoteType(left)} and ${checker.quoteType(right)}`;
  checker.operatorError(node, "shape-mismatch", `'${operator}' needs tensors of the same shape, not ${both}`);
  return undefined;
}

/** An operator with a tensor operand, or `@`. For a Unary, `left` and `right` are the same. */
export function checkTensorOperator(checker: Checker, node: Node, left: Node, right: Node): SourceType {
  const { tree, facts, types } = checker;
  const operator = tree.token(node);
  if (operator > Token.MatrixTimes) {
    return checker.operatorError(node, "tensor-operator", `'${TOKEN_TEXTS[operator]}' does not apply to tensors`);
  }
  if (!checkOperand(checker, left) || !checkOperand(checker, right)) return SourceType.Error;
  const scalar = commonType(types.scalar(facts.type(left)), types.scalar(facts.type(right)));
  if (operator === Token.Remainder && scalar === SourceType.Float) return floatRemainder(checker, node);
  const shapeOf = operator === Token.MatrixTimes ? matrixProduct : elementwise;
  const shape = shapeOf(checker, node, facts.type(left), facts.type(right));
  if (shape === undefined || !checker.countTensorOperation(node)) return SourceType.Error;
  return types.arrayOf(scalar, shape, true);
}

/** Whether the checked `value` can be given to the whole tensor `target`. If not, that is reported. */
export function checkTensorValue(checker: Checker, target: Node, value: Node): boolean {
  if (!checkOperand(checker, target) || !checkOperand(checker, value)) return false;
  const type = checker.facts.type(target);
  const valueType = checker.facts.type(value);
  if (isScalar(valueType) || checker.types.sameShape(type, valueType)) return true;
  const message = `cannot assign ${checker.quoteType(valueType)} to ${checker.quoteType(type)}; the shapes differ`;
  checker.error(value, "shape-mismatch", message);
  return false;
}

/** The first `return` of a tensor function fixes the shape of its result. */
export function checkTensorReturn(checker: Checker, signature: Signature, value: Node): void {
  const { types } = checker;
  const type = checker.facts.type(value);
  const isValid = checkOperand(checker, value);
  if (isValid && isScalar(type)) {
    checker.error(value, "not-a-tensor", `${checker.quote(signature.name)} returns a tensor, not a single number`);
  }
  if (!isValid || isScalar(type)) {
    if (!isArray(signature.result)) signature.result = SourceType.Error;
  } else if (isScalar(signature.result)) {
    signature.result = types.arrayOf(signature.result, types.shape(type), true);
  } else if (isArray(signature.result) && !types.sameShape(signature.result, type)) {
    const message = `this returns ${checker.quoteType(type)}, but an earlier 'return' gave ${checker.quoteType(signature.result)}`;
    checker.error(value, "shape-mismatch", message);
  }
}
