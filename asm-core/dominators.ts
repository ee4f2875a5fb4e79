/**
 * Immediate dominators by Lengauer and Tarjan's algorithm with path compression: O(E log N) on every graph, where the
 * iterative algorithms are quadratic on a wide join below a deep tree. Every node must be reachable from node 0.
 */

import { Groups, List } from "./lists";
import { filled, Ints, reserve, unset } from "./memory";

// All of these are indexed by depth-first number and hold depth-first numbers.
let semidominator = unset<Ints>();
/** The parent in the forest of nodes processed so far, or -1. */
let ancestor = unset<Ints>();
/** The node with the least semidominator on the compressed path to `ancestor`. */
let best = unset<Ints>();
let path = unset<List>();

/** Numbers the nodes depth first, filling `numberOf`, its inverse `nodeAt`, and the tree's `parent` by number. */
function search(nodeCount: i32, successors: Groups, numberOf: Ints, nodeAt: Ints, parent: Ints): void {
  const pending = List.create(2 * nodeCount);
  pending.push(0);
  pending.push(0);
  let count = 0;
  while (pending.length > 0) {
    const from = pending.pop();
    const node = pending.pop();
    if (numberOf[node] >= 0) continue;
    numberOf[node] = count;
    nodeAt[count] = node;
    parent[count] = from;
    for (let edge = successors.start(node); edge < successors.end(node); edge++) {
      pending.push(successors.items[edge]);
      pending.push(count);
    }
    count++;
  }
}

/** The node with the least semidominator on the forest path above `node`, the root excluded. */
function evaluate(node: i32): i32 {
  if (ancestor[node] < 0) return node;
  for (let step = node; ancestor[ancestor[step]] >= 0; step = ancestor[step]) path.push(step);
  while (path.length > 0) {
    const step = path.pop();
    const above = ancestor[step];
    if (semidominator[best[above]] < semidominator[best[step]]) best[step] = best[above];
    ancestor[step] = ancestor[above];
  }
  return best[node];
}

/** Returns each node's immediate dominator; the entry is its own. */
export function immediateDominators(nodeCount: i32, starts: Ints, predecessors: Ints): Ints {
  const numberOf = filled(nodeCount, -1);
  const nodeAt = reserve(nodeCount);
  const parent = reserve(nodeCount);
  search(nodeCount, Groups.of(starts, predecessors).inverted(nodeCount, nodeCount), numberOf, nodeAt, parent);

  semidominator = reserve(nodeCount);
  best = reserve(nodeCount);
  ancestor = filled(nodeCount, -1);
  path = List.create(16);
  for (let node = 0; node < nodeCount; node++) {
    semidominator[node] = node;
    best[node] = node;
  }
  const dominator = filled(nodeCount, 0);
  const firstWaiting = filled(nodeCount, -1);
  const nextWaiting = reserve(nodeCount);
  for (let node = nodeCount - 1; node > 0; node--) {
    for (let edge = starts[nodeAt[node]]; edge < starts[nodeAt[node] + 1]; edge++) {
      semidominator[node] = min(semidominator[node], semidominator[evaluate(numberOf[predecessors[edge]])]);
    }
    nextWaiting[node] = firstWaiting[semidominator[node]];
    firstWaiting[semidominator[node]] = node;
    const above = parent[node];
    ancestor[node] = above;
    for (let waiting = firstWaiting[above]; waiting >= 0; waiting = nextWaiting[waiting]) {
      const least = evaluate(waiting);
      dominator[waiting] = semidominator[least] < semidominator[waiting] ? least : above;
    }
    firstWaiting[above] = -1;
  }

  const result = filled(nodeCount, 0);
  for (let node = 1; node < nodeCount; node++) {
    if (dominator[node] !== semidominator[node]) dominator[node] = dominator[dominator[node]];
    result[nodeAt[node]] = nodeAt[dominator[node]];
  }
  return result;
}
