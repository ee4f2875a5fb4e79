/**
 * Contest-style test cases: NAME.sy, an optional NAME.in, and NAME.out, which holds the program's standard output,
 * a newline if that is not empty and lacks one, and the exit code.
 */

import { existsSync } from "node:fs";
import { expandFolders, readInput, withoutExtension } from "./files";
import { describeSignal, type RunResult } from "./processes";

export interface Case {
  source: string;
  inputFile?: string;
  /** Absent if the source has no `.out` beside it. */
  expectedFile?: string;
}

/** The cases among the given files and below the given folders. */
export function findCases(paths: readonly string[]): Case[] {
  return expandFolders(paths).map((source) => {
    const [inputFile, expectedFile] = [".in", ".out"].map((extension) => {
      const path = withoutExtension(source) + extension;
      return existsSync(path) ? path : undefined;
    });
    return { source, inputFile, expectedFile };
  });
}

/** Answers are compared as bytes (one character each), apart from line ends and white space at the end. */
function normalized(answer: string): string {
  return answer.replaceAll("\r\n", "\n").trimEnd();
}

/** A run's result in the form of a `.out` file. */
export function answerOf({ stdout, exitCode }: RunResult): string {
  const printed = stdout.toString("latin1");
  return normalized(`${printed}${printed === "" || printed.endsWith("\n") ? "" : "\n"}${exitCode}`);
}

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

export function readAnswer(expectedFile: string): string {
  return normalized(readInput(expectedFile).toString("latin1").replace(BYTE_ORDER_MARK, ""));
}

/** Why a run is wrong, in a few lines; undefined if it is right. */
export function judge(run: RunResult, expected: string): string | undefined {
  if (run.exceeded === "time") return `timed out after ${run.seconds.toFixed(1)} s`;
  if (run.exceeded === "output") return "printed without end";
  if (run.killedBy) return `${describeSignal(run.killedBy)}\n${run.stderr.toString().slice(-300)}`.trimEnd();
  const actual = answerOf(run);
  return actual === expected ? undefined : describeDifference(expected, actual);
}

const CONTEXT_CHARACTERS = 40;

function describeDifference(expected: string, actual: string): string {
  let at = 0;
  while (expected[at] === actual[at]) at++;
  const lineStart = at === 0 ? 0 : expected.lastIndexOf("\n", at - 1) + 1;
  if (!expected.includes("\n", lineStart) && !actual.includes("\n", lineStart)) {
    return `exit code ${actual.slice(lineStart)}, expected ${expected.slice(lineStart, lineStart + CONTEXT_CHARACTERS)}`;
  }
  const from = Math.max(lineStart, at - CONTEXT_CHARACTERS);
  const excerpt = (answer: string): string => {
    const lineEnd = answer.indexOf("\n", lineStart);
    if (lineEnd < 0) return "(end of output)";
    const to = Math.min(lineEnd, at + CONTEXT_CHARACTERS);
    const text = JSON.stringify(Buffer.from(answer.slice(from, to), "latin1").toString());
    return `${from > lineStart ? "..." : ""}${text}${to < lineEnd ? "..." : ""}`;
  };
  const line = expected.slice(0, lineStart).split("\n").length;
  return `wrong output on line ${line}\nexpected ${excerpt(expected)}\n     got ${excerpt(actual)}`;
}
