/** Makes counted loops of those that test a counter twice, test it last, or test its sum with an invariant. */

import {
  backEdge,
  type CounterTest,
  counterTestAt,
  exitsOf,
  initialOf,
  isInvariant,
  latchOf,
  nextOf,
} from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { INT_MAX, INT_MIN } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { areAlike, keepOnlyEdge, splitBefore } from "../edit/flow";
import type { Context } from "../pass";
import { aheadOf, hasUse, nextState, replaceUsesOutside } from "./counted";
import { type Edit, editLoops } from "./rounds";
import { emitFirstValue, movementOf } from "./steps";

const ROUNDS = 4;

export function countLoops(func: Func, context: Context): void {
  editLoops(
    func,
    ROUNDS,
    (loop) => planShift(func, loop) ?? planMerge(func, loop, context) ?? planTopTest(func, loop, context),
  );
}

/** while (i + k < n)  =>  while (j < n), with a second counter j that starts k higher. Exact even if either wraps. */
function planShift(func: Func, loop: Loop): Edit | undefined {
  const branch = func.last(loop.header);
  const test = func.op(branch) === Op.Branch && loop.blockCount > 1 ? func.lhs(branch) : NONE;
  if (func.op(test) < Op.Lt || func.op(test) > Op.Ge) return undefined;
  const side = isInvariant(func, loop, func.lhs(test)) ? 1 : 0;
  const sum = func.operand(test, side);
  if (func.op(sum) !== Op.Add || !isInvariant(func, loop, func.operand(test, 1 - side))) return undefined;
  const movement = func.block(sum) === loop.header ? movementOf(func, loop, sum) : undefined;
  if (movement === undefined || movement.scale !== NONE || movement.factor === 0) return undefined;
  if (func.phis(loop.header).some((phi) => nextOf(func, loop, phi) === sum)) return undefined;
  return () => {
    const builder = aheadOf(func, loop);
    const first = emitFirstValue(builder, loop, sum);
    const counter = builder.phi(loop.header, Type.I32, [first, first]);
    const next = builder.before(func.last(latchOf(func, loop))).withInt(Op.Add, counter, movement.factor);
    func.setOperand(counter, func.edgeIndex(backEdge(func, loop)), next);
    func.replace(sum, counter);
  };
}

/** while (i < a && i < b)  =>  while (i < min(a, b)) */
function planMerge(func: Func, loop: Loop, context: Context): Edit | undefined {
  const first = counterTestAt(func, loop, loop.header);
  if (first === undefined || first.test === Op.Ne) return undefined;
  const block = func.target(first.onward);
  const isOnlyTest = func.predecessorCount(block) === 1 && func.next(func.first(block)) === func.last(block);
  const second = isOnlyTest ? counterTestAt(func, loop, block) : undefined;
  if (second === undefined || func.first(block) !== func.lhs(func.last(block))) return undefined;
  if (second.counter !== first.counter || first.offset !== 0 || second.offset !== 0) return undefined;
  if (second.test !== first.test || !areAlike(func, first.exit, second.exit)) return undefined;
  return () => {
    context.remark?.(func.blockPosition(loop.header), "merged two tests of the counter");
    const builder = aheadOf(func, loop);
    const limit = builder.binary(first.test <= Op.Le ? Op.Min : Op.Max, first.limit, second.limit);
    const branch = func.last(loop.header);
    func.setOperand(branch, 0, builder.before(branch).binary(first.test, first.counter, limit));
    if (func.outgoing(loop.header, 0) === first.exit) func.swapSuccessors(loop.header);
    keepOnlyEdge(func, second.onward);
  };
}

/** do { ...; i = i + 1; } while (i < n)  =>  while (i < max(n, first + 1)), if `first + 1` does not wrap. */
function planTopTest(func: Func, loop: Loop, context: Context): Edit | undefined {
  const bottom = counterTestAt(func, loop, latchOf(func, loop));
  if (bottom === undefined || bottom.offset === 0 || bottom.test === Op.Ne) return undefined;
  const initial = initialOf(func, loop, bottom.counter);
  const second = func.imm(initial) + bottom.offset;
  if (!func.isInt(initial) || second > INT_MAX || second < INT_MIN) return undefined;
  if (exitsOf(func, loop).length !== 1) return undefined;
  return () => {
    context.remark?.(func.blockPosition(loop.header), "moved the test to the top");
    const isStrict = bottom.test === Op.Lt || bottom.test === Op.Gt;
    const least = func.imm(initial) + (isStrict ? Math.sign(bottom.offset) : 0);
    moveTest(func, loop, bottom, aheadOf(func, loop).withInt(bottom.offset > 0 ? Op.Max : Op.Min, bottom.limit, least));
  };
}

function moveTest(func: Func, loop: Loop, { counter, test, exit, onward }: CounterTest, limit: Value): void {
  const { header } = loop;
  const builder = aheadOf(func, loop);
  const after = func.target(exit);
  for (const phi of func.phis(after)) func.replace(phi, func.lhs(phi));

  // What the last iteration computed now leaves through a phi of the header.
  const phis = func.phis(header);
  const carriers = new Map(nextState(func, loop).map((next, index) => [next, phis[index]]));
  const escaping: Value[] = [];
  for (const block of loop.blocks()) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      if (hasUse(func, loop, value, false)) escaping.push(value);
    }
  }
  // The header's own phis come first and get new carriers, so no use is replaced twice.
  for (const value of escaping) {
    const type = func.type(value);
    const inputs = [func.fromBits(type, 0), value];
    const existing = func.op(value) === Op.Phi && func.block(value) === header ? undefined : carriers.get(value);
    const carrier = existing ?? builder.phi(header, type, func.edgeIndex(onward) === 1 ? inputs : inputs.reverse());
    replaceUsesOutside(func, loop, value, carrier);
  }

  keepOnlyEdge(func, onward);
  const body = splitBefore(func, func.firstAfterPhis(header));
  builder.atEnd(header).branch(builder.binary(test, counter, limit), body, after);
}
