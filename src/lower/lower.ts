/**
 * Lowers a checked program to the IR, in the form that courses teach: every scalar variable is a slot in the entry
 * block, read by `Load` and written by `Store`. Array parameters are used directly, as pointers. So are the scalars that
 * are never assigned to, unless the plain form is asked for: the optimizer would only have to take their slots away.
 */

import type { Func } from "../ir/func";
import { NONE } from "../ir/ids";
import { Module } from "../ir/module";
import { Type } from "../ir/types";
import type { Analysis } from "../sema/check";
import type { Signature } from "../sema/signature";
import { isArray } from "../sema/types";
import type { Source } from "../syntax/source";
import { Kind, NO_NODE, ROOT } from "../syntax/tree";
import { irType, Lowering } from "./lowering";
import { lowerStatement } from "./statements";
import { lowerGlobals } from "./variables";

function declare(module: Module, { tree }: Analysis, signature: Signature): Func | undefined {
  const { definition, returnsTensor } = signature;
  if (definition === NO_NODE) return undefined;
  const name = tree.afterQualifier(definition);
  const func = module.addFunction(
    tree.text(name),
    returnsTensor ? Type.Void : irType(signature.result),
    tree.start(name),
  );
  if (returnsTensor) func.addParam(Type.Ptr);
  for (const { type } of signature.parameters) func.addParam(irType(type));
  return func;
}

function lowerParameters(lowering: Lowering): void {
  const { tree, facts, func, signature } = lowering;
  let index = 0;
  if (signature.returnsTensor) lowering.resultAddress = func.params[index++];
  const list = tree.next(tree.afterQualifier(signature.definition));
  for (let parameter = tree.first(list); index < func.params.length; parameter = tree.next(parameter)) {
    const variable = tree.afterQualifier(parameter);
    const type = facts.type(variable);
    const value = func.params[index++];
    const isDirect = isArray(type) || lowering.tryToFix(variable);
    const address = isDirect ? value : lowering.at(variable).slotFor(type);
    if (!isDirect) lowering.store(address, value);
    facts.setPlace(variable, address);
  }
}

function lowerFunction(lowering: Lowering): void {
  const { tree, func, signature } = lowering;
  const body = tree.body(signature.definition);
  lowering.atEnd(func.addBlock(tree.start(body)));
  lowerParameters(lowering);
  lowerStatement(lowering, body);
  if (!lowering.isReachable) return;
  // Falling off the end gives zero.
  lowering.position = tree.end(body) - 1;
  if (signature.returnsTensor) lowering.clear(lowering.resultAddress, lowering.types.words(signature.result));
  lowering.return(func.result === Type.Void ? NONE : func.fromBits(func.result, 0));
}

export function lower(analysis: Analysis, source: Source, isPlain: boolean): Module {
  const { tree, functions } = analysis;
  const module = new Module();
  for (let item = tree.first(ROOT); item !== NO_NODE; item = tree.next(item)) {
    if (tree.kind(item) === Kind.Declaration) lowerGlobals(module, analysis, item);
  }
  const funcs = functions.map((signature) => declare(module, analysis, signature));
  const program = { analysis, source, funcs, isPlain };
  for (const signature of functions) {
    const func = funcs[signature.id];
    if (func !== undefined) lowerFunction(new Lowering(program, signature, func));
  }
  return module;
}
