/** Decides which file each input is compiled to, and refuses a plan that would lose anything. */

import { mkdirSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { fileError, UsageError } from "./errors";
import { expandFolders, identityOf, STANDARD_INPUT, statOf, withoutExtension } from "./files";
import type { Job } from "./job";
import type { FileOptions } from "./options";

export interface PlannedJob extends Job {
  bytes: number;
}

const EXTENSIONS = { asm: ".s", ir: ".ll", ssa: ".ssa", ast: ".ast", cfg: ".dot", executable: "", none: "" };

/** The deepest folder that holds every one of the given files and folders. Outputs mirror the layout below it. */
export function commonFolder(paths: readonly string[]): string {
  const folders = paths.map((path) => (statOf(path)?.isDirectory() ? resolve(path) : dirname(resolve(path))));
  let common = folders[0];
  for (const folder of folders) {
    while (!(folder + sep).startsWith(common + sep) && common !== dirname(common)) common = dirname(common);
  }
  return common;
}

export function refuseOverwrite(input: string, outputPath: string): void {
  const identity = identityOf(statOf(outputPath));
  if (identity !== undefined && identity === identityOf(statOf(input === STANDARD_INPUT ? "/dev/stdin" : input))) {
    throw new UsageError(`the output '${outputPath}' would overwrite the input '${input}'`);
  }
}

/** One job per source, in input order. A file that is named twice is compiled once. */
export function planJobs(paths: readonly string[], emit: FileOptions["emit"] = "asm", outDir?: string): PlannedJob[] {
  const root = commonFolder(paths);
  const jobs = new Map<string, PlannedJob>();
  const inputsByIdentity = new Map<string | undefined, string>();
  for (const input of expandFolders(paths)) {
    const absolute = resolve(input);
    if (jobs.has(absolute)) continue;
    const stats = statOf(input);
    if (stats?.isFile()) inputsByIdentity.set(identityOf(stats), input);
    const job: PlannedJob = { input, bytes: stats?.size ?? 0 };
    if (outDir !== undefined && emit !== "none") {
      job.outputPath = join(outDir, withoutExtension(relative(root, absolute)) + EXTENSIONS[emit]);
    }
    jobs.set(absolute, job);
  }

  const writers = new Map<string, string>();
  for (const { input, outputPath } of jobs.values()) {
    if (outputPath === undefined) continue;
    const rival = writers.get(outputPath);
    if (rival !== undefined) throw new UsageError(`'${rival}' and '${input}' would both be written to '${outputPath}'`);
    writers.set(outputPath, input);
    const overwritten = inputsByIdentity.get(identityOf(statOf(outputPath)));
    if (overwritten !== undefined) refuseOverwrite(overwritten, outputPath);
  }
  return [...jobs.values()];
}

export function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw fileError("create the folder", folder, error);
  }
}

export function makeOutputFolders(jobs: readonly Job[]): void {
  const folders = jobs.flatMap(({ outputPath }) => (outputPath === undefined ? [] : [dirname(outputPath)]));
  for (const folder of new Set(folders)) makeFolder(folder);
}
