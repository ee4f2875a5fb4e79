/** A function: a signature, a body, and the analyses that have been computed for it. */

import { Body } from "./body";
import { NO_POSITION, type Value } from "./ids";
import type { Module } from "./module";
import { Op } from "./opcodes";
import type { Type } from "./types";

/** An analysis result and the `flowRevision` that it describes. */
interface Cached {
  revision: number;
  result: unknown;
}

export class Func extends Body {
  params: Value[] = [];
  /** Indexed by analysis; see `flowAnalysis`. */
  readonly analyses: (Cached | undefined)[] = [];

  constructor(
    readonly module: Module,
    /** What `Call` and `FuncAddress` hold in `imm`. */
    readonly id: number,
    /** The source name, or one with a dot in it if the compiler made the function. Unique among functions. */
    readonly name: string,
    public result: Type,
    /** Where the function is defined in the source. */
    readonly definedAt: number,
  ) {
    super();
  }

  addParam(type: Type): Value {
    const param = this.create(Op.Param, type, 0, this.params.length, NO_POSITION);
    this.params.push(param);
    return param;
  }

  /** The function that a `Call` calls. */
  callee(call: Value): Func {
    return this.module.func(this.imm(call));
  }
}

let analysisCount = 0;

/** Wraps an analysis of the control-flow graph so that it runs once, and again only after that graph changes. */
export function flowAnalysis<Result>(compute: (func: Func) => Result): (func: Func) => Result {
  const slot = analysisCount++;
  return (func) => {
    const cached = func.analyses[slot];
    if (cached !== undefined && cached.revision === func.flowRevision) return cached.result as Result;
    const result = compute(func);
    func.analyses[slot] = { revision: func.flowRevision, result };
    return result;
  };
}
