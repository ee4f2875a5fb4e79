/** Turns scalar locals into SSA values. SysY has no address-of, so only one-element arrays can fail the test. */

import { slotsOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { NO_USE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { promoteSlots } from "../edit/ssa";

export function promoteLocals(func: Func): void {
  const slots = slotsOf(func).filter((slot) => func.imm(slot) === 1 && isOnlyLoadedAndStored(func, slot));
  promoteSlots(func, slots);
}

function isOnlyLoadedAndStored(func: Func, slot: Value): boolean {
  for (let use = func.firstUse(slot); use !== NO_USE; use = func.nextUse(use)) {
    const user = func.user(use);
    const op = func.op(user);
    if ((op !== Op.Load && op !== Op.Store) || func.imm(user) !== 0 || func.useIndex(use) !== 0) return false;
    if (func.type(op === Op.Load ? user : func.rhs(user)) !== func.aux(slot)) return false;
  }
  return true;
}
