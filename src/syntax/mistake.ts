/** A syntax error as explained to the user, with a way to go on parsing after it. */

import type { Piece } from "./addon";
import { errorAt, type Problem, type Remark } from "./problems";

/** Overwrites bytes with as many others, so that every position stays valid. */
export interface Patch {
  readonly start: number;
  readonly text: string;
  /** Patch the same bytes wherever else they occur. */
  readonly everywhere?: boolean;
}

/** `skip` leaves out the statement with the error; `stop` is for errors after which nothing can be trusted. */
export type Repair = Patch | "skip" | "stop";

export interface Mistake {
  readonly problem: Problem;
  readonly repair: Repair;
}

export type Stretch = Pick<Piece, "start" | "end">;

export function mistake(at: Stretch, code: string, message: string, repair: Repair = "skip", note?: Remark): Mistake {
  return { problem: errorAt(at.start, at.end, code, message, note), repair };
}
