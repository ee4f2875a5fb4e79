/** Which instructions of a short straight run must come before which, and by how many cycles. */

import { COPY, FIRST_VIRTUAL, Kind, OPERAND_COUNT, Role } from "../../asm-core/machine-format";
import { mayShareObject } from "../analysis/effects";
import { accessedType, rootOf } from "../analysis/pointers";
import type { Func } from "../ir/func";
import { NONE, type Value } from "../ir/ids";
import { grown, ints } from "../ir/memory";
import { Op } from "../ir/opcodes";
import { isVector, Type, WORD_BYTES } from "../ir/types";
import type { Selector } from "./selector";
import { type Timing, Touches } from "./timing";

/** The longest run. Work per instruction is bounded by it, so huge blocks take linear time. */
export const WINDOW = 64;
export const NO_NODE = -1;

/** An instruction reads at most its operands and the flags. */
const READS = OPERAND_COUNT + 1;
/** How many loops' stepping pointers are followed back to the object that they walk. */
const MOST_STEPS = 4;

export enum EdgeField {
  To,
  Latency,
  Next,
  Count,
}

/** Like `rootOf`, but sees through a pointer that a loop steps. */
function objectOf(func: Func, pointer: Value): Value {
  let root = rootOf(func, pointer);
  for (let step = 0; step < MOST_STEPS && func.op(root) === Op.Phi && func.operandCount(root) === 2; step++) {
    const first = rootOf(func, func.lhs(root));
    const second = rootOf(func, func.rhs(root));
    if (first !== root && second !== root) break;
    root = first === root ? second : first;
  }
  return root;
}

/** Nodes are numbered from 0 in their original order, so every edge goes to a higher number. */
export class Dependences {
  count = 0;
  readonly timings: Timing[] = [];
  /** By node: where its first `EdgeField` record starts, or 0. */
  readonly firstEdge = ints(WINDOW);
  edges = ints(4 * WINDOW * EdgeField.Count);
  readonly predecessorCounts = ints(WINDOW);
  /** By node and operand: the node whose result it reads, if that result needs a register of its own. */
  readonly sources = ints(WINDOW * OPERAND_COUNT);
  /** By node: how often it appears in `sources`. */
  readonly readerCounts = ints(WINDOW);
  /** By node: an access of the same sort to the memory next to it, if the target can do the two as one. */
  readonly partners = ints(WINDOW);
  /** How many integer and float registers are read before the run writes them. */
  readonly inputCounts = ints(2);

  /** The place in the order of node 0. Places only grow, so what the tables say of earlier runs needs no clearing. */
  private start = 0;
  private edgeLimit = 0;
  /** By register, with the flags as one more: 1 + the place of its last writer, and 1 + its last read since. */
  private readonly writers: Int32Array;
  private readonly lastReads: Int32Array;
  private readonly earlierReads = ints(WINDOW * READS);
  /** By register: the one that it is copied to. They can share a register only if their lives do not overlap. */
  private readonly heirs: Int32Array;
  private readonly takesNewRegister = ints(WINDOW);
  /** The nodes that touch memory, and by node, the IR access and the object that it is in. */
  private readonly memoryNodes = ints(WINDOW);
  private memoryCount = 0;
  private readonly accesses = ints(WINDOW);
  private readonly objects = ints(WINDOW);

  constructor(private readonly selector: Selector) {
    const { code } = selector;
    this.writers = ints(code.registerCount + 1);
    this.lastReads = ints(code.registerCount + 1);
    this.heirs = ints(code.registerCount);
    for (let row = 0; row < code.rowCount; row++) {
      if (code.opcode(row) === COPY && code.operand(row, 0) >= FIRST_VIRTUAL) {
        this.heirs[code.operand(row, 1)] = code.operand(row, 0);
      }
    }
  }

  /** Starts a run at a place in the order that is beyond all earlier runs. */
  begin(start: number): void {
    this.start = start;
    this.count = 0;
    this.edgeLimit = EdgeField.Count;
    this.memoryCount = 0;
    this.inputCounts[0] = 0;
    this.inputCounts[1] = 0;
  }

