/**
 * Threading. Each nest's outermost counted loop with independent iterations becomes a task, if it can ever do enough
 * work. Ahead of it go the checks that its proof needs and an estimate of its work; they decide whether it is split.
 */

import { CallGraph } from "../../analysis/call-graph";
import { Obstacle } from "../../analysis/dependences";
import { analyzeEffects } from "../../analysis/effects";
import { asCounted, type CountedLoop, preheaderOf } from "../../analysis/inductions";
import { type Loop, loopsOf } from "../../analysis/loops";
import { wordsOf } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { NO_POSITION, NONE, type Value } from "../../ir/ids";
import type { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Mark, normalLoops, TALLEST_NEST } from "../edit/loop-form";
import { emitTripCount } from "../edit/trip-counts";
import { Folder } from "../fold/folder";
import { type Context, remarkObstacle } from "../pass";
import { type Decision, outline } from "./outline";
import { splitAtPivot } from "./pivot";
import { emitConditions, type Plan, planLoop } from "./plan";
import { pendingTasks, type Task } from "./task";
import { isForeseeable, Work } from "./work";

/** The work that pays for handing a loop to threads that are awake: a few microseconds, once it is vectorized. */
const LEAST_SPLIT = 80_000;
/** The work in a whole run that pays for the compile time and for starting the pool. */
const LEAST_TOTAL = 16_000_000;
/** A loop that starts no more often than this loses little by a wrong guess. */
const RARE_RUNS = 100;
/** The trip counts assumed of inner loops that give no clue. */
const GUESS = 2;
const RARE_GUESS = 100_000;
/** The work that each word of a tally adds to a job. */
const TALLY_WORD = 2_000;
/** Low enough for tests to reach both copies of a loop that stays in place. */
const EAGER_SPAN = 6;
const MOST_TASKS = 64;

export function threadLoops(module: Module, context: Context): void {
  if (module.functions.every((func) => loopsOf(func).outermost.length === 0)) return;
  const tasks = new Threader(module, context).run();
  if (tasks.length === 0) return;
  pendingTasks.set(module, tasks);
  analyzeEffects(module);
}

interface Choice {
  readonly plan: Plan;
  readonly isRare: boolean;
  /** The loop is too light to bear a call when it is short, so the task is a copy. */
  readonly staysInPlace: boolean;
}

class Threader {
  private readonly graph: CallGraph;
  private readonly work: Work;
  /** The most times that each function is called from outside threaded loops. */
  private readonly calls: number[];
  private room = MOST_TASKS;

  constructor(
    module: Module,
    private readonly context: Context,
  ) {
    this.graph = new CallGraph(module);
    this.work = new Work(this.graph);
    this.calls = new Array(module.functionLimit).fill(0);
  }

  /** All is decided before any loop moves, callers first, because the call graph describes the program as it was. */
  run(): Task[] {
    const sites: { func: Func; plan: Plan; decision: Decision }[] = [];
    for (const group of this.graph.groups.toReversed()) {
      const isCalled = group.some((func) => this.calls[func.id] > 0 || this.graph.hasUnknownCallers(func));
      for (const func of group) {
        if (this.graph.isRecursive(func)) this.calls[func.id] = isCalled ? Number.POSITIVE_INFINITY : 0;
        else if (this.graph.hasUnknownCallers(func)) this.calls[func.id]++;
      }
      for (const func of group) {
        const choices = this.chooseLoops(func);
        this.countCalls(func, choices);
        for (const choice of choices)
          sites.push({ func, plan: choice.plan, decision: this.emitDecision(func, choice) });
      }
    }
    // Later loops go first: a plan names the values of earlier loops, which outlining replaces.
    return sites.toReversed().map(({ func, plan, decision }) => outline(func, plan, decision));
  }

  private chooseLoops(func: Func, mayPivot = true): Choice[] {
    if (loopsOf(func).outermost.length === 0) return [];
    normalLoops(func);
    const choices: Choice[] = [];
    const refusals: [Loop, Obstacle][] = [];
    const pending = loopsOf(func).outermost.toReversed();
    for (let loop = pending.pop(); loop !== undefined; loop = pending.pop()) {
      if ((func.marks(loop.header) & (Mark.Remainder | Mark.Widened)) !== 0) continue;
      const choice =
        choices.length < this.room ? this.consider(func, loop) : new Obstacle("too many loops are threaded");
      if (choice instanceof Obstacle) {
        refusals.push([loop, choice]);
        for (const inner of loop.children.toReversed()) pending.push(inner);
      } else choices.push(choice);
    }

    const pivoted = mayPivot ? choices.filter(({ plan }) => plan.pivot !== NONE) : [];
    for (const { plan } of pivoted.toReversed()) splitAtPivot(func, plan.counted, plan.pivot);
    if (pivoted.length > 0) return this.chooseLoops(func, false);

    this.room -= choices.length;
    for (const [loop, obstacle] of refusals) {
      if (func.blockPosition(loop.header) !== NO_POSITION)
        remarkObstacle(this.context, func, loop, "not threaded", obstacle);
    }
    for (const { plan } of choices) this.context.remark?.(func.blockPosition(plan.counted.loop.header), "threaded");
    return choices;
  }

