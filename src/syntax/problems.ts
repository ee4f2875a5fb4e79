/** Diagnostics while they are being collected, in byte positions, and the step that makes them public. */

import type { Diagnostic, Severity } from "./diagnostic";
import { MAX_ERRORS, MAX_WARNINGS } from "./limits";
import type { Source } from "./source";

export interface Remark {
  message: string;
  start: number;
  end: number;
}

export interface Problem extends Remark {
  severity: Severity;
  code: string;
  note?: Remark;
}

export function errorAt(start: number, end: number, code: string, message: string, note?: Remark): Problem {
  return { severity: "error", code, message, start, end, note };
}

/** In source order, and no more than anyone would read. */
export function toDiagnostics(problems: readonly Problem[], source: Source): Diagnostic[] {
  const room = { error: MAX_ERRORS, warning: MAX_WARNINGS };
  return problems
    .toSorted((left, right) => left.start - right.start)
    .filter((problem) => room[problem.severity]-- > 0)
    .map(({ severity, code, message, start, end, note }) => ({
      severity,
      code,
      message,
      ...source.span(start, end),
      notes: note === undefined ? [] : [{ message: note.message, ...source.span(note.start, note.end) }],
    }));
}

const LONGEST_QUOTE = 60;

/** Source text for a message, in quotes and cut to a readable length. */
export function quoted(text: string): string {
  return `'${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text}'`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
