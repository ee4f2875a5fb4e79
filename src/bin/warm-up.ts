/** Makes the code caches. V8 saves only functions that have run, so this first compiles programs of many kinds. */

import { setFlagsFromString } from "node:v8";
import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { TARGET_NAMES } from "../target/names";
import { type Coverage, cachePath, loadBundle } from "./load";

const { bundle, script } = loadBundle();

/**
 * A cache remembers which functions got baseline code, and V8 then makes that code at their first call. Most run too
 * briefly in one compile to repay it, so the baseline compiler is off here, except while a cache notes V8's flags.
 */
async function save(coverage: Coverage, exercise: () => Promise<void>): Promise<void> {
  setFlagsFromString("--no-sparkplug");
  await exercise();
  setFlagsFromString("--sparkplug");
  writeOutput(cachePath(coverage), script.createCachedData());
}

async function warmUp(): Promise<void> {
  bundle.keepJitDefaults();
  const silent = { out: (): void => {}, error: (): void => {}, isTerminal: (): boolean => false };
  const programs = expandFolders([packagePath("examples"), packagePath("bench", "programs")]);
  await save("default", async () => {
    for (const path of programs) await bundle.main(["-S", path, "-o", "/dev/null"], silent);
  });
  await save("full", async () => {
    const variants = [...TARGET_NAMES.map((name) => `--target=${name}`), "--emit-ir"];
    for (const [index, path] of programs.entries())
      await bundle.main([variants[index % variants.length], path], silent);
    await bundle.main(["check", packagePath("examples")], silent);
  });
}

void warmUp();
