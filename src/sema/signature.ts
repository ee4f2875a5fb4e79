/** A function as its callers see it, whether the program defines it or the runtime does. */

import type { Extern } from "../ir/externs";
import { NO_NODE, type Node } from "../syntax/tree";
import type { SourceType } from "./types";

export class Parameter {
  /** The first assignment to one of its elements. */
  writtenAt = NO_NODE;
  /** The array parameters that it is passed on to. */
  passedTo: Parameter[] | undefined = undefined;

  constructor(
    readonly owner: Signature,
    readonly type: SourceType,
  ) {}
}

export class Signature {
  readonly parameters: Parameter[] = [];
  /** The Function that defines it, once that has been reached. */
  definition = NO_NODE;
  extern: Extern | undefined = undefined;
  /** If set, `result` is the element type until the first `return` gives the shape. */
  returnsTensor = false;

  constructor(
    readonly id: number,
    /** The Name in its first declaration or, for a runtime function, in its first call. */
    readonly name: Node,
    public result: SourceType,
  ) {}
}
