/** Results as plain text, in aligned columns. */

import { cellsOf, type Figure, type Findings, figureCells } from "./results";

function aligned(lines: readonly string[][], isText: (column: number) => boolean): string {
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const pad = (cell: string, column: number): string => cell[isText(column) ? "padEnd" : "padStart"](widths[column]);
  return lines.map((cells) => cells.map(pad).join("  ").trimEnd()).join("\n");
}

export function figuresText(figures: readonly Figure[]): string {
  return figures.length === 0 ? "" : aligned(figures.map(figureCells), (column) => column !== 1);
}

export function findingsText({ tables, figures, notes, errors }: Findings): string {
  const paragraphs = [
    ...tables.map((table) => `${table.title}\n${aligned(cellsOf(table), (column) => column === 0)}`),
    figuresText(figures),
    notes.join("\n"),
    errors.map((error) => `ERROR ${error}`).join("\n"),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
