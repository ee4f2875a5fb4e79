/**
 * The frame of the passes that restructure loops. A round plans an edit for each loop while the analyses are valid,
 * makes the edits, and tidies up. A loop around an edited one waits for the next round. A function in which nothing is
 * planned pays for the planning alone.
 */

import { type Loop, loopsOf } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { removeUnreachableBlocks, sizeOf } from "../edit/flow";
import { Mark, normalLoops } from "../edit/loop-form";
import { removeDeadCode } from "../scalar/dce";
import { numberValues } from "../scalar/gvn";
import { removeRedundantLoads } from "../scalar/loads";
import { simplifyFlow } from "../scalar/simplify-cfg";
import { hoistInvariants } from "./licm";

/** It may change its own loop, the edges in and out, and the uses of the loop's values. */
export type Edit = () => void;

export function editLoops(func: Func, rounds: number, plan: (loop: Loop) => Edit | undefined): void {
  for (let round = 0; round < rounds; round++) {
    const edits: Edit[] = [];
    let waiting: Set<Loop> | undefined;
    // A loop comes ahead of those that dominate it, so no edit replaces a value that a later edit has in its plan.
    for (const loop of normalLoops(func)) {
      const isWaiting = waiting?.has(loop) === true;
      const edit = isWaiting ? undefined : plan(loop);
      if (edit !== undefined) edits.push(edit);
      if (loop.parent === undefined || (edit === undefined && !isWaiting)) continue;
      waiting ??= new Set();
      waiting.add(loop.parent);
    }
    if (edits.length === 0) return;
    for (const edit of edits) edit();
    tidy(func);
  }
}

function tidy(func: Func): void {
  removeUnreachableBlocks(func);
  numberValues(func);
  removeRedundantLoads(func);
  removeDeadCode(func);
  simplifyFlow(func);
  if (loopsOf(func).innerFirst.length > 0) hoistInvariants(func);
}

/** Whether a loop or one of the two around it is a remainder, so that making it faster gains nothing. */
export function isRarelyRun(func: Func, loop: Loop): boolean {
  for (let outer: Loop | undefined = loop, left = 3; outer !== undefined && left > 0; outer = outer.parent, left--) {
    if ((func.marks(outer.header) & Mark.Remainder) !== 0) return true;
  }
  return false;
}

/** The instructions that one pass may add to one function by copying loops. */
export class CopyBudget {
  private left = 1200;

  constructor(private readonly func: Func) {}

  /** Pays for some copies of a loop, unless it has more than `largest` instructions or too little is left. */
  take(loop: Loop, copies: number, largest: number): boolean {
    const size = sizeOf(this.func, loop.blocks(), largest);
    if (size > largest || size * copies > this.left) return false;
    this.left -= size * copies;
    return true;
  }
}
