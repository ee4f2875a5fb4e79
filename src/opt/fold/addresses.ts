/**
 * Rules for addresses. Constant subscripts move outward and end up in the offset of the load or store, so that
 * `a[i]` and `a[i + 1]` share one address and are plainly distinct.
 */

import type { Builder } from "../../ir/builder";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { isWithInt, rightInt } from "./match";

/** Offsets and strides stay below this many bytes, so that sums of a few of them fit 32 bits. */
const OFFSET_LIMIT = 2 ** 29;

export function foldIndex(builder: Builder, base: Value, index: Value, stride: number): Value {
  const { func } = builder;
  if (func.isInt(index)) {
    const nested = isWithInt(func, base, Op.Index);
    const bytes = func.imm(index) * stride + (nested ? rightInt(func, base) * func.imm(base) : 0);
    if (bytes === 0) return nested ? func.lhs(base) : base;
    const isNormal = !nested && stride === WORD_BYTES;
    if (isNormal || Math.abs(bytes) >= OFFSET_LIMIT || bytes % WORD_BYTES !== 0) return NONE;
    // &p[a][b]  =>  &p[words]
    return builder.index(nested ? func.lhs(base) : base, func.int(bytes / WORD_BYTES), WORD_BYTES);
  }
  // &p[a][x]  =>  &p[x][a]
  if (isWithInt(func, base, Op.Index)) {
    return builder.index(builder.index(func.lhs(base), index, stride), func.rhs(base), func.imm(base));
  }
  if (func.type(index) !== Type.I32) return NONE;
  // &p[x + a]  =>  &p[x][a]. If x + a wrapped, the address would lie gigabytes outside any array.
  if (isWithInt(func, index, Op.Add) && Math.abs(rightInt(func, index) * stride) < OFFSET_LIMIT) {
    return builder.index(builder.index(base, func.lhs(index), stride), func.rhs(index), stride);
  }
  return NONE;
}

/** An access at &p[a]  =>  an access at p with a larger offset. */
export function foldAccess(
  builder: Builder,
  op: Op,
  type: Type,
  address: Value,
  second: Value,
  third: Value,
  offset: number,
): Value {
  const { func } = builder;
  if (!isWithInt(func, address, Op.Index)) return NONE;
  const bytes = offset + rightInt(func, address) * func.imm(address);
  return Math.abs(bytes) < OFFSET_LIMIT ? builder.emit(op, type, func.lhs(address), second, third, bytes) : NONE;
}
