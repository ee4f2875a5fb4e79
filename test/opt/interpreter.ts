/** The meaning of scalar IR without memory or phis, in exact arithmetic and independent of the constant folder. */

import { Op } from "../../src/ir/opcodes";
import { bitsOfFloat, floatOfBits, Type } from "../../src/ir/types";

export const UNDEFINED = Symbol("undefined behaviour");

const unsigned = (value) => BigInt.asUintN(32, value);
const magnitude = (value) => (value < 0n ? -value : value);

const MEANINGS = {
  [Op.Add]: (a, b) => a + b,
  [Op.Sub]: (a, b) => a - b,
  [Op.Mul]: (a, b) => a * b,
  [Op.MulHigh]: (a, b) => (a * b) >> 32n,
  [Op.Div]: (a, b) => a / b,
  [Op.Rem]: (a, b) => a % b,
  [Op.And]: (a, b) => a & b,
  [Op.Or]: (a, b) => a | b,
  [Op.Xor]: (a, b) => a ^ b,
  [Op.Shl]: (a, b) => a << b,
  [Op.Sar]: (a, b) => a >> b,
  [Op.Shr]: (a, b) => unsigned(a) >> b,
  [Op.Min]: (a, b) => (a + b - magnitude(a - b)) / 2n,
  [Op.Max]: (a, b) => (a + b + magnitude(a - b)) / 2n,
  [Op.Eq]: (a, b) => a === b,
  [Op.Ne]: (a, b) => a !== b,
  [Op.Lt]: (a, b) => a < b,
  [Op.Le]: (a, b) => a <= b,
  [Op.Gt]: (a, b) => a > b,
  [Op.Ge]: (a, b) => a >= b,
  [Op.ULt]: (a, b) => unsigned(a) < unsigned(b),
  [Op.ULe]: (a, b) => unsigned(a) <= unsigned(b),
  [Op.UGt]: (a, b) => unsigned(a) > unsigned(b),
  [Op.UGe]: (a, b) => unsigned(a) >= unsigned(b),
  [Op.FAdd]: (a, b) => a + b,
  [Op.FSub]: (a, b) => a - b,
  [Op.FMul]: (a, b) => a * b,
  [Op.FDiv]: (a, b) => a / b,
  [Op.FNeg]: (a) => -a,
  [Op.FEq]: (a, b) => a === b,
  [Op.FNe]: (a, b) => a !== b,
  [Op.FLt]: (a, b) => a < b,
  [Op.FLe]: (a, b) => a <= b,
  [Op.ZeroExtend]: unsigned,
  [Op.SignExtend]: (a) => a,
  [Op.Truncate]: (a) => a,
  [Op.IntToFloat]: Number,
  [Op.Bitcast]: bitsOfFloat,
  [Op.Select]: (condition, a, b) => (condition ? a : b),
};

/** Takes and gives bits. Inside, integers are BigInts and floats are numbers. */
export function interpret(func, args) {
  const decode = (value, bits) => (func.type(value) === Type.F32 ? floatOfBits(bits) : BigInt(bits));
  const values = new Map(func.params.map((param, index) => [param, decode(param, args[index])]));
  const get = (value) => (func.isConstant(value) ? decode(value, func.imm(value)) : values.get(value));
  for (let value = func.first(func.entry); ; ) {
    const op = func.op(value);
    const type = func.type(value);
    const operands = Array.from({ length: func.operandCount(value) }, (_, index) => get(func.operand(value, index)));
    const [first, second] = operands;
    if (op === Op.Return) return func.result === Type.F32 ? bitsOfFloat(first) : Number(first);
    if (op === Op.Jump || op === Op.Branch) {
      value = func.first(func.successor(func.block(value), first === 0n ? 1 : 0));
      continue;
    }
    const overflows = first === -(2n ** 31n) && second === -1n;
    if ((op === Op.Div || op === Op.Rem) && (second === 0n || overflows)) return UNDEFINED;
    const exact = MEANINGS[op](...operands);
    values.set(
      value,
      type === Type.F32 ? Math.fround(exact) : BigInt.asIntN(type === Type.I64 ? 64 : 32, BigInt(exact)),
    );
    value = func.next(value);
  }
}
