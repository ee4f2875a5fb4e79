/**
 * Loads the command line's bundle from V8's code cache, which saves parsing and compiling it at every start.
 * V8 ignores a cache that was made by another version of Node, or under other flags.
 */

import { existsSync, readFileSync } from "node:fs";
import { Script } from "node:vm";
import { packagePath } from "../paths";

export type Bundle = typeof import("./bundle");

/** Loading takes time in proportion to a cache's size, so a compile for the default target has a small one. */
export type Coverage = "default" | "full";

export function cachePath(coverage: Coverage): string {
  return packagePath("dist", `${coverage}.cache`);
}

export function loadBundle(cache?: string): { bundle: Bundle; script: Script } {
  const filename = packagePath("dist", "bundle.js");
  const cachedData = cache !== undefined && existsSync(cache) ? readFileSync(cache) : undefined;
  // The build makes the bundle one function expression.
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  const loaded = { exports: {} as Bundle };
  script.runInThisContext()(loaded, require, __dirname);
  return { bundle: loaded.exports, script };
}
