/** Register allocation, done by `asm-core` on code in the format of `machine-format.ts`. */

import { BlockField, CallField, Field, RegionField, ResultField } from "../../asm-core/machine-format";
import { ints } from "../ir/memory";
import { type Address, beginJob, download, upload, words } from "./core";

/** One function for one target. Arrays may be longer than their contents. */
export interface AllocationProblem {
  /** A `RegisterField` record. */
  registers: Int32Array;
  /** Each opcode's roles and traits. */
  opcodes: Int32Array;
  blockCount: number;
  blocks: Int32Array;
  successorStarts: Int32Array;
  successors: Int32Array;
  regionCount: number;
  regions: Int32Array;
  rowCount: number;
  rows: Int32Array;
  order: Int32Array;
  /** The `Kind` of each register, physical ones included. */
  kinds: Int32Array;
  registerCount: number;
  calls: Int32Array;
  callCount: number;
}

/** See `ResultField`. */
export interface Allocation {
  rowCount: number;
  rows: Int32Array;
  order: Int32Array;
  blocks: Int32Array;
  framed: Int32Array;
  spillBytes: number;
  slotCount: number;
  writtenIntegers: number;
  writtenFloats: number;
}

function load(problem: AllocationProblem): ReturnType<typeof beginJob> {
  const { registers, opcodes, blockCount, blocks, successorStarts, regionCount, rowCount, registerCount } = problem;
  const core = beginJob();
  core.loadTarget(upload(registers, registers.length), upload(opcodes, opcodes.length));
  core.loadBlocks(
    blockCount,
    upload(blocks, blockCount * BlockField.Count),
    upload(successorStarts, blockCount + 1),
    upload(problem.successors, successorStarts[blockCount]),
    regionCount,
    upload(problem.regions, regionCount * RegionField.Count),
  );
  core.loadCode(
    rowCount,
    upload(problem.rows, rowCount * Field.Count),
    upload(problem.order, blocks[(blockCount - 1) * BlockField.Count + BlockField.End]),
    registerCount,
    upload(problem.kinds, registerCount),
    upload(problem.calls, problem.callCount * CallField.Count),
  );
  return core;
}

function wordAt(record: Address, index: number): number {
  return words()[(record >>> 2) + index];
}

/** The allocated rows overwrite `problem.rows` if they fit there. */
export function allocateRegisters(problem: AllocationProblem): Allocation {
  const result = load(problem).allocate();
  const fetch = (field: ResultField, count: number, destination = ints(count)): Int32Array => {
    download(wordAt(result, field), count, destination);
    return destination;
  };
  const rowCount = wordAt(result, ResultField.RowCount);
  const fits = rowCount * Field.Count <= problem.rows.length;
  return {
    rowCount,
    rows: fetch(ResultField.Rows, rowCount * Field.Count, fits ? problem.rows : undefined),
    order: fetch(ResultField.Order, wordAt(result, ResultField.OrderLength)),
    blocks: fetch(ResultField.Blocks, problem.blockCount * BlockField.Count),
    framed: fetch(ResultField.Framed, problem.blockCount),
    spillBytes: wordAt(result, ResultField.SpillBytes),
    slotCount: wordAt(result, ResultField.SlotCount),
    writtenIntegers: wordAt(result, ResultField.Written),
    writtenFloats: wordAt(result, ResultField.Written + 1),
  };
}

function listsAt(groups: Address, count: number): Int32Array[] {
  const starts = wordAt(groups, 0);
  const items = wordAt(groups, 1) >>> 2;
  return Array.from({ length: count }, (_, key) =>
    words().slice(items + wordAt(starts, key), items + wordAt(starts, key + 1)),
  );
}

/** For inspection: the virtual registers that are live out of each block. */
export function liveSets(problem: AllocationProblem): Int32Array[] {
  return listsAt(load(problem).liveSets(), problem.blockCount);
}

/** For inspection: the neighbours of each register before coalescing. One may be listed more than once. */
export function interferenceGraph(problem: AllocationProblem): Int32Array[] {
  return listsAt(load(problem).interferenceGraph(), problem.registerCount);
}
