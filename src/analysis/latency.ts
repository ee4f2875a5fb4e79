/** About how many cycles pass between an instruction's operands and its result, on any of the targets. */

import type { Func } from "../ir/func";
import type { Value } from "../ir/ids";
import { Dividend, Op } from "../ir/opcodes";

export function latencyOf(func: Func, value: Value): number {
  const op = func.op(value);
  if (op === Op.Rem && (func.imm(value) & Dividend.Small) !== 0) return 2;
  if (op === Op.Div || op === Op.Rem || op === Op.FDiv) return 8;
  if (op === Op.Phi || op === Op.Index) return 0;
  return op === Op.Mul || op === Op.Load || (op >= Op.FAdd && op <= Op.FMul) ? 3 : 1;
}
