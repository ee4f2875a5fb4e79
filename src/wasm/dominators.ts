/** Dominators and iterated dominance frontiers, computed by `asm-core`. Arrays may be longer than their contents. */

import { beginJob, download, upload } from "./core";

/**
 * The predecessors of node n are `predecessors[starts[n]]` up to `predecessors[starts[n + 1]]`.
 * All nodes are reachable and numbered in reverse postorder; 0 is the entry.
 */
export interface FlowGraph {
  nodeCount: number;
  starts: Int32Array;
  predecessors: Int32Array;
}

/** Set i is `nodes[starts[i]]` up to `nodes[starts[i + 1]]`. */
export interface NodeSets {
  count: number;
  starts: Int32Array;
  nodes: Int32Array;
}

/** Fills `idom` with each node's immediate dominator. The entry is its own. */
export function immediateDominators(graph: FlowGraph, idom: Int32Array): void {
  const { nodeCount, starts, predecessors } = graph;
  const core = beginJob();
  const result = core.immediateDominators(
    nodeCount,
    upload(starts, nodeCount + 1),
    upload(predecessors, starts[nodeCount]),
  );
  download(result, nodeCount, idom);
}

const frontiers: NodeSets = { count: 0, starts: new Int32Array(0), nodes: new Int32Array(0) };

/**
 * For each set of definitions (a node may repeat), its iterated dominance frontier, not going to or through nodes that
 * `scopes[i]` does not strictly dominate. The result is valid until the next call.
 */
export function iteratedFrontiers(
  graph: FlowGraph,
  idom: Int32Array,
  definitions: NodeSets,
  scopes: Int32Array,
): NodeSets {
  const { nodeCount, starts, predecessors } = graph;
  const { count } = definitions;
  const core = beginJob();
  const setStarts = upload(definitions.starts, count + 1);
  const nodes = core.iteratedFrontiers(
    nodeCount,
    upload(starts, nodeCount + 1),
    upload(predecessors, starts[nodeCount]),
    upload(idom, nodeCount),
    count,
    setStarts,
    upload(definitions.nodes, definitions.starts[count]),
    upload(scopes, count),
  );
  frontiers.count = count;
  if (frontiers.starts.length <= count) frontiers.starts = new Int32Array(2 * count + 1);
  download(setStarts, count + 1, frontiers.starts);
  const total = frontiers.starts[count];
  if (frontiers.nodes.length < total) frontiers.nodes = new Int32Array(2 * total);
  download(nodes, total, frontiers.nodes);
  return frontiers;
}
