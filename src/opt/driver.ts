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

class Driver {
  private readonly context: Context;
  private readonly isWatched: boolean;
  /** For each pass, by function id: the revision at which it left the function. */
  private readonly revisionsAfter = new Map<Pass, number[]>();
  /** By function id: the names of the passes that have changed it. */
  private readonly changedBy: (string[] | undefined)[] = [];
  private passName = "lower";
  private func: Func | undefined = undefined;

  constructor(
    private readonly module: Module,
    private readonly options: OptimizeOptions,
  ) {
    const { target, onRemark } = options;
    this.isWatched = options.observer !== undefined || options.verifyEach === true;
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
        this.passName = pass.name;
        if ("runOnModule" in pass) this.runOnModule(pass);
        else this.runOnFunctions(pass);
      }
    } catch (error) {
      throw new InternalError(this.passName, this.func?.name, error);
    }
  }

  /** What it learns of one function can matter to any other, so afterwards every pass is worth running again. */
  private runOnModule(pass: ModulePass): void {
    this.func = undefined;
    if (this.isWatched) this.runWatched(undefined, () => pass.runOnModule(this.module, this.context));
    else pass.runOnModule(this.module, this.context);
    this.revisionsAfter.clear();
  }

  private runOnFunctions(pass: FunctionPass): void {
    const { run, onlyAfter } = pass;
    const revisionsAfter = this.revisionsAfter.get(pass) ?? [];
    this.revisionsAfter.set(pass, revisionsAfter);
    for (const func of this.module.functions) {
      const { id, revision } = func;
      if (revisionsAfter[id] === revision || (onlyAfter !== undefined && !this.wasChangedBy(func, onlyAfter))) continue;
      this.func = func;
      if (this.isWatched) this.runWatched(func, () => run(func, this.context));
      else run(func, this.context);
      revisionsAfter[id] = func.revision;
      if (func.revision === revision) continue;
      this.changedBy[id] ??= [];
      this.changedBy[id].push(this.passName);
    }
  }

  private wasChangedBy(func: Func, names: readonly string[]): boolean {
    return this.changedBy[func.id]?.some((name) => names.includes(name)) ?? false;
  }

  private isEnabled(pass: Pass): boolean {
    if (pass.when !== undefined && !pass.when(this.context)) return false;
    return pass.required === true || (this.options.optimize && !this.options.disabledPasses?.includes(pass.name));
  }

  private runWatched(func: Func | undefined, run: () => void): void {
    const { observer, verifyEach } = this.options;
    const revisions = new Map((func ? [func] : this.module.functions).map((each) => [each, each.revision]));
    const firstNew = this.module.functionLimit;
    observer?.before?.(this.passName, func);
    run();
    const candidates = func ? [func] : this.module.functions.filter((each) => each.id < firstNew);
    const changed = candidates.filter((each) => each.revision !== revisions.get(each));
    for (let id = firstNew; id < this.module.functionLimit; id++) changed.push(this.module.func(id));
    observer?.after?.(this.passName, func, changed);
    if (verifyEach) this.verify(changed);
  }

  private verify(functions: readonly Func[]): void {
    for (const func of functions) {
      this.func = func;
      verifyFunction(func);
    }
  }
}
