/** What a benchmark section finds. The text, JSON and HTML reports are all made from this. */

export type Unit = "ms" | "x" | "MB" | "%" | "count" | "cycles";

export interface Column {
  readonly heading: string;
  readonly unit: Unit;
}

export interface Row {
  readonly name: string;
  /** Null where there is nothing to measure, as for a peer that cannot compile the program. */
  readonly values: readonly (number | null)[];
}

export interface Table {
  readonly title: string;
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  readonly summary?: Row;
  /** The heading of the column to draw. */
  readonly chart?: string;
}

/** A headline number, with the project's goal for it if there is one. */
export interface Figure {
  readonly name: string;
  readonly value: number | null;
  readonly unit: Unit;
  readonly atLeast?: number;
  readonly atMost?: number;
}

export interface Findings {
  readonly tables: Table[];
  readonly figures: Figure[];
  readonly notes: string[];
  /** Wrong answers and failed compilations. Any of them fails the run. */
  readonly errors: string[];
}

export interface Report {
  readonly machine: string;
  readonly sections: Record<string, Findings>;
}

type Sample = readonly (number | null | undefined)[];

function summarize(sample: Sample, reduce: (sorted: number[]) => number): number | null {
  const present = sample.filter((value) => typeof value === "number");
  return present.length === 0 ? null : reduce(present.sort((first, second) => first - second));
}

export function geomean(sample: Sample): number | null {
  return summarize(sample, (all) => Math.exp(all.reduce((sum, value) => sum + Math.log(value), 0) / all.length));
}

export function median(sample: Sample): number | null {
  return summarize(sample, (all) => (all[(all.length - 1) >> 1] + all[all.length >> 1]) / 2);
}

export function least(sample: Sample): number | null {
  return summarize(sample, (all) => all[0]);
}

export function greatest(sample: Sample): number | null {
  return summarize(sample, (all) => all[all.length - 1]);
}

export function ratio(dividend: number | null | undefined, divisor: number | null | undefined): number | null {
  return dividend && divisor ? dividend / divisor : null;
}

export function columnsOf(unit: Unit, ...headings: string[]): Column[] {
  return headings.map((heading) => ({ heading, unit }));
}

export function valuesOf({ columns, rows }: Table, heading: string): (number | null)[] {
  const index = columns.findIndex((column) => column.heading === heading);
  return rows.map(({ values }) => values[index] ?? null);
}

export function withGeomean(table: Table): Table {
  const values = table.columns.map(({ heading }) => geomean(valuesOf(table, heading)));
  return { ...table, summary: { name: "geomean", values } };
}

export function formatValue(value: number | null, unit: Unit): string {
  if (value === null) return "-";
  const size = Math.abs(value);
  const digits = unit === "count" || size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
  return `${value.toFixed(digits)}${unit === "x" || unit === "%" ? unit : ""}`;
}

function headingOf({ heading, unit }: Column): string {
  return unit === "ms" || unit === "MB" ? `${heading} (${unit})` : heading;
}

/** The cells of a table, headings first. */
export function cellsOf({ columns, rows, summary }: Table): string[][] {
  const body = [...rows, ...(summary ? [summary] : [])].map(({ name, values }) => [
    name,
    ...values.map((value, index) => formatValue(value, columns[index].unit)),
  ]);
  return [["", ...columns.map(headingOf)], ...body];
}

/** A figure's name, its value, and how it stands to its goal. */
export function figureCells({ name, value, unit, atLeast, atMost }: Figure): string[] {
  const shown = `${formatValue(value, unit)}${unit === "ms" || unit === "MB" ? ` ${unit}` : ""}`;
  const goal = atLeast ?? atMost;
  if (goal === undefined || value === null) return [name, shown, ""];
  const met = atLeast === undefined ? value <= goal : value >= goal;
  return [name, shown, `${met ? "meets" : "misses"} ${atLeast === undefined ? "<=" : ">="} ${goal}`];
}
