/** What the compiler has to say about a program, as data. These types are part of the public API. */

export type Severity = "error" | "warning";

/** A stretch of the source text. */
export interface SourceSpan {
  file: string;
  /** Counted from 1. */
  line: number;
  /** Counted from 1, in characters. */
  column: number;
  /** An offset into what the caller passed: UTF-16 units for a string, bytes for bytes. */
  start: number;
  /** The offset just past the stretch; equal to `start` where something is missing. */
  end: number;
}

/** A second place that explains a diagnostic, such as an earlier declaration. */
export interface Note extends SourceSpan {
  message: string;
}

export interface Diagnostic extends SourceSpan {
  severity: Severity;
  /** A stable name for the kind of mistake, such as `undeclared-name`. */
  code: string;
  message: string;
  notes: Note[];
}
