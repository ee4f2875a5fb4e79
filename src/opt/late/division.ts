/**
 * Division by multiplication. For 2^(l-1) < d <= 2^l and m = floor(2^p / d) + 1, the quotient of any i32 x by d is
 * floor(x * m / 2^p), plus 1 if x is negative, once p is large enough; p = 31 + l always is (Granlund and Montgomery).
 * A constant divisor gets its m now. One that is invariant in a loop gets it in the preheader.
 */

import { isInvariant, preheaderOf } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import { constantLane } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import { exactLog2, INT_MAX } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Dividend, Op } from "../../ir/opcodes";
import { isVector, Type } from "../../ir/types";
import { Mark, normalLoops } from "../edit/loop-form";
import type { Context } from "../pass";
import type { TargetTraits } from "../traits";

export function lowerConstantDivisions(func: Func, { target }: Context): void {
  const builder = new Builder(func);
  for (const division of divisionsIn(func)) {
    const divisor = constantLane(func, func.rhs(division));
    if (divisor === NONE || func.imm(divisor) < 2) continue;
    func.replace(division, divideByConstant(builder.before(division), division, func.imm(divisor), target));
  }
}

/** No target has a remainder of vectors. */
export function lowerVectorRemainders(func: Func): void {
  const builder = new Builder(func);
  for (const division of divisionsIn(func)) {
    if (func.op(division) !== Op.Rem || !isVector(func.type(division))) continue;
    const quotient = builder.before(division).binary(Op.Div, func.lhs(division), func.rhs(division));
    func.replace(division, remainderFrom(builder, func.lhs(division), quotient, func.rhs(division)));
  }
}

function divisionsIn(func: Func): Value[] {
  const divisions = func.valuesWith(Op.Div).concat(func.valuesWith(Op.Rem));
  return divisions.filter((value) => func.type(value) !== Type.I64 && func.block(value) !== NO_BLOCK);
}

function mayBeNegative(func: Func, division: Value): boolean {
  return (func.imm(division) & Dividend.NonNegative) === 0;
}

/** Within twice the divisor, one subtraction or addition gives the remainder. */
function reduceOnce(builder: Builder, dividend: Value, divisor: number, isSigned: boolean): Value {
  const lowered = builder.withInt(Op.Add, dividend, -divisor);
  const reduced = builder.select(builder.withInt(Op.Lt, dividend, divisor), dividend, lowered);
  if (!isSigned) return reduced;
  const raised = builder.withInt(Op.Add, dividend, divisor);
  return builder.select(builder.withInt(Op.Gt, dividend, -divisor), reduced, raised);
}

function remainderFrom(builder: Builder, dividend: Value, quotient: Value, divisor: Value): Value {
  return builder.binary(Op.Sub, dividend, builder.binary(Op.Mul, quotient, divisor));
}

function divideByConstant(builder: Builder, division: Value, divisor: number, target: TargetTraits): Value {
  const { func } = builder;
  const isScalar = func.type(division) === Type.I32;
  const dividend = func.lhs(division);
  const isSigned = mayBeNegative(func, division);
  const wantsQuotient = func.op(division) === Op.Div;
  const shift = exactLog2(divisor);
  if (shift > 0) {
    const biased = isSigned ? biasIfNegative(builder, dividend, shift, isScalar && target.cheapSelect) : dividend;
    if (wantsQuotient) return builder.withInt(Op.Sar, biased, shift);
    return builder.binary(Op.Sub, dividend, builder.withInt(Op.And, biased, -divisor));
  }

  if (!wantsQuotient && (func.imm(division) & Dividend.Small) !== 0)
    return reduceOnce(builder, dividend, divisor, isSigned);

  const { multiplier, precision } = magicOf(divisor);
  let floor: Value;
  if (isScalar && target.pointerBytes === 8) {
    const factor =
      multiplier <= INT_MAX
        ? func.int(multiplier, Type.I64)
        : builder.emit(Op.ZeroExtend, Type.I64, func.int(multiplier));
    floor = multiplyWide(builder, division, factor, func.int(precision, Type.I64), target);
  } else {
    // A multiplier of 2^31 or more reads as 2^32 too small, which takes x off the high half.
    floor = builder.withInt(Op.MulHigh, dividend, multiplier);
    if (multiplier > INT_MAX) floor = builder.binary(Op.Add, floor, dividend);
    if (precision > 32) floor = builder.withInt(Op.Sar, floor, precision - 32);
  }
  const quotient = towardZero(builder, division, floor);
  return wantsQuotient ? quotient : remainderFrom(builder, dividend, quotient, func.rhs(division));
}

/** Adding 2^k - 1 to a negative dividend makes a shift by k round toward zero. */
function biasIfNegative(builder: Builder, dividend: Value, shift: number, selects: boolean): Value {
  if (selects && shift > 1) {
    const raised = builder.withInt(Op.Add, dividend, 2 ** shift - 1);
    return builder.select(builder.withInt(Op.Lt, dividend, 0), raised, dividend);
  }
  const sign = shift === 1 ? dividend : builder.withInt(Op.Sar, dividend, 31);
  return builder.binary(Op.Add, dividend, builder.withInt(Op.Shr, sign, 32 - shift));
}

