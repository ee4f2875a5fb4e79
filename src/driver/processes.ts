/** Starting other programs, never through a shell, and the scratch folders that they work in. */

import { spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { fileError } from "./errors";

/** A program and its arguments. */
export type Command = readonly [program: string, ...args: string[]];

export interface RunOptions {
  /** A file for standard input, which is otherwise empty. */
  inputFile?: string;
  /** Share this process's three streams instead of capturing the output. */
  inherit?: boolean;
  timeoutSeconds?: number;
  environment?: NodeJS.ProcessEnv;
  /** Kills the program; the run then rejects. */
  signal?: AbortSignal;
}

export interface RunResult {
  stdout: Buffer;
  stderr: Buffer;
  /** As a shell reports it: 128 plus the signal's number if one killed the program. */
  exitCode: number;
  killedBy?: NodeJS.Signals;
  /** The limit for which we stopped it. */
  exceeded?: "time" | "output";
  /** Wall-clock time from start to exit. */
  seconds: number;
}

/** A program that prints in an endless loop must not use up our memory. */
const MAX_OUTPUT_BYTES = 256 << 20;

/** Rejects only if the program cannot start, or on an abort. */
export function runProcess([program, ...args]: Command, options: RunOptions = {}): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    const { inputFile, timeoutSeconds, signal } = options;
    const input = inputFile === undefined ? "ignore" : openInput(inputFile);
    const started = performance.now();
    const stdio = options.inherit ? "inherit" : ([input, "pipe", "pipe"] as ["ignore" | number, "pipe", "pipe"]);
    const child = spawn(program, args, { stdio, env: options.environment, signal });
    if (input !== "ignore") closeSync(input);

    let exceeded: RunResult["exceeded"];
    const stop = (limit: RunResult["exceeded"]): void => {
      exceeded ??= limit;
      child.kill("SIGKILL");
    };
    const timer = timeoutSeconds ? setTimeout(stop, Math.min(timeoutSeconds * 1000, 2 ** 31 - 1), "time") : undefined;
    let outputBytes = 0;
    const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      stream?.on("data", (chunk: Buffer) => {
        outputBytes += chunk.length;
        if (outputBytes > MAX_OUTPUT_BYTES) stop("output");
        else chunks.push(chunk);
      });
      return chunks;
    });

    let failure: Error | undefined;
    child.on("error", (error) => {
      failure = error;
    });
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      if (failure) return reject(failure);
      resolve({
        seconds: (performance.now() - started) / 1000,
        stdout: Buffer.concat(stdout),
        stderr: Buffer.concat(stderr),
        exitCode: killedBy ? 128 + constants.signals[killedBy] : (code ?? 0),
        killedBy: killedBy ?? undefined,
        exceeded,
      });
    });
  });
}

function openInput(path: string): number {
  try {
    return openSync(path, "r");
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** Lends `use` an empty folder, and removes it afterwards. */
export async function withScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  let folder: string;
  try {
    folder = mkdtempSync(join(tmpdir(), "sysyc-"));
  } catch (error) {
    throw fileError("make a temporary folder in", tmpdir(), error);
  }
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Maps `items` with at most `lanes` calls under way. After a failure it starts no more, and waits for the rest. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      results[index] = await work(items[index], index);
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(lanes, items.length) }, () => lane().catch((error) => failures.push(error))),
  );
  if (failures.length > 0) throw failures[0];
  return results;
}

const LIKELY_CAUSES: Partial<Record<NodeJS.Signals, string>> = {
  SIGSEGV: " (a subscript outside its array, or endless recursion)",
  SIGFPE: " (a division by zero)",
};

export function describeSignal(signal: NodeJS.Signals): string {
  return `killed by ${signal}${LIKELY_CAUSES[signal] ?? ""}`;
}
