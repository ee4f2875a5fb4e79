/** Random flow graphs for the kernels' property tests. */

import fc from "fast-check";

/** The successor lists of the part reachable from node 0, renumbered in reverse postorder. */
function reachablePart(successors: number[][]): number[][] {
  const order: number[] = [];
  const seen = new Set<number>();
  const visit = (node: number) => {
    if (seen.has(node)) return;
    seen.add(node);
    successors[node].forEach(visit);
    order.unshift(node);
  };
  visit(0);
  return order.map((node) => successors[node].map((next) => order.indexOf(next)));
}

/** Successor lists with loops, irreducible parts and repeated edges. Nothing leads back to the entry. */
export const flowGraphs = fc
  .integer({ min: 2, max: 24 })
  .chain((count) =>
    fc.array(fc.array(fc.integer({ min: 1, max: count - 1 }), { maxLength: 3 }), {
      minLength: count,
      maxLength: count,
    }),
  )
  .map(reachablePart);

export function predecessorsOf(successors: number[][]): number[][] {
  const predecessors = successors.map((): number[] => []);
  successors.forEach((list, node) => {
    for (const next of list) predecessors[next].push(node);
  });
  return predecessors;
}

export function pack(lists: number[][]) {
  const starts = new Int32Array(lists.length + 1);
  lists.forEach((list, index) => {
    starts[index + 1] = starts[index] + list.length;
  });
  return { starts, items: Int32Array.from(lists.flat()) };
}
