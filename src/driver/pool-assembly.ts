/** The thread pool as assembly that can follow a program's own. It is compiled once for each target. */

import { verifyFunction } from "../analysis/verifier";
import { buildPool } from "../opt/thread/pool";
import type { EmitOptions, Target } from "../target/target";

const compiled = new Map<Target, string>();

export function poolAssembly(target: Target, options: EmitOptions): string {
  if (options.debug !== undefined || options.verifyEach) return compilePool(target, options);
  const text = compiled.get(target) ?? compilePool(target, options);
  compiled.set(target, text);
  return text;
}

function compilePool(target: Target, options: EmitOptions): string {
  const { threads } = target.traits;
  if (threads === undefined) throw new Error("the target has no threads");
  const pool = buildPool(threads.futexCall);
  if (options.verifyEach) for (const func of pool.functions) verifyFunction(func);
  // Every module numbers its labels from the start.
  return target.emit(pool, { ...options, onAllocation: undefined }).replaceAll(".L", ".Lpool.");
}
