/**
 * The machine control-flow graph: the IR's blocks, plus one for each edge that needs a place for copies and one before
 * each loop nest for its constants. The order follows every forward edge and keeps each loop together.
 */

import { BlockField, RegionField } from "../../asm-core/machine-format";
import { type Frequencies, frequenciesOf } from "../analysis/frequency";
import { type Loop, type Loops, loopsOf } from "../analysis/loops";
import type { Func } from "../ir/func";
import type { Block, Edge } from "../ir/ids";
import { ints, Table } from "../ir/memory";
import { Op } from "../ir/opcodes";

/** Taller loops count as straight code, which bounds every walk up the tree of regions. */
const TALLEST_REGION = 8;
/** A return that more edges than this lead to is not repeated on each. */
const MOST_RETURNS = 12;

export enum BlockKind {
  Body,
  Edge,
  Preheader,
}

export class MachineBlocks {
  count = 0;
  /** `BlockField` records. Selection fills in the ends. */
  readonly records: Int32Array;
  readonly successorStarts: Int32Array;
  readonly successors: Int32Array;
  readonly regionCount: number;
  /** `RegionField` records. */
  readonly regions: Int32Array;
  readonly loops: Loops;

  private readonly frequencies: Float32Array;
  private readonly estimates: Frequencies;
  private readonly kinds: Int32Array;
  /** The IR block or edge of each block; for a preheader, the loop's header. */
  private readonly origins: Int32Array;
  /** One more than the machine block of each IR block and edge. */
  private readonly ofBlock: Int32Array;
  private readonly ofEdge: Table<Edge>;

  constructor(private readonly func: Func) {
    this.loops = loopsOf(func);
    this.estimates = frequenciesOf(func);
    const { order, innerFirst } = this.loops;
    let edgeCount = 0;
    for (let index = 0; index < order.length; index++) edgeCount += func.successorCount(order[index]);
    const limit = order.length + edgeCount + innerFirst.length;
    this.records = ints(limit * BlockField.Count);
    this.frequencies = new Float32Array(this.records.buffer, this.records.byteOffset, this.records.length);
    this.kinds = ints(limit);
    this.origins = ints(limit);
    this.ofBlock = ints(func.blockLimit);
    this.ofEdge = new Table(2 * edgeCount);
    this.successorStarts = ints(limit + 1);
    this.successors = ints(limit + edgeCount);
    this.regionCount = innerFirst.length + 1;
    this.regions = ints(this.regionCount * RegionField.Count);
    for (let index = 0; index < order.length; index++) this.addBlocksOf(order[index]);
    for (let block = 0; block < this.count; block++) this.link(block);
  }

  kind(block: number): BlockKind {
    return this.kinds[block];
  }

  /** For a `Body`, its IR block; for a `Preheader`, the header. */
  body(block: number): Block {
    return this.origins[block] as Block;
  }

  edge(block: number): Edge {
    return this.origins[block] as Edge;
  }

  frequency(block: number): number {
    return this.frequencies[block * BlockField.Count + BlockField.Frequency];
  }

  region(block: number): number {
    return this.records[block * BlockField.Count + BlockField.Region];
  }

  parentRegion(region: number): number {
    return this.regions[region * RegionField.Count + RegionField.Parent];
  }

  header(region: number): number {
    return this.regions[region * RegionField.Count + RegionField.Header];
  }

  loopOfRegion(region: number): Loop {
    return this.loops.innerFirst[this.regionCount - 1 - region];
  }

  successorCount(block: number): number {
    return this.successorStarts[block + 1] - this.successorStarts[block];
  }

  successor(block: number, index: number): number {
    return this.successors[this.successorStarts[block] + index];
  }

  /**
   * Whether the block does nothing but return, and each edge to it returns for itself. That saves a jump, and lets an
   * early exit skip the prologue.
   */
  isReturnedOnEdges(block: Block): boolean {
    const func = this.func;
    const last = func.last(block);
    if (func.op(last) !== Op.Return || func.firstAfterPhis(block) !== last) return false;
    return func.predecessorCount(block) > 1 && func.predecessorCount(block) <= MOST_RETURNS;
  }

