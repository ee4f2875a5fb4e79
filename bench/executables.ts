/** Building a case with sysyc, and running an executable with its answer checked. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { judge, readAnswer } from "../src/driver/cases";
import type { Command, RunResult } from "../src/driver/processes";
import { Failure, type NamedCase, run, runChecked, type Settings, sysycCommand } from "./subject";

export interface Builds {
  readonly byDefault: string;
  /** Absent if the default build has no threads either. */
  readonly withoutThreads?: string;
}

/** Valid until the next call. */
export async function buildWithSysyc(settings: Settings, { source }: NamedCase): Promise<Builds> {
  const [byDefault, withoutThreads] = ["default", "no-threads"].map((name) => join(settings.scratch, name));
  await runChecked(sysycCommand(settings, "-S", source, "-o", `${byDefault}.s`));
  await runChecked(sysycCommand(settings, "-S", source, "-o", `${withoutThreads}.s`, "--no-threads"));
  const differ = !readFileSync(`${byDefault}.s`).equals(readFileSync(`${withoutThreads}.s`));
  for (const stem of differ ? [byDefault, withoutThreads] : [byDefault]) {
    await settings.toolchain.link([`${stem}.s`], stem).catch((error) => Promise.reject(new Failure(error.message)));
  }
  return differ ? { byDefault, withoutThreads } : { byDefault };
}

/** Throws a `Failure` unless the answer is right. */
export async function runCase(command: Command, { inputFile, expectedFile }: NamedCase): Promise<RunResult> {
  if (expectedFile === undefined) throw new Failure("there is no .out file to check the answer against");
  const result = await run(command, { inputFile, timeoutSeconds: 120 });
  const complaint = judge(result, readAnswer(expectedFile));
  if (complaint !== undefined) throw new Failure(complaint);
  return result;
}

/** Below this, a process's time is mostly its start. */
export const FLOOR_MILLISECONDS = 10;
