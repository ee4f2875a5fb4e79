/**
 * Bazel's JSON worker protocol: a request a line on standard input, and its reply on standard output.
 * Requests are served one after another by a compiler that stays warm.
 */

import { createInterface } from "node:readline";
import { UsageError } from "../driver/errors";
import { STANDARD_INPUT } from "../driver/files";
import type { Request } from "./arguments";
import { type Console, ExitCode } from "./console";
import { keepJitDefaults } from "./jit";

type Main = (words: readonly string[], console: Console, admit: (request: Request) => void) => Promise<number>;

interface WorkRequest {
  arguments?: unknown;
  requestId?: unknown;
  cancel?: unknown;
}

/** The other words of the worker's own command line go in front of each request's. */
export async function serveRequests(words: readonly string[], console: Console, main: Main): Promise<number> {
  keepJitDefaults();
  const commonWords = words.filter((word) => word !== "--persistent_worker");
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (line.trim() === "") continue;
    const request = parseLine(line);
    // Its reply has been sent already, and the protocol allows only one.
    if (request?.cancel === true) continue;

    let output = "";
    const collect = (text: string): void => {
      output += text;
    };
    let exitCode: number = ExitCode.Usage;
    const given = request && (request.arguments ?? []);
    if (Array.isArray(given) && given.every((word) => typeof word === "string")) {
      exitCode = await main(
        [...commonWords, ...given],
        { out: collect, error: collect, isTerminal: () => false },
        admit,
      );
    } else collect('sysyc: error: a request is one line of JSON, such as {"arguments": ["-S", "a.sy"]}\n');
    console.out(`${JSON.stringify({ exitCode, output, requestId: request?.requestId ?? 0 })}\n`);
  }
  return ExitCode.Done;
}

function parseLine(line: string): WorkRequest | undefined {
  try {
    return JSON.parse(line) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Refuses what would use the protocol's streams or never reply. */
function admit({ command, flags, paths }: Request): void {
  if (command === "run" || flags.watch || flags.persistent_worker || paths.includes(STANDARD_INPUT)) {
    throw new UsageError("a worker request cannot use 'run', --watch, --persistent_worker or standard input");
  }
  if (flags.output === "/dev/stdout") throw new UsageError("leave out -o to get the output in the reply");
}
