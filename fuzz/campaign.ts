/** Runs a range of seeds through gcc and through sysyc, and explains each disagreement. */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeOutput } from "../src/driver/files";
import { packagePath } from "../src/paths";
import { type Program, print } from "./generator/code";
import { generateProgram } from "./generator/program";
import { runWithGcc } from "./runner";
import { type Blame, blame, judgeFor, shrink } from "./shrink";
import { type Attempt, type Configuration, type Fault, tryPrograms } from "./trial";

export interface Failure {
  readonly seed: number;
  readonly configuration: Configuration;
  readonly fault: Fault;
}

export interface BatchResult {
  readonly failures: Failure[];
  /** For each program, the passes that changed it in any configuration. */
  readonly changedBy: Set<string>[];
}

export interface Explanation extends Program, Blame {
  /** What gcc's program prints, and its exit code. */
  readonly answer: string;
}

const CACHE_FOLDER = packagePath(".cache", "fuzz-answers");

function hash(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}

async function gccAnswers(programs: readonly Program[]): Promise<string[]> {
  return (await runWithGcc(programs)).map((outcome, index) => {
    if ("answer" in outcome) return outcome.answer;
    throw new Error(`the generator is at fault: gcc's program fails (${outcome.death})\n${programs[index].source}`);
  });
}

/** The hashes of gcc's answers. The cache is keyed on the programs' text, so no change to the generator outdates it. */
async function expectedHashes(programs: readonly Program[]): Promise<string[]> {
  const file = join(CACHE_FOLDER, hash(programs.map(({ source, input }) => source + input).join()));
  if (existsSync(file)) return readFileSync(file, "utf8").split("\n");
  const hashes = (await gccAnswers(programs)).map(hash);
  mkdirSync(CACHE_FOLDER, { recursive: true });
  writeOutput(file, hashes.join("\n"));
  return hashes;
}

export async function fuzzBatch(
  seeds: readonly number[],
  configurations: readonly Configuration[],
): Promise<BatchResult> {
  const programs = seeds.map((seed) => print(generateProgram(seed)));
  const expected = await expectedHashes(programs);
  const attempts = programs.map(
    (program, index): Attempt => ({ ...program, accepts: (answer) => hash(answer) === expected[index] }),
  );
  const result: BatchResult = { failures: [], changedBy: seeds.map(() => new Set()) };
  for (const configuration of configurations) {
    for (const [index, { fault, changedBy }] of (await tryPrograms(attempts, configuration)).entries()) {
      if (fault) result.failures.push({ seed: seeds[index], configuration, fault });
      for (const pass of changedBy) result.changedBy[index].add(pass);
    }
  }
  return result;
}

export async function explain({ seed, configuration, fault }: Failure, shrinkSeconds: number): Promise<Explanation> {
  const { source, input } = await shrink(generateProgram(seed), judgeFor(configuration, fault), shrinkSeconds);
  const [answer] = await gccAnswers([{ source, input }]);
  const culprits = await blame({ source, input, accepts: (actual) => actual === answer }, configuration);
  return { source, input, answer, ...culprits };
}
