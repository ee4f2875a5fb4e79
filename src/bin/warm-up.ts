/**
 * Makes the code caches. V8 saves only functions that have run, so this first compiles programs of many kinds.
 *
 * A cache also remembers which functions got baseline code, and V8 then makes that code at their first call. Few run
 * long enough in one compile to repay it, so the baseline compiler sees only the first programs, and only their busy
 * functions. Every flag is back at its default when a cache is made, or V8 would refuse that cache later.
 */

import { setFlagsFromString } from "node:v8";
import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { TARGET_NAMES } from "../target/names";
import { type Coverage, cachePath, loadBundle } from "./load";

const FIRST_PROGRAMS = 6;
const SILENT = { out: (): void => {}, error: (): void => {}, isTerminal: (): boolean => false };

const { bundle, script } = loadBundle();

async function runWithout(flag: string, commands: readonly string[][]): Promise<void> {
  setFlagsFromString(`--no-${flag}`);
  for (const words of commands) await bundle.main(words, SILENT);
  setFlagsFromString(`--${flag}`);
}

function save(coverage: Coverage): void {
  writeOutput(cachePath(coverage), script.createCachedData());
}

async function warmUp(): Promise<void> {
  bundle.keepJitDefaults();
  const programs = expandFolders([packagePath("examples"), packagePath("bench", "programs")]);
  const plain = programs.map((path) => ["-S", path, "-o", "/dev/null"]);
  await runWithout("lazy-feedback-allocation", plain.slice(0, FIRST_PROGRAMS));
  await runWithout("sparkplug", plain.slice(FIRST_PROGRAMS));
  save("default");

  const variants = [...TARGET_NAMES.map((name) => `--target=${name}`), "--emit-ir"];
  const varied = programs.map((path, index) => [variants[index % variants.length], path]);
  await runWithout("sparkplug", [...varied, ["check", packagePath("examples")]]);
  save("full");
}

void warmUp();
