/**
 * Iterated dominance frontiers, without storing a frontier: on a deep nest they are quadratic.
 *
 * The frontier of x is the set of targets of join edges that leave x's dominator subtree. With the edges sorted by the
 * preorder of their sources, a subtree is a range. An edge's `reach` is the least depth of an x for which it is the
 * first edge of the range to its target, so a tree of minima lists each member of a frontier once, in O(log E) each.
 */

import { Groups, List, Tree } from "./lists";
import { filled, Ints, reserve, unset } from "./memory";

const NEVER = i32.MAX_VALUE;

/** The dominator tree. */
let tree = unset<Tree>();

/** By preorder number: where the join edges of that source begin. */
let firstEdge = unset<Ints>();
let edgeTarget = unset<List>();
let edgeReach = unset<List>();

// Two implicit binary trees over the edges; leaf `leafCount + edge` stands for an edge.
let leafCount = 0;
let leastReach = unset<Ints>();
let deepestTarget = unset<Ints>();

/** The edges that the current set has already followed, and that are out of the tree until it is done. */
let followed = unset<List>();

/** The depth of the first of the ancestors, given as preorder numbers by depth, that comes after `number`. */
function depthAfter(ancestors: Ints, count: i32, number: i32): i32 {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ancestors[middle] > number) high = middle;
    else low = middle + 1;
  }
  return low;
}

function collectJoinEdges(nodeCount: i32, successors: Groups, idom: Ints): void {
  const ancestors = reserve(nodeCount);
  const lastSource = filled(nodeCount, -1);
  firstEdge = reserve(nodeCount + 1);
  edgeTarget = List.create(nodeCount);
  edgeReach = List.create(nodeCount);
  for (let number = 0; number < nodeCount; number++) {
    const source = tree.nodeAt[number];
    ancestors[tree.depth[source]] = number;
    firstEdge[number] = edgeTarget.length;
    for (let edge = successors.start(source); edge < successors.end(source); edge++) {
      const target = successors.items[edge];
      if (idom[target] === source) continue;
      edgeTarget.push(target);
      edgeReach.push(max(tree.depth[target], depthAfter(ancestors, tree.depth[source] + 1, lastSource[target])));
      lastSource[target] = number;
    }
  }
  firstEdge[nodeCount] = edgeTarget.length;
}

function buildTrees(): void {
  leafCount = edgeTarget.length;
  leastReach = reserve(2 * leafCount);
  deepestTarget = reserve(2 * leafCount);
  for (let edge = 0; edge < leafCount; edge++) {
    leastReach[leafCount + edge] = edgeReach[edge];
    deepestTarget[leafCount + edge] = tree.depth[edgeTarget[edge]];
  }
  for (let index = leafCount - 1; index > 0; index--) {
    leastReach[index] = min(leastReach[2 * index], leastReach[2 * index + 1]);
    deepestTarget[index] = max(deepestTarget[2 * index], deepestTarget[2 * index + 1]);
  }
}

function setReach(edge: i32, reach: i32): void {
  leastReach[leafCount + edge] = reach;
  for (let index = (leafCount + edge) >> 1; index > 0; index >>= 1) {
    const least = min(leastReach[2 * index], leastReach[2 * index + 1]);
    if (leastReach[index] === least) break;
    leastReach[index] = least;
  }
}

function followEdgesBelow(index: i32, nodeDepth: i32, scopeDepth: i32): void {
  if (leastReach[index] > nodeDepth || deepestTarget[index] <= scopeDepth) return;
  if (index >= leafCount) {
    followed.push(index - leafCount);
    setReach(index - leafCount, NEVER);
  } else {
    followEdgesBelow(2 * index, nodeDepth, scopeDepth);
    followEdgesBelow(2 * index + 1, nodeDepth, scopeDepth);
  }
}

/** Adds to `followed` the edges to the frontier of `node` whose targets are deeper than the scope. */
function followFrontier(node: i32, scopeDepth: i32): void {
  let low = leafCount + firstEdge[tree.preorder[node]];
  let high = leafCount + firstEdge[tree.preorder[node] + tree.size[node]];
  for (; low < high; low = (low + 1) >> 1, high >>= 1) {
    if (low & 1) followEdgesBelow(low, tree.depth[node], scopeDepth);
    if (high & 1) followEdgesBelow(high - 1, tree.depth[node], scopeDepth);
  }
}

/**
 * Returns the iterated frontier of each set within the nodes that its scope strictly dominates, and replaces
 * `setStarts` with where each one begins.
 */
export function iteratedFrontiers(
  nodeCount: i32,
  starts: Ints,
  predecessors: Ints,
  idom: Ints,
  setCount: i32,
  setStarts: Ints,
  setNodes: Ints,
  scopes: Ints,
): Ints {
  tree = Tree.fromParents(nodeCount, idom);
  collectJoinEdges(nodeCount, Groups.of(starts, predecessors).inverted(nodeCount, nodeCount), idom);
  buildTrees();
  followed = List.create(16);
  const result = List.create(nodeCount);
  const lastSet = filled(nodeCount, -1);
  for (let set = 0; set < setCount; set++) {
    const scope = scopes[set];
    for (let index = setStarts[set]; index < setStarts[set + 1]; index++) {
      // The frontier of a node outside the scope's subtree lies wholly outside it.
      if (tree.contains(scope, setNodes[index])) followFrontier(setNodes[index], tree.depth[scope]);
    }
    setStarts[set] = result.length;
    for (let index = 0; index < followed.length; index++) {
      const target = edgeTarget[followed[index]];
      if (lastSet[target] === set) continue;
      lastSet[target] = set;
      result.push(target);
      followFrontier(target, tree.depth[scope]);
    }
    while (followed.length > 0) {
      const edge = followed.pop();
      setReach(edge, edgeReach[edge]);
    }
  }
  setStarts[setCount] = result.length;
  return result.items;
}