  /** Adds the next row of the order. */
  add(row: number, timing: Timing): void {
    const { code, machine } = this.selector;
    const node = this.count++;
    const opcode = code.opcode(row);
    const flags = code.registerCount;
    this.timings[node] = timing;
    this.firstEdge[node] = 0;
    this.predecessorCounts[node] = 0;
    this.readerCounts[node] = 0;
    this.takesNewRegister[node] = 1;
    this.partners[node] = NO_NODE;
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const register = code.operand(row, index);
      this.sources[node * OPERAND_COUNT + index] = NO_NODE;
      if (register >= FIRST_VIRTUAL && machine.opcodes.hasRole(opcode, index, Role.Use))
        this.read(node, index, register);
    }
    if (timing.touches & Touches.ReadsFlags) this.read(node, OPERAND_COUNT, flags);
    if (timing.touches & Touches.WritesFlags) this.write(node, flags);
    for (let index = 0; index < OPERAND_COUNT && machine.opcodes.hasRole(opcode, index, Role.Define); index++) {
      const register = code.operand(row, index);
      if (register < FIRST_VIRTUAL) continue;
      if (this.followReads(node, this.heirs[register])) this.takesNewRegister[node] = 0;
      this.write(node, register);
    }
    if (timing.touches & (Touches.ReadsMemory | Touches.WritesMemory)) this.touchMemory(node, row);
  }

  private link(from: number, to: number, latency: number): void {
    if (from === to) return;
    const edge = this.edgeLimit;
    this.edgeLimit += EdgeField.Count;
    if (this.edgeLimit > this.edges.length) this.edges = grown(this.edges, 0);
    this.edges[edge + EdgeField.To] = to;
    this.edges[edge + EdgeField.Latency] = latency;
    this.edges[edge + EdgeField.Next] = this.firstEdge[from];
    this.firstEdge[from] = edge;
    this.predecessorCounts[to]++;
  }

  private read(node: number, index: number, register: number): void {
    const writer = this.writers[register] - 1 - this.start;
    const lastRead = this.lastReads[register];
    if (writer >= 0) this.link(writer, node, this.timings[writer].latency);
    if (index < OPERAND_COUNT && writer >= 0 && this.takesNewRegister[writer]) {
      this.sources[node * OPERAND_COUNT + index] = writer;
      this.readerCounts[writer]++;
    } else if (index < OPERAND_COUNT && writer < 0 && lastRead <= this.start * READS) {
      this.inputCounts[this.selector.code.kinds[register] === Kind.Integer ? 0 : 1]++;
    }
    this.earlierReads[node * READS + index] = lastRead;
    this.lastReads[register] = (this.start + node) * READS + index + 1;
  }

  /** Puts the node after every read of the register's present value. Returns whether there are any. */
  private followReads(node: number, register: number): boolean {
    const first = this.start * READS + 1;
    for (let read = this.lastReads[register] - first; read >= 0; read = this.earlierReads[read] - first) {
      this.link((read / READS) | 0, node, 0);
    }
    return this.lastReads[register] >= first;
  }

  private write(node: number, register: number): void {
    const writer = this.writers[register] - 1 - this.start;
    if (!this.followReads(node, register) && writer >= 0) this.link(writer, node, 0);
    this.writers[register] = this.start + node + 1;
    this.lastReads[register] = 0;
  }

  private touchMemory(node: number, row: number): void {
    const { func, accesses, machine } = this.selector;
    const access = accesses.get(row);
    const touches = this.timings[node].touches;
    this.accesses[node] = access;
    this.objects[node] = access === NONE ? NONE : objectOf(func, func.lhs(access));
    for (let index = 0; index < this.memoryCount; index++) {
      const earlier = this.memoryNodes[index];
      const writes = ((touches | this.timings[earlier].touches) & Touches.WritesMemory) !== 0;
      if (writes && this.mayOverlap(earlier, node)) this.link(earlier, node, 0);
      else if (machine.pairsAccesses && this.canPair(earlier, node)) {
        this.partners[earlier] = node;
        this.partners[node] = earlier;
      }
    }
    this.memoryNodes[this.memoryCount++] = node;
  }

  private canPair(firstNode: number, secondNode: number): boolean {
    const { func } = this.selector;
    const first = this.accesses[firstNode] as Value;
    const second = this.accesses[secondNode] as Value;
    if (first === NONE || second === NONE || func.lhs(first) !== func.lhs(second)) return false;
    if (this.partners[firstNode] !== NO_NODE || this.partners[secondNode] !== NO_NODE) return false;
    return func.op(first) === func.op(second) && Math.abs(func.imm(second) - func.imm(first)) === this.bytesOf(first);
  }

  private mayOverlap(firstNode: number, secondNode: number): boolean {
    const { func } = this.selector;
    const first = this.accesses[firstNode] as Value;
    const second = this.accesses[secondNode] as Value;
    if (first === NONE || second === NONE) return true;
    if (func.lhs(first) !== func.lhs(second)) {
      return mayShareObject(func, this.objects[firstNode] as Value, this.objects[secondNode] as Value);
    }
    const distance = func.imm(second) - func.imm(first);
    return distance < this.bytesOf(first) && -distance < this.bytesOf(second);
  }

  private bytesOf(access: Value): number {
    const { func, machine } = this.selector;
    const type = accessedType(func, access);
    if (isVector(type)) return machine.vectorBytes;
    return type === Type.I32 || type === Type.F32 ? WORD_BYTES : machine.convention.wordBytes;
  }
}
