/** Tracks the top-level items of a program from one version to the next, and which of them an edit can affect. */

import type { IncrementalParser } from "../syntax/addon";
import type { Problem } from "../syntax/problems";
import { lineEnd } from "../syntax/source";
import { Kind, NO_NODE, type Node, ROOT, type Tree } from "../syntax/tree";

/** A declaration, directive or function. Its head is the part that other items can depend on: all but a body. */
export interface Item {
  start: number;
  end: number;
  readonly kind: Kind;
  readonly headLength: number;
  readonly declares: readonly string[];
  /** Every name in the head, and in the rest. */
  readonly headMentions: readonly string[];
  readonly bodyMentions: readonly string[];
  /** Placed relative to `start`. Undefined if the item is stale, and has to be checked. */
  warnings: Problem[] | undefined;
}

/** A change spreads forwards in one pass. Only prototypes and macros carry it backwards, and rarely far. */
const MAX_PASSES = 4;

/** The first index below `limit` for which `holds` fails, or `limit`. It is known to hold below `known`. */
function firstFailing(limit: number, holds: (index: number, known: number) => boolean): number {
  let low = 0;
  for (let high = limit; low < high; ) {
    const middle = (low + high) >>> 1;
    if (holds(middle, low)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many bytes two texts share at their start, and then at their end. */
function commonEnds(old: Buffer, now: Buffer): { prefix: number; suffix: number } {
  const shorter = Math.min(old.length, now.length);
  const prefix = firstFailing(shorter, (last, known) => old.compare(now, known, last + 1, known, last + 1) === 0);
  const suffix = firstFailing(
    shorter - prefix,
    (last, known) =>
      old.compare(now, now.length - last - 1, now.length - known, old.length - last - 1, old.length - known) === 0,
  );
  return { prefix, suffix };
}

/** `texts` caches each name's text by its id. */
function namesIn(tree: Tree, from: Node, until: Node, texts: string[]): string[] {
  const names = new Set<string>();
  for (let node = from; node < until; node++) {
    if (tree.kind(node) !== Kind.Name) continue;
    texts[tree.nameId(node)] ??= tree.text(node);
    names.add(texts[tree.nameId(node)]);
  }
  return [...names];
}

function describe(tree: Tree, node: Node, texts: string[]): Item {
  const kind = tree.kind(node);
  const start = tree.start(node);
  const first = tree.afterQualifier(node);
  const declares = tree.kind(first) === Kind.Name ? [tree.text(first)] : [];
  for (let child = first; tree.kind(child) === Kind.Declarator; child = tree.next(child))
    declares.push(tree.text(tree.first(child)));
  const after = tree.next(node) || (tree.nodeLimit as Node);
  const body = kind === Kind.Function ? tree.body(node) : NO_NODE;
  // The body of a tensor function gives the shape of its result, so it belongs to the head.
  const isAllHead = body === NO_NODE || first !== tree.first(node);
  return {
    start,
    end: tree.end(node),
    kind,
    headLength: (isAllHead ? tree.end(node) : tree.start(body)) - start,
    declares,
    headMentions: namesIn(tree, node, isAllHead ? after : body, texts),
    bodyMentions: isAllHead ? [] : namesIn(tree, body, after, texts),
    warnings: undefined,
  };
}

export function isDirective(item: Item): boolean {
  return item.kind === Kind.Define || item.kind === Kind.Include;
}

/** How far past its end the text bears on an item. A directive is wrong if anything else is on its line. */
function overhang(item: Item, bytes: Buffer): number {
  return isDirective(item) ? lineEnd(bytes, item.end) + 1 - item.end : 0;
}

function heads(items: readonly Item[], bytes: Buffer): string {
  return items
    .map((item) => bytes.toString("latin1", item.start, item.start + item.headLength + overhang(item, bytes)))
    .join("\n");
}

export class Items {
  /** In source order. */
  list: Item[] = [];
  private bytes: Buffer = Buffer.alloc(0);
  private readonly declarers = new Map<string, Set<Item>>();

  /** The first item that ends after `position`. */
  at(position: number): Item | undefined {
    return this.list[firstFailing(this.list.length, (index) => this.list[index].end <= position)];
  }

  declaring(name: string): Iterable<Item> {
    return this.declarers.get(name) ?? [];
  }

  forgetAll(): void {
    for (const item of this.list) item.warnings = undefined;
  }

  /** Moves on to the version that `parser` has just outlined, and marks as stale what may have changed with it. */
  update(outline: Tree, parser: IncrementalParser): void {
    const { list, bytes: old } = this;
    const { bytes } = outline;
    const nodes: Node[] = [];
    for (let node = outline.first(ROOT); node !== NO_NODE; node = outline.next(node)) nodes.push(node);
    const { before, after } = this.keepUnchanged(outline, nodes);
    const changed = nodes.slice(before, nodes.length - after);

    const tree = parser.flatten(changed.flatMap((node) => [outline.start(node), outline.end(node)]));
    const added: Item[] = [];
    const texts: string[] = [];
    for (let node = tree.first(ROOT), index = 0; added.length < changed.length; node = tree.next(node), index++) {
      if (index >= before) added.push(describe(tree, node, texts));
    }
    const removed = list.slice(before, list.length - after);
    this.list = list.slice(0, before).concat(added, list.slice(list.length - after));
    this.bytes = bytes;
    this.reindex(removed, added);
    if (heads(removed, old) !== heads(added, bytes))
      this.forgetUsers(new Set(removed.concat(added).flatMap((item) => item.declares)));
  }

  /** Counts the items at each end that the edit did not touch, and moves those after it. */
  private keepUnchanged(outline: Tree, nodes: readonly Node[]): { before: number; after: number } {
    const { list, bytes: old } = this;
    const { prefix, suffix } = commonEnds(old, outline.bytes);
    const growth = outline.bytes.length - old.length;
    const liesAt = (item: Item, node: Node, distance: number): boolean =>
      item.start + distance === outline.start(node) && item.end + distance === outline.end(node);
    const shared = Math.min(list.length, nodes.length);
    let before = 0;
    for (; before < shared; before++) {
      const item = list[before];
      if (item.end + overhang(item, old) > prefix || !liesAt(item, nodes[before], 0)) break;
    }
    let after = 0;
    for (; before + after < shared; after++) {
      const item = list[list.length - 1 - after];
      if (item.start < old.length - suffix || !liesAt(item, nodes[nodes.length - 1 - after], growth)) break;
      item.start += growth;
      item.end += growth;
    }
    return { before, after };
  }

  private reindex(removed: readonly Item[], added: readonly Item[]): void {
    const { declarers } = this;
    for (const item of removed) {
      for (const name of item.declares)
        if (declarers.get(name)?.delete(item) && !declarers.get(name)?.size) declarers.delete(name);
    }
    for (const item of added)
      for (const name of item.declares) declarers.set(name, (declarers.get(name) ?? new Set<Item>()).add(item));
  }

  /** A head that mentions a changed name changes the names that it declares in turn. */
  private forgetUsers(changed: Set<string>): void {
    const isChanged = (name: string): boolean => changed.has(name);
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const size = changed.size;
      for (const item of this.list) {
        const inHead = item.headMentions.some(isChanged);
        if (inHead || item.bodyMentions.some(isChanged)) item.warnings = undefined;
        if (inHead) for (const name of item.declares) changed.add(name);
      }
      if (changed.size === size) return;
    }
    this.forgetAll();
  }
}
