/** A file's result as text for people: diagnostics with their source lines, remarks, traces and timings. */

import type { PassTime } from "../driver/compile";
import type { Failure, FileResult } from "../driver/job";
import type { Note } from "../syntax/diagnostic";
import { Source } from "../syntax/source";
import { type Console, ExitCode, type Painter, painterFor, type Style } from "./console";

/** A longer source line is cut down to the part around the mistake. */
const MAX_LINE_CHARACTERS = 160;

export function exitCodeOf({ ok, failure }: Pick<FileResult, "ok" | "failure">): ExitCode {
  if (failure) return failure.kind === "internal" ? ExitCode.Internal : ExitCode.Usage;
  return ok ? ExitCode.Done : ExitCode.Invalid;
}

/** Prints all that there is to say about a file, apart from its output. */
export function showMessages(result: FileResult, console: Console): void {
  const { diagnostics, failure, remarks, trace, timings } = result;
  if (diagnostics.length > 0 || failure || remarks || trace || timings) {
    console.error(formatMessages(result, painterFor(console, "error")));
  }
}

export function formatMessages(result: FileResult, paint: Painter): string {
  let text = formatDiagnostics(result, paint);
  for (const { file, line, column, message } of result.remarks ?? []) {
    text += `${paint("bold", `${file}:${line}:${column}:`)} ${paint("cyan", "remark:")} ${message}\n`;
  }
  text += result.trace ?? "";
  if (result.timings) text += formatTimings(result.input, result.timings);
  if (result.failure) text += formatFailure(result.failure, paint, result.input);
  return text;
}

export function formatFailure({ kind, message }: Failure, paint: Painter, input?: string): string {
  if (kind === "usage") return `sysyc: ${paint("red", "error:")} ${message}\n`;
  const detail = message.startsWith("internal error") ? message : `internal error: ${message}`;
  return `sysyc: ${input === undefined ? "" : `${input}: `}${paint("red", detail)}\nThis is a bug in sysyc, not in your program.\n`;
}

function formatDiagnostics({ diagnostics, source, input }: FileResult, paint: Painter): string {
  if (source === undefined) return "";
  const lines = new Source(source, input);
  const entry = (span: Note, label: string, style: Style): string => {
    const place = paint("bold", `${span.file}:${span.line}:${span.column}:`);
    const marked = Buffer.from(source.subarray(span.start, Math.min(span.end, span.start + 1000))).toString();
    return `${place} ${paint(style, `${label}:`)} ${span.message}\n${excerpt(lines.lineText(span.line), span, marked, paint)}`;
  };
  return diagnostics
    .flatMap((diagnostic) => [
      entry(diagnostic, diagnostic.severity, diagnostic.severity === "error" ? "red" : "yellow"),
      ...diagnostic.notes.map((note) => entry(note, "note", "cyan")),
    ])
    .join("");
}

/** The source line, and under it a caret and tildes as wide as the marked text. */
function excerpt(lineText: string, { line, column }: Note, marked: string, paint: Painter): string {
  const characters = [...lineText];
  const from = characters.length > MAX_LINE_CHARACTERS ? Math.max(0, column - 1 - MAX_LINE_CHARACTERS / 2) : 0;
  const to = from + MAX_LINE_CHARACTERS;
  const part = (start: number, end: number): string => printable(characters.slice(start, end).join(""));
  const lead = from > 0 ? "..." : "";
  const shown = `${lead}${part(from, to)}${to < characters.length ? "..." : ""}`;
  const indent = widthOf(lead + part(from, column - 1));
  const width = widthOf(part(column - 1, Math.min(to, column - 1 + [...marked].length)));
  const gutter = String(line).padStart(5);
  const caret = paint("green", "^".padEnd(width, "~"));
  return `${gutter} | ${shown}\n${" ".repeat(gutter.length)} | ${" ".repeat(indent)}${caret}\n`;
}

/** Tabs have no fixed width, and control characters would drive the terminal. */
function printable(text: string): string {
  return text.replaceAll("\t", "    ").replace(/\p{Cc}/gu, "\ufffd");
}

function widthOf(text: string): number {
  return Buffer.byteLength(text) === text.length ? text.length : require("string-width")(text);
}

function formatTimings(input: string, timings: readonly PassTime[]): string {
  const total = timings.reduce((sum, timing) => sum + timing.milliseconds, 0);
  const rows = [...timings, { name: "total", milliseconds: total }].map(({ name, milliseconds }) => {
    return `${milliseconds.toFixed(3).padStart(10)} ms ${((100 * milliseconds) / total).toFixed(1).padStart(5)}%  ${name}\n`;
  });
  return `Time per pass for ${input}:\n${rows.join("")}`;
}
