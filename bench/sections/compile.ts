/** Compile time: warm through the library, cold through the command line, and in a batch. */

import { join } from "node:path";
import { mapConcurrently } from "../../src/driver/processes";
import { findPeers, type Peer } from "../peers";
import { columnsOf, type Findings, geomean, least, type Row, ratio, valuesOf, withGeomean } from "../results";
import { fastest, orNull, probe, run, runChecked, type Settings, sysycCommand } from "../subject";

const BUDGET_SECONDS = 0.5;
const BATCH_JOBS = 2;
/** Where gcc takes longer than this, Node's start-up no longer excuses anything. */
const LARGE_MILLISECONDS = 200;
const WARM = "warm speed against gcc -O2";
const COLD = "cold speed against gcc -O2";

function timeCold(settings: Settings, source: string): Promise<number> {
  const command = sysycCommand(settings, "-S", source, "-o", join(settings.scratch, "cold.s"));
  return fastest(settings.repeats + 2, BUDGET_SECONDS, () => runChecked(command));
}

function timePeer(settings: Settings, { command }: Peer, source: string): Promise<number> {
  const output = join(settings.scratch, "peer.s");
  return fastest(settings.repeats + 2, BUDGET_SECONDS, () => runChecked([...command, "-S", source, "-o", output]));
}

export async function compileTime(settings: Settings): Promise<Findings> {
  const { cases, toolchain } = settings;
  const notes: string[] = [];
  const errors: string[] = [];
  const peers = await findPeers(toolchain, ["gcc -O2", "clang -O2"], notes);
  settings.progress("warm compiles");
  const request = { files: cases.map(({ source }) => source), target: toolchain.target };
  const warm = (await orNull(errors, "warm compiles", () => probe("warm", request))) ?? [];
  const rows: Row[] = [];
  for (const [index, { name, source }] of cases.entries()) {
    settings.progress(name);
    const cold = await orNull(errors, name, () => timeCold(settings, source));
    const theirs: (number | null)[] = [];
    for (const peer of peers) {
      theirs.push(await orNull(notes, `${peer.name} on ${name}`, () => timePeer(settings, peer, source)));
    }
    const gcc = theirs[peers.findIndex((peer) => peer.name === "gcc -O2")];
    rows.push({ name, values: [warm[index] ?? null, cold, ...theirs, ratio(gcc, warm[index]), ratio(gcc, cold)] });
  }
  const times = columnsOf("ms", "warm compile()", "cold sysyc -S", ...peers.map(({ name }) => `${name} -S`));
  const columns = [...times, ...columnsOf("x", WARM, COLD)];
  const table = withGeomean({ title: `Compile time for ${toolchain.target}`, columns, rows, chart: WARM });
  const figures = [
    {
      name: "Warm compile() against gcc -O2 -S, geomean",
      value: geomean(valuesOf(table, WARM)),
      unit: "x",
      atLeast: 25,
    },
    { name: "Cold command against gcc -O2 -S, geomean", value: geomean(valuesOf(table, COLD)), unit: "x", atLeast: 1 },
  ] as const;
  return { tables: [table], figures: [...figures], notes, errors };
}

/** Returns the time for all, and the files that were slow. A file that gcc refuses counts for the time that took. */
async function peerBatch(settings: Settings, { command }: Peer): Promise<{ milliseconds: number; slow: string[] }> {
  const started = performance.now();
  const results = await mapConcurrently(settings.batch, BATCH_JOBS, (source, index) =>
    run([...command, "-S", source, "-o", join(settings.scratch, `batch-${index}.s`)]),
  );
  const slow = settings.batch.filter((_, index) => results[index].seconds * 1000 > LARGE_MILLISECONDS);
  return { milliseconds: performance.now() - started, slow };
}

export async function batchTime(settings: Settings): Promise<Findings> {
  const { batch, scratch, repeats } = settings;
  const notes: string[] = [];
  const errors: string[] = [];
  const [gcc] = await findPeers(settings.toolchain, ["gcc -O2"], notes);
  settings.progress(`${batch.length} files`);
  const command = sysycCommand(settings, "-S", ...batch, "--out-dir", join(scratch, "batch"), "-j", `${BATCH_JOBS}`);
  const ours = await orNull(errors, "the batch", () => fastest(repeats, 5, () => runChecked(command)));
  const theirs = gcc ? await peerBatch(settings, gcc) : undefined;
  const speed = ratio(theirs?.milliseconds, ours);

  const large: Row[] = [];
  for (const source of theirs?.slow ?? []) {
    const name = source.slice(source.lastIndexOf("/") + 1);
    settings.progress(name);
    const alone = await orNull(notes, `gcc on ${name}`, () => timePeer(settings, gcc, source));
    if (alone === null || alone <= LARGE_MILLISECONDS) continue;
    const cold = await orNull(errors, name, () => timeCold(settings, source));
    large.push({ name, values: [cold, alone, ratio(alone, cold)] });
  }
  const columns = [...columnsOf("ms", "sysyc -S", "gcc -O2 -S"), ...columnsOf("x", "speed")];
  const whole = { name: `${batch.length} files`, values: [ours, theirs?.milliseconds ?? null, speed] };
  const slowFiles = {
    title: `Cold command on each file that takes gcc over ${LARGE_MILLISECONDS} ms`,
    columns,
    rows: large,
  };
  return {
    tables: [
      { title: `A batch, ${BATCH_JOBS} jobs at a time`, columns, rows: [whole] },
      ...(large.length > 0 ? [slowFiles] : []),
    ],
    figures: [
      { name: `Batch of ${batch.length} files against two gcc -O2 -S at a time`, value: speed, unit: "x", atLeast: 6 },
      {
        name: `Cold command where gcc takes over ${LARGE_MILLISECONDS} ms, worst case`,
        value: least(valuesOf(slowFiles, "speed")),
        unit: "x",
        atLeast: 1.5,
      },
    ],
    notes,
    errors,
  };
}