  private consider(func: Func, loop: Loop): Choice | Obstacle {
    if (loop.height > TALLEST_NEST) return new Obstacle("its nest is too deep");
    const counted = asCounted(func, loop);
    if (counted === undefined) return new Obstacle("its trip count is not known when it starts");
    const runs = this.runsInside(func, loop.parent);
    const isRare = runs <= RARE_RUNS;
    const plan = (this.context.eager ? undefined : this.doubtWorth(func, counted, runs)) ?? planLoop(func, counted);
    return plan instanceof Obstacle ? plan : { plan, isRare, staysInPlace: !isRare && this.work.isFlat(func, loop) };
  }

  /** Why a loop that starts up to `runs` times would not repay threading, if it would not. */
  private doubtWorth(func: Func, { loop, initial, limit }: CountedLoop, runs: number): Obstacle | undefined {
    const { work } = this;
    if (runs === 0) return new Obstacle("it only runs inside a threaded loop");
    const most = work.most(func, loop);
    if (most < LEAST_SPLIT || runs * most < LEAST_TOTAL) return new Obstacle("it has too little work");
    if (runs <= RARE_RUNS || !work.isFlat(func, loop)) return undefined;
    // Divide and conquer mostly meets small pieces, and so does a walk over a part of an array that data picks.
    const { parent } = loop;
    const isSteady = parent === undefined || [initial, limit].every((bound) => isForeseeable(func, parent, bound, 0));
    const isShort = this.graph.isRecursive(func) || (!isSteady && Number.isFinite(most));
    return isShort ? new Obstacle("it is likely to be short") : undefined;
  }

  /** The most times that a loop's body runs in the whole program, or without a loop, the function's. */
  private runsInside(func: Func, innermost: Loop | undefined): number {
    if (innermost !== undefined && innermost.depth > TALLEST_NEST) return Number.POSITIVE_INFINITY;
    let runs = this.calls[func.id];
    for (let loop = innermost; loop !== undefined && runs > 0; loop = loop.parent)
      runs *= this.work.mostTrips(func, loop);
    return runs;
  }

  private countCalls(func: Func, choices: readonly Choice[]): void {
    for (const call of this.graph.callsIn(func)) {
      const block = func.block(call);
      if (choices.some(({ plan }) => plan.counted.loop.contains(block))) continue;
      this.calls[func.imm(call)] += this.runsInside(func, loopsOf(func).loopOf(block));
    }
  }

  private emitDecision(func: Func, { plan, isRare, staysInPlace }: Choice): Decision {
    const { counted } = plan;
    const { eager } = this.context;
    const end = func.last(preheaderOf(func, counted.loop));
    const folder = new Folder(func).before(end);
    const each = this.work.emitIteration(folder, counted.loop, isRare ? RARE_GUESS : GUESS);
    const least = eager ? 0 : plan.tallies.reduce((sum, root) => sum + TALLY_WORD * wordsOf(func, root), LEAST_SPLIT);
    // A flat loop's iterations cost a known amount.
    const isLong = staysInPlace ? emitIsLong(folder, counted, eager ? EAGER_SPAN : least / func.floatOf(each)) : NONE;

    const before = func.previous(end);
    const trips = emitTripCount(folder, counted);
    const all = folder.binary(Op.FMul, folder.emit(Op.IntToFloat, Type.F32, trips), each);
    const pays = eager ? func.bool(true) : folder.binary(Op.FLe, func.float(least), all);
    const splits = folder.binary(Op.And, emitConditions(folder, plan, trips, this.context.target), pays);
    const decided = folder.select(splits, trips, func.int(0));
    const instructions: Value[] = [];
    for (let value = func.previous(end); value !== before; value = func.previous(value)) instructions.push(value);
    return { trips: decided, instructions: instructions.reverse(), isLong };
  }
}

/** A quick test that the counter has at least `span` to go. If it errs, the loop only runs in the slower place. */
function emitIsLong(folder: Folder, { initial, limit, test }: CountedLoop, span: number): Value {
  const [low, high] = test === Op.Gt || test === Op.Ge ? [limit, initial] : [initial, limit];
  const distance = folder.binary(Op.Sub, high, low);
  const least = Math.min(Math.floor(span), 2 ** 30);
  if (test !== Op.Ne) return folder.withInt(Op.Ge, distance, least);
  return folder.withInt(Op.UGe, folder.withInt(Op.Add, distance, least), 2 * least);
}
