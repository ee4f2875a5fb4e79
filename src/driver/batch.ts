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
import { ParseAhead } from "./parse-ahead";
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
  jobs: PlannedJob[];
  /** Indices of `jobs`, in the order they are taken. */
  order: number[];
  /** One counter: the next place in `order`. */
  next: Int32Array;
  options: FileOptions;
}

type Runner = (job: PlannedJob) => Promise<FileResult>;

/**
 * The estimated milliseconds of work that justify one more thread. A thread keeps a second core busy with its JIT
 * compiler for its first seconds, so the bar is much lower while there are cores to spare.
 */
const WORK_PER_THREAD = 1500;
const WORK_PER_THREAD_WITH_SPARE_CORE = 300;
/** How long the calling thread compiles before it lets timers, signals and messages through. */
const SLICE_MILLISECONDS = 20;

/** Compiles files, and the sources below folders. The results are in input order; a bad file does not stop the rest. */
export function compileFiles(paths: readonly string[], options: BatchOptions = {}): Promise<FileResult[]> {
  return runBatch(paths, () => {}, options);
}

/** Calls `beforeWorkingAlone` with the size of the sources, if no worker thread is going to start. */
export async function runBatch(
  paths: readonly string[],
  beforeWorkingAlone: (sourceBytes: number) => void,
  options: BatchOptions,
): Promise<FileResult[]> {
  const { outDir, jobs: limit = availableParallelism(), onProgress, signal, ...fileOptions } = options;
  validateOptions(compileOptionsOf(fileOptions));
  if (!Array.isArray(paths)) throw new TypeError("the paths must be an array");
  if (!Number.isInteger(limit) || limit < 1) throw new UsageError("the number of jobs must be a positive integer");
  const linking = options.emit === "executable";
  if (linking && outDir === undefined) throw new UsageError("executables need an output folder");

  const jobs = planJobs(paths, options.emit, outDir);
  const runner = new JobRunner(fileOptions, signal);
  if (linking) (await runner.tools()).locate("cc");
  signal?.throwIfAborted();
  if (jobs.length === 0) return [];
  makeOutputFolders(jobs);

  // Linking takes far longer than compiling, and happens in other processes: one thread keeps many linkers busy.
  const lanes = linking ? Math.min(limit, jobs.length) : 1;
  const threads = linking ? 1 : Math.min(limit, jobs.length, usefulThreads(jobs));
  if (threads === 1) beforeWorkingAlone(jobs.reduce((sum, job) => sum + job.bytes, 0));
  const order = jobs.map((_, index) => index).sort((first, second) => jobs[second].bytes - jobs[first].bytes);
  // With nobody to balance against, the small files go first and warm the JIT up for the large ones.
  if (lanes * threads === 1) order.reverse();
  const queue: Queue = { jobs, order, next: new Int32Array(new SharedArrayBuffer(4)), options: fileOptions };
  const hasIdleCore = lanes * threads === 1 && limit > 1 && !options.timePasses;
  const ahead = new ParseAhead(hasIdleCore ? order.map((index) => jobs[index]) : [], options.std);
  const run = async (job: PlannedJob): Promise<FileResult> => runner.run(job, await ahead.translatorFor(job));
  return work(queue, run, lanes, threads - 1, options);
}

function usefulThreads(jobs: readonly PlannedJob[]): number {
  // Large files are mostly simple, repetitive code.
  const milliseconds = jobs.reduce((sum, job) => sum + 1 + 2 * Math.sqrt(job.bytes / 1000), 0);
  const withSpareCores = Math.min(milliseconds / WORK_PER_THREAD_WITH_SPARE_CORE, availableParallelism() / 2);
  return Math.floor(Math.max(1, milliseconds / WORK_PER_THREAD, withSpareCores));
}

/** Empties the queue with `laneCount` jobs under way on this thread, and `workerCount` more threads. */
async function work(
  queue: Queue,
  run: Runner,
  laneCount: number,
  workerCount: number,
  { onProgress, signal }: BatchOptions,
): Promise<FileResult[]> {
  const total = queue.jobs.length;
  const results = new Array<FileResult>(total);
  const workers: Worker[] = [];
  const lanes: Promise<void>[] = [];
  let onAbort = (): void => {};
  try {
    return await new Promise<FileResult[]>((resolve, reject) => {
      const fail = (reason: unknown): void => {
        closeQueue(queue);
        reject(reason);
      };
      let done = 0;
      const record = (index: number, result: FileResult): void => {
        if (signal?.aborted) return;
        results[index] = result;
        done++;
        try {
          onProgress?.({ done, total, index, result });
        } catch (error) {
          fail(error);
        }
        if (done === total) resolve(results);
      };
      onAbort = () => fail(signal?.reason);
      signal?.addEventListener("abort", onAbort);
      while (workers.length < workerCount) workers.push(startWorker(queue, record).on("error", fail));
      while (lanes.length < laneCount) lanes.push(drain(queue, run, record).catch(fail));
    });
  } finally {
    signal?.removeEventListener("abort", onAbort);
    await Promise.all(lanes);
    await stopWorkers(
      workers,
      queue.jobs.filter((_, index) => results[index] === undefined),
    );
  }
}

function closeQueue(queue: Queue): void {
  Atomics.store(queue.next, 0, queue.jobs.length);
}

async function drain(queue: Queue, run: Runner, record: (index: number, result: FileResult) => void): Promise<void> {
  let sliceStart = Date.now();
  for (let place = Atomics.add(queue.next, 0, 1); place < queue.jobs.length; place = Atomics.add(queue.next, 0, 1)) {
    const index = queue.order[place];
    record(index, await run(queue.jobs[index]));
    if (Date.now() - sliceStart < SLICE_MILLISECONDS) continue;
    await new Promise(setImmediate);
    sliceStart = Date.now();
  }
}

function startWorker(queue: Queue, record: (index: number, result: FileResult) => void): Worker {
  const threads: typeof import("node:worker_threads") = require("node:worker_threads");
  const worker = new threads.Worker(packagePath("dist", "worker.js"), {
    workerData: queue,
    execArgv: [],
  });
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
  const runner = new JobRunner(queue.options);
  return drain(
    queue,
    (job) => runner.run(job),
    (index, result) => parentPort?.postMessage([index, result]),
  );
}
