/** Checks the types and dimensions that variables and parameters are declared with, and brings them into scope. */

import { WORD_BYTES } from "../ir/types";
import { foreignWord, needsC } from "../syntax/dialect";
import { MAX_ARRAY_BYTES, MAX_BYTES_PER_FUNCTION, MAX_GLOBAL_BYTES } from "../syntax/limits";
import { didYouMean } from "../syntax/spelling";
import { Kind, NO_NODE, type Node, Tag, Token } from "../syntax/tree";
import type { Checker } from "./checker";
import { requireConstant } from "./constants";
import { checkScalar } from "./expressions";
import { Flag } from "./facts";
import { checkInitializer } from "./initializers";
import { isArray, SourceType, UNSIZED } from "./types";

/** The type keyword of a Declaration, Parameter, Function or Prototype. */
export function keywordType(checker: Checker, node: Node): SourceType {
  const token = checker.tree.token(node);
  return token === Token.Int ? SourceType.Int : token === Token.Float ? SourceType.Float : SourceType.Void;
}

/** Whether the type of `node` starts with `tensor`. Any other word in that place is reported. */
export function checkQualifier(checker: Checker, node: Node): boolean {
  const qualifier = checker.tree.first(node);
  if (checker.tree.kind(qualifier) !== Kind.Qualifier) return false;
  const word = checker.tree.text(qualifier);
  if (word === "tensor") return true;
  if (checker.tree.start(qualifier) < checker.badLineEnd) return false;
  const foreign = foreignWord(word);
  const advice = didYouMean(word, ["const", "tensor"]) || "; is a ';' missing?";
  if (foreign !== undefined) checker.error(qualifier, "unsupported-feature", foreign);
  else checker.error(qualifier, "unexpected-token", `unexpected ${checker.quote(qualifier)} before a type${advice}`);
  return false;
}

/** The length that a Dimension gives; NaN after an error. */
function checkLength(checker: Checker, dimension: Node): number {
  const { tree, facts } = checker;
  const length = tree.first(dimension);
  if (length === NO_NODE) {
    checker.error(dimension, "bad-dimension", "this dimension needs a length; only a parameter's first may be empty");
    return Number.NaN;
  }
  const type = checkScalar(checker, length);
  if (!requireConstant(checker, length, "an array's length")) return Number.NaN;
  const value = facts.value(length);
  if (type === SourceType.Float)
    checker.error(length, "bad-dimension", "an array's length must be an int, not a float");
  else if (value < 0) checker.error(length, "bad-dimension", `an array's length cannot be negative (${value})`);
  else if (value === 0 && checker.dialect === "c")
    checker.error(length, "bad-dimension", "an array's length cannot be 0 in C");
  else return value;
  return Number.NaN;
}

/** As in C, a plain array parameter's first length means nothing. A tensor's is part of its shape. */
function checkParameterLength(checker: Checker, dimension: Node, isTensor: boolean): number {
  if (checker.tree.first(dimension) === NO_NODE) return UNSIZED;
  if (!isTensor && checker.dialect === "sysy") {
    checker.error(
      dimension,
      "needs-c-dialect",
      `${needsC("a length in a parameter's first dimension is")}, or write '[]'`,
    );
    return UNSIZED;
  }
  const length = checkLength(checker, dimension);
  return isTensor ? length : UNSIZED;
}

/** The type that `scalar` and the Dimensions from `first` on give to the Declarator or Parameter `node`. */
export function checkDeclaredType(
  checker: Checker,
  node: Node,
  scalar: SourceType,
  isTensor: boolean,
  first: Node,
): SourceType {
  const { tree } = checker;
  const isParameter = tree.kind(node) === Kind.Parameter;
  const subject = isParameter ? node : tree.first(node);
  if (scalar === SourceType.Void) {
    return checker.error(subject, "void-variable", `a ${isParameter ? "parameter" : "variable"} cannot be void`);
  }
  if (tree.kind(first) !== Kind.Dimension) {
    return isTensor ? checker.error(subject, "bad-dimension", "a tensor needs at least one dimension") : scalar;
  }
  const lengths: number[] = [];
  // Empty dimensions count as 1, so that no row of an empty array is too large either.
  let bytes = WORD_BYTES;
  for (let dimension = first; tree.kind(dimension) === Kind.Dimension; dimension = tree.next(dimension)) {
    const isFree = isParameter && dimension === first;
    const length = isFree ? checkParameterLength(checker, dimension, isTensor) : checkLength(checker, dimension);
    lengths.push(length);
    bytes *= Math.max(length, 1);
  }
  if (Number.isNaN(bytes) || !checker.hasRoomFor(lengths.length, subject)) return SourceType.Error;
  if (bytes <= MAX_ARRAY_BYTES) return checker.types.arrayOf(scalar, lengths, isTensor);
  return checker.error(
    subject,
    "array-limit",
    `${checker.quote(subject)} is too large; an array must be smaller than 2 GiB`,
  );
}

function countStorage(checker: Checker, name: Node, words: number, isGlobal: boolean): void {
  const before = isGlobal ? checker.globalWords : checker.localWords;
  if (isGlobal) checker.globalWords += words;
  else checker.localWords += words;
  const limit = (isGlobal ? MAX_GLOBAL_BYTES : MAX_BYTES_PER_FUNCTION) / WORD_BYTES;
  if (before > limit || before + words <= limit) return;
  const rule = isGlobal
    ? "all global arrays together can take 8 GiB"
    : "a function's arrays together can take 2000 MiB";
  checker.error(name, "array-limit", `there is no room for ${checker.quote(name)}; ${rule}`);
}

export function checkDeclaration(checker: Checker, declaration: Node): void {
  const { tree } = checker;
  const scalar = keywordType(checker, declaration);
  const isTensor = checkQualifier(checker, declaration);
  const isConst = tree.has(declaration, Tag.Const);
  const isGlobal = checker.current === undefined;
  const flags = (isConst ? Flag.ReadOnly : 0) | (isGlobal ? Flag.Global : 0);
  for (let declarator = tree.afterQualifier(declaration); declarator !== NO_NODE; declarator = tree.next(declarator)) {
    const name = tree.first(declarator);
    const type = checkDeclaredType(checker, declarator, scalar, isTensor, tree.next(name));
    if (isArray(type)) countStorage(checker, name, checker.types.words(type), isGlobal);
    checker.declareVariable(name, type, flags);
    const initializer = tree.afterDimensions(tree.next(name));
    if (initializer !== NO_NODE) {
      checkInitializer(checker, name, initializer);
    } else if (isConst) {
      checker.facts.setType(
        name,
        checker.error(name, "missing-initializer", `the constant ${checker.quote(name)} needs a value`),
      );
    }
  }
}
