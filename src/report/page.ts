/** The page of `sysyc explain`: one HTML file that needs no network. */

import type { CompileResult, PassTime } from "../driver/compile";
import { UsageError } from "../driver/errors";
import type { AllocationReport } from "../target/target";
import { drawSvg } from "./graphviz";
import type { History, Snapshot } from "./history";
import { renderDiff, renderListing } from "./ir-diff";
import { escapeMarkup } from "./markup";
import { SCRIPT, STYLE } from "./page-assets";

/** A browser slows to a crawl on much more than this. */
const MAX_PANE_LINES = 20_000;
const MAX_FUNCTIONS = 200;

export interface Story {
  /** Such as "x86_64, optimized". */
  settings: string;
  /** Of a compilation to assembly with `debug`, `remarks` and `timePasses`. */
  result: CompileResult;
  history: History;
}

export async function renderPage(story: Story): Promise<string> {
  const { settings, result, history } = story;
  const title = escapeMarkup(history.source.fileName);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}: what sysyc did</title>
<style>${STYLE}</style>
<h1>${title} <span class="faint">${escapeMarkup(settings)}</span></h1>
<nav><a href="#code">Source and assembly</a><a href="#functions">Functions</a><a href="#time">Time per pass</a></nav>
<h2 id="code">Source and assembly</h2>
<p class="faint">Click a line on either side to see what belongs to it on the other.</p>
<div class="panes">
<div class="code" id="source">${sourceRows(story)}</div>
<div class="code" id="assembly">${assemblyRows(result.output ?? "")}</div>
</div>
<h2 id="functions">Functions</h2>
${await functionSections(history)}
<h2 id="time">Time per pass</h2>
<p class="faint">From this one run, in a compiler that had only just started. A warm one is many times faster.</p>
${timeTable(result.timings ?? [])}
<script>${SCRIPT}</script>
</html>
`;
}

function omitted(total: number, shown: number, what: string): string {
  return total > shown ? `<div class="gap">${total - shown} more ${what} are not shown</div>` : "";
}

function sourceRows({ history: { source }, result }: Story): string {
  const notes: string[] = [];
  const annotate = (line: number, style: string, text: string): void => {
    notes[line] = `${notes[line] ?? ""}<div class="${style}">${escapeMarkup(text)}</div>`;
  };
  for (const { line, message } of result.diagnostics) annotate(line, "warning", `warning: ${message}`);
  for (const { line, message } of result.remarks ?? []) annotate(line, "remark", message);
  const lineCount = source.lineAt(source.bytes.length - 1);
  const rows = Array.from({ length: Math.min(lineCount, MAX_PANE_LINES) }, (_, index) => {
    const line = index + 1;
    return `<div data-line="${line}" data-number="${line}">${escapeMarkup(source.lineText(line))}</div>${notes[line] ?? ""}`;
  });
  return rows.join("") + omitted(lineCount, MAX_PANE_LINES, "lines");
}

/** Each instruction belongs to the line that the last `.loc` named. The debug directives themselves are left out. */
function assemblyRows(assembly: string): string {
  const rows: string[] = [];
  let line = "";
  let inDebugSection = false;
  for (const text of assembly.trimEnd().split("\n")) {
    const [word, first, second] = text.trim().split(/\s+/);
    if ([".section", ".text", ".data", ".bss"].includes(word)) inDebugSection = first?.startsWith(".debug") ?? false;
    if (word === ".loc") line = second === "0" ? "" : second;
    if (word === ".cfi_endproc") line = "";
    if (inDebugSection || word === ".loc" || word === ".file" || word.startsWith(".cfi")) continue;
    const tied = line !== "" && !word.startsWith(".") && !word.endsWith(":");
    rows.push(`<div ${tied ? `data-line="${line}" data-number="${line}"` : "data-number"}>${escapeMarkup(text)}</div>`);
  }
  return rows.slice(0, MAX_PANE_LINES).join("") + omitted(rows.length, MAX_PANE_LINES, "lines");
}

async function functionSections({ snapshots, graphs, allocations }: History): Promise<string> {
  const functions = [...new Set([...graphs.keys(), ...snapshots.keys()])];
  let html = "";
  for (const func of functions.slice(0, MAX_FUNCTIONS)) {
    const versions = snapshots.get(func) ?? [];
    const [graph, allocation] = [graphs.get(func), allocations.get(func.name)];
    const fate = `${versions.length - 1} passes changed it${graph ? "" : "; inlined or removed"}`;
    html += `<details class="function"${func.name === "main" ? " open" : ""}>
<summary>${escapeMarkup(func.name)} <span class="faint">${fate}</span></summary>
<h3>The IR, pass by pass</h3>${versions.map((_, index) => passSection(versions, index)).join("\n")}
${allocation ? `<h3>Register allocation</h3>${allocationTable(allocation)}` : ""}
${graph ? `<h3>Control flow</h3><div class="graph">${await picture(graph)}</div>` : ""}
</details>\n`;
  }
  return html + omitted(functions.length, MAX_FUNCTIONS, "functions");
}

function allocationTable(report: AllocationReport): string {
  const registers = report.registers.map(
    ({ name, values }) => `<span class="register">${escapeMarkup(name)} <span class="faint">${values}</span></span>`,
  );
  const rows = [
    ["Values", report.values],
    ["Interference edges", report.interferenceEdges],
    ["Copies coalesced", `${report.coalesced} of ${report.copies}`],
    ["Values spilled", `${report.spilled}, with ${report.spillAccesses} loads and stores`],
    ["Stack frame", `${report.frameBytes} bytes`],
    ["Values per register", registers.join("")],
  ];
  return `<table class="allocation">${rows.map(([name, value]) => `<tr><th>${name}</th><td>${value}</td></tr>`).join("")}</table>`;
}

function passSection(snapshots: readonly Snapshot[], index: number): string {
  const { pass, text } = snapshots[index];
  const { html, summary } = index === 0 ? renderListing(text) : renderDiff(snapshots[index - 1].text, text);
  return `<details class="pass"><summary>${pass} <span class="faint">${summary}</span></summary><div class="code">${html}</div></details>`;
}

async function picture(dot: string): Promise<string> {
  try {
    const svg = await drawSvg(dot);
    // Ids would repeat from one picture to the next.
    return svg.slice(svg.indexOf("<svg")).replace(/<g id="\w+"/g, "<g");
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return '<p class="faint">The graph is too large to draw; <code>--emit-cfg</code> gives it as DOT.</p>';
  }
}

function timeTable(timings: readonly PassTime[]): string {
  const longest = Math.max(...timings.map((timing) => timing.milliseconds));
  const rows = timings.map(({ name, milliseconds }) => {
    const bar = `<div class="bar" style="width:${Math.ceil((300 * milliseconds) / longest)}px"></div>`;
    return `<tr><td>${name}</td><td class="number">${milliseconds.toFixed(2)} ms</td><td>${bar}</td></tr>`;
  });
  return `<table>${rows.join("\n")}</table>`;
}
