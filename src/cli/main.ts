/** The command line. Only what one plain compile needs is loaded at the start; the other commands come on demand. */

import { readFileSync } from "node:fs";
import { UsageError } from "../driver/errors";
import { failureOf, JobRunner } from "../driver/job";
import { packagePath } from "../paths";
import { parseRequest, type Request } from "./arguments";
import { ClosedPipe, type Console, ExitCode, PROCESS_CONSOLE, painterFor } from "./console";
import { HELP } from "./help";
import { tuneJitFor } from "./jit";
import { exitCodeOf, formatFailure } from "./messages";
import { showResult, singleJob } from "./single";

/** Runs a command line and gives its exit code. It never rejects. */
export async function main(
  words: readonly string[],
  console: Console = PROCESS_CONSOLE,
  admit?: (request: Request) => void,
): Promise<number> {
  try {
    const request = parseRequest(words);
    admit?.(request);
    return await dispatch(request, words, console);
  } catch (error) {
    if (error instanceof ClosedPipe) return ExitCode.ClosedPipe;
    const failure = failureOf(error);
    console.error(formatFailure(failure, painterFor(console, "error")));
    return exitCodeOf({ ok: false, failure });
  }
}

async function dispatch(request: Request, words: readonly string[], console: Console): Promise<number> {
  const { command, flags, paths } = request;
  if (flags.help || flags.version) {
    console.out(flags.help ? HELP : `sysyc ${JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version}\n`);
    return ExitCode.Done;
  }
  if (flags.persistent_worker) return (await import("./persistent-worker")).serveRequests(words, console, main);
  if (paths.length === 0) throw new UsageError("no input files; see 'sysyc --help'");
  if (flags.watch) return (await import("./watch")).watch(request, console);
  if (command === "run") return (await import("./run")).run(request, console);
  if (command === "test") return (await import("./test")).test(request, console);
  if (command === "explain") return (await import("./explain")).explain(request, console);

  const job = singleJob(request);
  if (job === undefined) return (await import("./many")).compileMany(request, console);
  const linking = request.options.emit === "executable";
  const compileOne = async (signal?: AbortSignal): Promise<number> => {
    const runner = new JobRunner(request.options, signal);
    if (linking) await runner.tools();
    tuneJitFor(job.input);
    return showResult(await runner.run(job), console);
  };
  return linking ? (await import("./progress")).interruptible(compileOne) : compileOne();
}
