/** Checks a call's arguments against the function's parameters. */

import { Extern } from "../ir/externs";
import { counted, errorAt, quoted, type Remark } from "../syntax/problems";
import { NO_NODE, type Node } from "../syntax/tree";
import type { Checker } from "./checker";
import { notMacro } from "./directives";
import { checkExpression, checkScalar, notScalar } from "./expressions";
import { Flag } from "./facts";
import { stringValue } from "./literals";
import { resolveCallee } from "./names";
import type { Parameter, Signature } from "./signature";
import { isArray, isScalar, SourceType, UNSIZED } from "./types";

export function checkCall(checker: Checker, call: Node): SourceType {
  const { tree } = checker;
  const name = tree.first(call);
  if (checker.isExpanding) return notMacro(checker, call);
  const callee = resolveCallee(checker, name);
  if (callee !== undefined) checker.facts.setValue(call, callee.id);
  if (callee?.extern === Extern.PutF) return checkFormattedOutput(checker, call);

  let count = 0;
  for (let argument = tree.next(name); argument !== NO_NODE; argument = tree.next(argument), count++) {
    checkExpression(checker, argument);
  }
  if (callee === undefined) return SourceType.Error;
  if (count === callee.parameters.length) checkArguments(checker, callee, tree.next(name));
  else wrongArgumentCount(checker, call, callee, count);
  if (!callee.returnsTensor) return callee.result;
  if (!isScalar(callee.result)) return checker.countTensorOperation(call) ? callee.result : SourceType.Error;
  const message = `the shape that ${checker.quote(name)} returns is not known here; it needs a 'return' above this call`;
  return checker.error(name, "unsized-tensor", message);
}

function declaredHere(checker: Checker, callee: Signature): Remark | undefined {
  return callee.extern === undefined ? checker.remark(callee.name, "it is declared here") : undefined;
}

function wrongArgumentCount(checker: Checker, call: Node, callee: Signature, count: number): void {
  const wanted = counted(callee.parameters.length, "argument");
  const message = `${checker.quote(callee.name)} takes ${wanted}, but ${count} ${count === 1 ? "is" : "are"} given`;
  checker.error(call, "argument-count", message, declaredHere(checker, callee));
}

function checkArguments(checker: Checker, callee: Signature, first: Node): void {
  let argument = first;
  for (let index = 0; argument !== NO_NODE; index++, argument = checker.tree.next(argument)) {
    const parameter = callee.parameters[index];
    const type = checker.facts.type(argument);
    if (isScalar(type) ? isScalar(parameter.type) : type === SourceType.Error) continue;
    if (parameter.type === SourceType.Error) continue;
    if (fitsArray(checker, parameter, type)) {
      recordArrayArgument(checker, argument, parameter);
    } else if (type === SourceType.Void || type === SourceType.String) {
      notScalar(checker, argument);
    } else {
      const wanted = `argument ${index + 1} of ${checker.quote(callee.name)} must be ${checker.quoteType(parameter.type)}`;
      const message = `${wanted}, but ${checker.quote(argument)} is ${checker.quoteType(type)}`;
      checker.error(argument, "argument-type", message, declaredHere(checker, callee));
    }
  }
}

function fitsArray({ types }: Checker, { type: wanted, owner }: Parameter, type: SourceType): boolean {
  if (!isArray(wanted) || !isArray(type) || types.scalar(wanted) !== types.scalar(type)) return false;
  if (owner.extern !== undefined) return true;
  if (types.length(wanted) !== UNSIZED) return types.sameShape(wanted, type);
  return types.sameShape(types.element(wanted), types.element(type));
}

/** Whether the callee writes the array is known only when every body has been seen; see const-arguments.ts. */
function recordArrayArgument(checker: Checker, argument: Node, parameter: Parameter): void {
  const variable = checker.facts.variable(argument);
  if (checker.facts.has(variable, Flag.ReadOnly)) {
    checker.constArguments.push({ argument, parameter, item: checker.item });
  } else if (checker.facts.has(variable, Flag.Parameter) && checker.current !== undefined) {
    const own = checker.current.parameters[checker.facts.value(variable)];
    own.passedTo ??= [];
    own.passedTo.push(parameter);
  }
}

function checkFormattedOutput(checker: Checker, call: Node): SourceType {
  const { tree } = checker;
  const format = tree.second(call);
  const formatType = format === NO_NODE ? SourceType.Void : checkExpression(checker, format);
  const values: Node[] = [];
  for (let value = format && tree.next(format); value !== NO_NODE; value = tree.next(value)) {
    checkScalar(checker, value);
    values.push(value);
  }
  if (formatType === SourceType.String) checkFormat(checker, format, values);
  else if (formatType !== SourceType.Error) {
    checker.error(format || call, "argument-type", "the first argument of 'putf' must be a string literal");
  }
  return SourceType.Void;
}

function checkFormat(checker: Checker, format: Node, values: readonly Node[]): void {
  const { tree, facts } = checker;
  const text = stringValue(tree.text(format), (offset, sequence) => {
    const start = tree.start(format) + offset;
    const shown = /^[ -~]+$/.test(sequence) ? ` ${quoted(sequence)}` : "";
    checker.report(errorAt(start, start + 1, "bad-escape", `invalid escape sequence${shown}`));
  });
  const warn = (node: Node, message: string): void =>
    checker.warn(tree.start(node), tree.end(node), "format-mismatch", message);
  let used = 0;
  for (const [conversion] of text.matchAll(/%[-+ #\d.]*l?[ -~]?/g)) {
    if (conversion === "%%") continue;
    const wanted = /[^l][dicuoxX]$/.test(conversion)
      ? SourceType.Int
      : /[feEgGaA]$/.test(conversion)
        ? SourceType.Float
        : undefined;
    const value = values[used++];
    if (wanted === undefined || value === undefined) {
      warn(
        format,
        `${quoted(conversion)} ${wanted === undefined ? "is not a conversion for an int or a float" : "has no argument"}`,
      );
      return;
    }
    if (isScalar(facts.type(value)) && facts.type(value) !== wanted) {
      warn(
        value,
        `${quoted(conversion)} needs ${checker.quoteType(wanted)}, but this is ${checker.quoteType(facts.type(value))}`,
      );
    }
  }
  if (used < values.length) warn(values[used], "the format does not use this argument");
}
