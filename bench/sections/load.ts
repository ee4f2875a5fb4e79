/** What threads cost where they cannot help: on one CPU, and on a machine that is already full. */

import { readFileSync } from "node:fs";
import type { Command } from "../../src/driver/processes";
import { findProgram } from "../../src/driver/toolchain";
import { buildWithSysyc, FLOOR_MILLISECONDS, runCase } from "../executables";
import { columnsOf, type Findings, greatest, type Row, valuesOf } from "../results";
import { fastest, type NamedCase, orNull, type Settings } from "../subject";

const COPIES = 4;
const BUDGET_SECONDS = 0.7;
const SLOWDOWNS = ["one CPU: slowdown", "four copies: slowdown"];

async function runCopies(command: Command, subject: NamedCase): Promise<{ seconds: number }> {
  const results = await Promise.all(Array.from({ length: COPIES }, () => runCase(command, subject)));
  return { seconds: Math.max(...results.map(({ seconds }) => seconds)) };
}

/** Undefined for a program without threads. */
async function measure(settings: Settings, subject: NamedCase, pinned: Command): Promise<Row | undefined> {
  const { byDefault, withoutThreads } = await buildWithSysyc(settings, subject);
  if (withoutThreads === undefined) return undefined;
  const loads = [
    (command: Command) => runCase([...pinned, ...command], subject),
    (command: Command) => runCopies(command, subject),
  ];
  const values: number[] = [];
  for (const load of loads) {
    const time = (executable: string): Promise<number> =>
      fastest(settings.repeats, BUDGET_SECONDS, () => load(settings.toolchain.runCommand(executable)));
    const [threaded, serial] = [await time(byDefault), await time(withoutThreads)];
    values.push(threaded, serial, Math.max(threaded, FLOOR_MILLISECONDS) / Math.max(serial, FLOOR_MILLISECONDS));
  }
  return { name: subject.name, values };
}

export async function threadsUnderLoad(settings: Settings): Promise<Findings> {
  const errors: string[] = [];
  const taskset = findProgram("taskset");
  if (taskset === undefined)
    return { tables: [], figures: [], notes: ["taskset (util-linux) is not installed."], errors };
  const cpu = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(\d+)/)?.[1] ?? "0";
  const rows: Row[] = [];
  for (const subject of settings.cases) {
    settings.progress(subject.name);
    const row = await orNull(errors, subject.name, () => measure(settings, subject, [taskset, "-c", cpu]));
    if (row) rows.push(row);
  }
  const columns = SLOWDOWNS.flatMap((heading) => [
    ...columnsOf("ms", "default", "--no-threads"),
    ...columnsOf("x", heading),
  ]);
  const table = { title: "Threads under load", columns, rows };
  const figures = SLOWDOWNS.map((heading) => {
    const value = greatest(valuesOf(table, heading));
    return { name: `Threads with ${heading}, worst case`, value, unit: "x", atMost: 1.1 } as const;
  });
  const notes = [
    `${rows.length} of ${settings.cases.length} programs use threads; the others are the same either way.`,
  ];
  return { tables: [table], figures, notes, errors };
}
