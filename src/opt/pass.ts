/** What a pass is, and what it is given. */

import type { Func } from "../ir/func";
import type { Module } from "../ir/module";
import type { TargetTraits } from "./traits";

/** What was done to a source loop, or why not. */
export interface Remark {
  /** The byte offset of the loop in the source. */
  readonly position: number;
  readonly pass: string;
  readonly message: string;
}

export interface Context {
  readonly target: TargetTraits;
  readonly threads: boolean;
  /** Vectorize and thread wherever it is legal, however little it gains. For testing. */
  readonly eager: boolean;
  /** Unset unless someone wants remarks, so `context.remark?.(...)` does not even build the message. */
  readonly remark: ((position: number, message: string) => void) | undefined;
}

interface PassBase {
  readonly name: string;
  /** The back ends rely on it, so it also runs at -O0 and cannot be disabled. */
  readonly required?: boolean;
  readonly when?: (context: Context) => boolean;
}

export interface FunctionPass extends PassBase {
  readonly run: (func: Func, context: Context) => void;
}

export interface ModulePass extends PassBase {
  readonly runOnModule: (module: Module, context: Context) => void;
}

export type Pass = FunctionPass | ModulePass;
