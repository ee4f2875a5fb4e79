/** Runs a list of passes over a module: skips, observes and verifies them, and names the one that fails. */

import { verifyFunction } from "../analysis/verifier";
import type { Func } from "../ir/func";
import { InternalError } from "../ir/internal-error";
import type { Module } from "../ir/module";
import type { Context, FunctionPass, ModulePass, Pass, Remark } from "./pass";
import { PIPELINE } from "./pipeline";
import type { TargetTraits } from "./traits";

export interface PassObserver {
  /** `func` is unset for a pass over the whole module. */
  before?(pass: string, func: Func | undefined): void;
  /** `changed` lists the functions that the pass edited or added. */
  after?(pass: string, func: Func | undefined, changed: readonly Func[]): void;
}

export interface OptimizeOptions {
  readonly target: TargetTraits;
  /** If false, only the required passes run. */
  readonly optimize: boolean;
  /** Overrides the target's default. Without effect on a target that has no threads. */
  readonly threads?: boolean;
  readonly eager?: boolean;
  readonly disabledPasses?: readonly string[];
  readonly verifyEach?: boolean;
  readonly observer?: PassObserver;
  readonly onRemark?: (remark: Remark) => void;
}

/** Leaves the module ready for a back end. */
export function optimize(module: Module, options: OptimizeOptions): void {
  runPasses(module, PIPELINE, options);
}

export function runPasses(module: Module, passes: readonly Pass[], options: OptimizeOptions): void {
  new Driver(module, options).run(passes);
}

function overlap(first: readonly string[], second: readonly string[]): boolean {
  return first.some((name) => second.includes(name));
}

/** What the driver remembers of a function. */
interface History {
  /** The passes that have had their turn since the function reached this revision. */
  revision: number;
  readonly finished: Pass[];
  /** The names of the passes that have changed it. */
  readonly changedBy: string[];
}

class Driver {
  private readonly context: Context;
  /** By function id. */
  private readonly histories: (History | undefined)[] = [];
  private passName = "lower";
  private func: Func | undefined = undefined;

  constructor(
    private readonly module: Module,
    private readonly options: OptimizeOptions,
  ) {
    const { target, onRemark } = options;
    module.vectorBytes = target.vectorBytes;
    this.context = {
      target,
      threads: target.threads !== undefined && (options.threads ?? target.threads.byDefault),
      eager: options.eager ?? false,
      remark:
        onRemark && ((position, message, places = []) => onRemark({ position, pass: this.passName, message, places })),
    };
  }

  run(passes: readonly Pass[]): void {
    try {
      if (this.options.verifyEach) this.verify(this.module.functions);
      for (const pass of passes) {
        if (!this.isEnabled(pass)) continue;
        if ("runOnModule" in pass) this.runOnModule(pass);
        else this.runOnFunctions(pass);
      }
    } catch (error) {
      throw new InternalError(this.passName, this.func?.name, error);
    }
  }

  /** What it learns of one function can matter to any other, so afterwards every pass is worth running again. */
  private runOnModule(pass: Pass): void {
    this.runOne(pass, undefined);
    for (const history of this.histories) if (history !== undefined) history.revision = -1;
  }

  private runOnFunctions(pass: FunctionPass): void {
    const { onlyAfter } = pass;
    for (const func of this.module.functions) {
      const { id, revision } = func;
      this.histories[id] ??= { revision, finished: [], changedBy: [] };
      const history = this.histories[id];
      if (history.revision === revision && history.finished.includes(pass)) continue;
      if (onlyAfter !== undefined && !overlap(onlyAfter, history.changedBy)) continue;
      this.runOne(pass, func);
      if (func.revision !== revision) history.changedBy.push(pass.name);
      if (func.revision !== history.revision) history.finished.length = 0;
      history.revision = func.revision;
      history.finished.push(pass);
    }
  }

  private isEnabled(pass: Pass): boolean {
    if (pass.when !== undefined && !pass.when(this.context)) return false;
    return pass.required === true || (this.options.optimize && !this.options.disabledPasses?.includes(pass.name));
  }

  private runOne(pass: Pass, func: Func | undefined): void {
    const { observer, verifyEach } = this.options;
    this.passName = pass.name;
    this.func = func;
    if (observer === undefined && !verifyEach) this.invoke(pass, func);
    else this.invokeWatched(pass, func);
  }

  private invokeWatched(pass: Pass, func: Func | undefined): void {
    const { observer, verifyEach } = this.options;
    const revisions = new Map((func ? [func] : this.module.functions).map((each) => [each, each.revision]));
    const firstNew = this.module.functionLimit;
    observer?.before?.(pass.name, func);
    this.invoke(pass, func);
    const candidates = func ? [func] : this.module.functions.filter((each) => each.id < firstNew);
    const changed = candidates.filter((each) => each.revision !== revisions.get(each));
    for (let id = firstNew; id < this.module.functionLimit; id++) changed.push(this.module.func(id));
    observer?.after?.(pass.name, func, changed);
    if (verifyEach) this.verify(changed);
  }

  private invoke(pass: Pass, func: Func | undefined): void {
    if (func === undefined) (pass as ModulePass).runOnModule(this.module, this.context);
    else (pass as FunctionPass).run(func, this.context);
  }

  private verify(functions: readonly Func[]): void {
    for (const func of functions) {
      this.func = func;
      verifyFunction(func);
    }
  }
}
