/** A const array may be an argument only if neither the callee nor anything it passes the array to writes it. */

import type { Node } from "../syntax/tree";
import { NO_NODE } from "../syntax/tree";
import type { Checker } from "./checker";
import { writesArray } from "./runtime";
import type { Parameter } from "./signature";

/** Searches the parameters that `start` reaches, except the `harmless` ones. All that it visits go into `seen`. */
function findWriter(start: Parameter, harmless: Set<Parameter>, seen: Set<Parameter>): Parameter | undefined {
  if (!harmless.has(start)) seen.add(start);
  for (const parameter of seen) {
    if (parameter.writtenAt !== NO_NODE || writesArray(parameter.owner)) return parameter;
    for (const next of parameter.passedTo ?? []) if (!harmless.has(next)) seen.add(next);
  }
  for (const parameter of seen) harmless.add(parameter);
  return undefined;
}

/** Gives the top-level items whose function bodies the verdicts rest on. */
export function checkConstArguments(checker: Checker): Set<Node> {
  const consulted = new Set<Node>();
  const harmless = new Set<Parameter>();
  for (const { argument, parameter, item } of checker.constArguments) {
    consulted.add(item);
    if (checker.hasEnoughErrors) continue;
    const seen = new Set<Parameter>();
    const writer = findWriter(parameter, harmless, seen);
    for (const { owner } of seen) if (owner.definition !== NO_NODE) consulted.add(owner.definition);
    if (writer === undefined) continue;
    const array = checker.quote(checker.facts.variable(argument));
    const message = `${array} is const, but ${checker.quote(parameter.owner.name)} can write to this argument`;
    const note = writer.writtenAt === NO_NODE ? undefined : checker.remark(writer.writtenAt, "it is written here");
    checker.error(argument, "const-argument", message, note);
  }
  return consulted;
}
