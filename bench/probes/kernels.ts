/** The WebAssembly kernels at growing sizes, with the copying in and out that each call pays. */

import Benchmark from "benchmark";
import { type AllocationProblem, allocateRegisters, interferenceGraph, liveSets } from "../../src/wasm/allocator";
import { type FlowGraph, immediateDominators, iteratedFrontiers } from "../../src/wasm/dominators";
import type { Row } from "../results";

const SIZES = [100, 1000, 10_000, 100_000];
const BLOCKS_PER_LOOP = 7;

/** Loops in sequence, each around a two-way branch: head, two arms, latch. */
function loopChain(nodeCount: number): FlowGraph {
  const lists = Array.from({ length: nodeCount }, (_, node) => {
    if (node === 0) return [];
    const head = node - ((node - 1) % 4);
    if (node === head) return head + 3 < nodeCount ? [head - 1, head + 3] : [head - 1];
    return node === head + 3 ? [head + 1, head + 2] : [head];
  });
  const starts = new Int32Array(nodeCount + 1);
  for (const [node, list] of lists.entries()) starts[node + 1] = starts[node] + list.length;
  return { nodeCount, starts, predecessors: Int32Array.from(lists.flat()) };
}

/** Loops that each hold arithmetic and a call under a branch, with more variables than the toy target has registers. */
function machineCode(blockCount: number): AllocationProblem {
  const { buildProblem } = require("../../test/wasm/machine-programs");
  const statement = (kind: string, first: number, body?: object[]): object => ({
    kind,
    picks: [first, first + 1, first + 2],
    ...(body && { body }),
  });
  const loop = (at: number): object =>
    statement("loop", at, [statement("add", at), statement("if", at + 1, [statement("call", at)])]);
  return buildProblem(
    12,
    Array.from({ length: blockCount / BLOCKS_PER_LOOP }, (_, at) => loop(at)),
  );
}

function onMachineCode(kernel: (problem: AllocationProblem) => unknown): (size: number) => () => unknown {
  return (size) => {
    const problem = machineCode(size);
    // Allocation overwrites the rows.
    return () => kernel({ ...problem, rows: problem.rows.slice() });
  };
}

/** Each kernel, prepared for a size. */
const KERNELS: Record<string, (size: number) => () => unknown> = {
  dominators: (size) => {
    const [graph, idom] = [loopChain(size), new Int32Array(size)];
    return () => immediateDominators(graph, idom);
  },
  "iterated frontiers, a variable for each block": (size) => {
    const [graph, idom] = [loopChain(size), new Int32Array(size)];
    immediateDominators(graph, idom);
    const nodes = Int32Array.from({ length: size + 1 }, (_, node) => node);
    const scopes = new Int32Array(size);
    return () => iteratedFrontiers(graph, idom, { count: size, starts: nodes, nodes }, scopes);
  },
  liveness: onMachineCode(liveSets),
  "liveness and the interference graph": onMachineCode(interferenceGraph),
  "whole allocation, with spilling and colouring": onMachineCode(allocateRegisters),
};

function milliseconds(work: () => unknown): number {
  const benchmark = new Benchmark(work, { maxTime: 0.15, minTime: 0.02 }).run();
  if (benchmark.error) throw benchmark.error;
  return benchmark.stats.mean * 1000;
}

export function kernels(): { sizes: number[]; rows: Row[] } {
  const rows = Object.entries(KERNELS).map(([name, prepare]) => ({
    name,
    values: SIZES.map((size) => milliseconds(prepare(size))),
  }));
  return { sizes: SIZES, rows };
}
