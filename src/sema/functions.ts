/** Checks function definitions and prototypes. */

import { Kind, NO_NODE, type Node, Tag } from "../syntax/tree";
import type { Checker } from "./checker";
import { checkDeclaredType, checkQualifier, keywordType } from "./declarations";
import { Flag } from "./facts";
import { declareRuntimeFunction } from "./runtime";
import { Parameter, Signature } from "./signature";
import { checkStatements } from "./statements";
import { isScalar, SourceType } from "./types";

/** C's way to write an empty list. */
function isVoidList(checker: Checker, first: Node): boolean {
  const { tree } = checker;
  return (
    keywordType(checker, first) === SourceType.Void && tree.first(first) === NO_NODE && tree.next(first) === NO_NODE
  );
}

/** Brings the parameters into scope, and gives their types. */
function checkParameters(checker: Checker, list: Node, needsNames: boolean): SourceType[] {
  const { tree } = checker;
  const types: SourceType[] = [];
  const first = tree.first(list);
  if (first === NO_NODE || isVoidList(checker, first)) return types;
  for (let parameter = first; parameter !== NO_NODE; parameter = tree.next(parameter)) {
    const isTensor = checkQualifier(checker, parameter);
    const name = tree.afterQualifier(parameter);
    const hasName = tree.kind(name) === Kind.Name;
    const type = checkDeclaredType(
      checker,
      parameter,
      keywordType(checker, parameter),
      isTensor,
      hasName ? tree.next(name) : name,
    );
    if (hasName) {
      checker.declareVariable(name, type, Flag.Parameter | (tree.has(parameter, Tag.Const) ? Flag.ReadOnly : 0));
      checker.facts.setValue(name, types.length);
    } else if (needsNames) {
      checker.error(parameter, "unnamed-parameter", "a parameter needs a name where the function is defined");
    }
    types.push(type);
  }
  return types;
}

function describe(
  { types }: Checker,
  result: SourceType,
  returnsTensor: boolean,
  parameters: readonly SourceType[],
): string {
  const list = parameters.map((type) => types.describe(type)).join(", ");
  return `${returnsTensor ? "tensor " : ""}${types.describe(types.scalar(result))}(${list})`;
}

/** Whether a function is declared again as it was before. If not, that is reported. */
function checkAgreement(checker: Checker, earlier: Signature, later: Signature): boolean {
  const [before, now] = [earlier, later].map(({ result, returnsTensor, parameters }) =>
    describe(
      checker,
      result,
      returnsTensor,
      parameters.map(({ type }) => type),
    ),
  );
  if (before === now) return true;
  const isRuntime = earlier.extern !== undefined;
  const message = `${checker.quote(later.name)} is declared as '${now}' here, but as '${before}' ${isRuntime ? "in the runtime" : "before"}`;
  const note = isRuntime ? undefined : checker.remark(earlier.name, "it is first declared here");
  if (!message.includes("<error>")) checker.error(later.name, "conflicting-declaration", message, note);
  return false;
}

function checkMain(checker: Checker, { name, result, returnsTensor, parameters }: Signature): void {
  if (result === SourceType.Int && !returnsTensor && parameters.length === 0) return;
  checker.error(name, "bad-main", "'main' must be declared as 'int main()'");
}

export function isMain({ tree }: Checker, name: Node): boolean {
  return tree.bytes[tree.start(name)] === "m".charCodeAt(0) && tree.text(name) === "main";
}

/** Gives the signature that the body is checked against. A function in conflict gets one that no call will find. */
function declareFunction(checker: Checker, node: Node, name: Node): Signature {
  const { tree } = checker;
  const isDefinition = tree.kind(node) === Kind.Function;
  const variable = checker.variableNamed(name);
  const earlier =
    checker.functionNamed(name) ??
    (checker.definitionOf(name) === NO_NODE ? declareRuntimeFunction(checker, name) : undefined);
  const result = keywordType(checker, node);
  const signature = earlier === undefined ? checker.addFunction(name, result) : new Signature(earlier.id, name, result);
  signature.returnsTensor = checkQualifier(checker, node);
  if (signature.returnsTensor && result === SourceType.Void) {
    signature.result = checker.error(name, "void-variable", "a tensor holds 'int' or 'float', not 'void'");
  }
  checker.checkNotMacro(name);
  for (const type of checkParameters(checker, tree.next(name), isDefinition))
    signature.parameters.push(new Parameter(signature, type));
  if (isMain(checker, name)) checkMain(checker, signature);

  if (variable !== NO_NODE) checker.redefinition(name, variable);
  else if (isDefinition && checker.definitionOf(name) !== name) checker.redefinition(name, checker.definitionOf(name));
  else if (earlier !== undefined && checkAgreement(checker, earlier, signature)) return earlier;
  return signature;
}

function checkFunctionBody(checker: Checker, signature: Signature, body: Node): void {
  const { tree } = checker;
  checker.current = signature;
  checker.localWords = 0;
  const errorsBefore = checker.errorCount;
  const completes = checkStatements(checker, body);
  checker.current = undefined;
  if (signature.returnsTensor && isScalar(signature.result)) {
    const message = `${checker.quote(signature.name)} needs a 'return' to give the shape of its result`;
    if (checker.errorCount === errorsBefore) checker.error(signature.name, "unsized-tensor", message);
    signature.result = SourceType.Error;
  } else if (completes && signature.result !== SourceType.Void && !isMain(checker, signature.name)) {
    const message = `${checker.quote(signature.name)} can reach its end without a 'return', and then gives 0`;
    checker.warn(tree.end(body) - 1, tree.end(body), "missing-return", message);
  }
}

/** Checks a Function or Prototype. Parameters share the scope of the body. */
export function checkFunction(checker: Checker, node: Node): void {
  const { tree } = checker;
  const outer = checker.openScope(node);
  const signature = declareFunction(checker, node, tree.afterQualifier(node));
  if (tree.kind(node) === Kind.Function) {
    signature.definition = node;
    if (tree.kind(tree.body(node)) === Kind.Block) checkFunctionBody(checker, signature, tree.body(node));
  }
  checker.closeScope(outer);
}
