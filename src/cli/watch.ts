/**
 * `--watch`: keeps a document open per input, and compiles again whatever changed.
 * It watches folders and compares contents, so it does not matter how an editor saves.
 */

import { type FSWatcher, realpathSync, watch as watchFolder } from "node:fs";
import { dirname, resolve } from "node:path";
import type { CompileResult } from "../driver/compile";
import { fileError, UsageError } from "../driver/errors";
import { foldersIn, readInput, requireReadable, STANDARD_INPUT, statOf } from "../driver/files";
import { failureOf, type Job, JobRunner } from "../driver/job";
import { type Document, openDocument } from "../driver/open-document";
import type { CompileOptions } from "../driver/options";
import { makeOutputFolders, planJobs } from "../driver/plan";
import type { Request } from "./arguments";
import { type Console, ExitCode, painterFor } from "./console";
import { formatFailure } from "./messages";
import { interruptible } from "./progress";
import { showResult, singleJob } from "./single";

/** An editor's save is several events in a row. */
const SETTLE_MILLISECONDS = 30;

export function watch(request: Request, console: Console): Promise<number> {
  if (request.paths.includes(STANDARD_INPUT)) throw new UsageError("--watch needs files, not standard input");
  if (request.flags.json) throw new UsageError("--watch and --json cannot be used together");
  requireReadable(request.paths);
  return interruptible(async (signal) => {
    const session = new Session(request, console, signal);
    let changed = true;
    let wake = (): void => {};
    const onChange = (): void => {
      changed = true;
      wake();
    };
    signal.addEventListener("abort", onChange);
    let watchers: FSWatcher[] = [];
    try {
      while (!signal.aborted) {
        changed = false;
        // Folders come and go, so the watches are renewed each round, before anything is read.
        const previous = watchers;
        watchers = foldersToWatch(request.paths).flatMap((folder) => startWatching(folder, onChange));
        for (const watcher of previous) watcher.close();
        await session.update();
        if (!changed) {
          await new Promise<void>((resume) => {
            wake = resume;
          });
        }
        await new Promise((resume) => setTimeout(resume, SETTLE_MILLISECONDS));
      }
      return ExitCode.Done;
    } finally {
      for (const watcher of watchers) watcher.close();
    }
  });
}

function foldersToWatch(paths: readonly string[]): string[] {
  const folders = paths.flatMap((path) => {
    const stats = statOf(path);
    if (stats?.isDirectory()) return [dirname(path), ...foldersIn(path)];
    return stats ? [dirname(path), dirname(realpathSync(path))] : [dirname(path)];
  });
  return [...new Set(folders.map((folder) => resolve(folder)))];
}

function startWatching(folder: string, onChange: () => void): FSWatcher[] {
  try {
    return [watchFolder(folder, onChange).on("error", onChange)];
  } catch (error) {
    if (statOf(folder)) throw fileError("watch", folder, error);
    return [];
  }
}

interface OpenFile {
  document: Document;
  length: number;
}

class Session {
  private readonly files = new Map<string, OpenFile>();
  /** Each input's bytes when it was last built, or why it could not be read. */
  private readonly seen = new Map<string, Buffer | string>();
  private readonly failing = new Set<string>();
  private readonly runner: JobRunner;
  private readonly onlyJob: Job | undefined;
  private lastComplaint = "";

  constructor(
    private readonly request: Request,
    private readonly console: Console,
    signal: AbortSignal,
  ) {
    this.runner = new JobRunner(request.options, signal);
    this.onlyJob = singleJob(request);
  }

  async update(): Promise<void> {
    const jobs = this.plan();
    if (jobs === undefined) return;
    const inputs = new Set(jobs.map((job) => job.input));
    for (const input of this.seen.keys()) if (!inputs.has(input)) this.forget(input);
    const stale = jobs.filter((job) => this.hasChanged(job.input));
    if (stale.length === 0) return;
    makeOutputFolders(this.onlyJob ? [] : stale);
    for (const job of stale) {
      const result = await this.runner.run(job, (bytes, options) => this.translate(job.input, bytes, options));
      showResult(result, this.console);
      if (result.ok) this.failing.delete(job.input);
      else this.failing.add(job.input);
    }
    const verdict = this.failing.size === 0 ? "no errors" : `${this.failing.size} of ${jobs.length} files have errors`;
    this.console.error(`sysyc: ${verdict}; watching for changes\n`);
  }

  /** Undefined, after a message, while the inputs are in a state that cannot be compiled. */
  private plan(): Job[] | undefined {
    const { paths, options, flags } = this.request;
    try {
      const jobs = this.onlyJob ? [this.onlyJob] : planJobs(paths, options.emit, flags["out-dir"]);
      this.lastComplaint = "";
      return jobs;
    } catch (error) {
      const complaint = formatFailure(failureOf(error), painterFor(this.console, "error"));
      if (complaint !== this.lastComplaint) this.console.error(complaint);
      this.lastComplaint = complaint;
      return undefined;
    }
  }

  private hasChanged(input: string): boolean {
    const before = this.seen.get(input);
    let now: Buffer | string;
    try {
      now = readInput(input);
    } catch (error) {
      now = failureOf(error).message;
    }
    this.seen.set(input, now);
    return typeof now === "string" || typeof before !== "object" ? now !== before : !now.equals(before);
  }

  private forget(input: string): void {
    this.files.get(input)?.document.close();
    for (const table of [this.files, this.seen, this.failing]) table.delete(input);
  }

  /** The document finds for itself which part of the new text differs. */
  private translate(input: string, bytes: Uint8Array, options: CompileOptions): CompileResult {
    const open = this.files.get(input);
    open?.document.edit(0, open.length, bytes);
    const document = open?.document ?? openDocument(bytes, options);
    this.files.set(input, { document, length: bytes.length });
    return document.compile();
  }
}
