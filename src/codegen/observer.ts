/** Describes a function's register allocation, for people who ask what the compiler did. */

import { BlockField, FIRST_SLOT, FIRST_VIRTUAL, Field, OPERAND_COUNT } from "../../asm-core/machine-format";
import { Type } from "../ir/types";
import type { AllocationReport } from "../target/target";
import { type Allocation, type AllocationProblem, interferenceGraph } from "../wasm/allocator";
import type { Frame } from "./frame";
import { Generic } from "./opcodes";
import type { Selector } from "./selector";

function operandsOf(rows: Int32Array, row: number): Int32Array {
  const start = row * Field.Count + Field.Operand;
  return rows.subarray(start, start + OPERAND_COUNT);
}

function countEdges(problem: AllocationProblem): number {
  return interferenceGraph(problem).reduce((total, neighbours) => total + new Set(neighbours).size, 0) / 2;
}

/** Must run before linearizing, which changes the rows. `before` has the rows as selection left them. */
export function describeAllocation(
  { func, machine }: Selector,
  before: AllocationProblem,
  after: Allocation,
  frame: Frame,
): AllocationReport {
  const valuesIn = new Map<number, Set<number>>();
  const kept = new Set(after.order);
  let spillAccesses = 0;
  for (const row of kept) {
    operandsOf(after.rows, row).forEach((place, index) => {
      const value = row < before.rowCount ? operandsOf(before.rows, row)[index] : 0;
      if (place <= FIRST_SLOT) spillAccesses++;
      else if (value >= FIRST_VIRTUAL) valuesIn.set(place, (valuesIn.get(place) ?? new Set<number>()).add(value));
    });
  }
  const copies = before.order
    .subarray(0, before.blocks[(before.blockCount - 1) * BlockField.Count + BlockField.End])
    .filter((row) => before.rows[row * Field.Count] === Generic.Copy);
  const names = machine.syntax.registerNames(Type.Ptr, undefined);
  return {
    func: func.name,
    values: before.registerCount - FIRST_VIRTUAL,
    interferenceEdges: countEdges(before),
    copies: copies.length,
    coalesced: copies.filter((row) => !kept.has(row)).length,
    spilled: after.slotCount,
    spillAccesses,
    frameBytes: frame.depth - frame.entryDepth,
    registers: [...valuesIn]
      .sort(([first], [second]) => first - second)
      .map(([register, values]) => ({ name: names[register], values: values.size })),
  };
}
