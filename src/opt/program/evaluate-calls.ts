/**
 * Runs calls whose arguments are all numbers at compile time. The interpreter knows arithmetic, branches, calls and
 * read-only tables. At anything else, at a trap, or when its steps run out, the call stays as it is.
 */

import { rootOf } from "../../analysis/pointers";
import { evaluate } from "../../ir/evaluate";
import type { Func } from "../../ir/func";
import type { Edge, Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { initialBits, type Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { edgeTaken } from "../edit/flow";

const STEPS_PER_CALL = 1500;
const STEPS_IN_ALL = 6000;
/** A call costs as many steps as its callee has values, over this. That also bounds the depth of recursion. */
const VALUES_PER_STEP = 8;
const STEPS_TO_CALL = 4;

export function evaluateCalls(module: Module): void {
  if (module.functions.length === 1) return;
  let steps = STEPS_IN_ALL;
  for (const func of module.functions) {
    for (const call of func.valuesWith(Op.Call)) {
      if (steps <= 0 || func.type(call) === Type.Void) continue;
      const args = constantArguments(func, call);
      if (args === undefined) continue;
      const interpreter = new Interpreter();
      const bits = interpreter.call(func.callee(call), args);
      steps -= STEPS_PER_CALL - interpreter.steps;
      if (bits !== undefined) func.replace(call, func.fromBits(func.type(call), bits));
    }
  }
}

function constantArguments(func: Func, call: Value): number[] | undefined {
  const args: number[] = [];
  for (let index = 0; index < func.operandCount(call); index++) {
    const argument = func.operand(call, index);
    if (func.op(argument) !== Op.Int && func.op(argument) !== Op.Float) return undefined;
    args.push(func.imm(argument));
  }
  return args;
}

/** The values of one running call, as bits. An address is held as its byte offset in its global. */
class Activation {
  readonly bits: Int32Array;

  constructor(readonly func: Func) {
    this.bits = ints(func.valueLimit);
  }

  read(value: Value): number {
    const op = this.func.op(value);
    return op === Op.Int || op === Op.Float ? this.func.imm(value) : this.bits[value];
  }

  /** Sets the phis of the edge's target, all at once, and gives the instruction after them. */
  follow(edge: Edge): Value {
    const { func } = this;
    const phis = func.phis(func.target(edge));
    const inputs = phis.map((phi) => this.read(func.phiInput(phi, edge)));
    for (let at = 0; at < phis.length; at++) this.bits[phis[at]] = inputs[at];
    return func.firstAfterPhis(func.target(edge));
  }

  load(load: Value): number | undefined {
    const { func } = this;
    const root = rootOf(func, func.lhs(load));
    if (func.op(root) !== Op.Global) return undefined;
    const global = func.module.global(func.imm(root));
    const word = (this.read(func.lhs(load)) + func.imm(load)) / WORD_BYTES;
    return global.readOnly && word >= 0 && word < global.words ? initialBits(global, word) : undefined;
  }
}

class Interpreter {
  steps = STEPS_PER_CALL;

  /** The bits of the result, or undefined if the call cannot be run here. */
  call(func: Func, args: readonly number[]): number | undefined {
    this.steps -= STEPS_TO_CALL + Math.min(STEPS_PER_CALL, func.valueLimit / VALUES_PER_STEP);
    if (this.steps <= 0) return undefined;
    const activation = new Activation(func);
    for (let index = 0; index < args.length; index++) activation.bits[func.params[index]] = args[index];
    for (let value = func.first(func.entry); this.steps-- > 0; ) {
      const op = func.op(value);
      const first = func.operandCount(value) > 0 ? activation.read(func.lhs(value)) : 0;
      if (op === Op.Return) return first;
      if (op >= Op.Jump) {
        const block = func.block(value);
        value = activation.follow(op === Op.Jump ? func.outgoing(block, 0) : edgeTaken(func, block, first));
        continue;
      }
      const bits = this.compute(activation, value, first);
      if (bits === undefined) return undefined;
      activation.bits[value] = bits;
      value = func.next(value);
    }
    return undefined;
  }

  private compute(activation: Activation, value: Value, first: number): number | undefined {
    const { func } = activation;
    const count = func.operandCount(value);
    const second = count > 1 ? activation.read(func.rhs(value)) : 0;
    switch (func.op(value)) {
      case Op.Select:
        return first !== 0 ? second : activation.read(func.operand(value, 2));
      case Op.Index:
        return first + second * func.imm(value);
      case Op.Load:
        return activation.load(value);
      case Op.Call: {
        const args = Array.from({ length: count }, (_, index) => activation.read(func.operand(value, index)));
        return this.call(func.callee(value), args);
      }
      default:
        return evaluate(func.op(value), first, second);
    }
  }
}
