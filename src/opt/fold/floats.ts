/** Rules for floats and conversions. Each is exact for every operand, NaN, the infinities and -0 included. */

import type { Builder } from "../../ir/builder";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";

const FRACTION_BITS = 0x7fffff;
const SMALLEST_NORMAL = 2 ** -126;

export function foldFloat(builder: Builder, op: Op, lhs: Value, rhs: Value): Value {
  const { func } = builder;
  // -(-x)  =>  x, and the same for two bitcasts.
  if (op === Op.FNeg || op === Op.Bitcast) return func.op(lhs) === op ? func.lhs(lhs) : NONE;
  // x + -y  =>  x - y, and x - -y  =>  x + y
  if ((op === Op.FAdd || op === Op.FSub) && func.op(rhs) === Op.FNeg) {
    return builder.binary(op === Op.FAdd ? Op.FSub : Op.FAdd, lhs, func.lhs(rhs));
  }
  if (func.op(rhs) !== Op.Float) return NONE;

  const constant = func.floatOf(rhs);
  // x + -0  =>  x, and x - 0  =>  x. Not x + 0, which turns -0 into 0.
  if (op === Op.FAdd || op === Op.FSub) return Object.is(constant, op === Op.FAdd ? -0 : 0) ? lhs : NONE;
  // x * 1  =>  x
  if (op === Op.FMul) return constant === 1 ? lhs : NONE;
  // x / 2^k  =>  x * 2^-k, since that reciprocal is exact.
  const isPowerOfTwo = (func.imm(rhs) & FRACTION_BITS) === 0 && Math.abs(constant) >= SMALLEST_NORMAL;
  if (op === Op.FDiv && isPowerOfTwo && Math.abs(1 / constant) >= SMALLEST_NORMAL) {
    return builder.binary(Op.FMul, lhs, func.float(1 / constant));
  }
  return NONE;
}
