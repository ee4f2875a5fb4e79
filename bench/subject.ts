/** The compiler under test, which is always the built one in `dist`, and how processes are timed. */

import type { Case } from "../src/driver/cases";
import { type Command, type RunOptions, type RunResult, runProcess } from "../src/driver/processes";
import type { Toolchain } from "../src/driver/toolchain";
import { packagePath } from "../src/paths";
import type { Probes } from "./probes/main";
import { least } from "./results";

export interface NamedCase extends Case {
  readonly name: string;
}

/** What each section is given. */
export interface Settings {
  readonly cases: readonly NamedCase[];
  /** The sources of `cases`, and those that count only for the batch. */
  readonly batch: readonly string[];
  readonly toolchain: Toolchain;
  readonly repeats: number;
  readonly reusePeers: boolean;
  readonly matches: (name: string) => boolean;
  readonly scratch: string;
  /** Says what is being measured now. */
  readonly progress: (what: string) => void;
}

export function loadLibrary(): typeof import("../src") {
  return require(packagePath("dist", "index.js"));
}

export function sysycCommand({ toolchain }: Settings, ...args: string[]): Command {
  return [packagePath("dist", "sysyc.js"), "--target", toolchain.target, ...args];
}

/** Node reads extra certificates at start-up, which takes longer than a compile; and the thread count is the default. */
const { NODE_EXTRA_CA_CERTS: _certificates, SYSY_THREADS: _threads, ...environment } = process.env;

export function run(command: Command, options: RunOptions = {}): Promise<RunResult> {
  return runProcess(command, { environment, timeoutSeconds: 300, ...options });
}

/** A measurement that could not be made: a wrong answer, or a command that failed. */
export class Failure extends Error {}

export async function runChecked(command: Command, options?: RunOptions): Promise<RunResult> {
  const result = await run(command, options);
  if (result.exitCode === 0) return result;
  throw new Failure(
    result.exceeded ? `over the ${result.exceeded} limit` : result.stderr.toString().slice(0, 400).trim(),
  );
}

/** Gives null in place of a `Failure`, and adds its message to `log`. */
export async function orNull<Result>(log: string[], what: string, work: () => Promise<Result>): Promise<Result | null> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    log.push(`${what}: ${error.message}`);
    return null;
  }
}

/** The least of up to `repeats` timings, in milliseconds. Slow work is not repeated past `budgetSeconds`. */
export async function fastest(
  repeats: number,
  budgetSeconds: number,
  measure: () => Promise<{ seconds: number }>,
): Promise<number> {
  const times: number[] = [];
  for (let spent = 0; times.length < repeats && spent < budgetSeconds; spent += times[times.length - 1]) {
    times.push((await measure()).seconds);
  }
  return (least(times) ?? 0) * 1000;
}

/** Runs a probe in a process of its own: it starts from a known state, and this one stays small and quick to fork. */
export async function probe<Name extends keyof Probes>(
  name: Name,
  request: Parameters<Probes[Name]>[0],
  timeoutSeconds = 300,
): Promise<Awaited<ReturnType<Probes[Name]>>> {
  const script = packagePath(".cache", "probes.js");
  const command: Command = [process.execPath, "--expose-gc", script, name, JSON.stringify(request ?? null)];
  return JSON.parse((await runChecked(command, { timeoutSeconds })).stdout.toString());
}
