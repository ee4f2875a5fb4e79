/**
 * Checks successive versions of one program. The checker sees only the stale items and the heads that they depend on;
 * for the rest, the warnings of earlier checks stand. An item with an error always stays stale.
 */

import { WORD_BYTES } from "../ir/types";
import { type Analysis, analyze } from "../sema/check";
import type { IncrementalParser } from "../syntax/addon";
import type { Dialect } from "../syntax/dialect";
import { MAX_ERRORS, MAX_GLOBAL_BYTES } from "../syntax/limits";
import type { Problem } from "../syntax/problems";
import { Kind, type Node, type Tree } from "../syntax/tree";
import { type Item, Items, isDirective } from "./document-items";

/** These errors suggest a name, which may come from any item of these kinds. */
const SUGGESTING: Readonly<Record<string, readonly Kind[] | undefined>> = {
  "undeclared-name": [Kind.Declaration],
  "undeclared-function": [Kind.Function, Kind.Prototype],
  "missing-main": [Kind.Function, Kind.Prototype],
};

function moved(problem: Problem, distance: number): Problem {
  return { ...problem, start: problem.start + distance, end: problem.end + distance };
}

export class Rechecker {
  /** How many items the last check had to go through in full. */
  checkedItems = 0;
  private readonly items = new Items();
  /** At least the size of all globals together. A partial check sees only some of them. */
  private globalWords = 0;

  constructor(
    private readonly parser: IncrementalParser,
    private readonly dialect: Dialect,
  ) {}

  /** `outline` is the parser's latest result. The tree that comes back replaces it. */
  check(outline: Tree): { tree: Tree; problems: Problem[] } {
    const { items } = this;
    items.update(outline, this.parser);
    // One macro may report on another, and a wrong directive silences the item that the rest of its line starts.
    let stale = items.list.filter(
      (item, index) =>
        item.warnings === undefined || isDirective(item) || (index > 0 && isDirective(items.list[index - 1])),
    );
    let analysis = this.analyze(stale, this.dependencies(stale, []));
    const kinds = [...new Set(analysis.problems.flatMap(({ code }) => SUGGESTING[code] ?? []))];
    if (kinds.length > 0) {
      const candidates = items.list.filter(({ kind }) => kinds.includes(kind));
      analysis = this.analyze(stale, this.dependencies(stale, candidates));
    }

    const isPartial = stale.length < items.list.length;
    if (!isPartial) this.globalWords = 0;
    if (!isPartial || stale.some(({ kind }) => kind === Kind.Declaration)) this.globalWords += analysis.globalWords;
    if (isPartial && (this.globalWords * WORD_BYTES > MAX_GLOBAL_BYTES || this.lacksBody(analysis))) {
      stale = items.list;
      analysis = this.analyze(stale, []);
      this.globalWords = analysis.globalWords;
    }
    this.checkedItems = stale.length;
    return { tree: analysis.tree, problems: this.merge(analysis, stale) };
  }

  /** `heads`, and the items that declare what they or `stale` mention, directly or through other heads. */
  private dependencies(stale: readonly Item[], heads: readonly Item[]): Set<Item> {
    const needed = new Set([...this.items.declaring("main"), ...heads]);
    const seen = new Set<string>();
    const addDeclarers = (names: readonly string[]): void => {
      for (const name of names) {
        if (!seen.has(name)) for (const item of this.items.declaring(name)) needed.add(item);
        seen.add(name);
      }
    };
    for (const item of stale) {
      needed.add(item);
      addDeclarers(item.bodyMentions);
    }
    for (const item of needed) addDeclarers(item.headMentions);
    return needed;
  }

  private analyze(whole: readonly Item[], heads: Iterable<Item>): Analysis {
    const ends = new Map<number, number>();
    for (const { start, headLength } of heads) ends.set(start, start + headLength);
    for (const { start, end } of whole) ends.set(start, end);
    const ranges: number[] = [];
    for (const start of new Int32Array(ends.keys()).sort()) ranges.push(start, ends.get(start) as number);
    return analyze(this.parser.flatten(ranges), this.dialect);
  }

  /** Whether the verdict on a const argument rests on a function body that was left out. */
  private lacksBody({ tree, entangled }: Analysis): boolean {
    const isLeftOut = (node: Node): boolean =>
      tree.kind(node) === Kind.Function && tree.kind(tree.body(node)) === Kind.Folded;
    return [...entangled].some(isLeftOut);
  }

  /** Gives the new problems of the stale items with the old warnings of the others, and remembers what it can. */
  private merge({ tree, problems, entangled }: Analysis, stale: readonly Item[]): Problem[] {
    const { items } = this;
    const checked = new Set<Item | undefined>(stale);
    const merged = problems.filter((problem) => problem.severity === "error" || checked.has(items.at(problem.start)));
    // Past the limit errors are dropped, so an item that shows none may still have some.
    const isComplete = merged.filter((problem) => problem.severity === "error").length < MAX_ERRORS;
    for (const item of stale) item.warnings = isComplete ? [] : undefined;
    for (const problem of merged) {
      const item = items.at(problem.start);
      if (item === undefined) continue;
      if (problem.severity === "error") item.warnings = undefined;
      else item.warnings?.push(moved(problem, -item.start));
    }
    for (const item of items.list) {
      if (item.warnings?.length && !checked.has(item))
        for (const warning of item.warnings) merged.push(moved(warning, item.start));
    }
    for (const node of entangled) (items.at(tree.start(node)) as Item).warnings = undefined;
    return merged;
  }
}
