/** Compiling to `--out-dir`, and `sysyc check`. */

import { runBatch } from "../driver/batch";
import { UsageError } from "../driver/errors";
import type { FileResult } from "../driver/job";
import type { Request } from "./arguments";
import { type Console, ExitCode } from "./console";
import { tuneJit } from "./jit";
import { exitCodeOf, showMessages } from "./messages";
import { interruptible, OrderedProgress } from "./progress";

export async function compileMany({ paths, flags, options, jobs }: Request, console: Console): Promise<number> {
  const progress = new OrderedProgress<FileResult>(console, (result, target) =>
    showMessages(flags.json ? { ...result, diagnostics: [] } : result, target),
  );
  const results = await interruptible((signal) =>
    runBatch(paths, tuneJit, {
      ...options,
      outDir: flags["out-dir"],
      jobs,
      signal,
      onProgress: ({ index, total, result }) => progress.add(index, total, result),
    }).finally(() => progress.close()),
  );
  if (results.length === 0) throw new UsageError(`no .sy, .sysy or .c files in '${paths.join("', '")}'`);

  const failed = results.filter((result) => !result.ok).length;
  if (flags.json)
    console.out(
      `${JSON.stringify(
        results.flatMap((result) => result.diagnostics),
        null,
        2,
      )}\n`,
    );
  else if (failed > 0 && results.length > 1) console.error(`${failed} of ${results.length} files failed\n`);
  return results.reduce((worst, result) => Math.max(worst, exitCodeOf(result)), ExitCode.Done);
}
