/** Timing and memory of the library, from inside the process that uses it. */

import { readFileSync } from "node:fs";
import type { CompileOptions, CompileResult, TargetName } from "../../src";
import { median, type Row } from "../results";
import { SHAPES } from "../shapes";
import { loadLibrary } from "../subject";

interface Corpus {
  readonly files: readonly string[];
  readonly target: TargetName;
}

interface Source {
  readonly fileName: string;
  readonly bytes: Uint8Array;
}

/** A larger file would be most of the time wherever files are compiled over and over. */
const TYPICAL_BYTES = 20_000;
const WARM_UP_COMPILES = 1500;
const MEGABYTE = 2 ** 20;

const { compile, openDocument } = loadLibrary();

function read(files: readonly string[]): Source[] {
  return files.map((fileName) => ({ fileName, bytes: readFileSync(fileName) }));
}

function typical(sources: readonly Source[]): readonly Source[] {
  const small = sources.filter(({ bytes }) => bytes.length <= TYPICAL_BYTES);
  return small.length > 0 ? small : sources;
}

function compileValid({ fileName, bytes }: Source, options: CompileOptions): CompileResult {
  const result = compile(bytes, { fileName, ...options });
  const error = result.diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new Error(`${fileName}:${error.line}: ${error.message}`);
  return result;
}

function timed(work: () => unknown): number {
  const started = performance.now();
  work();
  return performance.now() - started;
}

/** Timings of `work`, at most `count` of them, and no more once `seconds` are used up. */
function sample(count: number, seconds: number, work: (index: number) => unknown): number[] {
  const times: number[] = [];
  const deadline = performance.now() + seconds * 1000;
  while (times.length < count && performance.now() < deadline) times.push(timed(() => work(times.length)));
  return times;
}

function warmUp(sources: readonly Source[], target: TargetName): void {
  sample(WARM_UP_COMPILES, 8, (index) => compileValid(sources[index % sources.length], { target }));
}

/** The median for each file. The files take turns, so that none finds the processor's caches filled by itself. */
export function warm({ files, target }: Corpus): (number | null)[] {
  const sources = read(files);
  warmUp(typical(sources), target);
  const times = sources.map((): number[] => []);
  for (let round = 0; round < 15; round++) {
    for (const [index, source] of sources.entries()) {
      if (round < 3 || times[index][1] < 100) times[index].push(timed(() => compileValid(source, { target })));
    }
  }
  return times.map(median);
}

const STAGES: Record<string, CompileOptions> = {
  "diagnostics only": { emit: "none" },
  "assembly at -O0": { optimize: false },
  "optimized LLVM IR": { emit: "ir" },
  "optimized assembly": {},
};

export async function phases({ files, target }: Corpus): Promise<{ stages: Row[]; phases: Row[] }> {
  const sources = typical(read(files));
  warmUp(sources, target);
  const { Bench } = await import("tinybench");
  const bench = new Bench({ time: 600, iterations: 5, warmupTime: 300, warmupIterations: 2, throws: true });
  for (const [name, options] of Object.entries(STAGES)) {
    bench.add(name, () => sources.map((source) => compileValid(source, { target, ...options })));
  }
  const stages = bench.runSync().map(({ name, result }) => ({
    name,
    values: result ? [result.latency.mean / sources.length, result.latency.rme] : [null, null],
  }));

  const totals = new Map<string, number>();
  const compiles = 10 * sources.length;
  for (let index = 0; index < compiles; index++) {
    const { timings = [] } = compileValid(sources[index % sources.length], { target, timePasses: true });
    for (const { name, milliseconds } of timings) totals.set(name, (totals.get(name) ?? 0) + milliseconds / compiles);
  }
  const whole = [...totals.values()].reduce((sum, each) => sum + each);
  return { stages, phases: Array.from(totals, ([name, time]) => ({ name, values: [time, (100 * time) / whole] })) };
}

/** Each edit renames a variable in the middle of the file, which makes an error or takes it away again. */
export function edit(): { lines: number; fresh: number; edited: number } {
  const text = SHAPES["many-functions"].program(1250);
  const at = text.indexOf("return x", text.length / 2) + "return ".length;
  const document = openDocument(text);
  const edited = sample(400, 3, (index) => {
    document.edit(at, at + 1, index % 2 === 0 ? "y" : "x");
    if (document.diagnostics().length !== (index + 1) % 2) throw new Error("an edit gave the wrong diagnostics");
  });
  const fresh = sample(60, 3, () => compile(text, { emit: "none" }));
  return { lines: text.split("\n").length, fresh: median(fresh) ?? 0, edited: median(edited) ?? 0 };
}

interface Endurance {
  readonly memory: { compiles: number; megabytes: number }[];
  /** For each file, the distinct outputs that it gave. */
  readonly outputs: Record<string, string[]>;
}

export function endurance({ files, target, count }: Corpus & { count: number }): Endurance {
  const sources = typical(read(files));
  const { memory, outputs }: Endurance = { memory: [], outputs: {} };
  for (let compiles = 1; compiles <= count; compiles++) {
    const source = sources[compiles % sources.length];
    if (compiles % 10 === 0) compile(source.bytes.subarray(0, compiles % source.bytes.length), { target });
    else {
      const { output = "" } = compileValid(source, { target });
      outputs[source.fileName] ??= [];
      if (!outputs[source.fileName].includes(output)) outputs[source.fileName].push(output);
    }
    if (compiles % (count / 5) !== 0) continue;
    gc?.();
    memory.push({ compiles, megabytes: process.memoryUsage.rss() / MEGABYTE });
  }
  return { memory, outputs };
}

const GROWTH_RUNS = 5;

/**
 * The memory is how far the first compile raises the process's peak. Both sizes are timed equally often, since the
 * JIT is still at work during the first runs of either.
 */
export function growth(request: { shape: string; count: number; target: TargetName }): {
  milliseconds: number;
  megabytes: number;
} {
  const { shape, count, target } = request;
  const compileAt = (size: number): (() => unknown) => {
    const source = { fileName: shape, bytes: Buffer.from(SHAPES[shape].program(size)) };
    return () => compileValid(source, { target });
  };
  compileAt(2)();
  const work = compileAt(count);
  gc?.();
  const before = process.memoryUsage.rss();
  work();
  const megabytes = (process.resourceUsage().maxRSS * 1024 - before) / MEGABYTE;
  sample(60, 1, compileAt(SHAPES[shape].size));
  return { milliseconds: Math.min(...sample(GROWTH_RUNS, 20, work)), megabytes };
}
