/** Makes the code cache. V8 saves only functions that have run, so it first compiles programs of many kinds. */

import { existsSync } from "node:fs";
import { expandFolders, writeOutput } from "../driver/files";
import { packagePath } from "../paths";
import { CACHE_PATH, loadBundle } from "./load";

async function warmUp(): Promise<void> {
  const { bundle, script } = loadBundle(false);
  const silent = { out: (): void => {}, error: (): void => {}, isTerminal: (): boolean => false };
  for (const path of expandFolders([packagePath("examples"), packagePath("bench", "programs")].filter(existsSync))) {
    await bundle.main(["-S", path, "-o", "/dev/null"], silent);
  }
  writeOutput(CACHE_PATH, script.createCachedData());
}

void warmUp();
