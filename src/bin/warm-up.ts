/** Makes the code caches. V8 saves only functions that have run, so this first compiles programs of many kinds. */

import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { TARGET_NAMES } from "../target/names";
import { type Coverage, cachePath, loadBundle } from "./load";

const { bundle, script } = loadBundle();

function save(coverage: Coverage): void {
  writeOutput(cachePath(coverage), script.createCachedData());
}

async function warmUp(): Promise<void> {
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
