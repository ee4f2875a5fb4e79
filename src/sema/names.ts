/** What a name in an expression stands for, and the help that a name gets when it stands for nothing. */

import { foreignWord, needsC } from "../syntax/dialect";
import { didYouMean } from "../syntax/spelling";
import { NO_NODE, type Node } from "../syntax/tree";
import type { Checker } from "./checker";
import { checkMacroUse } from "./directives";
import { Flag } from "./facts";
import { declareRuntimeFunction, RUNTIME_NAMES } from "./runtime";
import type { Signature } from "./signature";
import { isArray, SourceType } from "./types";

/** Suggestions come from the nearest declarations only, so that their cost does not grow with the program. */
const MAX_CANDIDATES = 2000;

function nearestNames(checker: Checker, names: readonly Node[]): string[] {
  return names
    .slice(-MAX_CANDIDATES)
    .reverse()
    .map((name) => checker.tree.text(name));
}

function undeclaredVariable(checker: Checker, name: Node): SourceType {
  if (!checker.isFirstComplaint(name) || checker.hasEnoughErrors) return SourceType.Error;
  const text = checker.tree.text(name);
  if (checker.definitionOf(name) !== NO_NODE || RUNTIME_NAMES.includes(text)) {
    return checker.error(name, "function-as-value", `${checker.quote(name)} is a function; to call it, add '(...)'`);
  }
  const foreign = foreignWord(text);
  if (foreign !== undefined) return checker.error(name, "unsupported-feature", foreign);
  const isBoolean = text === "true" || text === "false";
  const advice = isBoolean
    ? `; write ${Number(text === "true")}`
    : didYouMean(text, [...nearestNames(checker, checker.variables), "break", "continue", "return"]);
  return checker.error(name, "undeclared-name", `${checker.quote(name)} is not declared${advice}`);
}

export function checkName(checker: Checker, name: Node): SourceType {
  const { facts } = checker;
  if (checker.dialect === "c" && (checker.macroNamed(name) !== NO_NODE || checker.isExpanding)) {
    return checkMacroUse(checker, name);
  }
  const variable = checker.variableNamed(name);
  if (variable === NO_NODE) return undeclaredVariable(checker, name);
  facts.setVariable(name, variable);
  const type = facts.type(variable);
  if (facts.isConstant(variable)) return facts.setConstantBits(name, type, facts.value(variable));
  if (isArray(type) && facts.has(variable, Flag.ConstantPart)) facts.add(name, Flag.ConstantPart);
  return type;
}

function undeclaredFunction(checker: Checker, name: Node): void {
  if (!checker.isFirstComplaint(name) || checker.hasEnoughErrors) return;
  const text = checker.tree.text(name);
  const definition = checker.definitionOf(name);
  if (definition !== NO_NODE) {
    const advice = checker.dialect === "c" ? "add a prototype above" : "move its definition above this call";
    const message = `${checker.quote(name)} is defined further down; ${advice}`;
    checker.error(name, "undeclared-function", message, checker.remark(definition, "it is defined here"));
    return;
  }
  const defined = checker.functions.filter((signature) => signature.extern === undefined).map(({ name }) => name);
  const isStandardIo = ["printf", "scanf", "putchar", "getchar", "puts"].includes(text);
  const advice = isStandardIo
    ? "; the runtime has getint, getch, putint, putch, putf and others"
    : didYouMean(text, [...nearestNames(checker, defined), ...RUNTIME_NAMES, "return", "while"]);
  const special = text === "do" ? needsC("'do' loops are") : foreignWord(text);
  checker.error(name, "undeclared-function", special ?? `function ${checker.quote(name)} is not declared${advice}`);
}

/** The function that a call of `name` means. Anything else is reported. */
export function resolveCallee(checker: Checker, name: Node): Signature | undefined {
  const variable = checker.variableNamed(name);
  const known = checker.functionNamed(name);
  const definition = checker.definitionOf(name);
  let global = variable;
  while (global !== NO_NODE && !checker.facts.has(global, Flag.Global)) global = checker.facts.variable(global);
  // In SysY a call looks past local variables.
  const macro = checker.macroNamed(name);
  if (macro !== NO_NODE && !checker.facts.isConstant(macro)) return undefined; // Its definition has the error.
  const obstacle = macro !== NO_NODE ? checker.tree.first(macro) : checker.dialect === "c" ? variable : global;

  const signature =
    obstacle !== NO_NODE
      ? undefined
      : (known ?? (definition === NO_NODE ? declareRuntimeFunction(checker, name) : undefined));
  if (signature === undefined && (obstacle !== NO_NODE || (variable !== NO_NODE && definition === NO_NODE))) {
    const note = checker.remark(obstacle === NO_NODE ? variable : obstacle, "it is declared here");
    checker.error(name, "not-a-function", `${checker.quote(name)} is not a function`, note);
  } else if (signature === undefined) {
    undeclaredFunction(checker, name);
  } else if (signature.extern === undefined && definition === NO_NODE && checker.isFirstComplaint(name)) {
    const note = checker.remark(signature.name, "it is declared here");
    checker.error(name, "undefined-function", `${checker.quote(name)} is declared but never defined`, note);
  }
  return signature;
}
