/** Edits to the IR that come before selection. */

import { frequenciesOf } from "../../analysis/frequency";
import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";

/** How many users of an index are looked at. */
const USERS_CONSIDERED = 24;
/** A scaled index gets a register of its own if it is wanted this many times for each time it is computed. */
const WORTH_SHARING = 1.4;

function isScaling(func: Func, value: Value): boolean {
  return func.op(value) === Op.Index && func.imm(value) !== 1 && !func.isInt(func.rhs(value));
}

/** The instructions that scale the same index by the same stride as `address`. */
function peersOf(func: Func, address: Value): Value[] {
  const index = func.rhs(address);
  const peers: Value[] = [];
  let use = func.firstUse(index);
  for (let left = USERS_CONSIDERED; left > 0 && use !== NO_USE; left--, use = func.nextUse(use)) {
    const user = func.user(use);
    if (func.op(user) === Op.Index && func.imm(user) === func.imm(address)) peers.push(user);
  }
  return peers;
}

/**
 * No instruction scales an index, so a[i] and b[i] would each shift i, and a loop would shift an invariant again and
 * again. This does it once, where the index is defined. `type` is the integer as wide as a pointer.
 */
export function shareScaling(func: Func, type: Type): void {
  const frequencies = frequenciesOf(func);
  const builder = new Builder(func);
  for (let value = 1 as Value, limit = func.valueLimit; value < limit; value++) {
    if (!isScaling(func, value) || func.block(value) === NO_BLOCK) continue;
    const index = func.rhs(value);
    const op = func.op(index);
    if (func.hasOneUse(index) && func.block(index) === func.block(value)) continue;
    const home = op === Op.Param ? func.entry : func.block(index);
    const peers = peersOf(func, value);
    let wanted = 0;
    for (const peer of peers) wanted += frequencies.of(func.block(peer));
    if (wanted < WORTH_SHARING * frequencies.of(home)) continue;
    builder.before(op === Op.Param || op === Op.Phi ? func.firstAfterPhis(home) : func.next(index));
    const wide = func.type(index) === type ? index : builder.emit(Op.SignExtend, type, index);
    const bytes = builder.withInt(Op.Mul, wide, func.imm(value));
    for (const peer of peers) {
      func.setOperand(peer, 1, bytes);
      func.setImm(peer, 1);
    }
  }
}

/**
 * ilp32 passes a double as two words, the first at an even place among the arguments. Each becomes an i32
 * `FloatToDouble` whose `imm` is 0 for the lower word and 1 for the upper.
 */
export function splitDoubles(func: Func): void {
  const builder = new Builder(func);
  for (let call = 1 as Value, limit = func.valueLimit; call < limit; call++) {
    if (func.op(call) !== Op.CallExtern || func.imm(call) !== Extern.PutF || func.block(call) === NO_BLOCK) continue;
    const words: Value[] = [];
    builder.before(call);
    for (let index = 0; index < func.operandCount(call); index++) {
      const argument = func.operand(call, index);
      if (func.type(argument) !== Type.F64) words.push(argument);
      else {
        if (words.length % 2 === 1) words.push(func.int(0));
        for (const half of [0, 1])
          words.push(builder.emit(Op.FloatToDouble, Type.I32, func.lhs(argument), NONE, NONE, half));
      }
    }
    func.truncateOperands(call, 0);
    for (const word of words) func.addOperand(call, word);
  }
}
