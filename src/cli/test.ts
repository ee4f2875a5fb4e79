/** `sysyc test`: builds and runs contest-style cases, several at a time. */

import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { runBatch } from "../driver/batch";
import { type Case, findCases, judge, readAnswer } from "../driver/cases";
import { UsageError } from "../driver/errors";
import { requireReadable, writeOutput } from "../driver/files";
import { type FileResult, failureOf } from "../driver/job";
import { commonFolder, makeFolder } from "../driver/plan";
import { mapConcurrently, withScratchFolder } from "../driver/processes";
import { Toolchain } from "../driver/toolchain";
import { DEFAULT_TARGET } from "../target/names";
import { positiveNumber, type Request } from "./arguments";
import { type Console, ExitCode, PLAIN } from "./console";
import { tuneJit } from "./jit";
import { formatMessages } from "./messages";
import { interruptible, OrderedProgress } from "./progress";
import { outputPathOf } from "./single";
import { type CaseResult, formatJson, formatJunit, formatSummary, showCase } from "./test-reports";

const DEFAULT_TIMEOUT_SECONDS = 60;

type Verdict = Omit<CaseResult, "file">;

interface Setting {
  toolchain: Toolchain;
  language: "asm" | "ir";
  timeoutSeconds: number;
  keep: boolean;
}

export async function test(request: Request, console: Console): Promise<number> {
  const { paths, flags } = request;
  requireReadable(paths);
  const cases = findCases(paths);
  if (!cases.some((each) => each.expectedFile)) {
    throw new UsageError(`no test cases in '${paths.join("', '")}'; a case is NAME.sy with NAME.out beside it`);
  }
  if (flags.keep !== undefined) makeFolder(flags.keep);
  const junitPath = outputPathOf(cases[0].source, flags.junit);

  const progress = new OrderedProgress<CaseResult>(console, flags.json ? () => {} : showCase);
  const results = await interruptible((signal) =>
    runCases(cases, request, signal, (index, result) => progress.add(index, cases.length, result)).finally(() =>
      progress.close(),
    ),
  );
  console.out(flags.json ? formatJson(results) : formatSummary(results));
  if (junitPath !== undefined) writeOutput(junitPath, formatJunit(results));
  return results.some((result) => result.status === "failed") ? ExitCode.Invalid : ExitCode.Done;
}

async function runCases(
  cases: readonly Case[],
  { paths, flags, options, jobs }: Request,
  signal: AbortSignal,
  onResult: (index: number, result: CaseResult) => void,
): Promise<CaseResult[]> {
  const timeoutSeconds = positiveNumber("--timeout", flags.timeout) ?? DEFAULT_TIMEOUT_SECONDS;
  const toolchain = new Toolchain(options.target ?? DEFAULT_TARGET, options, signal);
  const language = options.emit === "ir" ? "ir" : "asm";
  toolchain.requireTools();
  if (language === "ir") toolchain.locate("llc");
  const setting: Setting = { toolchain, language, timeoutSeconds, keep: flags.keep !== undefined };

  // Compiling blocks this thread, so it is all done before any program runs against the clock.
  const sources = cases.filter((each) => each.expectedFile).map((each) => each.source);
  const outputs = await runBatch(sources, tuneJit, { ...options, jobs, signal });
  const compiled = new Map(outputs.map((result) => [resolve(result.input), result]));

  const root = commonFolder(paths);
  return withScratchFolder((scratch) =>
    mapConcurrently(cases, jobs ?? availableParallelism(), async (each, index) => {
      const kept = flags.keep && join(flags.keep, `${relative(root, resolve(each.source))}.files`);
      const folder = kept || join(scratch, String(index));
      const verdict = await runCase(each, compiled.get(resolve(each.source)), folder, setting).catch(
        (error): Verdict => ({ status: "failed", message: failureOf(error).message, seconds: 0 }),
      );
      signal.throwIfAborted();
      if (!kept) rmSync(folder, { recursive: true, force: true });
      const result = { file: each.source, ...verdict };
      onResult(index, result);
      return result;
    }),
  );
}

async function runCase(
  { inputFile, expectedFile }: Case,
  compiled: FileResult | undefined,
  folder: string,
  { toolchain, language, timeoutSeconds, keep }: Setting,
): Promise<Verdict> {
  if (!expectedFile || !compiled) return { status: "skipped", message: "no .out file", seconds: 0 };
  makeFolder(folder);
  const log = formatMessages(compiled, PLAIN);
  if (keep) writeOutput(join(folder, "compile.log"), log);
  if (compiled.output === undefined)
    return { status: "failed", message: `does not compile\n${log.trimEnd()}`, seconds: 0 };

  await toolchain.build(compiled.output, language, join(folder, "program"));
  const run = await toolchain.run(join(folder, "program"), { inputFile, timeoutSeconds });
  if (keep) {
    writeOutput(join(folder, "stdout"), run.stdout);
    writeOutput(join(folder, "stderr"), run.stderr);
  }
  const message = judge(run, readAnswer(expectedFile));
  return { status: message === undefined ? "passed" : "failed", message, seconds: run.seconds };
}
