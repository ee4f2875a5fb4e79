/**
 * Block layout, after allocation. Blocks that only jump are bypassed. The rest are laid down in traces that follow the
 * likeliest edge whose target has no other way in left to place; loops stay together, and unlikely blocks go last.
 */

import { BlockField } from "../../asm-core/machine-format";
import { ints } from "../ir/memory";
import type { Allocation } from "../wasm/allocator";
import { BlockKind, type MachineBlocks } from "./blocks";

/** A branch taken less often than this leads to cold code. */
const RARELY = 0.05;

enum Mark {
  StartsFrame = 1,
  LoopHeader = 2,
  Warm = 4,
  Placed = 8,
}

export class Layout {
  readonly order: number[] = [];
  /** By block: the block that a jump to it really goes to. */
  private readonly destinations: Int32Array;
  private readonly marks: Int32Array;
  /** By block: how many forward edges from warm blocks that are not placed yet lead to it. */
  private readonly waiting: Int32Array;
  /** By loop header: a block that holds only the copies of one of its back edges, or 0. */
  private readonly backEdgeCopies: Int32Array;
  /** The first block that the current sweep has yet to place. */
  private cursor = 0;

  constructor(
    private readonly blocks: MachineBlocks,
    private readonly allocation: Allocation,
  ) {
    this.destinations = ints(blocks.count);
    this.marks = ints(blocks.count);
    this.waiting = ints(blocks.count);
    this.backEdgeCopies = ints(blocks.count);
    this.markEdges();
    this.bypassEmptyBlocks();
    this.countWaysIn();
    this.sweep(Mark.Warm);
    this.sweep(0);
  }

  successor(block: number, index: number): number {
    return this.destinations[this.blocks.successor(block, index)];
  }

  startsFrame(block: number): boolean {
    return this.has(block, Mark.StartsFrame);
  }

  /** The block's range of `allocation.order`. */
  start(block: number): number {
    return block === 0 ? 0 : this.end(block - 1);
  }

  end(block: number): number {
    return this.allocation.blocks[block * BlockField.Count + BlockField.End];
  }

  private has(block: number, mark: Mark): boolean {
    return (this.marks[block] & mark) !== 0;
  }

  private markEdges(): void {
    const { blocks, marks } = this;
    const { framed } = this.allocation;
    marks[0] = Mark.Warm | (framed[0] ? Mark.StartsFrame : 0);
    for (let block = 0; block < blocks.count; block++) {
      const count = blocks.successorCount(block);
      for (let index = 0; index < count; index++) {
        const to = blocks.successor(block, index);
        const isRare =
          count === 2 &&
          blocks.region(to) === blocks.region(block) &&
          blocks.frequency(to) < RARELY * blocks.frequency(block);
        if (framed[to] && !framed[block]) marks[to] |= Mark.StartsFrame;
        if (to <= block) marks[to] |= Mark.LoopHeader;
        else if (!isRare) marks[to] |= marks[block] & Mark.Warm;
      }
    }
  }

  private bypassEmptyBlocks(): void {
    const { blocks, destinations } = this;
    for (let block = blocks.count - 1; block >= 0; block--) {
      destinations[block] = block;
      if (block === 0 || blocks.successorCount(block) !== 1) continue;
      const to = blocks.successor(block, 0);
      if (this.end(block) - this.start(block) === 1 && !this.has(block, Mark.StartsFrame | Mark.LoopHeader)) {
        destinations[block] = to > block ? destinations[to] : to;
        this.marks[block] |= Mark.Placed;
      } else if (to < block && blocks.kind(block) === BlockKind.Edge && this.has(block, Mark.Warm)) {
        this.backEdgeCopies[to] ||= block;
      }
    }
  }

  private countWaysIn(): void {
    for (let block = 0; block < this.blocks.count; block++) {
      if (!this.has(block, Mark.Placed)) this.adjustWaiting(block, 1);
    }
  }

  private adjustWaiting(block: number, change: number): void {
    if (!this.has(block, Mark.Warm)) return;
    for (let index = 0; index < this.blocks.successorCount(block); index++) {
      const to = this.successor(block, index);
      if (to > block) this.waiting[to] += change;
    }
  }

  private isCandidate(block: number, required: number): boolean {
    return (this.marks[block] & (Mark.Placed | required)) === required;
  }

  private sweep(required: number): void {
    this.cursor = 0;
    for (let block = this.advance(required); block < this.blocks.count; block = this.advance(required)) {
      while (block >= 0) {
        // Copies fall into the header from above, so that the loop still takes one branch per iteration.
        const copies = this.backEdgeCopies[block];
        if (copies !== 0 && !this.has(copies, Mark.Placed)) this.place(copies);
        this.place(block);
        block = this.bestSuccessor(block, required);
      }
    }
  }

  private advance(required: number): number {
    while (this.cursor < this.blocks.count && !this.isCandidate(this.cursor, required)) this.cursor++;
    return this.cursor;
  }

  private place(block: number): void {
    this.order.push(block);
    this.marks[block] |= Mark.Placed;
    this.adjustWaiting(block, -1);
  }

  /** The block to fall into, or -1. */
  private bestSuccessor(block: number, required: number): number {
    const blocks = this.blocks;
    const region = blocks.region(block);
    const next = this.advance(required);
    const isLoopUnfinished = next < blocks.count && this.isInRegion(next, region);
    let best = -1;
    let highest = 0;
    for (let index = 0; index < blocks.successorCount(block); index++) {
      const to = this.successor(block, index);
      if (!this.isCandidate(to, required) || this.waiting[to] > 0) continue;
      if (isLoopUnfinished && !this.isInRegion(to, region)) continue;
      const frequency = blocks.frequency(blocks.successor(block, index));
      if (frequency > highest) {
        highest = frequency;
        best = to;
      }
    }
    return best;
  }

  private isInRegion(block: number, region: number): boolean {
    let inner = this.blocks.region(block);
    while (inner > region) inner = this.blocks.parentRegion(inner);
    return inner === region;
  }
}
