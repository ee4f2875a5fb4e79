/** `sysyc test`: builds and runs contest-style cases, several at a time. */

import { rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve } from "node:path";
import { type Case, findCases, judge, readAnswer } from "../driver/cases";
import { UsageError } from "../driver/errors";
import { statOf, writeOutput } from "../driver/files";
import { failureOf, JobRunner } from "../driver/job";
import { commonFolder, makeFolder } from "../driver/plan";
import { mapConcurrently, withScratchFolder } from "../driver/processes";
import { positiveNumber, type Request } from "./arguments";
import { type Console, ExitCode, PLAIN } from "./console";
import { tuneJit } from "./jit";
import { formatMessages } from "./messages";
import { interruptible, OrderedProgress } from "./progress";
import { outputPathOf } from "./single";
import { type CaseResult, formatJson, formatJunit, formatSummary, showCase } from "./test-reports";

const DEFAULT_TIMEOUT_SECONDS = 60;

export async function test(request: Request, console: Console): Promise<number> {
  const { paths, flags } = request;
  const missing = paths.find((path) => !statOf(path));
  if (missing !== undefined) throw new UsageError(`cannot read '${missing}': no such file or directory`);
  const cases = findCases(paths);
  if (!cases.some((each) => each.expectedFile)) {
    throw new UsageError(`no test cases in '${paths.join("', '")}'; a case is NAME.sy with NAME.out beside it`);
  }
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
  const runner = new JobRunner(options, signal);
  const toolchain = await runner.tools();
  const language = options.emit === "ir" ? "ir" : "asm";
  toolchain.requireTools();
  if (language === "ir") toolchain.locate("llc");
  tuneJit(cases.reduce((sum, each) => sum + (statOf(each.source)?.size ?? 0), 0));

  const runCase = async ({ source, inputFile, expectedFile }: Case, folder: string): Promise<CaseResult> => {
    if (expectedFile === undefined) return { file: source, status: "skipped", message: "no .out file", seconds: 0 };
    const compiled = await runner.run({ input: source });
    const log = formatMessages(compiled, PLAIN);
    if (flags.keep !== undefined) writeOutput(join(folder, "compile.log"), log);
    if (compiled.output === undefined) {
      return { file: source, status: "failed", message: `does not compile\n${log.trimEnd()}`, seconds: 0 };
    }
    await toolchain.build(compiled.output, language, join(folder, "program"));
    const run = await toolchain.run(join(folder, "program"), { inputFile, timeoutSeconds });
    if (flags.keep !== undefined) {
      writeOutput(join(folder, "stdout"), run.stdout);
      writeOutput(join(folder, "stderr"), run.stderr);
    }
    const message = judge(run, readAnswer(expectedFile));
    return { file: source, status: message === undefined ? "passed" : "failed", message, seconds: run.seconds };
  };

  const root = commonFolder(paths);
  return withScratchFolder((scratch) =>
    mapConcurrently(cases, jobs ?? availableParallelism(), async (each, index) => {
      const kept = flags.keep && join(flags.keep, `${relative(root, resolve(each.source))}.files`);
      const folder = kept || join(scratch, String(index));
      makeFolder(folder);
      const result = await runCase(each, folder).catch(
        (error): CaseResult => ({ file: each.source, status: "failed", message: failureOf(error).message, seconds: 0 }),
      );
      signal.throwIfAborted();
      if (!kept) rmSync(folder, { recursive: true });
      onResult(index, result);
      return result;
    }),
  );
}
