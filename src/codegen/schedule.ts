/**
 * List scheduling for in-order processors, before register allocation. Each cycle takes what can start soonest, the
 * longest path to the end first. When too many results wait for their readers, the original order takes over, so that
 * hiding a latency does not cost a spill.
 *
 * Nothing moves across an opcode without a `Timing`, or a row that names an allocatable physical register.
 */

import { BlockField, COPY, FIRST_VIRTUAL, Kind, OPERAND_COUNT, Role } from "../../asm-core/machine-format";
import { ints } from "../ir/memory";
import { Dependences, EdgeField, NO_NODE, WINDOW } from "./dependences";
import { hasRegister, type RegisterSet, registerSet } from "./registers";
import type { Selector } from "./selector";
import { type Timing, timing, Unit } from "./timing";

/** Most copies vanish in allocation. */
const FREE = timing(0, Unit.Any, 0);
const SHORTEST_RUN = 3;
/** How many rows outside loops are scheduled in a function that may be called often. */
const STRAIGHT_BUDGET = 256;
/** How many results of one class may wait at once, and how many registers are left for values that the run ignores. */
const MOST_WAITING = 12;
const REGISTER_MARGIN = 4;

class Scheduler {
  private readonly graph: Dependences;
  private readonly allocatable: RegisterSet;
  /** By class, integer or float: how many registers there are, and how many more results may wait. */
  private readonly registerCounts = ints(2);
  private readonly room = ints(2);

  // By node.
  private readonly rows = ints(WINDOW);
  private readonly heights = ints(WINDOW);
  /** The first cycle in which its inputs are there. */
  private readonly readyCycles = ints(WINDOW);

  /** The nodes whose predecessors are all placed. */
  private readonly candidates = ints(WINDOW);
  private candidateCount = 0;
  /** By `Unit`: the first cycle in which it is free. */
  private readonly freeCycles = ints(Unit.Count);
  private cycle = 0;
  private startedInCycle = 0;

  constructor(
    private readonly selector: Selector,
    private readonly issueWidth: number,
  ) {
    const { allocatable } = selector.machine.convention;
    this.graph = new Dependences(selector);
    this.allocatable = registerSet(allocatable);
    for (const register of allocatable) this.registerCounts[this.classOf(register)]++;
  }

  /** Reorders the places from `start` up to `end`. */
  scheduleBlock(start: number, end: number): void {
    const { order } = this.selector.code;
    const { graph } = this;
    for (let place = start; end - place >= SHORTEST_RUN; ) {
      const first = place;
      graph.begin(first);
      for (; place < end && graph.count < WINDOW; place++) {
        const timing = this.timingOf(order[place]);
        if (timing === undefined) break;
        this.rows[graph.count] = order[place];
        graph.add(order[place], timing);
      }
      if (graph.count >= SHORTEST_RUN) this.scheduleRun(first);
      if (graph.count < WINDOW) place++;
    }
  }

  private classOf(register: number): number {
    return this.selector.code.kinds[register] === Kind.Integer ? 0 : 1;
  }

