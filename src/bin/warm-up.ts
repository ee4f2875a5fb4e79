/** Makes the code caches. V8 saves only functions that have run, so this first compiles programs of many kinds. */

import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { TARGET_NAMES } from "../target/names";
import { cachePath, loadBundle } from "./load";

async function warmUp(): Promise<void> {
  const { bundle, script } = loadBundle();
  bundle.keepJitDefaults();
  const silent = { out: (): void => {}, error: (): void => {}, isTerminal: (): boolean => false };
  const programs = expandFolders([packagePath("examples"), packagePath("bench", "programs")]);
  for (const path of programs) await bundle.main(["-S", path, "-o", "/dev/null"], silent);
  writeOutput(cachePath("plain"), script.createCachedData());

  const variants = [...TARGET_NAMES.map((name) => `--target=${name}`), "--emit-ir"];
  for (const [index, path] of programs.entries()) await bundle.main([variants[index % variants.length], path], silent);
  await bundle.main(["check", packagePath("examples")], silent);
  writeOutput(cachePath("full"), script.createCachedData());
}

void warmUp();
