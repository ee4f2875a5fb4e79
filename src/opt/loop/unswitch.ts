/**
 * Unswitching: a branch on an invariant in an innermost loop moves ahead of the nest, as far out as the condition is
 * known, and chooses between two versions of it. Only small loops with few such conditions are copied.
 */

import { asCounted, type CountedLoop, isInvariant } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import { sizeOf } from "../edit/flow";
import type { Context } from "../pass";
import { addVersion, openEntry } from "./counted";
import { CopyBudget, editLoops, isRarelyRun } from "./rounds";

/** Each round removes one condition, and may double the code. */
const MOST_CONDITIONS = 2;
const LARGEST_LOOP = 90;

export function unswitchLoops(func: Func, context: Context): void {
  const budget = new CopyBudget(func);
  /** The conditions that inner loops have left to the loops around them. */
  const inherited = new Map<Loop, Value>();
  editLoops(func, MOST_CONDITIONS, (loop) => {
    const condition = loop.height === 1 ? conditionIn(func, loop, context) : (inherited.get(loop) ?? NONE);
    const counted = condition === NONE ? undefined : asCounted(func, loop);
    if (counted === undefined) return undefined;
    if (loop.parent !== undefined && canTakeOver(func, loop.parent, condition)) {
      inherited.set(loop.parent, condition);
      return undefined;
    }
    if (!budget.take(loop, 1, LARGEST_LOOP)) return undefined;
    return () => {
      context.remark?.(func.blockPosition(loop.header), "unswitched: a condition that never changes is tested once");
      unswitch(func, counted, condition);
    };
  });
}

/** The first invariant that the loop branches on, or `NONE`. */
function conditionIn(func: Func, loop: Loop, { eager }: Context): Value {
  if (loop.blockCount < 3 || loop.blockCount > LARGEST_LOOP) return NONE;
  const conditions: Value[] = [];
  for (const block of loop.blocks()) {
    const condition = func.op(func.last(block)) === Op.Branch ? func.lhs(func.last(block)) : NONE;
    if (condition !== NONE && isInvariant(func, loop, condition) && !conditions.includes(condition))
      conditions.push(condition);
  }
  if (conditions.length === 0 || conditions.length > MOST_CONDITIONS || isRarelyRun(func, loop)) return NONE;
  // Beside a call, a branch that always goes one way costs nothing.
  const hasCalls = memoryInstructions(func, loop.blocks()).some((value) => func.op(value) >= Op.Call);
  return hasCalls && !eager ? NONE : conditions[0];
}

function canTakeOver(func: Func, outer: Loop, condition: Value): boolean {
  if (outer.children.length > 1 || !isInvariant(func, outer, condition)) return false;
  return sizeOf(func, outer.blocks(), LARGEST_LOOP) <= LARGEST_LOOP && asCounted(func, outer) !== undefined;
}

function unswitch(func: Func, counted: CountedLoop, condition: Value): void {
  const { loop } = counted;
  const copier = new Copier(func);
  const { builder } = copier;
  const entrance = openEntry(builder, loop);
  const ifTrue = func.addBlock();
  builder.branch(condition, ifTrue, entrance);
  copier.bind(condition, func.bool(true));
  addVersion(copier, counted, ifTrue);
  for (let use = func.firstUse(condition), next = use; use !== NO_USE; use = next) {
    next = func.nextUse(use);
    if (loop.contains(func.block(func.user(use)))) func.setUse(use, func.bool(false));
  }
}
