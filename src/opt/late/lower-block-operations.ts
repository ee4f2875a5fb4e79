/** Turns `Clear` and `Copy` into calls to libc, so that no back end needs to know them. */

import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import type { Context } from "../pass";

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
