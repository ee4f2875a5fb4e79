/**
 * The C dialect's `#include` and `#define`. A macro is a named constant, and any use for which C's pasting of text
 * would give another result is an error.
 */

import { isLineEnd, lineEnd } from "../syntax/source";
import { Kind, NO_NODE, type Node, Tag, Token } from "../syntax/tree";
import type { Checker } from "./checker";
import { requireConstant } from "./constants";
import { checkScalar } from "./expressions";
import { Flag } from "./facts";
import { SourceType } from "./types";

function checkOwnLine(checker: Checker, directive: Node): boolean {
  const { tree } = checker;
  const next = tree.next(directive);
  const end = lineEnd(tree.bytes, tree.start(directive));
  const isShared = next !== NO_NODE && !tree.bytes.subarray(tree.end(directive), tree.start(next)).some(isLineEnd);
  const endsInSemicolon = /^[ \t]*;/.test(tree.bytes.toString("latin1", tree.end(directive), end));
  if (endsInSemicolon) checker.error(directive, "bad-directive", "a directive does not end with ';'");
  else if (isShared || tree.end(directive) > end)
    checker.error(directive, "bad-directive", "a directive takes one whole line");
  return tree.end(directive) <= end;
}

export function checkInclude(checker: Checker, include: Node): void {
  const path = checker.tree.first(include);
  const file = checker.tree.text(path).slice(1, -1);
  checkOwnLine(checker, include);
  if (file === "sylib.h" || file.endsWith("/sylib.h")) return;
  checker.error(
    path,
    "unsupported-feature",
    `only the runtime's header 'sylib.h' can be included, not ${checker.quote(path)}`,
  );
}

export function checkDefine(checker: Checker, define: Node): void {
  const { tree } = checker;
  const name = tree.first(define);
  const earlier = checker.macroNamed(name);
  checkOwnLine(checker, define);
  if (tree.bytes[tree.end(name)] === "(".charCodeAt(0)) {
    checker.error(define, "unsupported-feature", "macros with parameters are not supported");
    checker.facts.add(define, Flag.ReadOnly);
  }
  if (earlier === NO_NODE) checker.addMacro(define);
  else if (tree.text(tree.second(earlier)) !== tree.text(tree.second(define)))
    checker.redefinition(name, tree.first(earlier));
}

/** A macro may use one that is defined later, so its value is worked out at its first use. */
function expand(checker: Checker, define: Node): void {
  const value = checker.tree.second(define);
  const outer = checker.expanding;
  checker.expanding = define;
  checker.facts.add(define, Flag.ReadOnly); // Marks it as visited.
  const type = checkScalar(checker, value);
  if (requireConstant(checker, value, "a macro's value"))
    checker.facts.setConstantBits(define, type, checker.facts.value(value));
  checker.expanding = outer;
}

/** Checks a name that is a macro, or that stands in a macro's value. */
export function checkMacroUse(checker: Checker, name: Node): SourceType {
  const { facts } = checker;
  const define = checker.macroNamed(name);
  if (define === NO_NODE || define === checker.expanding) {
    const message = `a macro can only be made of numbers and other macros, and ${checker.quote(name)} is neither`;
    return checker.error(name, "unsupported-feature", message);
  }
  if (!facts.has(define, Flag.ReadOnly)) expand(checker, define);
  if (facts.isConstant(define)) return facts.setConstantBits(name, facts.type(define), facts.value(define));
  return checker.errorCount > 0
    ? SourceType.Error
    : checker.error(name, "not-constant", `${checker.quote(name)} is defined by itself`);
}

/** Indexed by `Token`; higher binds more tightly. */
const PRECEDENCE = [0, 5, 5, 6, 6, 6, 6, 3, 3, 4, 4, 4, 4, 2, 1];
const TIGHTEST = 7;

/** How tightly the text that `operand` stands for holds together. */
function cohesion(checker: Checker, operand: Node): number {
  const { tree } = checker;
  let value = operand;
  while (tree.kind(value) === Kind.Name && !tree.has(value, Tag.Parenthesized) && checker.facts.isConstant(value)) {
    const define = checker.macroNamed(value);
    if (define === NO_NODE) break;
    value = tree.second(define);
  }
  if (value === operand || tree.has(value, Tag.Parenthesized)) return TIGHTEST;
  const kind = tree.kind(value);
  return kind === Kind.Binary ? PRECEDENCE[tree.token(value)] : kind === Kind.Conditional ? 0 : TIGHTEST;
}

/** With `#define N 1 + 2`, C reads `N * 3` as 7. `operand` is a checked operand of the operator `parent`. */
export function checkMacroGrouping(checker: Checker, parent: Node, operand: Node): void {
  const { tree, facts } = checker;
  const held = cohesion(checker, operand);
  if (held === TIGHTEST) return;
  const pull = tree.kind(parent) === Kind.Unary ? TIGHTEST : PRECEDENCE[tree.token(parent)];
  const isLeft = operand === tree.first(parent) && tree.kind(parent) === Kind.Binary;
  // Integer addition is associative, so `x + N` is the same either way.
  const isIntSum = tree.token(parent) === Token.Plus && facts.type(parent) === SourceType.Int;
  if (held > pull || (held === pull && (isLeft || isIntSum))) return;
  const message = `the operator next to ${checker.quote(operand)} would split its value; put the macro's value in parentheses`;
  checker.error(operand, "unsupported-feature", message);
}
