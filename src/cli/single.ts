/** Compiling one file to `-o` or to standard output. */

import { UsageError } from "../driver/errors";
import { isSourceName, STANDARD_INPUT, statOf } from "../driver/files";
import type { FileResult, Job } from "../driver/job";
import { refuseOverwrite } from "../driver/plan";
import type { Request } from "./arguments";
import type { Console, ExitCode } from "./console";
import { exitCodeOf, showMessages } from "./messages";

/** The request's only job, or undefined if it is a batch. */
export function singleJob({ command, paths, flags }: Request): Job | undefined {
  if (command === "check") return undefined;
  if (flags["out-dir"] !== undefined) {
    if (flags.output !== undefined) throw new UsageError("-o and --out-dir cannot be used together");
    if (paths.includes(STANDARD_INPUT)) throw new UsageError("standard input has no name for --out-dir; use -o");
    return undefined;
  }
  if (paths.length > 1 || statOf(paths[0])?.isDirectory()) {
    if (!statOf(paths[0]) && /^[a-z]+$/.test(paths[0])) {
      throw new UsageError(`'${paths[0]}' is neither a command nor a file; see 'sysyc --help'`);
    }
    throw new UsageError(
      `${paths.length > 1 ? "several inputs need" : "a folder needs"} --out-dir DIR for the outputs`,
    );
  }
  return { input: paths[0], outputPath: outputPathOf(paths[0], flags.output) };
}

/** The file that `-o` names, or undefined for standard output. */
export function outputPathOf(input: string, output: string | undefined): string | undefined {
  if (output === undefined || output === "-") return undefined;
  refuseOverwrite(input, output);
  // As in `-o *.sy`, or with the two names swapped.
  if (isSourceName(output) && statOf(output))
    throw new UsageError(`the output '${output}' would overwrite a source file`);
  return output;
}

export function showResult(result: FileResult, console: Console): ExitCode {
  showMessages(result, console);
  if (result.output !== undefined) console.out(result.output);
  return exitCodeOf(result);
}
