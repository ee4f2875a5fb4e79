/**
 * Makes the code caches. V8 saves only functions that have run, so this first compiles programs of many kinds.
 * Start it with `LAUNCH_FLAG`.
 */

import { setFlagsFromString } from "node:v8";
import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { TARGET_NAMES } from "../target/names";
import { type Coverage, cachePath, LAUNCH_FLAG, loadBundle } from "./load";

const { bundle, script } = loadBundle();

function save(coverage: Coverage): void {
  writeOutput(cachePath(coverage, [LAUNCH_FLAG]), script.createCachedData());
  setFlagsFromString(LAUNCH_FLAG.replace("--", "--no-"));
  writeOutput(cachePath(coverage, []), script.createCachedData());
  setFlagsFromString(LAUNCH_FLAG);
}

async function warmUp(): Promise<void> {
  if (!process.execArgv.includes(LAUNCH_FLAG)) throw new Error(`start this with node ${LAUNCH_FLAG}`);
  bundle.keepJitDefaults();
  const silent = { out: (): void => {}, error: (): void => {}, isTerminal: (): boolean => false };
  const programs = expandFolders([packagePath("examples"), packagePath("bench", "programs")]);
  for (const path of programs) await bundle.main(["-S", path, "-o", "/dev/null"], silent);
  save("default");

  const variants = [...TARGET_NAMES.map((name) => `--target=${name}`), "--emit-ir"];
  for (const [index, path] of programs.entries()) await bundle.main([variants[index % variants.length], path], silent);
  await bundle.main(["check", packagePath("examples")], silent);
  save("full");
}

void warmUp();
