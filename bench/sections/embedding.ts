/** The library in a long-lived process: edits to an open document, and very many compiles. */

import { columnsOf, type Findings } from "../results";
import { probe, runChecked, type Settings, sysycCommand } from "../subject";

export async function editTime(): Promise<Findings> {
  const { lines, fresh, edited } = await probe("edit", undefined);
  const columns = columnsOf("ms", "fresh check", "after an edit");
  const name = `Diagnostics after a one-line edit in ${lines} lines, against a fresh check`;
  return {
    tables: [
      {
        title: "Diagnostics of an open document",
        columns,
        rows: [{ name: `${lines} lines`, values: [fresh, edited] }],
      },
    ],
    figures: [{ name, value: fresh / edited, unit: "x", atLeast: 10 }],
    notes: [],
    errors: [],
  };
}

const COMPILES = 10_000;

export async function endurance(settings: Settings): Promise<Findings> {
  settings.progress(`${COMPILES} compiles`);
  const request = {
    files: settings.cases.map(({ source }) => source),
    target: settings.toolchain.target,
    count: COMPILES,
  };
  const { memory, outputs } = await probe("endurance", request);
  const errors: string[] = [];
  for (const [file, variants] of Object.entries(outputs)) {
    const fresh = (await runChecked(sysycCommand(settings, "-S", file))).stdout.toString();
    if (variants.some((output) => output !== fresh)) errors.push(`${file}: the output differs from a fresh process's`);
  }
  const rows = memory.map(({ compiles, megabytes }) => ({ name: `after ${compiles}`, values: [megabytes] }));
  // By the first sample the compiler's code is optimized and its pools are full.
  const growth = memory[memory.length - 1].megabytes / memory[0].megabytes;
  return {
    tables: [
      {
        title: `${COMPILES} compiles in one process, a tenth of them invalid`,
        columns: columnsOf("MB", "resident"),
        rows,
      },
    ],
    figures: [
      {
        name: `Memory after ${COMPILES} compiles, against after ${memory[0].compiles}`,
        value: growth,
        unit: "x",
        atMost: 1.1,
      },
      {
        name: "Programs whose output ever differed from a fresh process's",
        value: errors.length,
        unit: "count",
        atMost: 0,
      },
    ],
    notes: [],
    errors,
  };
}
