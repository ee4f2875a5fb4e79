/** Results as one self-contained page. */

import { escapeMarkup } from "../src/report/markup";
import { chartOf } from "./chart";
import { cellsOf, type Findings, figureCells, type Report } from "./results";

const STYLE = `
  body { font: 15px/1.5 sans-serif; color: #1f2933; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
  table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
  th, td { padding: .15rem .7rem; text-align: right; border-bottom: 1px solid #d9dee3 }
  th:first-child, td:first-child { text-align: left }
  .error { color: #b3261e; white-space: pre-wrap }`;

function element(tag: string, text: string, attributes = ""): string {
  return `<${tag}${attributes}>${escapeMarkup(text)}</${tag}>`;
}

function tableHtml([headings, ...body]: readonly string[][]): string {
  const row = (cells: readonly string[], tag: string): string =>
    `<tr>${cells.map((cell) => element(tag, cell)).join("")}`;
  return `<table>${row(headings, "th")}\n${body.map((cells) => row(cells, "td")).join("\n")}</table>`;
}

function findingsHtml({ tables, notes, errors }: Findings): string[] {
  return [
    ...tables.flatMap((table) => [element("h2", table.title), chartOf(table) ?? "", tableHtml(cellsOf(table))]),
    ...notes.map((note) => element("p", note)),
    ...errors.map((error) => element("p", error, ' class="error"')),
  ];
}

export function htmlReport({ machine, sections }: Report): string {
  const all = Object.values(sections);
  return [
    `<!doctype html><html lang="en"><meta charset="utf-8"><title>sysyc benchmarks</title><style>${STYLE}</style>`,
    "<h1>sysyc benchmarks</h1>",
    element("p", machine),
    tableHtml([["Figure", "Value", "Goal"], ...all.flatMap(({ figures }) => figures.map(figureCells))]),
    ...all.flatMap(findingsHtml),
    "</html>\n",
  ].join("\n");
}
