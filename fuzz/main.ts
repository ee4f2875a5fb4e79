/** `npm run fuzz`: random programs against gcc. docs/testing.md describes it. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { UsageError } from "../src/driver/errors";
import { requireOneOf } from "../src/driver/options";
import { passNames } from "../src/opt/pipeline";
import { loadTarget } from "../src/target";
import { TARGET_NAMES } from "../src/target/names";
import { explain, type Failure, fuzzBatch } from "./campaign";
import { print } from "./generator/code";
import { generateProgram } from "./generator/program";
import { asOutFile } from "./runner";
import { type Configuration, LEVELS, type Level, type Route, toolchainOf } from "./trial";

const HELP = `Usage: npm run fuzz -- [options]

  --count N          how many programs (default 500)
  --seed N           the first seed (default 0); program N is the same on every machine
  --target A,B       ${TARGET_NAMES.join(", ")} or llvm (default: each target whose tools are installed)
  --level A,B        ${Object.keys(LEVELS).join(", ")} (default: all); docs/testing.md explains them
  --explain N        how many failures to shrink and trace to a pass (default 3)
  --shrink-time S    seconds for shrinking each (default 60)
  --out DIR          where those go, as cases for 'sysyc test' (default fuzz-failures)
  --print            print the program of --seed, and run nothing
`;

const OPTIONS = {
  count: { type: "string", default: "500" },
  seed: { type: "string", default: "0" },
  target: { type: "string" },
  level: { type: "string", default: Object.keys(LEVELS).join() },
  explain: { type: "string", default: "3" },
  "shrink-time": { type: "string", default: "60" },
  out: { type: "string", default: "fuzz-failures" },
  print: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

const BATCH_SIZE = 50;
/** One fault can fail most programs. */
const LINES_PER_SYMPTOM = 8;

function wholeNumber(option: string, text: string): number {
  if (!/^\d+$/.test(text)) throw new UsageError(`--${option} takes a whole number, not '${text}'`);
  return Number(text);
}

function listOf<Name extends string>(what: string, text: string, choices: readonly Name[]): Name[] {
  const names = text.split(",");
  for (const name of names) requireOneOf(what, name, choices);
  return names as Name[];
}

function requireRoute(route: Route): void {
  if (route === "llvm") toolchainOf(route).locate("llc");
  else loadTarget(route);
  toolchainOf(route).requireTools();
}

function availableRoutes(): Route[] {
  return TARGET_NAMES.filter((target) => {
    try {
      requireRoute(target);
      return true;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      console.log(`Skipping ${target}: ${error.message}`);
      return false;
    }
  });
}

function title({ seed, configuration, fault }: Failure): string {
  return `seed ${seed}, ${configuration.route}, ${configuration.level}: ${fault.kind}`;
}

/** Equal for failures that probably have one cause. */
function symptom({ fault }: Failure): string {
  return `${fault.kind} ${fault.detail
    .split("\n", fault.kind === "bad assembly" ? 3 : 1)
    .join()
    .replace(/\S*\d\S*|'.*?'/g, "")}`;
}

/** One failure for each seed, with different symptoms first. */
function mostTelling(failures: readonly Failure[]): Failure[] {
  const firstBy = (key: (failure: Failure) => unknown, list: readonly Failure[]): Failure[] => {
    const keys = list.map(key);
    return list.filter((_, index) => keys.indexOf(keys[index]) === index);
  };
  return firstBy(({ seed }) => seed, [...firstBy(symptom, failures), ...failures]);
}

async function report(failure: Failure, folder: string, shrinkSeconds: number): Promise<void> {
  console.log(`\n${title(failure)}\n${failure.fault.detail}`.trimEnd());
  const { source, input, answer, first, needed } = await explain(failure, shrinkSeconds);
  const stem = join(folder, `seed-${failure.seed}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${stem}.sy`, source);
  writeFileSync(`${stem}.in`, input);
  writeFileSync(`${stem}.out`, `${asOutFile(answer)}\n`);
  console.log(`  first at fault: ${first}`);
  if (needed.length > 0) console.log(`  right without any one of: ${needed.join(", ")}`);
  console.log(`  shrunk to ${source.split("\n").length - 1} lines: ${stem}.sy`);
}

async function fuzz(firstSeed: number, count: number, configurations: Configuration[]): Promise<Failure[]> {
  const started = performance.now();
  const failures: Failure[] = [];
  const symptoms = new Map<string, number>();
  const changed = new Map(passNames().map((pass) => [pass, 0]));
  for (let done = 0; done < count; done += BATCH_SIZE) {
    const seeds = Array.from({ length: Math.min(BATCH_SIZE, count - done) }, (_, index) => firstSeed + done + index);
    const result = await fuzzBatch(seeds, configurations);
    for (const failure of result.failures) {
      const alike = (symptoms.get(symptom(failure)) ?? 0) + 1;
      symptoms.set(symptom(failure), alike);
      if (alike <= LINES_PER_SYMPTOM) console.log(`${title(failure)} ${failure.fault.detail.split("\n")[0]}`);
      failures.push(failure);
    }
    for (const pass of result.changedBy.flatMap((passes) => [...passes]))
      changed.set(pass, (changed.get(pass) ?? 0) + 1);
    if (process.stderr.isTTY) process.stderr.write(`${done + seeds.length} of ${count}\r`);
  }
  console.log("\nPrograms that each pass changed");
  for (const [pass, programs] of changed) {
    console.log(`  ${pass.padEnd(28)}${String(programs).padStart(7)}${programs === 0 ? "  never exercised" : ""}`);
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(0);
  console.log(
    `\n${count} programs in ${configurations.length} configurations, ${seconds} s: ${failures.length} failures`,
  );
  return failures;
}

async function main(): Promise<void> {
  process.chdir(process.env.INIT_CWD ?? ".");
  const { values } = parseArgs({ options: OPTIONS });
  const [seed, count, explained, shrinkSeconds] = (["seed", "count", "explain", "shrink-time"] as const).map((option) =>
    wholeNumber(option, values[option]),
  );
  if (values.help || values.print) {
    process.stdout.write(values.help ? HELP : print(generateProgram(seed)).source);
    return;
  }
  const levels = listOf("level", values.level, Object.keys(LEVELS) as Level[]);
  const routes = values.target ? listOf<Route>("target", values.target, [...TARGET_NAMES, "llvm"]) : availableRoutes();
  if (routes.length === 0) throw new UsageError("no target's tools are installed");
  routes.forEach(requireRoute);
  const configurations = routes.flatMap((route) => levels.map((level) => ({ route, level })));

  const failures = await fuzz(seed, count, configurations);
  for (const failure of mostTelling(failures).slice(0, explained)) await report(failure, values.out, shrinkSeconds);
  process.exitCode = failures.length > 0 ? 1 : 0;
}

main().catch((error) => {
  console.error(error instanceof UsageError || error.code?.startsWith("ERR_PARSE_ARGS") ? error.message : error);
  process.exitCode = 2;
});
