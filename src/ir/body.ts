/**
 * The blocks and edges of one function, and the place of each instruction in them.
 * Removing or redirecting an edge drops its phi operands; whoever adds an edge adds the operands too.
 */

import { type Block, type Edge, NO_BLOCK, NO_POSITION, NONE, type Value } from "./ids";
import { grown, ints } from "./memory";
import { Op } from "./opcodes";
import { arenaSettings, Values } from "./values";

enum Row {
  First,
  Last,
  Previous,
  Next,
  Position,
  Marks,
  Removed,
  /** The start of a `List` of incoming edges. */
  Incoming,
  Outgoing = Incoming + 3,
  Size = Outgoing + 3,
}

/** The three fields that locate a list of edges in the pool. */
enum List {
  Start,
  Count,
  Capacity,
}

enum EdgeRow {
  From,
  To,
  Index,
  Size,
}

export class Body extends Values {
  /** One more than the largest block id: the size of a side table. */
  blockLimit = 1;
  /** Counts the edits that change the control-flow graph. */
  flowRevision = 0;
  /** The first block made. No edge leads to it. */
  entry = NO_BLOCK;

  private lastBlock = NO_BLOCK;
  private blocks = ints((arenaSettings.initialRows >> 3) * Row.Size);
  private edges = ints((arenaSettings.initialRows >> 2) * EdgeRow.Size);
  private edgeLimit = 1;
  private lists = ints(arenaSettings.initialRows);
  private listLimit = 0;

  // Blocks

  addBlock(position: number = NO_POSITION): Block {
    const block = this.blockLimit++ as Block;
    if (this.blockLimit * Row.Size > this.blocks.length) this.blocks = grown(this.blocks, this.blockLimit * Row.Size);
    this.blocks[block * Row.Size + Row.Position] = position;
    this.linkBlocks(this.lastBlock, block);
    this.lastBlock = block;
    this.flowRevision++;
    return block;
  }

  /** Goes through the blocks from `entry` in the order they were made, which means nothing. */
  nextBlock(block: Block): Block {
    return this.blocks[block * Row.Size + Row.Next] as Block;
  }

  isRemoved(block: Block): boolean {
    return this.blocks[block * Row.Size + Row.Removed] !== 0;
  }

  /** For a loop's header, where the loop stands in the source. */
  blockPosition(block: Block): number {
    return this.blocks[block * Row.Size + Row.Position];
  }

  setBlockPosition(block: Block, position: number): void {
    this.blocks[block * Row.Size + Row.Position] = position;
  }

  /** Bits that passes leave on a loop's header for later passes. */
  marks(block: Block): number {
    return this.blocks[block * Row.Size + Row.Marks];
  }

  addMarks(block: Block, marks: number): void {
    this.blocks[block * Row.Size + Row.Marks] |= marks;
  }

  /** Removes a block with its instructions and outgoing edges. Whatever still refers to them must go too. */
  removeBlock(block: Block): void {
    this.removeOutgoingEdges(block);
    while (this.last(block) !== NONE) this.remove(this.last(block));
    const previous = this.blocks[block * Row.Size + Row.Previous] as Block;
    this.linkBlocks(previous, this.nextBlock(block));
    if (block === this.lastBlock) this.lastBlock = previous;
    this.blocks[block * Row.Size + Row.Removed] = 1;
    this.flowRevision++;
  }

  private linkBlocks(before: Block, after: Block): void {
    if (before === NO_BLOCK) this.entry = after;
    else this.blocks[before * Row.Size + Row.Next] = after;
    if (after !== NO_BLOCK) this.blocks[after * Row.Size + Row.Previous] = before;
  }

  // Instructions in blocks

  first(block: Block): Value {
    return this.blocks[block * Row.Size + Row.First] as Value;
  }

  /** In a finished block, the terminator. */
  last(block: Block): Value {
    return this.blocks[block * Row.Size + Row.Last] as Value;
  }