  /** Undefined if the row must stay where it is. */
  private timingOf(row: number): Timing | undefined {
    const { code, machine } = this.selector;
    const opcode = code.opcode(row);
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const register = code.operand(row, index);
      if (register < 0 || register >= FIRST_VIRTUAL) continue;
      if (hasRegister(this.allocatable, register) || machine.opcodes.hasRole(opcode, index, Role.Define))
        return undefined;
    }
    return opcode === COPY ? FREE : machine.opcodes.timings[opcode];
  }

  private scheduleRun(start: number): void {
    const { graph, heights } = this;
    const { edges } = graph;
    this.candidateCount = 0;
    for (let node = graph.count - 1; node >= 0; node--) {
      let height = graph.timings[node].latency;
      for (let edge = graph.firstEdge[node]; edge !== 0; edge = edges[edge + EdgeField.Next]) {
        height = Math.max(height, edges[edge + EdgeField.Latency] + heights[edges[edge + EdgeField.To]]);
      }
      heights[node] = height;
      this.readyCycles[node] = 0;
      if (graph.predecessorCounts[node] === 0) this.candidates[this.candidateCount++] = node;
    }
    for (let kind = 0; kind < 2; kind++) {
      const spare = this.registerCounts[kind] - graph.inputCounts[kind] - REGISTER_MARGIN;
      this.room[kind] = Math.max(1, Math.min(MOST_WAITING, spare));
    }
    for (let unit = 0; unit < Unit.Count; unit++) this.freeCycles[unit] = 0;
    this.cycle = 0;
    this.startedInCycle = 0;
    for (let place = start, partner = NO_NODE; this.candidateCount > 0; place++) {
      const node = this.takeBest(partner);
      partner = graph.partners[node];
      this.selector.code.order[place] = this.rows[node];
      this.issue(node);
      this.trackPressure(node);
    }
  }

  private startOf(node: number): number {
    return Math.max(this.cycle, this.readyCycles[node], this.freeCycles[this.graph.timings[node].unit]);
  }

  /** Takes `preferred` if it is a candidate. */
  private takeBest(preferred: number): number {
    const { candidates, heights } = this;
    const isCrowded = this.room[0] <= 0 || this.room[1] <= 0;
    let best = 0;
    let bestStart = this.startOf(candidates[0]);
    for (let index = 1; index < this.candidateCount && candidates[best] !== preferred; index++) {
      const node = candidates[index];
      const start = this.startOf(node);
      const advantage = isCrowded ? 0 : bestStart - start || heights[node] - heights[candidates[best]];
      if (node === preferred || advantage > 0 || (advantage === 0 && node < candidates[best])) {
        best = index;
        bestStart = start;
      }
    }
    const node = candidates[best];
    candidates[best] = candidates[--this.candidateCount];
    return node;
  }

  private issue(node: number): void {
    const { edges, firstEdge, predecessorCounts, timings } = this.graph;
    const { unit, busy } = timings[node];
    const start = this.startOf(node);
    if (busy > 0) {
      if (start > this.cycle) this.startedInCycle = 0;
      this.startedInCycle = (this.startedInCycle + 1) % this.issueWidth;
      this.cycle = this.startedInCycle === 0 ? start + 1 : start;
      if (unit !== Unit.Any) this.freeCycles[unit] = start + busy;
    }
    for (let edge = firstEdge[node]; edge !== 0; edge = edges[edge + EdgeField.Next]) {
      const to = edges[edge + EdgeField.To];
      this.readyCycles[to] = Math.max(this.readyCycles[to], start + edges[edge + EdgeField.Latency]);
      if (--predecessorCounts[to] === 0) this.candidates[this.candidateCount++] = to;
    }
  }

  private trackPressure(node: number): void {
    const { code } = this.selector;
    const { readerCounts, sources } = this.graph;
    const row = this.rows[node];
    if (readerCounts[node] > 0) this.room[this.classOf(code.operand(row, 0))]--;
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const source = sources[node * OPERAND_COUNT + index];
      if (source !== NO_NODE && --readerCounts[source] === 0) this.room[this.classOf(code.operand(row, index))]++;
    }
  }
}

/** Reorders the selected code of every block in a loop, and of as many others as the budget allows. */
export function schedule(selector: Selector, issueWidth: number): void {
  const { blocks, func } = selector;
  let budget = func.name === "main" ? 0 : STRAIGHT_BUDGET;
  let scheduler: Scheduler | undefined;
  for (let block = 0, start = 0; block < blocks.count; block++) {
    const end = blocks.records[block * BlockField.Count + BlockField.End];
    // The terminator stays last.
    const length = end - 1 - start;
    const isInLoop = blocks.region(block) !== 0;
    if (length >= SHORTEST_RUN && (isInLoop || length <= budget)) {
      if (!isInLoop) budget -= length;
      scheduler ??= new Scheduler(selector, issueWidth);
      scheduler.scheduleBlock(start, end - 1);
    }
    start = end;
  }
}
