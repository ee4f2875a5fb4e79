/** Where compile time goes, and how it grows with the input. */

import { columnsOf, type Findings, greatest, type Row, valuesOf } from "../results";
import { SHAPES } from "../shapes";
import { orNull, probe, type Settings } from "../subject";

export async function phaseTimes({ cases, toolchain }: Settings): Promise<Findings> {
  const { stages, phases } = await probe("phases", {
    files: cases.map(({ source }) => source),
    target: toolchain.target,
  });
  const columns = columnsOf("ms", "mean for a file");
  const tables = [
    {
      title: "Warm compiles that stop early",
      columns: [...columns, ...columnsOf("%", "margin of error")],
      rows: stages,
    },
    { title: "Time in each phase and pass", columns: [...columns, ...columnsOf("%", "share")], rows: phases },
  ];
  return { tables, figures: [], notes: [], errors: [] };
}

export async function kernelTimes(): Promise<Findings> {
  const { sizes, rows } = await probe("kernels", undefined);
  const columns = columnsOf("ms", ...sizes.map((size) => `${size} blocks`));
  return { tables: [{ title: "The WebAssembly kernels", columns, rows }], figures: [], notes: [], errors: [] };
}

/** The heap grows in steps, so less than this is noise. */
const FLOOR_MEGABYTES = 8;
const SHAPE_LIMIT_SECONDS = 60;
const GROWTHS = ["time growth", "memory growth"];

export async function growth({ toolchain, matches, progress }: Settings): Promise<Findings> {
  const errors: string[] = [];
  const rows: Row[] = [];
  for (const [shape, { size }] of Object.entries(SHAPES).filter(([name]) => matches(name))) {
    progress(shape);
    const measure = (count: number) => probe("growth", { shape, count, target: toolchain.target }, SHAPE_LIMIT_SECONDS);
    const pair = await orNull(errors, shape, async () => [await measure(size), await measure(10 * size)]);
    if (pair === null) continue;
    const [times, memories] = [pair.map((each) => each.milliseconds), pair.map((each) => each.megabytes)];
    const [small, large] = memories.map((megabytes) => Math.max(FLOOR_MEGABYTES, megabytes));
    rows.push({ name: shape, values: [size, ...times, times[1] / times[0], ...memories, large / small] });
  }
  const columns = [
    ...columnsOf("count", "N"),
    ...(["ms", "MB"] as const).flatMap((unit, index) => [
      ...columnsOf(unit, "at N", "at 10N"),
      ...columnsOf("x", GROWTHS[index]),
    ]),
  ];
  const table = { title: "Ten times the input", columns, rows, chart: GROWTHS[0] };
  const figures = GROWTHS.map((heading) => {
    const value = greatest(valuesOf(table, heading));
    return { name: `Ten times the input: ${heading}, worst shape`, value, unit: "x", atMost: 13 } as const;
  });
  return { tables: [table], figures, notes: [], errors };
}