  private regionOf(loop: Loop | undefined): number {
    return loop === undefined || loop.height > TALLEST_REGION ? 0 : this.regionCount - 1 - loop.id;
  }

  private add(kind: BlockKind, origin: number, frequency: number, region: number): number {
    const block = this.count++;
    this.kinds[block] = kind;
    this.origins[block] = origin;
    this.frequencies[block * BlockField.Count + BlockField.Frequency] = frequency;
    this.records[block * BlockField.Count + BlockField.Region] = region;
    return block;
  }

  private addBlocksOf(block: Block): void {
    const { func, loops } = this;
    const place = loops.place(block);
    const needsEdgeBlocks = func.predecessorCount(block) > 1 || func.op(func.first(block)) === Op.Phi;
    let entryFrequency = 0;
    for (let index = 0; needsEdgeBlocks && index < func.predecessorCount(block); index++) {
      const from = loops.place(func.predecessor(block, index));
      if (from >= 0 && from < place) entryFrequency += this.addEdge(func.incoming(block, index));
    }
    if (this.isReturnedOnEdges(block)) return;
    const loop = loops.loopOf(block);
    const region = this.regionOf(loop);
    if (region !== 0 && loop?.header === block) {
      const parent = this.regionOf(loop.parent);
      if (parent === 0) this.add(BlockKind.Preheader, block, entryFrequency, 0);
      this.regions[region * RegionField.Count + RegionField.Parent] = parent;
      this.regions[region * RegionField.Count + RegionField.Header] = this.count;
    }
    this.ofBlock[block] = this.add(BlockKind.Body, block, this.estimates.of(block), region) + 1;
    for (let index = 0; index < func.successorCount(block); index++) {
      if (loops.place(func.successor(block, index)) <= place) this.addEdge(func.outgoing(block, index));
    }
  }

  /** Gives the edge a block if its source has other edges. Returns how often it is taken. */
  private addEdge(edge: Edge): number {
    const { func, estimates } = this;
    const from = func.source(edge);
    const to = func.target(edge);
    if (func.successorCount(from) === 1) return estimates.of(from);
    const chance = estimates.probability(from, func.outgoing(from, 0) === edge ? 0 : 1);
    const frequency = Math.min(estimates.of(from) * chance, estimates.of(to));
    let loop = this.loops.loopOf(from);
    while (loop !== undefined && loop.height <= TALLEST_REGION && !loop.contains(to)) loop = loop.parent;
    this.ofEdge.set(edge, this.add(BlockKind.Edge, edge, frequency, this.regionOf(loop)) + 1);
    return frequency;
  }

  /** The block that follows an edge's copies, or -1 if the edge returns. */
  private arrival(edge: Edge, from: number): number {
    const body = this.ofBlock[this.func.target(edge)] - 1;
    return body > from && this.kinds[body - 1] === BlockKind.Preheader ? body - 1 : body;
  }

  private link(block: number): void {
    this.successorStarts[block + 1] = this.successorStarts[block];
    if (this.kinds[block] === BlockKind.Preheader) this.addSuccessor(block, block + 1);
    else if (this.kinds[block] === BlockKind.Edge) this.addSuccessor(block, this.arrival(this.edge(block), block));
    else {
      for (let index = 0; index < this.func.successorCount(this.body(block)); index++) {
        const edge = this.func.outgoing(this.body(block), index);
        this.addSuccessor(block, this.ofEdge.get(edge) === 0 ? this.arrival(edge, block) : this.ofEdge.get(edge) - 1);
      }
    }
  }

  private addSuccessor(block: number, successor: number): void {
    if (successor >= 0) this.successors[this.successorStarts[block + 1]++] = successor;
  }
}
