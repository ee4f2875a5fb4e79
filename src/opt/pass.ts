/** What a pass is, and what it is given. */

import type { Obstacle } from "../analysis/dependences";
import type { Loop } from "../analysis/loops";
import type { Func } from "../ir/func";
import type { Module } from "../ir/module";
import type { TargetTraits } from "./traits";

/** What was done to a source loop, or why not. */
export interface Remark {
  /** The byte offset of the loop in the source. */
  readonly position: number;
  readonly pass: string;
  /** Each `%s` stands for the source text of the variable or element at one of `places`. */
  readonly message: string;
  readonly places: readonly number[];
}

export interface Context {
  readonly target: TargetTraits;
  readonly threads: boolean;
  /** Vectorize and thread wherever it is legal, however little it gains. For testing. */
  readonly eager: boolean;
  /** Unset unless someone wants remarks, so `context.remark?.(...)` does not even build the message. */
  readonly remark: ((position: number, message: string, places?: readonly number[]) => void) | undefined;
}

/** Says why something was not done to a loop, as in "not vectorized: a[i] depends on a[i - 1]". */
export function remarkObstacle(context: Context, func: Func, loop: Loop, verdict: string, obstacle: Obstacle): void {
  context.remark?.(
    func.blockPosition(loop.header),
    `${verdict}: ${obstacle.reason}`,
    obstacle.instructions.map((instruction) => func.position(instruction)),
  );
}

interface PassBase {
  readonly name: string;
  /** The back ends rely on it, so it also runs at -O0 and cannot be disabled. */
  readonly required?: boolean;
  readonly when?: (context: Context) => boolean;
}

export interface FunctionPass extends PassBase {
  readonly run: (func: Func, context: Context) => void;
  /** For a costly repeat: it leaves out the functions that none of the passes with these names has changed. */
  readonly onlyAfter?: readonly string[];
}

export interface ModulePass extends PassBase {
  readonly runOnModule: (module: Module, context: Context) => void;
}

export type Pass = FunctionPass | ModulePass;
