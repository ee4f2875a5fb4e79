/** Semantic analysis: one pass over the tree in source order, which resolves names, gives types and folds constants. */

import type { Dialect } from "../syntax/dialect";
import { errorAt, type Problem } from "../syntax/problems";
import { closestWord } from "../syntax/spelling";
import { Kind, NO_NODE, type Node, ROOT, type Tree } from "../syntax/tree";
import { Checker, type Contents } from "./checker";
import { checkConstArguments } from "./const-arguments";
import { checkDeclaration } from "./declarations";
import { checkDefine, checkInclude } from "./directives";
import type { Facts } from "./facts";
import { checkFunction, isMain } from "./functions";
import type { Signature } from "./signature";
import type { TypeTable } from "./types";

/** What lowering needs. It is complete only if no problem is an error. */
export interface Analysis {
  readonly tree: Tree;
  readonly facts: Facts;
  readonly types: TypeTable;
  /** Indexed by id. */
  readonly functions: readonly Signature[];
  /** For each array whose initializer list is all constants. */
  readonly contents: ReadonlyMap<Node, Contents>;
  readonly problems: Problem[];
  readonly globalWords: number;
  /** The items that pass a const array, and the Functions that it can reach. */
  readonly entangled: ReadonlySet<Node>;
}

function missingMain(checker: Checker, lastItem: Node): Problem {
  const { tree } = checker;
  const names = checker.functions.filter(({ definition }) => definition !== NO_NODE).map(({ name }) => tree.text(name));
  const closest = closestWord("main", names);
  const end = lastItem === NO_NODE ? 0 : tree.end(lastItem);
  const message = `the program has no 'int main()'${closest === undefined ? "" : `; is '${closest}' meant to be it?`}`;
  return errorAt(end, end, "missing-main", message);
}

/** Folded items are passed over, as are folded function bodies. */
export function analyze(tree: Tree, dialect: Dialect): Analysis {
  const checker = new Checker(tree, dialect);
  let hasMain = false;
  for (let item = tree.first(ROOT); item !== NO_NODE; item = tree.next(item)) {
    if (tree.kind(item) === Kind.Define) checker.addMacro(item);
    if (tree.kind(item) !== Kind.Function) continue;
    checker.setDefinition(tree.afterQualifier(item));
    hasMain ||= isMain(checker, tree.afterQualifier(item));
  }
  for (let item = tree.first(ROOT); item !== NO_NODE; item = tree.next(item)) {
    checker.item = item;
    checker.startStatement();
    const kind = tree.kind(item);
    if (kind === Kind.Declaration) checkDeclaration(checker, item);
    else if (kind === Kind.Include) checkInclude(checker, item);
    else if (kind === Kind.Define) checkDefine(checker, item);
    else if (kind !== Kind.Folded) checkFunction(checker, item);
  }
  const entangled = checkConstArguments(checker);
  if (!hasMain) checker.report(missingMain(checker, checker.item));
  const { facts, types, functions, contents, problems, globalWords } = checker;
  return { tree, facts, types, functions, contents, problems, globalWords, entangled };
}
