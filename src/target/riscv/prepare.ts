/** Edits to the IR that come before selection. */

import { frequenciesOf } from "../../analysis/frequency";
import { Builder } from "../../ir/builder";
import { Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NO_USE, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { lowPart } from "./operands";

/** How many users of a value are looked at. */
const USERS_CONSIDERED = 48;
/** A result gets a register of its own if it is wanted this many times for each time it is computed. */
const WORTH_SHARING = 1.4;

/**
 * An access can neither scale an index nor add more than 12 bits. So a[i] and b[i] would each shift i, p[1000] and
 * p[1001] would each add 4096 to p, and a loop would redo either for an invariant. This does such work once, where its
 * input is defined.
 */
export class AddressSharing {
  private readonly builder: Builder;

  /** `wordType` is the integer as wide as a pointer. */
  constructor(
    private readonly func: Func,
    private readonly wordType: Type,
  ) {
    this.builder = new Builder(func);
  }

  run(): void {
    const { func } = this;
    for (let value = 1 as Value, limit = func.valueLimit; value < limit; value++) {
      const work = this.workOf(value);
      if (work === 0 || func.block(value) === NO_BLOCK) continue;
      if (func.op(value) === Op.Index) this.shareScaling(func.rhs(value), work);
      else this.shareOffset(func.lhs(value), work);
    }
  }

  /** The stride that an `Index` must multiply by, or what an access must add to its base; 0 if there is no such work. */
  private workOf(value: Value): number {
    const { func } = this;
    const op = func.op(value);
    if (op === Op.Index) return func.imm(value) === 1 || func.isInt(func.rhs(value)) ? 0 : func.imm(value);
    return op === Op.Load || op === Op.Store ? func.imm(value) - lowPart(func.imm(value)) : 0;
  }

  private shareScaling(index: Value, stride: number): void {
    const { builder, func, wordType } = this;
    const peers = this.peersWorthServing(index, 1, stride);
    if (peers === undefined) return;
    const wide = func.type(index) === wordType ? index : builder.emit(Op.SignExtend, wordType, index);
    const bytes = builder.withInt(Op.Mul, wide, stride);
    for (const peer of peers) {
      func.setOperand(peer, 1, bytes);
      func.setImm(peer, 1);
    }
  }

  private shareOffset(base: Value, offset: number): void {
    const { builder, func } = this;
    // An access reaches any part of a global or a slot without its address.
    const peers =
      func.op(base) === Op.Global || func.op(base) === Op.Slot ? undefined : this.peersWorthServing(base, 0, offset);
    if (peers === undefined) return;
    const nearer = builder.index(base, func.int(offset), 1);
    for (const peer of peers) {
      func.setOperand(peer, 0, nearer);
      func.setImm(peer, func.imm(peer) - offset);
    }
  }

  /** Those that do `work` on `input` as their operand `position`, if sharing it pays. The builder is then ready to. */
  private peersWorthServing(input: Value, position: number, work: number): Value[] | undefined {
    const { func } = this;
    const op = func.op(input);
    const home = op === Op.Param ? func.entry : func.block(input);
    let use = func.firstUse(input);
    if (home === NO_BLOCK || (func.hasOneUse(input) && func.block(func.user(use)) === home)) return undefined;
    const frequencies = frequenciesOf(func);
    const peers: Value[] = [];
    let wanted = 0;
    for (let left = USERS_CONSIDERED; left > 0 && use !== NO_USE; left--, use = func.nextUse(use)) {
      const user = func.user(use);
      const isAlike = (func.op(user) === Op.Index) === (position === 1) && func.useIndex(use) === position;
      if (!isAlike || this.workOf(user) !== work) continue;
      peers.push(user);
      wanted += frequencies.of(func.block(user));
    }
    if (wanted < WORTH_SHARING * frequencies.of(home)) return undefined;
    this.builder.before(op === Op.Param || op === Op.Phi ? func.firstAfterPhis(home) : func.next(input));
    return peers;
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
