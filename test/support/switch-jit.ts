/** Compiles the benchmark programs, and keeps switching between the V8 settings in its arguments while it gets hot. */

import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { compile } from "../../src";
import { expandFolders } from "../../src/driver/files";
import { packagePath } from "../../src/paths";

const ROUNDS = 6;
const SWITCHES = 20;
const PAUSE_MILLISECONDS = 0.05;

const [tuned, defaults] = process.argv.slice(2);
const sources = expandFolders([packagePath("bench", "programs")]).map((path) => readFileSync(path, "utf8"));
const clock = new Int32Array(new SharedArrayBuffer(4));

for (let round = 0; round < ROUNDS; round++) {
  for (const source of sources) {
    // The jobs that this compile starts on the optimizer's thread outlive it.
    compile(source);
    for (let count = 0; count < SWITCHES; count++) {
      setFlagsFromString(tuned);
      Atomics.wait(clock, 0, 0, PAUSE_MILLISECONDS);
      setFlagsFromString(defaults);
      Atomics.wait(clock, 0, 0, PAUSE_MILLISECONDS);
    }
  }
}
