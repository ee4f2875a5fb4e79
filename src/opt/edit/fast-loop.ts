/**
 * Puts a faster loop ahead of a counted one. Each of its iterations does the work of several, and it hands its values
 * to the original's phis. The original then runs what is left over: everything, if a check has failed.
 */

import { type CountedLoop, entryEdge, initialOf } from "../../analysis/inductions";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Hint, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import type { Folder } from "../fold/folder";
import { splitEdge } from "./flow";
import { Mark } from "./loop-form";
import { emitTripCount } from "./trip-counts";

export class FastLoop {
  private readonly func: Func;
  /** The original's phis, and what they start with. */
  readonly phis: readonly Value[];
  readonly initials: readonly Value[];
  private readonly merge: Block;
  /** Where the counter stands when the fast loop ends. */
  private readonly end: Value;
  private header = NO_BLOCK;

  /** Leaves `folder` in the fast loop's preheader. `width` is a power of two. It runs only if the condition holds. */
  constructor(
    private readonly folder: Folder,
    private readonly counted: CountedLoop,
    private readonly width: number,
    emitCondition?: () => Value,
  ) {
    const { func } = folder;
    const { loop } = counted;
    this.func = func;
    this.phis = func.phis(loop.header);
    this.initials = this.phis.map((phi) => initialOf(func, loop, phi));

    // The edge into the original comes to leave `merge`, and the new code goes in between.
    const start = splitEdge(func, entryEdge(func, loop));
    this.merge = func.addBlock();
    folder.position = func.position(func.last(loop.header));
    func.place(func.last(start), this.merge, NONE);
    func.moveOutgoingEdges(start, this.merge);
    folder.atEnd(start);

    const initial = initialOf(func, loop, counted.counter);
    const trips = emitTripCount(folder, { ...counted, initial });
    this.guard(folder.withInt(Op.Ge, trips, width));
    if (emitCondition !== undefined) this.guard(emitCondition());
    this.end = folder.binary(
      Op.Add,
      initial,
      folder.binary(Op.Mul, folder.withInt(Op.And, trips, -width), counted.step),
    );
  }

  private guard(condition: Value): void {
    if (this.func.isIntOf(condition, 1)) return;
    const next = this.func.addBlock();
    this.folder.branch(condition, next, this.merge, Hint.Likely);
    this.folder.atEnd(next);
  }

  /** Ends the preheader and goes on in the header. */
  begin(): void {
    const { func } = this;
    this.header = func.addBlock(func.blockPosition(this.counted.loop.header));
    func.addMarks(this.header, Mark.Widened | (this.counted.test === Op.Ne ? 0 : Mark.NeverWraps));
    this.folder.jump(this.header);
    this.folder.atEnd(this.header);
  }

  /** A phi of the fast loop. The caller adds its second input after `repeat`. */
  carry(initial: Value): Value {
    return this.folder.phi(this.header, this.func.type(initial), [initial]);
  }

  /** An induction variable one iteration of the fast loop later. */
  advance(value: Value, step: Value): Value {
    return this.folder.binary(Op.Add, value, this.folder.withInt(Op.Mul, step, this.width));
  }

  /** Ends the body, given the counter's next value, and goes on after the fast loop. */
  repeat(counter: Value): void {
    const after = this.func.addBlock();
    this.folder.branch(this.folder.emit(Op.Ne, Type.I1, counter, this.end), this.header, after);
    this.folder.atEnd(after);
  }

  /** Joins the original loop, whose phis start with `finals` if the fast loop ran. */
  finish(finals: readonly Value[]): void {
    const { func, folder, merge, counted } = this;
    const bypasses = func.predecessorCount(merge);
    folder.jump(merge);
    const entry = func.edgeIndex(func.outgoing(merge, 0));
    this.phis.forEach((phi, at) => {
      const final = phi === counted.counter ? this.end : finals[at];
      const inputs = [...new Array<Value>(bypasses).fill(this.initials[at]), final];
      func.setOperand(phi, entry, bypasses === 0 ? final : folder.phi(merge, func.type(phi), inputs));
    });
    for (const block of counted.loop.blocks()) func.addMarks(block, Mark.Remainder);
  }
}
