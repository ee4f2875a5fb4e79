/**
 * Code that counts a loop's iterations ahead of it. `buildTrips` is exact, for passes that replace the iterations.
 * `emitTripCount` may fall short, but is never negative and takes any step: it is for passes that leave the original
 * loop to run the rest.
 */

import type { CountedLoop } from "../../analysis/inductions";
import type { Builder } from "../../ir/builder";
import { exactLog2 } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { Dividend, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import type { Folder } from "../fold/folder";

/**
 * How many iterations the loop is sure to run before its counter fails the test or wraps. That is all of them, unless
 * the counter spans 2^31 or more, or has a variable step that is not positive; then it may be 0.
 */
export function emitTripCount(folder: Folder, { initial, limit, step, test }: CountedLoop): Value {
  const { func } = folder;
  const isFalling = func.isInt(step) && func.imm(step) < 0;
  const [low, high] = isFalling ? [limit, initial] : [initial, limit];
  const isInclusive = test === Op.Le || test === Op.Ge;
  const span = folder.withInt(Op.Add, folder.binary(Op.Sub, high, low), isInclusive ? 1 : 0);
  const clamped = folder.withInt(Op.Max, span, 0);
  // From a constant of the right sign, a span that is really negative cannot wrap and look positive.
  const cannotWrap = test === Op.Ne || func.isIntOf(low, 0) || (isInclusive && func.isIntOf(low, 1));
  const values = cannotWrap ? clamped : folder.select(folder.binary(Op.Le, low, high), clamped, func.int(0));
  const stride = func.isInt(step) ? func.int(Math.abs(func.imm(step))) : folder.withInt(Op.Max, step, 1);
  if (func.isIntOf(stride, 1)) return values;

  const whole = folder.emit(
    Op.Div,
    Type.I32,
    folder.withInt(Op.Max, folder.withInt(Op.Add, values, -1), 0),
    stride,
    undefined,
    Dividend.NonNegative,
  );
  const runs = folder.binary(
    Op.And,
    folder.withInt(Op.Gt, values, 0),
    folder.withInt(Op.Gt, func.isInt(step) ? stride : step, 0),
  );
  return folder.select(runs, folder.withInt(Op.Add, whole, 1), func.int(0));
}

/**
 * How many iterations a counter with a constant step takes to pass its limit, as an unsigned number. The loop runs
 * at least that often, and more often only if the counter wraps around, which `cannotSkipLimit` rules out.
 */
export function buildTrips(builder: Builder, { initial, limit, step, test }: CountedLoop): Value {
  const { func } = builder;
  const stride = Math.abs(func.imm(step));
  const rises = func.imm(step) > 0;
  const distanceTo = (end: Value): Value => builder.binary(Op.Sub, rises ? end : initial, rises ? initial : end);
  if (test === Op.Ne) return distanceTo(limit);
  const isStrict = test === Op.Lt || test === Op.Gt;
  if (isStrict && stride === 1) return distanceTo(builder.binary(rises ? Op.Max : Op.Min, limit, initial));
  const further = divideUnsigned(builder, builder.withInt(Op.Sub, distanceTo(limit), isStrict ? 1 : 0), stride);
  return builder.select(builder.binary(test, initial, limit), builder.withInt(Op.Add, further, 1), func.int(0));
}

/** Half the dividend is not negative, and twice its quotient is at most one short. */
function divideUnsigned(builder: Builder, dividend: Value, divisor: number): Value {
  if (exactLog2(divisor) >= 0) return builder.withInt(Op.Shr, dividend, exactLog2(divisor));
  const half = builder.withInt(Op.Div, builder.withInt(Op.Shr, dividend, 1), divisor);
  const rest = builder.binary(Op.Sub, dividend, builder.withInt(Op.Mul, half, 2 * divisor));
  const isShort = builder.emit(Op.ZeroExtend, Type.I32, builder.withInt(Op.UGe, rest, divisor));
  return builder.binary(Op.Add, builder.withInt(Op.Mul, half, 2), isShort);
}

/** The counter after some iterations. */
export function counterAfter(builder: Builder, { initial, step }: CountedLoop, trips: Value): Value {
  return builder.binary(Op.Add, initial, builder.binary(Op.Mul, trips, step));
}
