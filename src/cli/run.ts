/** `sysyc run`: builds a program in a scratch folder and gives it this process's streams. */

import { join } from "node:path";
import { JobRunner } from "../driver/job";
import { describeSignal, withScratchFolder } from "../driver/processes";
import { onlyPath, type Request } from "./arguments";
import type { Console } from "./console";
import { tuneJitFor } from "./jit";
import { exitCodeOf, showMessages } from "./messages";
import { interruptible } from "./progress";

export function run(request: Request, console: Console): Promise<number> {
  return interruptible(async (signal) => {
    const runner = new JobRunner(request.options, signal);
    const toolchain = await runner.tools();
    const input = onlyPath(request);
    tuneJitFor(input);
    const result = await runner.run({ input });
    showMessages(result, console);
    const { output } = result;
    if (output === undefined) return exitCodeOf(result);

    toolchain.requireTools();
    return withScratchFolder(async (folder) => {
      const program = join(folder, "program");
      await toolchain.build(output, request.options.emit === "ir" ? "ir" : "asm", program);
      const { exitCode, killedBy } = await toolchain.run(program, { inherit: true });
      if (killedBy && killedBy !== "SIGPIPE" && killedBy !== "SIGINT") {
        console.error(`sysyc: the program was ${describeSignal(killedBy)}\n`);
      }
      return exitCode;
    });
  });
}
