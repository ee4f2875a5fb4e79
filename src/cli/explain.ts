/** `sysyc explain`: compiles once while recording everything, and writes the page. */

import { compileRecorded } from "../driver/compile";
import { writeOutput } from "../driver/files";
import { JobRunner } from "../driver/job";
import { History } from "../report/history";
import { renderPage, type Story } from "../report/page";
import { Source } from "../syntax/source";
import { DEFAULT_TARGET } from "../target/names";
import { onlyPath, type Request } from "./arguments";
import type { Console } from "./console";
import { exitCodeOf, showMessages } from "./messages";
import { outputPathOf } from "./single";

export async function explain(request: Request, console: Console): Promise<number> {
  const input = onlyPath(request);
  const outputPath = outputPathOf(input, request.flags.output);
  const runner = new JobRunner({ ...request.options, emit: "asm", debug: true, remarks: true, timePasses: true });
  let story: Story | undefined;
  const result = await runner.run({ input }, (bytes, options) => {
    const history = new History(options, new Source(bytes, options.fileName ?? input));
    const settings = `${options.target ?? DEFAULT_TARGET}, ${options.optimize ? "optimized" : "-O0"}`;
    story = { settings, history, result: compileRecorded(bytes, options, history) };
    return story.result;
  });
  showMessages({ ...result, remarks: undefined, timings: undefined }, console);
  if (result.ok && story !== undefined) {
    const page = await renderPage(story);
    if (outputPath === undefined) console.out(page);
    else writeOutput(outputPath, page);
  }
  return exitCodeOf(result);
}
