/** The dominator tree of the reachable blocks, with constant-time dominance tests. */

import { type Func, flowAnalysis } from "../ir/func";
import { type Block, NO_BLOCK } from "../ir/ids";
import { grown, ints } from "../ir/memory";
import { type FlowGraph, immediateDominators } from "../wasm/dominators";
import { type Flow, flowOf } from "./cfg";

export class Dominators {
  readonly flow: Flow;
  /** The graph and its immediate dominators as the kernels take them, with blocks named by rank. */
  readonly graph: FlowGraph;
  readonly parentRanks: Int32Array;
  /** The blocks in preorder of the tree. Siblings keep their order, so this too follows every forward edge. */
  readonly preorder: Block[];

  private readonly parents: Int32Array;
  /** A block's subtree is `preorder` from its start, for its size. */
  private readonly starts: Int32Array;
  private readonly sizes: Int32Array;

  constructor(func: Func) {
    this.flow = flowOf(func);
    const { order } = this.flow;
    this.graph = flatten(func, this.flow);
    this.parentRanks = ints(order.length);
    if (order.length > 1) immediateDominators(this.graph, this.parentRanks);

    const parents = ints(func.blockLimit);
    const starts = ints(func.blockLimit);
    const sizes = ints(func.blockLimit);
    for (let rank = order.length - 1; rank > 0; rank--) {
      const block = order[rank];
      parents[block] = order[this.parentRanks[rank]];
      sizes[parents[block]] += ++sizes[block];
    }
    sizes[func.entry]++;
    const placedBelow = ints(func.blockLimit);
    this.preorder = order.slice();
    for (let rank = 1; rank < order.length; rank++) {
      const block = order[rank];
      const parent = parents[block];
      starts[block] = starts[parent] + 1 + placedBelow[parent];
      placedBelow[parent] += sizes[block];
      this.preorder[starts[block]] = block;
    }
    this.parents = parents;
    this.starts = starts;
    this.sizes = sizes;
  }

  /** The immediate dominator; `NO_BLOCK` for the entry. */
  parent(block: Block): Block {
    return this.parents[block] as Block;
  }

  /** Every block dominates itself. */
  dominates(above: Block, below: Block): boolean {
    const distance = this.starts[below] - this.starts[above];
    return distance >= 0 && distance < this.sizes[above];
  }

  /** The block's place in `preorder`. */
  place(block: Block): number {
    return this.starts[block];
  }

  /** The nearest block that dominates both. `NO_BLOCK` as the first stands for no block at all. */
  common(first: Block, second: Block): Block {
    if (first === NO_BLOCK) return second;
    let block = first;
    while (!this.dominates(block, second)) block = this.parents[block] as Block;
    return block;
  }
}

function flatten(func: Func, flow: Flow): FlowGraph {
  const { order } = flow;
  const starts = ints(order.length + 1);
  let predecessors = ints(order.length * 2);
  let count = 0;
  for (let rank = 0; rank < order.length; rank++) {
    const block = order[rank];
    const edges = func.predecessorCount(block);
    if (count + edges > predecessors.length) predecessors = grown(predecessors, count + edges);
    for (let index = 0; index < edges; index++) {
      const from = flow.rank(func.predecessor(block, index));
      if (from >= 0) predecessors[count++] = from;
    }
    starts[rank + 1] = count;
  }
  return { nodeCount: order.length, starts, predecessors };
}

export const dominatorsOf = flowAnalysis((func) => new Dominators(func));
