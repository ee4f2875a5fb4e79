/** Checks every invariant of the IR, and throws on the first that is broken. */

import type { Func } from "../ir/func";
import { type Block, NO_BLOCK, NO_USE, NONE, type Value } from "../ir/ids";
import { ints } from "../ir/memory";
import type { Module } from "../ir/module";
import { isTerminator, Op, takesOperandCount } from "../ir/opcodes";
import { FunctionPrinter } from "../ir/printer";
import { isWellTyped } from "../ir/typing";
import { type Dominators, dominatorsOf } from "./dominators";

export function verifyModule(module: Module): void {
  for (const func of module.functions) verifyFunction(func);
}

export function verifyFunction(func: Func): void {
  new Verifier(func).run();
}

class Verifier {
  private readonly dominators: Dominators;
  /** Each instruction's place in its block. */
  private readonly places: Int32Array;
  /** Operands that name each value, less the entries of its use list. */
  private readonly unlisted: Int32Array;

  constructor(private readonly func: Func) {
    this.dominators = dominatorsOf(func);
    this.places = ints(func.valueLimit);
    this.unlisted = ints(func.valueLimit);
  }

  run(): void {
    const func = this.func;
    if (func.predecessorCount(func.entry) > 0) this.fail(func.entry, NONE, "an edge leads to the entry");
    for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) this.checkBlock(block);
    for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
      for (let value = func.first(block); value !== NONE; value = func.next(value)) this.checkInstruction(block, value);
    }
    for (let value = 1 as Value; value < func.valueLimit; value++) {
      for (let use = func.firstUse(value); use !== NO_USE; use = func.nextUse(use)) this.unlisted[value]--;
      if (this.unlisted[value] !== 0) this.fail(func.block(value), value, "its use list is wrong");
    }
  }

  private checkBlock(block: Block): void {
    const func = this.func;
    const { flow } = this.dominators;
    if (!flow.isReachable(block)) this.fail(block, NONE, "the block is unreachable");
    const terminator = func.op(func.last(block));
    if (!isTerminator(terminator)) this.fail(block, NONE, "the block has no terminator");
    const edges = func.successorCount(block);
    const wanted = terminator === Op.Return ? 0 : terminator === Op.Jump ? 1 : 2;
    if (terminator === Op.Switch ? edges < wanted : edges !== wanted) this.fail(block, NONE, "wrong number of edges");
    for (let index = 0; index < func.predecessorCount(block); index++) {
      const edge = func.incoming(block, index);
      const from = func.source(edge);
      if (func.target(edge) !== block || func.edgeIndex(edge) !== index || func.isRemoved(from)) {
        this.fail(block, NONE, "an incoming edge is stale");
      }
      if (flow.rank(from) >= flow.rank(block) && !this.dominators.dominates(block, from)) {
        this.fail(block, NONE, "a loop has a second entry");
      }
    }
    let place = 0;
    for (let value = func.first(block); value !== NONE; value = func.next(value)) this.places[value] = place++;
  }

  private checkInstruction(block: Block, value: Value): void {
    const func = this.func;
    const op = func.op(value);
    const count = func.operandCount(value);
    if (func.block(value) !== block) this.fail(block, value, "it records another block");
    if (isTerminator(op) && value !== func.last(block)) this.fail(block, value, "a terminator in mid-block");
    if (op === Op.Slot && block !== func.entry) this.fail(block, value, "a slot outside the entry block");
    if (op === Op.Index && func.imm(value) <= 0) this.fail(block, value, "the stride is not positive");
    if (op === Op.Phi) {
      const previous = func.previous(value);
      if (previous !== NONE && func.op(previous) !== Op.Phi) this.fail(block, value, "a phi in mid-block");
      if (count !== func.predecessorCount(block)) this.fail(block, value, "not one input per edge");
    }
    for (let index = 0; index < count; index++) {
      this.unlisted[func.operand(value, index)]++;
      if (!this.isAvailable(value, index)) this.fail(block, value, `operand ${index} is not available here`);
    }
    if (!takesOperandCount(op, count) || !isWellTyped(func, value)) this.fail(block, value, "wrong operands or type");
  }

  private isAvailable(user: Value, index: number): boolean {
    const func = this.func;
    const operand = func.operand(user, index);
    const home = func.block(operand);
    if (func.op(operand) === Op.Param) return func.params[func.imm(operand)] === operand;
    if (home === NO_BLOCK) return func.isConstant(operand);
    const block = func.block(user);
    if (func.op(user) === Op.Phi) return this.dominators.dominates(home, func.predecessor(block, index));
    return home === block ? this.places[operand] < this.places[user] : this.dominators.dominates(home, block);
  }

  private fail(block: Block, value: Value, problem: string): never {
    const printer = new FunctionPrinter(this.func);
    const instruction = value === NONE ? "" : `, '${printer.instruction(value)}'`;
    throw new Error(`invalid IR in @${this.func.name}, ${printer.label(block)}${instruction}: ${problem}`);
  }
}
