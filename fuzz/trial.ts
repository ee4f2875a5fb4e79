/** Compiles programs with sysyc in one configuration, runs them, and compares their answers with the expected ones. */

import { createContext, Script } from "node:vm";
import { compileRecorded } from "../src/driver/compile";
import type { CompileOptions } from "../src/driver/options";
import { Recorder } from "../src/driver/recorder";
import { Toolchain, ToolError } from "../src/driver/toolchain";
import type { PassObserver } from "../src/opt/driver";
import { passNames } from "../src/opt/pipeline";
import { DEFAULT_TARGET, type TargetName } from "../src/target/names";
import type { Program } from "./generator/code";
import { type Compiled, type Outcome, runCompiled } from "./runner";

export const LEVELS = {
  default: {},
  eager: { eager: true, threads: true },
  // Eager threads cut a loop into pieces too short for its vector part to run.
  vectors: { eager: true, threads: false },
  O0: { optimize: false },
} satisfies Record<string, CompileOptions>;

export type Level = keyof typeof LEVELS;

/** One of our back ends, or LLVM IR through llc for the host. */
export type Route = TargetName | "llvm";

export interface Configuration {
  readonly route: Route;
  readonly level: Level;
}

export interface Attempt extends Program {
  readonly accepts: (answer: string) => boolean;
  readonly disabledPasses?: readonly string[];
  /** Optimization stops after this many steps of the pipeline. */
  readonly stepLimit?: number;
}

export interface Fault {
  readonly kind: "compiler failure" | "bad assembly" | "crash" | "wrong output";
  readonly detail: string;
}

export interface Verdict {
  readonly fault?: Fault;
  /** The pass of each step of the pipeline that ran. */
  readonly steps: readonly string[];
  readonly changedBy: ReadonlySet<string>;
}

class PassLog extends Recorder {
  readonly steps: string[] = [];
  readonly changedBy = new Set<string>();

  /** The driver looks at `disabled` before each step, so filling it ends optimization there. */
  constructor(
    private readonly disabled: string[],
    private readonly stepLimit: number | undefined,
  ) {
    super({});
    if (stepLimit === 0) disabled.push(...passNames());
  }

  override passObserver(): PassObserver {
    return {
      before: (pass) => {
        if (pass !== this.steps.at(-1) && this.steps.push(pass) === this.stepLimit) this.disabled.push(...passNames());
      },
      after: (pass, _func, changed) => {
        if (changed.length > 0) this.changedBy.add(pass);
      },
    };
  }
}

const COMPILE_LIMIT_MILLISECONDS = 20_000;
const watchdog = { script: new Script("work()"), context: createContext({}) };

/** A pass that never ends must become a finding, not a hang. */
function withTimeLimit<Result>(work: () => Result): Result {
  watchdog.context.work = work;
  return watchdog.script.runInContext(watchdog.context, { timeout: COMPILE_LIMIT_MILLISECONDS });
}

function compileAttempt(attempt: Attempt, { route, level }: Configuration): Verdict & { text?: string } {
  const disablePasses = [...(attempt.disabledPasses ?? [])];
  const log = new PassLog(disablePasses, attempt.stepLimit);
  const { steps, changedBy } = log;
  const output: CompileOptions = route === "llvm" ? { emit: "ir" } : { target: route };
  const options = { ...LEVELS[level], ...output, verifyEach: true, disablePasses };
  try {
    const result = withTimeLimit(() => compileRecorded(attempt.source, options, log));
    if (result.output === undefined) throw new Error(`refused: ${result.diagnostics[0].message}`);
    return { text: result.output, steps, changedBy };
  } catch (error) {
    const { message, cause } = error as Error;
    const where = cause instanceof Error ? (cause.stack?.split("\n").slice(1, 6) ?? []) : [];
    return { fault: { kind: "compiler failure", detail: [message, ...where].join("\n") }, steps, changedBy };
  }
}

const toolchains = new Map<TargetName, Toolchain>();

export function toolchainOf(route: Route): Toolchain {
  const target = route === "llvm" ? DEFAULT_TARGET : route;
  const toolchain = toolchains.get(target) ?? new Toolchain(target);
  toolchains.set(target, toolchain);
  return toolchain;
}

/** Halves a batch that does not build, until the programs at fault stand alone. */
async function runOrRefuse(route: Route, programs: readonly Compiled[]): Promise<(Outcome | { refusal: string })[]> {
  if (programs.length === 0) return [];
  try {
    return await runCompiled(toolchainOf(route), route === "llvm" ? "ir" : "asm", programs);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    if (programs.length === 1) return [{ refusal: error.message }];
    const half = programs.length >> 1;
    return [
      ...(await runOrRefuse(route, programs.slice(0, half))),
      ...(await runOrRefuse(route, programs.slice(half))),
    ];
  }
}

export async function tryPrograms(attempts: readonly Attempt[], configuration: Configuration): Promise<Verdict[]> {
  const compiled = attempts.map((attempt) => ({ ...attempt, ...compileAttempt(attempt, configuration) }));
  const runnable = compiled.flatMap(({ text, input }) => (text === undefined ? [] : [{ text, input }]));
  const outcomes = await runOrRefuse(configuration.route, runnable);
  let next = 0;
  return compiled.map(({ fault, steps, changedBy, accepts }): Verdict => {
    if (fault) return { fault, steps, changedBy };
    const outcome = outcomes[next++];
    if ("refusal" in outcome) return { fault: { kind: "bad assembly", detail: outcome.refusal }, steps, changedBy };
    if ("death" in outcome) return { fault: { kind: "crash", detail: outcome.death }, steps, changedBy };
    return { fault: accepts(outcome.answer) ? undefined : { kind: "wrong output", detail: "" }, steps, changedBy };
  });
}
