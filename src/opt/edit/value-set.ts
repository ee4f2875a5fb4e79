/** A hash set of instructions, in which two are equal if they have the same opcode, type, immediate and operands. */

import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { isCommutative, Op } from "../../ir/opcodes";

export class ValueSet {
  /** Each member and its hash in turn. With the hash at hand, a search seldom reads a member that does not match. */
  private table: Int32Array;
  private count = 0;
  private found = 0;

  constructor(
    private readonly func: Func,
    expectedSize = 16,
  ) {
    this.table = ints(1 << (32 - Math.clz32(Math.ceil(expectedSize * 4) - 1)));
  }

  /** The member that equals `value`; if there is none, `value` joins. */
  findOrAdd(value: Value): Value {
    if (this.count * 4 >= this.table.length) this.grow();
    const { table } = this;
    const hash = this.hash(value);
    let place = (hash << 1) & (table.length - 1);
    for (; table[place] !== NONE; place = (place + 2) & (table.length - 1)) {
      this.found = place;
      if (table[place + 1] === hash && this.areEqual(table[place] as Value, value)) return table[place] as Value;
    }
    table[place] = value;
    table[place + 1] = hash;
    this.count++;
    return value;
  }

  /** Puts `value` in the place of the member that `findOrAdd` has just found. */
  replaceFound(value: Value): void {
    this.table[this.found] = value;
  }

  areEqual(first: Value, second: Value): boolean {
    const { func } = this;
    const op = func.op(first);
    if (op !== func.op(second) || func.imm(first) !== func.imm(second) || func.type(first) !== func.type(second)) {
      return false;
    }
    if (op === Op.Phi && func.block(first) !== func.block(second)) return false;
    if (isCommutative(op) && func.lhs(first) === func.rhs(second) && func.rhs(first) === func.lhs(second)) return true;
    for (let index = func.operandCount(first) - 1; index >= 0; index--) {
      if (func.operand(first, index) !== func.operand(second, index)) return false;
    }
    return true;
  }

  /** The order of the operands does not count, so commuted twins meet. */
  private hash(value: Value): number {
    const { func } = this;
    const op = func.op(value);
    let hash = (Math.imul(op === Op.Phi ? func.block(value) : func.imm(value), 0x2c1b3c6d) + op) | 0;
    for (let index = func.operandCount(value) - 1; index >= 0; index--) {
      const mixed = Math.imul(func.operand(value, index), 0x9e3779b1);
      hash = (hash + (mixed ^ (mixed >>> 15))) | 0;
    }
    return hash ^ (hash >>> 13);
  }

  private grow(): void {
    const old = this.table;
    const table = ints(old.length * 4);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === NONE) continue;
      let place = (old[from + 1] << 1) & (table.length - 1);
      while (table[place] !== NONE) place = (place + 2) & (table.length - 1);
      table[place] = old[from];
      table[place + 1] = old[from + 1];
    }
    this.table = table;
  }
}
