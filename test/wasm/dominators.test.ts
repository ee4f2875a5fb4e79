import test from "ava";
import fc from "fast-check";
import { immediateDominators, iteratedFrontiers } from "../../src/wasm/dominators";
import { flowGraphs, pack, predecessorsOf } from "./graphs";

function analyse(successors: number[][]) {
  const { starts, items } = pack(predecessorsOf(successors));
  const graph = { nodeCount: successors.length, starts, predecessors: items };
  const idom = new Int32Array(successors.length);
  immediateDominators(graph, idom);
  return { graph, idom };
}

/** By definition: `node` cannot be reached without passing `dominator`. */
function dominates(successors: number[][], dominator: number, node: number) {
  const reached = new Set(dominator === 0 ? [] : [0]);
  for (const from of reached) for (const next of successors[from]) if (next !== dominator) reached.add(next);
  return !reached.has(node);
}

function naiveFrontier(successors: number[][], definitions: number[], scope: number) {
  const strictly = (dominator: number, node: number) => dominator !== node && dominates(successors, dominator, node);
  const sources = new Set(definitions);
  const frontier = new Set<number>();
  for (const source of sources) {
    for (const next of successors.filter((_, node) => dominates(successors, source, node)).flat()) {
      if (strictly(source, next) || !strictly(scope, next)) continue;
      frontier.add(next);
      sources.add(next);
    }
  }
  return [...frontier].sort();
}

test("the immediate dominator is the last strict dominator", (t) => {
  fc.assert(
    fc.property(flowGraphs, (successors) => {
      const expected = successors.map((_, node) =>
        Math.max(0, ...[...Array(node).keys()].filter((other) => dominates(successors, other, node))),
      );
      t.deepEqual([...analyse(successors).idom], expected);
    }),
    { numRuns: 500 },
  );
});

test("iterated frontiers match their definition, within any scope", (t) => {
  const variables = fc.array(fc.record({ nodes: fc.array(fc.nat()), scope: fc.oneof(fc.constant(0), fc.nat()) }));
  fc.assert(
    fc.property(flowGraphs, variables, (successors, chosen) => {
      const { graph, idom } = analyse(successors);
      const sets = chosen.map(({ nodes }) => nodes.map((node) => node % graph.nodeCount));
      const scopes = Int32Array.from(chosen, ({ scope }) => scope % graph.nodeCount);
      const { starts, items } = pack(sets);
      const result = iteratedFrontiers(graph, idom, { count: sets.length, starts, nodes: items }, scopes);
      t.deepEqual(
        sets.map((_, set) => [...result.nodes.subarray(result.starts[set], result.starts[set + 1])].sort()),
        sets.map((nodes, set) => naiveFrontier(successors, nodes, scopes[set])),
      );
    }),
    { numRuns: 300 },
  );
});

test("a join of 100,000 edges below a chain as deep, with as many variables", (t) => {
  const join = 100_000;
  const chain = Array.from({ length: join }, (_, node) => [node + 1, join]);
  const { graph, idom } = analyse([...chain, []]);
  t.deepEqual([idom[join - 1], idom[join]], [join - 2, 0]);
  const { starts, items } = pack(chain.map((_, node) => [node]));
  const result = iteratedFrontiers(graph, idom, { count: join, starts, nodes: items }, new Int32Array(join));
  t.is(result.starts[join], join - 1);
  t.true(result.nodes.subarray(0, join - 1).every((node) => node === join));
});
