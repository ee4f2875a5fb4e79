/**
 * Compiles many files. Every thread, the calling one included, takes the largest file that is left from one shared
 * queue. Each worker must warm up a JIT compiler of its own, so workers start only for batches that repay that.
 */

import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";
import { packagePath } from "../paths";
import { UsageError } from "./errors";
import { removePartial } from "./files";
import { type FileResult, type Job, JobRunner } from "./job";
import { compileOptionsOf, type FileOptions, validateOptions } from "./options";
import { makeOutputFolders, type PlannedJob, planJobs } from "./plan";

export interface BatchOptions extends FileOptions {
  /** Receives the outputs, laid out like the inputs. Without it, each result holds its text. */
  outDir?: string;
  /** The most files to work on at once. By default the number of cores. */
  jobs?: number;
  /** Called as each file is finished, in no fixed order. */
  onProgress?: (progress: Progress) => void;
  /** Stops the batch, which then rejects. Finished outputs stay, and no partial one does. */
  signal?: AbortSignal;
}

export interface Progress {
  done: number;
  total: number;
  /** The place of `result` in input order. */
  index: number;
  result: FileResult;
}

/** What the threads share. */
interface Queue {
  jobs: Job[];
  /** Indices of `jobs`, largest file first. */
  order: number[];
  /** One counter: the next place in `order`. */
  next: Int32Array;
  options: FileOptions;
}

/** How much source there must be for each thread, and what a file costs beside its length. */
const BYTES_PER_THREAD = 400_000;
const BYTES_PER_FILE = 1000;
/** How long the calling thread compiles before it lets timers, signals and messages through. */
const SLICE_MILLISECONDS = 20;

/** Compiles files, and the sources below folders. The results are in input order; a bad file does not stop the rest. */
export async function compileFiles(paths: readonly string[], options: BatchOptions = {}): Promise<FileResult[]> {
  const { outDir, jobs: limit = availableParallelism(), onProgress, signal, ...fileOptions } = options;
  validateOptions(compileOptionsOf(fileOptions));
  if (!Number.isInteger(limit) || limit < 1) throw new UsageError("the number of jobs must be a positive integer");
  const linking = options.emit === "executable";
  if (linking && outDir === undefined) throw new UsageError("executables need an output folder");
  signal?.throwIfAborted();

  const jobs = planJobs(paths, options.emit, outDir);
  const runner = new JobRunner(fileOptions, signal);
  if (linking) (await runner.tools()).locate("cc");
  makeOutputFolders(jobs);
  const order = jobs.map((_, index) => index).sort((first, second) => jobs[second].bytes - jobs[first].bytes);
  const queue: Queue = { jobs, order, next: new Int32Array(new SharedArrayBuffer(4)), options: fileOptions };

  const results = new Array<FileResult>(jobs.length);
  const workers: Worker[] = [];
  let lanes: Promise<void>[] = [];
  let onAbort = (): void => {};
  try {
    await new Promise<void>((resolve, reject) => {
      let done = 0;
      const record = (index: number, result: FileResult): void => {
        if (signal?.aborted) return;
        results[index] = result;
        done++;
        try {
          onProgress?.({ done, total: jobs.length, index, result });
        } catch (error) {
          reject(error);
        }
        if (done === jobs.length) resolve();
      };
      onAbort = () => {
        closeQueue(queue);
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", onAbort);
      if (signal?.aborted) onAbort();
      if (jobs.length === 0) resolve();
      // Linking takes far longer than compiling, and happens in other processes: one thread keeps many linkers busy.
      for (let count = linking ? 0 : workerCount(jobs, limit); count > 0; count--) {
        workers.push(startWorker(queue, record).on("error", reject));
      }
      const laneCount = linking ? Math.min(limit, jobs.length) : 1;
      lanes = Array.from({ length: laneCount }, () => drain(queue, runner, record).catch(reject));
    });
    return results;
  } finally {
    signal?.removeEventListener("abort", onAbort);
    closeQueue(queue);
    await Promise.all(lanes);
    await stopWorkers(
      workers,
      jobs.filter((_, index) => results[index] === undefined),
    );
  }
}

function workerCount(jobs: readonly PlannedJob[], limit: number): number {
  const work = jobs.reduce((sum, job) => sum + job.bytes + BYTES_PER_FILE, 0);
  return Math.min(limit, jobs.length, Math.floor(work / BYTES_PER_THREAD)) - 1;
}

function closeQueue(queue: Queue): void {
  Atomics.store(queue.next, 0, queue.jobs.length);
}

async function drain(
  queue: Queue,
  runner: JobRunner,
  record: (index: number, result: FileResult) => void,
): Promise<void> {
  let sliceStart = Date.now();
  for (let place = Atomics.add(queue.next, 0, 1); place < queue.jobs.length; place = Atomics.add(queue.next, 0, 1)) {
    const index = queue.order[place];
    record(index, await runner.run(queue.jobs[index]));
    if (Date.now() - sliceStart < SLICE_MILLISECONDS) continue;
    await new Promise(setImmediate);
    sliceStart = Date.now();
  }
}

function startWorker(queue: Queue, record: (index: number, result: FileResult) => void): Worker {
  const threads: typeof import("node:worker_threads") = require("node:worker_threads");
  const worker = new threads.Worker(packagePath("dist", "worker.js"), { workerData: queue, execArgv: [] });
  return worker.on("message", ([index, result]: [number, FileResult]) => record(index, result));
}

async function stopWorkers(workers: readonly Worker[], unfinished: readonly Job[]): Promise<void> {
  const stopped = Promise.all(workers.map((worker) => worker.terminate()));
  if (unfinished.length === 0) return;
  await stopped;
  for (const { outputPath } of unfinished) if (outputPath !== undefined) removePartial(outputPath);
}

/** The life of a worker thread. */
export function serveBatch(): Promise<void> {
  const { parentPort, workerData }: typeof import("node:worker_threads") = require("node:worker_threads");
  const queue: Queue = workerData;
  return drain(queue, new JobRunner(queue.options), (index, result) => parentPort?.postMessage([index, result]));
}
