/** Gives variables their storage and first values. A const scalar needs none, and a const array is a global. */

import type { Value } from "../ir/ids";
import type { Global, Module } from "../ir/module";
import { WORD_BYTES } from "../ir/types";
import type { Analysis } from "../sema/check";
import { convertedBits } from "../sema/constants";
import { Flag } from "../sema/facts";
import { isArray } from "../sema/types";
import { Kind, NO_NODE, type Node, type Tree } from "../syntax/tree";
import { lowerAs } from "./expressions";
import { irType, type Lowering } from "./lowering";
import { lowerTensorAssignment } from "./tensors";

/** From this many constants on, a local array that they mostly fill is copied from a global instead of stored to. */
const FEWEST_COPIED = 64;
const MOST_WORDS_PER_COPIED = 4;

function addGlobal(module: Module, { facts, types, contents }: Analysis, variable: Node, name: string): Global {
  const type = facts.type(variable);
  const global = module.addGlobal(name, irType(types.scalar(type)), Math.max(1, types.words(type)));
  const first = isArray(type) ? contents.get(variable) : { indices: [0], bits: [facts.value(variable)] };
  for (let index = 0; first !== undefined && index < first.bits.length; index++) {
    if (first.bits[index] === 0) continue;
    global.indices.push(first.indices[index]);
    global.bits.push(first.bits[index]);
  }
  return global;
}

export function lowerGlobals(module: Module, analysis: Analysis, declaration: Node): void {
  const { tree, facts } = analysis;
  for (let declarator = tree.afterQualifier(declaration); declarator !== NO_NODE; declarator = tree.next(declarator)) {
    const variable = tree.first(declarator);
    if (facts.isConstant(variable)) continue;
    const global = addGlobal(module, analysis, variable, tree.text(variable));
    global.readOnly = facts.has(variable, Flag.ReadOnly);
    facts.setPlace(variable, global.id);
  }
}

/** A read-only global with the constants that initialize a local array. */
function addTable({ func, tree, program }: Lowering, variable: Node): number {
  const name = `${func.name}.${tree.text(variable)}.${func.module.globalLimit}`;
  const table = addGlobal(func.module, program.analysis, variable, name);
  table.readOnly = true;
  return table.id;
}

function collectValues(tree: Tree, list: Node, values: Node[]): Node[] {
  for (let entry = tree.first(list); entry !== NO_NODE; entry = tree.next(entry)) {
    if (tree.kind(entry) === Kind.List) collectValues(tree, entry, values);
    else values.push(entry);
  }
  return values;
}

function lowerList(lowering: Lowering, variable: Node, slot: Value, list: Node): void {
  const { facts, types, func } = lowering;
  const scalar = types.scalar(facts.type(variable));
  const words = types.words(facts.type(variable));
  const constantCount = lowering.program.analysis.contents.get(variable)?.bits.length ?? 0;
  if (constantCount >= FEWEST_COPIED && words <= constantCount * MOST_WORDS_PER_COPIED) {
    lowering.copy(slot, func.globalAddress(addTable(lowering, variable)), words);
    return;
  }
  // Everything from the first word that the list leaves out is cleared, and needs no stores of zero.
  const values = collectValues(lowering.tree, list, []);
  let leading = 0;
  while (leading < values.length && facts.place(values[leading]) === leading) leading++;
  if (leading < words)
    lowering.clear(leading === 0 ? slot : lowering.index(slot, func.int(leading), WORD_BYTES), words - leading);
  for (const node of values) {
    const word = facts.place(node);
    if (word >= leading && facts.isConstant(node) && convertedBits(facts, node, scalar) === 0) continue;
    const value = lowerAs(lowering, node, scalar);
    lowering.at(node).store(slot, value, word * WORD_BYTES);
  }
}

export function lowerLocals(lowering: Lowering, declaration: Node): void {
  const { tree, facts } = lowering;
  for (let declarator = tree.afterQualifier(declaration); declarator !== NO_NODE; declarator = tree.next(declarator)) {
    const variable = tree.first(declarator);
    if (facts.has(variable, Flag.ConstantPart)) facts.setPlace(variable, addTable(lowering, variable));
    if (facts.has(variable, Flag.Constant | Flag.ConstantPart)) continue;

    const type = facts.type(variable);
    const initializer = tree.afterDimensions(tree.next(variable));
    if (initializer !== NO_NODE && lowering.tryToFix(variable)) {
      if (!facts.isConstant(initializer)) facts.setPlace(variable, lowerAs(lowering, initializer, type));
      continue;
    }
    const slot = lowering.at(variable).slotFor(type);
    facts.setPlace(variable, slot);
    if (initializer === NO_NODE) continue;
    if (!isArray(type)) {
      const value = lowerAs(lowering, initializer, type);
      lowering.at(variable).store(slot, value);
    } else if (tree.kind(initializer) === Kind.List) {
      lowerList(lowering, variable, slot, initializer);
    } else {
      lowerTensorAssignment(lowering, declarator);
    }
  }
}
