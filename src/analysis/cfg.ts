/** The reachable blocks in reverse postorder: every block comes after those that lead to it, back edges aside. */

import { type Func, flowAnalysis } from "../ir/func";
import type { Block } from "../ir/ids";
import { ints } from "../ir/memory";

const FINISHED = -1;

export class Flow {
  readonly order: Block[] = [];
  /** The blocks that a back edge leads to, in the same order. */
  readonly headers: Block[] = [];
  /** One more than each block's place in `order`; 0 if it is unreachable. */
  private readonly places: Int32Array;
  private readonly headerMarks: Int32Array;

  constructor(func: Func) {
    const places = ints(func.blockLimit);
    const headerMarks = ints(func.blockLimit);
    const { order, headers } = this;
    // While a block is on the stack, `places` holds one more than the number of edges that it has left to follow.
    // Following the last edge first puts a branch's true side ahead of its false side.
    const stack = [func.entry];
    places[func.entry] = func.successorCount(func.entry) + 1;
    while (stack.length > 0) {
      const block = stack[stack.length - 1];
      if (places[block] === 1) {
        places[block] = FINISHED;
        order.push(block);
        if (headerMarks[block] !== 0) headers.push(block);
        stack.pop();
        continue;
      }
      const successor = func.successor(block, --places[block] - 1);
      if (places[successor] === 0) {
        places[successor] = func.successorCount(successor) + 1;
        stack.push(successor);
      } else if (places[successor] !== FINISHED) headerMarks[successor] = 1;
    }
    order.reverse();
    headers.reverse();
    for (let rank = 0; rank < order.length; rank++) places[order[rank]] = rank + 1;
    this.places = places;
    this.headerMarks = headerMarks;
  }

  isHeader(block: Block): boolean {
    return this.headerMarks[block] !== 0;
  }

  /** The block's place in `order`. */
  rank(block: Block): number {
    return this.places[block] - 1;
  }

  isReachable(block: Block): boolean {
    return this.places[block] !== 0;
  }
}

export const flowOf = flowAnalysis((func) => new Flow(func));
