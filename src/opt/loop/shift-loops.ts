/**
 * SysY has no shifts, so programs multiply or divide by a power of two in a loop. The final value of such a variable
 * is one shift, computed ahead of the loop. If the loop did nothing else, `closed-forms` then removes it.
 */

import { asCounted, cannotSkipLimit, initialOf, nextOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Builder } from "../../ir/builder";
import { exactLog2 } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { normalLoops } from "../edit/loop-form";
import { buildTrips } from "../edit/trip-counts";
import type { Context } from "../pass";
import { aheadOf, hasUse, replaceUsesOutside } from "./counted";

const WIDTH = 32;

export function replaceShiftLoops(func: Func, context: Context): void {
  for (const loop of normalLoops(func)) {
    for (let phi = func.first(loop.header); func.op(phi) === Op.Phi; phi = func.next(phi)) {
      const bits = bitsPerIteration(func, loop, phi);
      if (bits <= 0 || !hasUse(func, loop, phi, false)) continue;
      const counted = asCounted(func, loop);
      if (counted === undefined || !func.isInt(counted.step) || !cannotSkipLimit(func, counted)) break;
      const builder = aheadOf(func, loop);
      const trips = buildTrips(builder, counted);
      const capped = builder.select(builder.withInt(Op.ULt, trips, WIDTH), trips, func.int(WIDTH));
      const op = func.op(nextOf(func, loop, phi));
      const final = shifted(builder, op, initialOf(func, loop, phi), builder.withInt(Op.Mul, capped, bits));
      replaceUsesOutside(func, loop, phi, final);
      context.remark?.(func.blockPosition(loop.header), "repeated doubling or halving replaced by a shift");
    }
  }
}

/** How far each iteration shifts a phi; not positive if it does something else. */
function bitsPerIteration(func: Func, loop: Loop, phi: Value): number {
  const next = nextOf(func, loop, phi);
  const op = func.op(next);
  if (op !== Op.Mul && op !== Op.Div && op !== Op.Shl && op !== Op.Sar) return 0;
  if (func.type(phi) !== Type.I32 || func.lhs(next) !== phi || !func.isInt(func.rhs(next))) return 0;
  const constant = func.imm(func.rhs(next));
  return op === Op.Shl || op === Op.Sar ? constant : exactLog2(constant);
}

/** `value` after steps of the kind `op` that come to `bits` in all, which may be more than a shift can take. */
function shifted(builder: Builder, op: Op, value: Value, bits: Value): Value {
  const { func } = builder;
  const count = builder.withInt(Op.Min, bits, WIDTH - 1);
  if (op === Op.Sar) return builder.binary(Op.Sar, value, count);
  // All ones unless everything has been shifted out.
  const kept = builder.withInt(Op.Sar, builder.withInt(Op.Add, bits, -WIDTH), WIDTH - 1);
  const source = builder.binary(Op.And, value, kept);
  if (op !== Op.Div) return builder.binary(Op.Shl, source, count);
  // Adding 2^count - 1 to a negative dividend makes the shift round toward zero.
  const lowBits = builder.withInt(Op.Add, builder.binary(Op.Shl, func.int(1), count), -1);
  const bias = builder.binary(Op.And, builder.withInt(Op.Sar, source, WIDTH - 1), lowBits);
  return builder.binary(Op.Sar, builder.binary(Op.Add, source, bias), count);
}
