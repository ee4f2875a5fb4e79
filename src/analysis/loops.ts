/** The loop forest. SysY has no `goto` and no pass gives a loop a second entry, so every cycle is a natural loop. */

import { type Func, flowAnalysis } from "../ir/func";
import { type Block, NO_BLOCK } from "../ir/ids";
import { ints } from "../ir/memory";
import { type Flow, flowOf } from "./cfg";

export class Loop {
  parent: Loop | undefined = undefined;
  /** In the order they run. */
  readonly children: Loop[] = [];
  /** 1 for an outermost loop. */
  depth = 1;
  /** 1 for an innermost loop. */
  height = 1;
  /** The loop's blocks, those of inner loops included, are `Loops.order` from `start`, for `blockCount`. */
  start = 0;
  blockCount = 0;
  private members: readonly Block[] | undefined = undefined;

  constructor(
    private readonly forest: Loops,
    /** The loop's place in `Loops.innerFirst`. */
    readonly id: number,
    readonly header: Block,
  ) {}

  /** False for `NO_BLOCK` and for blocks made after the analysis. */
  contains(block: Block): boolean {
    const { places } = this.forest;
    const distance = block < places.length ? places[block] - this.start : 0;
    return distance > 0 && distance <= this.blockCount;
  }

  /** The header first, then in an order that follows every forward edge. */
  blocks(): readonly Block[] {
    this.members ??= this.forest.order.slice(this.start, this.start + this.blockCount);
    return this.members;
  }
}

export class Loops {
  /** Every loop, each ahead of its parent. */
  readonly innerFirst: Loop[] = [];
  readonly outermost: Loop[] = [];
  /** The reachable blocks in an order that follows every forward edge and keeps each loop together. */
  readonly order: Block[];
  /** One more than each block's place in `order`. */
  readonly places: Int32Array;

  /** One more than the id of each block's innermost loop. */
  private readonly owners: Int32Array;

  constructor(func: Func) {
    const flow = flowOf(func);
    this.owners = ints(func.blockLimit);
    this.places = ints(func.blockLimit);
    this.order = flow.order.slice();
    const enclosing = ints(func.blockLimit);
    const pending: Block[] = [];
    for (let at = flow.headers.length - 1; at >= 0; at--)
      this.discover(func, flow, flow.headers[at], enclosing, pending);
    this.arrange(flow);
  }

  /** The innermost loop that holds the block. */
  loopOf(block: Block): Loop | undefined {
    const owner = block < this.owners.length ? this.owners[block] : 0;
    return owner === 0 ? undefined : this.innerFirst[owner - 1];
  }

  depthOf(block: Block): number {
    return this.loopOf(block)?.depth ?? 0;
  }

  isHeader(block: Block): boolean {
    return this.loopOf(block)?.header === block;
  }

  /** The block's place in `order`, or -1. */
  place(block: Block): number {
    return block < this.places.length ? this.places[block] - 1 : -1;
  }

  /**
   * Collects the loop of `header` by walking back from the back edges. `enclosing` leads from each
   * block of a finished loop toward its outermost header, so that the walk steps over inner loops.
   */
  private discover(func: Func, flow: Flow, header: Block, enclosing: Int32Array, pending: Block[]): void {
    for (let index = 0; index < func.predecessorCount(header); index++) {
      const from = func.predecessor(header, index);
      if (flow.rank(from) >= flow.rank(header)) pending.push(from);
    }

    const loop = new Loop(this, this.innerFirst.length, header);
    this.owners[header] = this.innerFirst.push(loop);
    loop.blockCount = 1;
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const block = outermostOf(enclosing, next);
      if (block === header || !flow.isReachable(block)) continue;
      enclosing[block] = header;
      const inner = this.loopOf(block);
      if (inner === undefined) {
        this.owners[block] = loop.id + 1;
        loop.blockCount++;
      } else {
        inner.parent = loop;
        loop.blockCount += inner.blockCount;
        loop.height = Math.max(loop.height, inner.height + 1);
      }
      for (let index = 0; index < func.predecessorCount(block); index++) pending.push(func.predecessor(block, index));
    }
  }

  /** Gives each loop a stretch of `order` when its header comes up, and fills the stretches in reverse postorder. */
  private arrange(flow: Flow): void {
    const cursors = ints(this.innerFirst.length + 1);
    for (let rank = 0; rank < flow.order.length; rank++) {
      const block = flow.order[rank];
      const loop = this.loopOf(block);
      if (loop !== undefined && loop.header === block) {
        const { parent } = loop;
        const outside = parent === undefined ? 0 : parent.id + 1;
        loop.start = cursors[outside];
        cursors[outside] += loop.blockCount;
        cursors[loop.id + 1] = loop.start;
        loop.depth = parent === undefined ? 1 : parent.depth + 1;
        (parent === undefined ? this.outermost : parent.children).push(loop);
      }
      const place = cursors[this.owners[block]]++;
      this.order[place] = block;
      this.places[block] = place + 1;
    }
  }
}

function outermostOf(enclosing: Int32Array, start: Block): Block {
  let block = start;
  while (enclosing[block] !== NO_BLOCK) {
    const above = enclosing[block] as Block;
    if (enclosing[above] !== NO_BLOCK) enclosing[block] = enclosing[above];
    block = above;
  }
  return block;
}

export const loopsOf = flowAnalysis((func) => new Loops(func));
