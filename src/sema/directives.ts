/**
 * The C dialect's `#include` and `#define`. A macro is a named constant, and any use for which C's pasting of text
 * would give another result is an error.
 */

import { Levels } from "../syntax/limits";
import { lineEnd } from "../syntax/source";
import { Kind, NO_NODE, type Node, Tag, Token } from "../syntax/tree";
import type { Checker } from "./checker";
import { requireConstant } from "./constants";
import { checkScalar } from "./expressions";
import { Flag } from "./facts";
import { SourceType } from "./types";

/** Indexed by `Token`; higher binds more tightly. */
const PRECEDENCE = [0, 5, 5, 6, 6, 6, 6, 3, 3, 4, 4, 4, 4, 2, 1];
const LOOSEST = 0;
const TIGHTEST = 7;

/** The grammar knows no lines, so it may have ended a directive early or late. */
function formError({ tree }: Checker, directive: Node): string | undefined {
  const next = tree.next(directive);
  const end = lineEnd(tree.bytes, tree.start(directive));
  const isMacro = tree.kind(directive) === Kind.Define;
  if (isMacro && tree.bytes[tree.end(tree.first(directive))] === "(".charCodeAt(0))
    return "macros with parameters are not supported";
  if (/^[ \t]*;/.test(tree.bytes.toString("latin1", tree.end(directive), end)))
    return "a directive does not end with ';'";
  if (tree.end(directive) <= end && (next === NO_NODE || tree.start(next) >= end)) return undefined;
  return isMacro
    ? "only macros for constants are supported, such as '#define N 1024'"
    : "a directive takes one whole line";
}

function checkForm(checker: Checker, directive: Node): boolean {
  const message = formError(checker, directive);
  if (message === undefined) return true;
  checker.error(directive, "unsupported-feature", message);
  checker.badLineEnd = lineEnd(checker.tree.bytes, checker.tree.start(directive));
  return false;
}

export function checkInclude(checker: Checker, include: Node): void {
  const path = checker.tree.first(include);
  const file = checker.tree.text(path).slice(1, -1);
  if (!checkForm(checker, include) || file === "sylib.h" || file.endsWith("/sylib.h")) return;
  checker.error(
    path,
    "unsupported-feature",
    `only the runtime's header 'sylib.h' can be included, not ${checker.quote(path)}`,
  );
}

export function checkDefine(checker: Checker, define: Node): void {
  const { tree } = checker;
  const name = tree.first(define);
  const first = checker.macroNamed(name);
  if (!checkForm(checker, define)) return;
  if (first === define) expand(checker, define);
  else if (tree.text(tree.second(first)) !== tree.text(tree.second(define)))
    checker.redefinition(name, tree.first(first));
}

/** Works out a macro's value, once. A macro may use one that is defined further down. */
function expand(checker: Checker, define: Node): void {
  const { tree, facts, isExpanding } = checker;
  const value = tree.second(define);
  if (facts.has(define, Flag.Expanded)) return;
  facts.add(define, Flag.Expanded);
  if (formError(checker, define) === undefined && checker.descend(define, Levels.Heavy)) {
    checker.isExpanding = true;
    facts.setType(define, SourceType.Void); // Until it has a value, so that a cycle shows.
    const type = checkScalar(checker, value);
    facts.setType(define, SourceType.Error);
    if (requireConstant(checker, value, "a macro's value")) facts.setConstantBits(define, type, facts.value(value));
    facts.setPlace(define, cohesion(checker, value));
    checker.isExpanding = isExpanding;
    checker.ascend(Levels.Heavy);
  }
}

/** Checks a name that is a macro, or that stands in a macro's value. */
export function checkMacroUse(checker: Checker, name: Node): SourceType {
  const { facts } = checker;
  const define = checker.macroNamed(name);
  if (define === NO_NODE) return notMacro(checker, name);
  expand(checker, define);
  if (facts.isConstant(define)) return facts.setConstantBits(name, facts.type(define), facts.value(define));
  if (facts.type(define) === SourceType.Error) return SourceType.Error;
  return checker.error(name, "not-constant", `${checker.quote(name)} is defined in terms of itself`);
}

export function notMacro(checker: Checker, node: Node): SourceType {
  const message = `a macro can only be made of numbers and other macros, and ${checker.quote(node)} is neither`;
  return checker.error(node, "unsupported-feature", message);
}

/** How tightly the text of a checked expression holds together once macros are pasted in. */
function cohesion(checker: Checker, node: Node): number {
  const { tree } = checker;
  const kind = tree.kind(node);
  if (tree.has(node, Tag.Parenthesized)) return TIGHTEST;
  if (kind === Kind.Name) {
    const define = checker.macroNamed(node);
    return checker.facts.isConstant(define) ? checker.facts.place(define) : TIGHTEST;
  }
  return kind === Kind.Binary ? PRECEDENCE[tree.token(node)] : kind === Kind.Conditional ? LOOSEST : TIGHTEST;
}

/** With `#define N 1 + 2`, C reads `N * 3` as 7. `operand` is a checked operand of the operator `parent`. */
export function checkMacroGrouping(checker: Checker, parent: Node, operand: Node): void {
  const { tree, facts } = checker;
  const held = tree.kind(operand) === Kind.Name ? cohesion(checker, operand) : TIGHTEST;
  if (held === TIGHTEST) return;
  const pull = tree.kind(parent) === Kind.Unary ? TIGHTEST : PRECEDENCE[tree.token(parent)];
  const isLeft = operand === tree.first(parent) && tree.kind(parent) === Kind.Binary;
  // Integer addition is associative, so `x + N` is the same either way.
  const isIntSum = tree.token(parent) === Token.Plus && facts.type(parent) === SourceType.Int;
  if (held > pull || (held === pull && (isLeft || isIntSum))) return;
  const message = `the operator next to ${checker.quote(operand)} would split its value; put the macro's value in parentheses`;
  checker.error(operand, "unsupported-feature", message);
}
