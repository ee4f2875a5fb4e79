/**
 * Fits V8's just-in-time compilers to the work ahead. Its defaults suit a process that lives long: in a short run they
 * spend more time compiling sysyc than the faster code wins back. The library leaves its host's settings alone.
 *
 * A changed setting makes V8 refuse code caches, Node's own included, so this comes after loading and before compiling.
 * By then the optimizer may be at work on another thread, so a setting must be one that it never checks against an
 * earlier reading. `--max-inlined-bytecode-size` is not: V8 aborts if a callee that it has chosen becomes too large.
 */

import { statOf } from "../driver/files";

/**
 * Up to this much source, the run is over before any optimized code has paid for itself. Feedback from the first call
 * lets the interpreter use inline caches, and puts off baseline code until a function has really been busy.
 */
const TINY_BYTES = 12_000;
const TINY = "--no-opt --no-lazy-feedback-allocation --interrupt-budget=40000";

/** Up to this much, optimized WebAssembly comes too late to be used, and the process would wait for it at its exit. */
const SMALL_BYTES = 128_000;
const PLAIN_WASM = "--no-wasm-dynamic-tiering --no-wasm-tier-up";

/** Up to this much, it pays to optimize only hot functions, to inline little, and to collect garbage seldom. */
const BRIEF_BYTES = 8_000_000;
const BRIEF =
  "--interrupt-budget=90000 --max-inlined-bytecode-size-cumulative=100 --heap-growing-percent=1000 " +
  "--no-turbo-loop-peeling --no-turbo-escape --no-polymorphic-inlining";

let allowed = true;

/** For a process that will run more than one command. */
export function keepJitDefaults(): void {
  allowed = false;
}

/** An input of unknown size, such as a pipe, may be large. */
export function tuneJitFor(input: string): void {
  const stats = statOf(input);
  tuneJit(stats?.isFile() ? stats.size : BRIEF_BYTES);
}

export function tuneJit(sourceBytes: number): void {
  const flags = allowed ? flagsFor(sourceBytes) : "";
  if (flags === "") return;
  const v8: typeof import("node:v8") = require("node:v8");
  v8.setFlagsFromString(flags);
}

export function flagsFor(sourceBytes: number): string {
  // The finer settings are for Node 20's V8. Later ones have another tier, and complain of flags that they lack.
  if (!process.versions.v8.startsWith("11.")) return sourceBytes <= TINY_BYTES ? "--no-opt --no-maglev" : "";
  if (sourceBytes <= TINY_BYTES) return `${TINY} ${PLAIN_WASM}`;
  if (sourceBytes <= SMALL_BYTES) return `${BRIEF} ${PLAIN_WASM}`;
  return sourceBytes <= BRIEF_BYTES ? BRIEF : "";
}