  firstAfterPhis(block: Block): Value {
    let value = this.first(block);
    while (this.op(value) === Op.Phi) value = this.next(value);
    return value;
  }

  /** A snapshot of the block's phis. */
  phis(block: Block): Value[] {
    const phis: Value[] = [];
    for (let phi = this.first(block); this.op(phi) === Op.Phi; phi = this.next(phi)) phis.push(phi);
    return phis;
  }

  /** Gives each of the block's phis its input for the edge that was added last. */
  addPhiInputs(block: Block, inputs: readonly Value[]): void {
    for (let index = 0, phi = this.first(block); index < inputs.length; index++, phi = this.next(phi)) {
      this.addOperand(phi, inputs[index]);
    }
  }

  /** Puts an instruction in `block` ahead of `before`, or last if that is `NONE`. It leaves its old place. */
  place(value: Value, block: Block, before: Value): void {
    if (this.block(value) !== NO_BLOCK) this.unplace(value);
    const previous = before === NONE ? this.last(block) : this.previous(before);
    this.link(value, block, previous, before);
    if (previous === NONE) this.blocks[block * Row.Size + Row.First] = value;
    if (before === NONE) this.blocks[block * Row.Size + Row.Last] = value;
  }

  moveBefore(value: Value, before: Value): void {
    this.place(value, this.block(before), before);
  }

  /** Deletes an instruction. Its `next` and `previous` stay readable, so a walk can go on from it. */
  remove(value: Value): void {
    this.unplace(value);
    this.truncateOperands(value, 0);
    this.setOp(value, Op.Dead);
  }

  replace(value: Value, replacement: Value): void {
    this.replaceUses(value, replacement);
    this.remove(value);
  }

  private unplace(value: Value): void {
    const block = this.block(value);
    if (block === NO_BLOCK) return;
    const row = block * Row.Size;
    const previous = this.previous(value);
    const next = this.next(value);
    this.unlink(value, previous, next);
    if (previous === NONE) this.blocks[row + Row.First] = next;
    if (next === NONE) this.blocks[row + Row.Last] = previous;
  }

  // Edges

  predecessorCount(block: Block): number {
    return this.blocks[block * Row.Size + Row.Incoming + List.Count];
  }

  successorCount(block: Block): number {
    return this.blocks[block * Row.Size + Row.Outgoing + List.Count];
  }

  incoming(block: Block, index: number): Edge {
    return this.lists[this.blocks[block * Row.Size + Row.Incoming] + index] as Edge;
  }

  outgoing(block: Block, index: number): Edge {
    return this.lists[this.blocks[block * Row.Size + Row.Outgoing] + index] as Edge;
  }

  predecessor(block: Block, index: number): Block {
    const edge = this.lists[this.blocks[block * Row.Size + Row.Incoming] + index];
    return this.edges[edge * EdgeRow.Size + EdgeRow.From] as Block;
  }

  successor(block: Block, index: number): Block {
    const edge = this.lists[this.blocks[block * Row.Size + Row.Outgoing] + index];
    return this.edges[edge * EdgeRow.Size + EdgeRow.To] as Block;
  }

  source(edge: Edge): Block {
    return this.edges[edge * EdgeRow.Size + EdgeRow.From] as Block;
  }

  target(edge: Edge): Block {
    return this.edges[edge * EdgeRow.Size + EdgeRow.To] as Block;
  }

  /** The edge's place among its target's incoming edges, and so the number of its phi operands. */
  edgeIndex(edge: Edge): number {
    return this.edges[edge * EdgeRow.Size + EdgeRow.Index];
  }

  /** The value that a phi takes when its block is entered by `edge`. */
  phiInput(phi: Value, edge: Edge): Value {
    return this.operand(phi, this.edgeIndex(edge));
  }

  /** The new edge comes last at both ends. */
  addEdge(from: Block, to: Block): Edge {
    const edge = this.edgeLimit++ as Edge;
    const size = this.edgeLimit * EdgeRow.Size;
    if (size > this.edges.length) this.edges = grown(this.edges, size);
    this.leave(edge, from);
    this.arrive(edge, to);
    return edge;
  }

