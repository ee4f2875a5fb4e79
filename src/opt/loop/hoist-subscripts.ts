/**
 * Hoists the invariant loads and divisions that subscripts and tests of the counter depend on, such as `w[i]` in
 * `f[j - w[i]]`, so that analyses can see how those move. They might trap, so the loop's first test goes ahead of them.
 * All other such instructions wait for rotation, which leaves nests as plain as they are until then.
 */

import { mayWrite } from "../../analysis/alias";
import { dominatorsOf } from "../../analysis/dominators";
import { asCounted, type CountedLoop, isInvariant, latchOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { isIntComparison, Op } from "../../ir/opcodes";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { initialState, jumpPast, openEntry } from "./counted";
import { editLoops, isRarelyRun } from "./rounds";

const MOST_ACCESSES = 60;
/** How many operations may lie between a hoisted value and the subscript. */
const DEEPEST = 3;

export function hoistSubscripts(func: Func, context: Context): void {
  editLoops(func, 1, (loop) => {
    const candidates = loop.height === 1 ? candidatesIn(func, loop) : [];
    const counted = candidates.length > 0 && !isRarelyRun(func, loop) ? asCounted(func, loop) : undefined;
    if (counted === undefined) return undefined;
    const memory = memoryInstructions(func, counted.body);
    if (memory.length > MOST_ACCESSES || memory.some((value) => func.op(value) > Op.Store)) return undefined;
    const hoisted = candidates.filter(
      (value) =>
        dominatorsOf(func).dominates(func.block(value), latchOf(func, loop)) &&
        !(func.op(value) === Op.Load && memory.some((other) => mayWrite(func, other, value))),
    );
    if (hoisted.length === 0) return undefined;
    return () => {
      context.remark?.(func.blockPosition(loop.header), "works out the fixed parts of its subscripts only once");
      hoist(func, counted, hoisted);
    };
  });
}

function candidatesIn(func: Func, loop: Loop): Value[] {
  const candidates: Value[] = [];
  for (const block of loop.blocks()) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (op !== Op.Load && op !== Op.Div && op !== Op.Rem) continue;
      const isFixed =
        isInvariant(func, loop, func.lhs(value)) && (op === Op.Load || isInvariant(func, loop, func.rhs(value)));
      if (isFixed && steers(func, loop, value, DEEPEST)) candidates.push(value);
    }
  }
  return candidates;
}

/** Whether a value goes into a subscript, or is compared with a phi of the header. */
function steers(func: Func, loop: Loop, value: Value, depth: number): boolean {
  const isCarried = (operand: Value): boolean => func.op(operand) === Op.Phi && func.block(operand) === loop.header;
  for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) {
    const user = func.user(use);
    const op = func.op(user);
    if (op === Op.Index || (isIntComparison(op) && (isCarried(func.lhs(user)) || isCarried(func.rhs(user)))))
      return true;
    if (op >= Op.Add && op <= Op.Mul && depth > 0 && steers(func, loop, user, depth - 1)) return true;
  }
  return false;
}

function hoist(func: Func, counted: CountedLoop, values: readonly Value[]): void {
  const builder = new Folder(func);
  const entrance = openEntry(builder, counted.loop);
  const never = func.addBlock();
  builder.branch(builder.binary(counted.test, counted.initial, counted.limit), entrance, never);
  jumpPast(builder.atEnd(never), counted, initialState(func, counted.loop));
  for (const value of values) func.moveBefore(value, func.last(entrance));
}
