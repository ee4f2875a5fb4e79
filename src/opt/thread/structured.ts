/** A builder with `if` and loops, for the code that threading writes from scratch. */

import { Builder } from "../../ir/builder";
import { type Block, NONE, type Value } from "../../ir/ids";
import { isTerminator, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";

export class Structured extends Builder {
  /** Goes on in a new block. */
  begin(): this {
    return this.atEnd(this.func.addBlock());
  }

  /** Leaves for `elsewhere` unless the condition holds. */
  require(condition: Value, elsewhere: Block): void {
    const onward = this.func.addBlock();
    this.branch(condition, onward, elsewhere);
    this.atEnd(onward);
  }

  when(condition: Value, body: () => void): void {
    const after = this.func.addBlock();
    this.require(condition, after);
    body();
    if (!isTerminator(this.func.op(this.func.last(this.block)))) this.jump(after);
    this.atEnd(after);
  }

  /**
   * Runs `body` with each number from `from` up to `to`, at least once. With `initial`, the body also gets what it
   * returned the time before. The result is what it returned last.
   */
  count(
    from: Value,
    to: Value,
    body: (counter: Value, held: Value) => Value | undefined,
    initial: Value = NONE,
  ): Value {
    const { func } = this;
    const header = func.addBlock();
    this.jump(header);
    const counter = this.atEnd(header).phi(header, Type.I32, [from]);
    const held = initial === NONE ? NONE : this.phi(header, func.type(initial), [initial]);
    const result = body(counter, held) ?? NONE;
    const next = this.withInt(Op.Add, counter, 1);
    this.require(this.binary(Op.Ge, next, to), header);
    func.addOperand(counter, next);
    if (held !== NONE) func.addOperand(held, result);
    return result;
  }
}
