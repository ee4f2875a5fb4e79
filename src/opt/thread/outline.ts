/** Moves a counted loop into a task, and calls that in its place. */

import { type CountedLoop, entryEdge, initialOf, stepOf } from "../../analysis/inductions";
import { wordsOf } from "../../analysis/pointers";
import { Builder } from "../../ir/builder";
import type { Func } from "../../ir/func";
import { type Block, NO_POSITION, NO_USE, NONE, type Value } from "../../ir/ids";
import { Hint, negated, Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { Copier } from "../edit/copier";
import { reopen, splitEdge } from "../edit/flow";
import { promoteSlots } from "../edit/ssa";
import { Folder } from "../fold/folder";
import { hasUse } from "../loop/counted";
import { simplifyFlow } from "../scalar/simplify-cfg";
import type { Carried } from "./carried";
import { MODULUS_BITS, type Plan } from "./plan";
import { Merge, type Result, type Task } from "./task";

/** Code in a loop's preheader that says how it is to run. */
export interface Decision {
  /** The argument of that name, and the instructions that compute it. They move to the call. */
  readonly trips: Value;
  readonly instructions: readonly Value[];
  /** If set, the task is a copy, and the loop runs in place unless this holds. */
  readonly isLong: Value;
}

export function outline(caller: Func, plan: Plan, decision: Decision): Task {
  return new Outliner(caller, plan).run(decision);
}

class Outliner {
  private readonly func: Func;
  private readonly counted: CountedLoop;
  private readonly blocks: readonly Block[];
  private readonly copier: Copier;
  /** In the task. */
  private readonly inside: Folder;
  /** In the caller. */
  private readonly outside: Builder;
  private readonly args: Value[] = [];
  private readonly captured = new Set<Value>();

  constructor(
    private readonly caller: Func,
    private readonly plan: Plan,
  ) {
    const { module } = caller;
    this.counted = plan.counted;
    this.blocks = plan.counted.loop.blocks();
    const position = caller.blockPosition(this.blocks[0]);
    this.func = module.addFunction(`${caller.name}.task.${module.functionLimit}`, Type.I32, position);
    this.copier = new Copier(caller, this.func);
    this.inside = this.copier.builder.atEnd(this.func.addBlock());
    this.outside = new Builder(caller);
    this.inside.position = position;
  }

  run({ trips, instructions, isLong }: Decision): Task {
    const { caller, func, plan, outside } = this;
    const { loop } = this.counted;
    const leaving = plan.carried.filter(
      ({ phi, merge }) => merge === Merge.IfBetter || hasUse(caller, loop, phi, false),
    );
    const start = splitEdge(caller, entryEdge(caller, loop));
    const site = caller.addBlock();
    for (const each of instructions) caller.place(each, site, NONE);
    outside.before(caller.last(start)).atEnd(site);
    const words = leaving.length + leaving.filter(({ merge }) => merge === Merge.Modular).length;
    const record = words > 0 ? outside.slot(Type.I32, words) : caller.int(0, Type.Ptr);
    const [skipped, dropped, , ownRecord] = [caller.int(0), caller.int(0), trips, record].map((each) =>
      this.pass(each),
    );

    const firstWatcher = caller.valueLimit as Value;
    const watched = this.watchTerms();
    const pastWatchers = caller.valueLimit;
    this.copyLoop(skipped, dropped);
    for (let each = firstWatcher; each < pastWatchers; each++) if (!caller.isConstant(each)) caller.remove(each);
    const { results, places } = this.writeRecord(leaving, ownRecord);
    this.finishTask(watched);
    outside.call(func, this.args);
    const finals = leaving.map(({ phi }, at) => {
      const word = outside.load(results[places[at]].type, record, places[at] * WORD_BYTES);
      return caller.type(phi) === Type.I1 ? outside.withInt(Op.Ne, word, 0) : word;
    });
    this.replaceLoop(start, isLong, leaving, finals);

    const scratch = plan.scratch.map((root) => ({
      param: this.copier.map(root),
      words: wordsOf(caller, root),
      isTally: plan.tallies.includes(root),
    }));
    return { func, caller, results, scratch, isColumnwise: plan.isColumnwise };
  }

  private pass(argument: Value): Value {
    this.args.push(argument);
    return this.func.addParam(this.caller.type(argument));
  }

  /**
   * Makes a value from ahead of the loop available in the task. Addresses and offsets are computed again there, so that
   * later passes still see which array a pointer is in and how two subscripts relate.
   */
  private capture(value: Value): Value {
    const { caller, copier } = this;
    if (this.captured.has(value)) return copier.map(value);
    this.captured.add(value);
    const op = caller.op(value);
    if (op === Op.Index || (op === Op.Add && caller.isInt(caller.rhs(value)))) {
      this.capture(caller.lhs(value));
      this.capture(caller.rhs(value));
      copier.copyInstruction(value);
    } else if (caller.type(value) === Type.I1 && !caller.isConstant(value)) {
      copier.bind(value, this.inside.withInt(Op.Ne, this.pass(this.outside.emit(Op.ZeroExtend, Type.I32, value)), 0));
    } else if (!caller.isConstant(value) || this.plan.scratch.includes(value)) {
      copier.bind(value, this.pass(value));
    }
    return copier.map(value);
  }

  private captureOperands(): void {
    const { caller } = this;
    const { loop } = this.counted;
    for (const block of this.blocks) {
      for (let value = caller.first(block); value !== NONE; value = caller.next(value)) {
        for (let index = 0; index < caller.operandCount(value); index++) {
          const operand = caller.operand(value, index);
          if (!loop.contains(caller.block(operand))) this.capture(operand);
        }
      }
    }
  }

  /** Leaves `inside` after the copy. */
  private copyLoop(skipped: Value, dropped: Value): void {
    const { caller, func, copier, inside } = this;
    const { loop, counter, test, step, limit } = this.counted;
    this.captureOperands();
    const inputs = caller.phis(loop.header).map((phi) => this.startOf(phi, skipped));
    const ownLimit = inside.binary(Op.Sub, copier.map(limit), inside.binary(Op.Mul, dropped, copier.map(step)));
    const { entry: header, departures } = copier.copyLoop(this.blocks, inside.block, inputs);

    const branch = func.last(header);
    const condition = func.lhs(branch);
    const staysIfTrue = caller.outgoing(loop.header, 0) === this.counted.onward;
    const builder = new Builder(func).before(branch);
    func.replace(condition, builder.binary(staysIfTrue ? test : negated(test), copier.map(counter), ownLimit));
    inside.atEnd(departures[0].from);
  }

  /** What a phi starts with in a chunk. Only the first chunk of a sum includes its initial value. */
  private startOf(phi: Value, skipped: Value): Value {
    const { caller, copier, inside } = this;
    const { loop } = this.counted;
    const initial = copier.map(initialOf(caller, loop, phi));
    const step = stepOf(caller, loop, phi);
    if (step !== NONE) return inside.binary(Op.Add, initial, inside.binary(Op.Mul, skipped, copier.map(step)));
    const isSum = this.plan.carried.some((each) => each.phi === phi && each.op === Op.Add);
    return isSum ? inside.select(inside.withInt(Op.Eq, skipped, 0), initial, this.func.int(0)) : initial;
  }

  /** `places` tells which word each of `leaving` went to. */
  private writeRecord(leaving: readonly Carried[], record: Value): { results: Result[]; places: number[] } {
    const { func, copier, inside } = this;
    const results: Result[] = [];
    const write = (value: Value, merge: Merge, op: Op, leader: number): void => {
      const word = func.type(value) === Type.I1 ? inside.emit(Op.ZeroExtend, Type.I32, value) : value;
      inside.store(record, word, results.length * WORD_BYTES);
      results.push({ type: func.type(word), merge, op, leader });
    };
    const places: number[] = [];
    for (let at = 0, place = 0; at < leaving.length; at++) {
      places.push(place);
      place += leaving[at].merge === Merge.Modular ? 2 : 1;
    }
    for (const { phi, merge, op, partner } of leaving) {
      write(copier.map(phi), merge, op, places[leaving.findIndex((each) => each.phi === partner)] ?? 0);
      if (merge === Merge.Modular) write(copier.map(partner), Merge.Last, Op.Dead, 0);
    }
    return { results, places };
  }

  /** The task returns other than 0 if some term of a modular sum was negative or too large. */
  private finishTask(watched: Value): void {
    const { func, inside } = this;
    if (watched === NONE) {
      inside.return(func.int(0));
    } else {
      inside.return(inside.withInt(Op.Shr, inside.load(Type.I32, watched), MODULUS_BITS));
      promoteSlots(func, [watched]);
    }
    simplifyFlow(func);
  }

  /** Adds code to the loop, for the copy alone, that collects the bits of the doubtful terms in the returned slot. */
  private watchTerms(): Value {
    const { caller, plan } = this;
    if (plan.doubtful.length === 0) return NONE;
    const builder = new Folder(caller);
    const standIn = caller.create(Op.Slot, Type.Ptr, 0, 1, NO_POSITION);
    for (const { remainder, sum } of plan.doubtful) {
      const term = builder.before(remainder).binary(Op.Sub, caller.lhs(remainder), sum);
      builder.store(standIn, builder.binary(Op.Or, builder.load(Type.I32, standIn), term));
    }
    const slot = this.inside.slot(Type.I32, 1);
    this.captured.add(standIn);
    this.copier.bind(standIn, slot);
    return slot;
  }

  /** `start` is the preheader, and `outside` stands after the call. */
  private replaceLoop(start: Block, isLong: Value, leaving: readonly Carried[], finals: readonly Value[]): void {
    const { caller, outside } = this;
    const { loop, exit } = this.counted;
    const site = outside.block;
    const join = splitEdge(caller, exit);
    outside.jump(join);
    for (const [at, { phi }] of leaving.entries()) {
      const final = isLong !== NONE ? outside.phi(join, caller.type(phi), [phi, finals[at]]) : finals[at];
      for (let use = caller.firstUse(phi), next = use; use !== NO_USE; use = next) {
        next = caller.nextUse(use);
        if (caller.user(use) !== final && !loop.contains(caller.block(caller.user(use)))) caller.setUse(use, final);
      }
    }
    if (isLong !== NONE) {
      const preheader = splitEdge(caller, caller.outgoing(start, 0));
      reopen(outside, start).branch(isLong, site, preheader, Hint.Unlikely);
    } else {
      reopen(outside, start).jump(site);
      for (const block of this.blocks) caller.removeBlock(block);
    }
  }
}
