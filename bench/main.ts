/** `npm run bench`: measures the built compiler beside gcc and clang. docs/performance.md gives the method. */

import { availableParallelism, cpus } from "node:os";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { findCases } from "../src/driver/cases";
import { UsageError } from "../src/driver/errors";
import { expandFolders, statOf, withoutExtension, writeOutput } from "../src/driver/files";
import { requireOneOf } from "../src/driver/options";
import { withScratchFolder } from "../src/driver/processes";
import { Toolchain } from "../src/driver/toolchain";
import { packagePath } from "../src/paths";
import { DEFAULT_TARGET, TARGET_NAMES, type TargetName } from "../src/target/names";
import { chartOf } from "./chart";
import { htmlReport } from "./html-report";
import type { Findings, Report } from "./results";
import { batchTime, compileTime } from "./sections/compile";
import { editTime, endurance } from "./sections/embedding";
import { growth, kernelTimes, phaseTimes } from "./sections/internals";
import { threadsUnderLoad } from "./sections/load";
import { pipelineModels } from "./sections/pipelines";
import { runTime } from "./sections/run";
import { orNull, type Settings } from "./subject";
import { figuresText, findingsText } from "./text-report";

const SECTIONS: Record<string, (settings: Settings) => Promise<Findings>> = {
  run: runTime,
  compile: compileTime,
  batch: batchTime,
  load: threadsUnderLoad,
  edit: editTime,
  endurance,
  growth,
  phases: phaseTimes,
  kernels: kernelTimes,
  mca: pipelineModels,
};

const HELP = `Usage: npm run bench -- [DIR...] [options]

  DIR...           folders of NAME.sy, NAME.in and NAME.out (default: bench/programs)
  --only A,B       sections: ${Object.keys(SECTIONS).join(", ")} (default: all)
  --filter TEXT    only the cases and shapes whose name contains TEXT; several are separated by commas
  --batch DIR      more sources for the batch section; may be repeated
  --target NAME    ${TARGET_NAMES.join(", ")}; a foreign one runs under qemu, beside its gcc -O2
  --repeat N       runs of each program, of which the fastest counts (default 3)
  --reuse-peers    take the peers' run times from an earlier run where there is one
  --json           print JSON in place of text
  --html FILE      also write a page with charts
  --svg FILE       also write the first chart, which is run time unless that is left out
`;

const OPTIONS = {
  only: { type: "string", default: Object.keys(SECTIONS).join() },
  filter: { type: "string", default: "" },
  batch: { type: "string", multiple: true },
  target: { type: "string", default: DEFAULT_TARGET },
  repeat: { type: "string", default: "3" },
  "reuse-peers": { type: "boolean", default: false },
  json: { type: "boolean" },
  html: { type: "string" },
  svg: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

function readArguments() {
  return parseArgs({ options: OPTIONS, allowPositionals: true });
}

function progress(what: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${what}`);
}

function settingsOf({ values, positionals }: ReturnType<typeof readArguments>, scratch: string): Settings {
  requireOneOf("target", values.target, TARGET_NAMES);
  if (!/^[1-9]\d*$/.test(values.repeat)) throw new UsageError(`--repeat takes a count, not '${values.repeat}'`);
  const folders = positionals.length > 0 ? positionals : [packagePath("bench", "programs")];
  const missing = [...folders, ...(values.batch ?? [])].find((path) => !statOf(path));
  if (missing !== undefined) throw new UsageError(`there is no folder '${missing}'`);
  const matches = (name: string): boolean => values.filter.split(",").some((part) => name.includes(part));
  const nameOf = (source: string): string => basename(withoutExtension(source));
  const cases = findCases(folders.map((folder) => resolve(folder)))
    .map((each) => ({ ...each, name: nameOf(each.source) }))
    .filter(({ name }) => matches(name));
  const more = expandFolders((values.batch ?? []).map((folder) => resolve(folder))).filter((path) =>
    matches(nameOf(path)),
  );
  const batch = [...new Set([...cases.map(({ source }) => source), ...more])];
  const toolchain = new Toolchain(values.target as TargetName);
  return {
    cases,
    batch,
    toolchain,
    repeats: Number(values.repeat),
    reusePeers: values["reuse-peers"],
    matches,
    scratch,
    progress,
  };
}

const WITHOUT_CASES = ["edit", "growth", "kernels", "mca"];

async function measure(names: readonly string[], settings: Settings, show: (text: string) => void): Promise<Report> {
  for (const name of names) requireOneOf("section", name, Object.keys(SECTIONS));
  if (settings.cases.length === 0 && names.some((name) => !WITHOUT_CASES.includes(name))) {
    throw new UsageError("there are no programs to measure in these folders, or none that the filter matches");
  }
  if (names.includes("run") || names.includes("load")) settings.toolchain.requireTools();
  const machine = `${cpus()[0]?.model}, ${availableParallelism()} CPUs, Node ${process.versions.node}`;
  const report: Report = { machine, sections: {} };
  show(machine);
  for (const name of names) {
    const failed: Findings = { tables: [], figures: [], notes: [], errors: [] };
    progress(name);
    const own = { ...settings, progress: (what: string) => progress(`${name}: ${what}`) };
    report.sections[name] = (await orNull(failed.errors, name, () => SECTIONS[name](own))) ?? failed;
    progress("");
    show(`\n== ${name} ==\n${findingsText(report.sections[name])}`);
  }
  return report;
}

async function main(scratch: string): Promise<void> {
  // npm starts scripts in the package's root, but paths are meant from where the user stands.
  process.chdir(process.env.INIT_CWD ?? ".");
  const parsed = readArguments();
  const { help, only, json, html, svg } = parsed.values;
  if (help) return console.log(HELP);
  const show = json ? (): void => {} : console.log;
  const report = await measure(only.split(","), settingsOf(parsed, scratch), show);
  const all = Object.values(report.sections);
  if (all.length > 1) show(`\n== summary ==\n${figuresText(all.flatMap(({ figures }) => figures))}`);
  if (json) console.log(JSON.stringify(report, null, 2));
  if (html !== undefined) writeOutput(html, htmlReport(report));
  if (svg !== undefined) {
    const chart = all.flatMap(({ tables }) => tables.map(chartOf)).find(Boolean);
    if (chart === undefined) throw new UsageError("these sections have no chart for --svg");
    writeOutput(svg, chart);
  }
  const errors = all.flatMap((findings) => findings.errors).length;
  if (errors > 0) console.error(`\n${errors} measurements failed; the figures leave them out.`);
  process.exitCode = errors > 0 ? 1 : 0;
}

withScratchFolder(main).catch((error) => {
  console.error(error instanceof UsageError || error.code?.startsWith("ERR_PARSE_ARGS") ? error.message : error);
  process.exitCode = 2;
});
