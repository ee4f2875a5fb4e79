/** A table for walks in dominator preorder: an entry is seen only in the blocks that its own block dominates. */

import type { Block } from "../ir/ids";
import { Table } from "../ir/memory";
import type { Dominators } from "./dominators";

export class Scoped<Key extends number, Entry extends number = number> {
  private readonly entries: Table<Key, Entry>;
  /** Each overwritten key and its earlier entry, in turn. */
  private readonly undo: number[] = [];
  /** The path from the entry to the current block, and how long `undo` was on entering each. */
  private readonly path: Block[] = [];
  private readonly marks: number[] = [];

  constructor(
    private readonly dominators: Dominators,
    expectedKeys: number,
  ) {
    this.entries = new Table(expectedKeys);
  }

  /** Moves on to a block that comes later in preorder, or back to the entry. A block may be skipped only with all that it dominates. */
  enter(block: Block): void {
    const { path, undo } = this;
    const parent = this.dominators.parent(block);
    while (path.length > 0 && path[path.length - 1] !== parent) {
      path.pop();
      for (const mark = this.marks.pop() as number; undo.length > mark; ) {
        const entry = undo.pop() as Entry;
        this.entries.set(undo.pop() as Key, entry);
      }
    }
    path.push(block);
    this.marks.push(undo.length);
  }

  /** 0 if there is no entry in sight. */
  get(key: Key): Entry {
    return this.entries.get(key);
  }

  set(key: Key, entry: Entry): void {
    this.undo.push(key, this.entries.get(key));
    this.entries.set(key, entry);
  }
}
