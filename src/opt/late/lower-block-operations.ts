/** Turns `Clear` and `Copy` into stores or calls to libc, so that no back end needs to know them. */

import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import type { Context } from "../pass";

/** A short `Clear` is quicker as this many stores, or fewer. */
const MOST_STORES = 16;

export function expandShortClears(func: Func, { target }: Context): void {
  const builder = new Builder(func);
  const lanes = target.vectorBytes / WORD_BYTES;
  for (const clear of func.valuesWith(Op.Clear)) {
    if (!func.isInt(func.rhs(clear))) continue;
    const words = func.imm(func.rhs(clear));
    const width = lanes > 0 && words >= lanes ? lanes : 1;
    if (words > width * MOST_STORES) continue;
    builder.before(clear);
    const zero = width > 1 ? builder.emit(Op.Splat, Type.VI32, func.int(0)) : func.int(0);
    // The last vector may overlap the one before it.
    for (let word = 0; word < words; word += width)
      builder.store(func.lhs(clear), zero, Math.min(word, words - width) * WORD_BYTES);
    func.remove(clear);
  }
}

export function lowerBlockOperations(func: Func, { target }: Context): void {
  const builder = new Builder(func);
  const sizeType = target.pointerBytes === 8 ? Type.I64 : Type.I32;
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      const op = func.op(value);
      if (op !== Op.Clear && op !== Op.Copy) continue;
      const bytes = byteCount(builder.before(value), func.operand(value, func.operandCount(value) - 1), sizeType);
      if (op === Op.Clear) builder.callExtern(Extern.Memset, [func.lhs(value), func.int(0), bytes]);
      else builder.callExtern(Extern.Memcpy, [func.lhs(value), func.rhs(value), bytes]);
      func.remove(value);
    }
  }
}

/** No array reaches 2 GiB, so the size in bytes fits an i32. */
function byteCount(builder: Builder, words: Value, sizeType: Type): Value {
  const { func } = builder;
  if (func.isInt(words)) return func.int(func.imm(words) * WORD_BYTES, sizeType);
  const bytes = builder.withInt(Op.Shl, words, Math.log2(WORD_BYTES));
  return sizeType === Type.I64 ? builder.emit(Op.ZeroExtend, Type.I64, bytes) : bytes;
}
