/** The reachable blocks in reverse postorder: every block comes after those that lead to it, back edges aside. */

import { type Func, flowAnalysis } from "../ir/func";
import type { Block } from "../ir/ids";
import { ints } from "../ir/memory";

export class Flow {
  readonly order: Block[] = [];
  /** One more than each block's place in `order`; 0 if it is unreachable. */
  private readonly places: Int32Array;

  constructor(func: Func) {
    const places = ints(func.blockLimit);
    const order = this.order;
    // While a block is on the stack, `places` holds one more than the number of edges that it has left to follow.
    // Following the last edge first puts a branch's true side ahead of its false side.
    const stack = [func.entry];
    places[func.entry] = func.successorCount(func.entry) + 1;
    while (stack.length > 0) {
      const block = stack[stack.length - 1];
      if (places[block] === 1) {
        order.push(block);
        stack.pop();
        continue;
      }
      const successor = func.successor(block, --places[block] - 1);
      if (places[successor] === 0) {
        places[successor] = func.successorCount(successor) + 1;
        stack.push(successor);
      }
    }
    order.reverse();
    for (let rank = 0; rank < order.length; rank++) places[order[rank]] = rank + 1;
    this.places = places;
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
