/**
 * Loads the command line's bundle from V8's code cache, which saves parsing and compiling it at every start.
 * V8 ignores a cache that another version of Node made.
 */

import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";
import { packagePath } from "../paths";

export type Bundle = typeof import("./bundle");

export const CACHE_PATH = packagePath("dist", "bundle.cache");

export function loadBundle(useCache = true): { bundle: Bundle; script: Script } {
  const filename = packagePath("dist", "bundle.js");
  const cachedData = useCache && existsSync(CACHE_PATH) ? readFileSync(CACHE_PATH) : undefined;
  // The build makes the bundle one function expression, all in ASCII.
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  const loaded = { exports: {} as Bundle };
  script.runInThisContext()(loaded, require, __dirname);
  return { bundle: loaded.exports, script };
}
