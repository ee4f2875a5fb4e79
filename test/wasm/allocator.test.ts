import test from "ava";
import fc from "fast-check";
import { COPY, FIRST_SLOT, Field, Kind, Role } from "../../asm-core/machine-format";
import { checkAllocation } from "../../src/codegen/checker";
import { allocateRegisters, interferenceGraph, liveSets } from "../../src/wasm/allocator";
import { buildProblem, decode, programs, SUBTRACT } from "./machine-programs";

const sorted = (values) => [...new Set(values)].sort();

/** Goes back over a block from the values live after it, and returns those live before it. */
function walk(block, liveAfter, visit = (_instruction, _live) => {}) {
  const live = new Set(liveAfter);
  for (const instruction of block.instructions.toReversed()) {
    visit(instruction, live);
    for (const value of instruction.having(Role.Define)) live.delete(value);
    for (const value of instruction.having(Role.Use)) live.add(value);
  }
  return [...live];
}

function naiveLiveOut(blocks) {
  let sets = blocks.map(() => []);
  for (let previous = ""; previous !== JSON.stringify(sets); ) {
    previous = JSON.stringify(sets);
    sets = blocks.map(({ successors }) => sorted(successors.flatMap((next) => walk(blocks[next], sets[next]))));
  }
  return sets;
}

function naiveInterference(problem) {
  const blocks = decode(problem);
  const neighbours = Array.from({ length: problem.registerCount }, () => []);
  const isInteger = (value) => problem.kinds[value] === Kind.Integer;
  naiveLiveOut(blocks).forEach((liveOut, block) => {
    walk(blocks[block], liveOut, ({ opcode, operands, having }, live) => {
      const rivals = [...live].filter((value) => opcode !== COPY || value !== operands[1]);
      if (opcode === SUBTRACT && operands[2] !== operands[1]) rivals.push(operands[2]);
      for (const defined of having(Role.Define)) {
        for (const other of rivals.filter((value) => value !== defined && isInteger(value) === isInteger(defined))) {
          neighbours[defined].push(other);
          neighbours[other].push(defined);
        }
      }
    });
  });
  return neighbours.map(sorted);
}

function allocate(problem) {
  return allocateRegisters({ ...problem, rows: problem.rows.slice() });
}

/** How many instructions of the allocated code touch a spill slot, in blocks that run at least this often. */
function spillsFrom(frequency: number, allocation) {
  const frequencies = new Float32Array(allocation.blocks.slice().buffer);
  return decode({
    ...allocation,
    blockCount: allocation.framed.length,
    successors: new Int32Array(),
    successorStarts: [],
  })
    .flatMap((block, index) => (frequencies[3 * index + 1] >= frequency ? block.instructions : []))
    .filter(({ operands }) => operands.some((operand) => operand <= FIRST_SLOT)).length;
}

const step = (kind: string, ...picks: number[]) => ({ kind, picks });

test("liveness is the least solution of the data-flow equations", (t) => {
  fc.assert(
    fc.property(programs, ([count, list]) => {
      const problem = buildProblem(count, list);
      t.deepEqual(liveSets(problem).map(sorted), naiveLiveOut(decode(problem)));
    }),
  );
});

test("the interference graph matches its definition", (t) => {
  fc.assert(
    fc.property(programs, ([count, list]) => {
      const problem = buildProblem(count, list);
      t.deepEqual(interferenceGraph(problem).map(sorted), naiveInterference(problem));
    }),
  );
});

test("coalescing, colouring and spilling keep the meaning of any code", (t) => {
  let spilled = 0;
  fc.assert(
    fc.property(programs, ([count, list]) => {
      const problem = buildProblem(count, list);
      const allocation = allocate(problem);
      checkAllocation(problem, allocation);
      if (allocation.spillBytes > 0) spilled++;
    }),
    { numRuns: 500 },
  );
  t.true(spilled > 100);
});

test("a function too crowded for a graph is spilled by intervals first", (t) => {
  const body = Array.from({ length: 300 }, (_, index) => step("add", 7 * index, index, 3 * index));
  const problem = buildProblem(1200, [{ kind: "loop", picks: [0], body }]);
  t.true(interferenceGraph(problem).reduce((total, neighbours) => total + neighbours.length, 0) < 1_000_000);
  t.notThrows(() => checkAllocation(problem, allocate(problem)));
});

test("copies between values that do not interfere go away", (t) => {
  const problem = buildProblem(1, [{ kind: "loop", picks: [0], body: [step("add", 0, 0, 0), step("copy", 0, 0, 0)] }]);
  const { rows, order } = allocate(problem);
  t.is(order.filter((row) => rows[row * Field.Count] === COPY).length, 0);
});

test("values that a loop does not use are spilled around it, not in it", (t) => {
  const loopOver = (first: number, second: number) => ({
    kind: "loop",
    picks: [first],
    body: [step("update", first, second, 0), step("update", 2 * second, first / 2, 0)],
  });
  const problem = buildProblem(12, [loopOver(0, 2), loopOver(4, 4), loopOver(8, 0)]);
  const allocation = allocate(problem);
  t.true(spillsFrom(0, allocation) > 0);
  t.is(spillsFrom(2, allocation), 0);
});

test("an exit before the first call stays outside the frame", (t) => {
  const early = { kind: "return", picks: [0], body: [] };
  const problem = buildProblem(1, [early, step("call", 0, 0, 0), step("call", 0, 0, 0)]);
  t.deepEqual([...allocate(problem).framed], [0, 0, 1]);
});

test("the checker notices a wrong register, a lost spill and a missing frame", (t) => {
  const problem = buildProblem(8, [step("add", 0, 1, 2), step("call", 1, 0, 0)]);
  const damaged = (damage) => {
    const allocation = allocate(problem);
    damage(allocation, (row: number, index: number) => row * Field.Count + Field.Operand + index);
    return () => checkAllocation(problem, allocation);
  };
  t.notThrows(damaged(() => {}));
  t.throws(
    damaged(({ rows, order }, at) => {
      rows[at(order.at(-2), 1)] ^= 1;
    }),
  );
  t.throws(
    damaged(({ rows, order }, at) => {
      const store = order.find((row) => rows[at(row, 0)] <= FIRST_SLOT);
      rows[at(store, 0)] = rows[at(store, 1)];
    }),
  );
  t.throws(
    damaged(({ framed }) => framed.fill(0)),
    { message: /frame/ },
  );
});