/** The least precision of 32 or more at which m * d exceeds 2^p by no more than 2^(p - 31). */
function magicOf(divisor: number): { multiplier: number; precision: number } {
  let quotient = Math.floor(2 ** 32 / divisor);
  let remainder = 2 ** 32 % divisor;
  let precision = 32;
  for (; divisor - remainder > 2 ** (precision - 31); precision++) {
    quotient = quotient * 2 + (remainder * 2 >= divisor ? 1 : 0);
    remainder = (remainder * 2) % divisor;
  }
  return { multiplier: quotient + 1, precision };
}

function multiplyWide(
  builder: Builder,
  division: Value,
  multiplier: Value,
  precision: Value,
  target: TargetTraits,
): Value {
  const { func } = builder;
  const extend = target.signExtendsWords || mayBeNegative(func, division) ? Op.SignExtend : Op.ZeroExtend;
  const product = builder.binary(Op.Mul, builder.emit(extend, Type.I64, func.lhs(division)), multiplier);
  return builder.emit(Op.Truncate, Type.I32, builder.binary(Op.Sar, product, precision));
}

function towardZero(builder: Builder, division: Value, floor: Value): Value {
  if (!mayBeNegative(builder.func, division)) return floor;
  return builder.binary(Op.Sub, floor, builder.withInt(Op.Sar, builder.func.lhs(division), 31));
}

/** What dividing by an invariant needs. `sign` is -1 for a negative divisor and else 0. */
interface Reciprocal {
  readonly multiplier: Value;
  readonly precision: Value;
  readonly magnitude: Value;
  readonly sign: Value;
}

/** Needs i64. */
export function lowerInvariantDivisions(func: Func, { target }: Context): void {
  const divisions = divisionsIn(func).filter((value) => func.type(value) === Type.I32 && !func.isInt(func.rhs(value)));
  if (divisions.length === 0) return;
  const workable = new Set(normalLoops(func));
  const builder = new Builder(func);
  const reciprocals = new Map<string, Reciprocal>();
  for (const division of divisions) {
    const divisor = func.rhs(division);
    let home: Loop | undefined;
    let loop = loopsOf(func).loopOf(func.block(division));
    if (loop === undefined || (func.marks(loop.header) & Mark.Remainder) !== 0) continue;
    for (; loop !== undefined && workable.has(loop) && isInvariant(func, loop, divisor); loop = loop.parent)
      home = loop;
    if (home === undefined) continue;
    const key = `${home.id} ${divisor}`;
    const reciprocal =
      reciprocals.get(key) ?? reciprocalOf(builder.before(func.last(preheaderOf(func, home))), divisor);
    reciprocals.set(key, reciprocal);

    const { multiplier, precision, magnitude, sign } = reciprocal;
    const quotient = towardZero(
      builder,
      division,
      multiplyWide(builder.before(division), division, multiplier, precision, target),
    );
    if (func.op(division) === Op.Rem)
      func.replace(division, remainderFrom(builder, func.lhs(division), quotient, magnitude));
    else func.replace(division, negateIf(builder, quotient, sign));
  }
}

function negateIf(builder: Builder, value: Value, sign: Value): Value {
  return builder.binary(Op.Sub, builder.binary(Op.Xor, value, sign), sign);
}

/** Never traps: a divisor of 0, which the loop cannot really divide by, is treated as 1. */
function reciprocalOf(builder: Builder, divisor: Value): Reciprocal {
  const { func } = builder;
  const sign = builder.withInt(Op.Sar, divisor, 31);
  const magnitude = negateIf(builder, divisor, sign);
  const below = builder.withInt(Op.Max, builder.withInt(Op.Add, magnitude, -1), 0);
  // The exponent of a float gives the length of d - 1. With the second-highest bit cleared, it cannot round up.
  const sparse = builder.binary(Op.And, below, builder.not(builder.withInt(Op.Shr, below, 1)));
  const bits = builder.emit(Op.Bitcast, Type.I32, builder.emit(Op.IntToFloat, Type.F32, sparse));
  const length = builder.withInt(Op.Max, builder.withInt(Op.Add, builder.withInt(Op.Shr, bits, 23), -126), 0);
  const precision = builder.emit(Op.ZeroExtend, Type.I64, builder.withInt(Op.Add, length, 31));
  const wide = builder.withInt(Op.Add, builder.emit(Op.ZeroExtend, Type.I64, below), 1);
  const scaled = builder.binary(Op.Div, builder.binary(Op.Shl, func.int(1, Type.I64), precision), wide);
  return { multiplier: builder.withInt(Op.Add, scaled, 1), precision, magnitude, sign };
}