  /** Points an edge at another block, where it comes last. The old target's last edge takes its place there. */
  redirect(edge: Edge, to: Block): void {
    this.withdraw(edge);
    this.arrive(edge, to);
  }

  /** Points an edge at `middle` and gives its old place, with the phi operands, to a new edge from there. */
  reroute(edge: Edge, middle: Block): Edge {
    const to = this.target(edge);
    const onward = this.addEdge(middle, middle);
    this.blocks[middle * Row.Size + Row.Incoming + List.Count]--;
    this.edges[onward * EdgeRow.Size + EdgeRow.To] = to;
    this.setIncoming(to, this.edgeIndex(edge), onward);
    this.arrive(edge, middle);
    return onward;
  }

  /** Removes every outgoing edge but `kept`. */
  removeOutgoingEdges(block: Block, kept?: Edge): void {
    for (let index = this.successorCount(block) - 1; index >= 0; index--) {
      if (this.outgoing(block, index) !== kept) this.withdraw(this.outgoing(block, index));
    }
    this.blocks[block * Row.Size + Row.Outgoing + List.Count] = 0;
    if (kept !== undefined) this.leave(kept, block);
  }

  /** Hands all outgoing edges, with their phi operands, to another block. */
  moveOutgoingEdges(from: Block, to: Block): void {
    for (let index = 0; index < this.successorCount(from); index++) this.leave(this.outgoing(from, index), to);
    this.blocks[from * Row.Size + Row.Outgoing + List.Count] = 0;
  }

  /** Exchanges the two targets of a branch. */
  swapSuccessors(block: Block): void {
    const start = this.blocks[block * Row.Size + Row.Outgoing];
    const first = this.lists[start];
    this.lists[start] = this.lists[start + 1];
    this.lists[start + 1] = first;
    this.flowChanged();
  }

  private leave(edge: Edge, from: Block): void {
    this.edges[edge * EdgeRow.Size + EdgeRow.From] = from;
    this.appendToList(from * Row.Size + Row.Outgoing, edge);
  }

  private arrive(edge: Edge, to: Block): void {
    this.edges[edge * EdgeRow.Size + EdgeRow.To] = to;
    this.edges[edge * EdgeRow.Size + EdgeRow.Index] = this.predecessorCount(to);
    this.appendToList(to * Row.Size + Row.Incoming, edge);
  }

  private withdraw(edge: Edge): void {
    const to = this.target(edge);
    const index = this.edgeIndex(edge);
    const last = --this.blocks[to * Row.Size + Row.Incoming + List.Count];
    this.setIncoming(to, index, this.incoming(to, last));
    for (let phi = this.first(to); this.op(phi) === Op.Phi; phi = this.next(phi)) {
      this.setOperand(phi, index, this.operand(phi, last));
      this.truncateOperands(phi, last);
    }
    this.flowChanged();
  }

  private setIncoming(block: Block, index: number, edge: Edge): void {
    this.lists[this.blocks[block * Row.Size + Row.Incoming] + index] = edge;
    this.edges[edge * EdgeRow.Size + EdgeRow.Index] = index;
  }

  private appendToList(list: number, edge: Edge): void {
    const blocks = this.blocks;
    const count = blocks[list + List.Count]++;
    if (count === blocks[list + List.Capacity]) {
      const start = this.listLimit;
      blocks[list + List.Capacity] = Math.max(2, count * 2);
      this.listLimit += blocks[list + List.Capacity];
      if (this.listLimit > this.lists.length) this.lists = grown(this.lists, this.listLimit);
      for (let index = 0; index < count; index++) this.lists[start + index] = this.lists[blocks[list] + index];
      blocks[list + List.Start] = start;
    }
    this.lists[blocks[list + List.Start] + count] = edge;
    this.flowChanged();
  }

  private flowChanged(): void {
    this.flowRevision++;
    this.revision++;
  }
}
