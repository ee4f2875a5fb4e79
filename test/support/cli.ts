/** Runs the built command line, as a user's shell would. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { packagePath } from "../../src/paths";

export const BIN = packagePath("dist", "sysyc.js");

export const VALID = "int main() { putint(getint() * 2); return 3; }\n";
export const INVALID = "int main() {\n  return total;\n}\n";

/** A running sysyc, with what it has printed so far. */
export function start(args, options = {}) {
  const child = spawn(process.execPath, [BIN, ...args], options);
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name]?.setEncoding("utf8").on("data", (text) => {
      seen[name] += text;
    });
  }
  const finished = once(child, "close").then(([code, signal]) => ({ ...seen, code, signal }));
  return { child, seen, finished };
}

export function sysyc(args, { input = "", ...options } = {}) {
  const { child, finished } = start(args, options);
  child.stdin?.on("error", () => {}).end(input);
  return finished;
}

export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`still not true: ${condition}`);
    await new Promise((resume) => setTimeout(resume, 10));
  }
}
