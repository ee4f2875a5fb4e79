/** Integers and addresses that move by the same amount in every iteration of a loop. */

import { initialOf, isInvariant, preheaderOf, stepOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import type { Folder } from "../fold/folder";

/** How many instructions may lie between a counter and an address. */
export const DEEPEST_STEP = 6;
const LONGEST_STEP = 2 ** 24;

/** `factor`, times the invariant `scale` unless that is `NONE`. For an address, in words. */
export interface Step {
  readonly factor: number;
  readonly scale: Value;
}

const STILL: Step = { factor: 0, scale: NONE };

export function movementOf(func: Func, loop: Loop, value: Value, depth = DEEPEST_STEP): Step | undefined {
  if (isInvariant(func, loop, value)) return STILL;
  const op = func.op(value);
  if (op === Op.Phi) {
    const step = stepOf(func, loop, value);
    if (step === NONE) return undefined;
    return func.isInt(step) ? { factor: func.imm(step), scale: NONE } : { factor: 1, scale: step };
  }
  const isLinear = op === Op.Add || op === Op.Sub || op === Op.Mul || op === Op.Index;
  if (!isLinear || depth === 0 || func.type(func.rhs(value)) !== Type.I32) return undefined;
  const left = movementOf(func, loop, func.lhs(value), depth - 1);
  const right = left && movementOf(func, loop, func.rhs(value), depth - 1);
  if (left === undefined || right === undefined) return undefined;
  if (op !== Op.Mul) return sum(left, right, op === Op.Index ? func.imm(value) / WORD_BYTES : op === Op.Add ? 1 : -1);

  const [moving, by] = isInvariant(func, loop, func.lhs(value)) ? [right, func.lhs(value)] : [left, func.rhs(value)];
  if (func.isInt(by)) return sum(STILL, moving, func.imm(by));
  return isInvariant(func, loop, by) && moving.scale === NONE ? { factor: moving.factor, scale: by } : undefined;
}

function sum(left: Step, right: Step, scale: number): Step | undefined {
  const factor = left.factor + right.factor * scale;
  const isMixed = left.factor !== 0 && right.factor !== 0 && left.scale !== right.scale;
  if (isMixed || Math.abs(factor) > LONGEST_STEP) return undefined;
  return { factor, scale: left.factor !== 0 ? left.scale : right.scale };
}

/** Computes in the preheader what a value with a movement is in the first iteration. Leaves `folder` there. */
export function emitFirstValue(folder: Folder, loop: Loop, value: Value): Value {
  const { func } = folder;
  folder.before(func.last(preheaderOf(func, loop)));
  if (isInvariant(func, loop, value)) return value;
  if (func.op(value) === Op.Phi) return initialOf(func, loop, value);
  const lhs = emitFirstValue(folder, loop, func.lhs(value));
  const rhs = emitFirstValue(folder, loop, func.rhs(value));
  return folder.emit(func.op(value), func.type(value), lhs, rhs, NONE, func.imm(value));
}
