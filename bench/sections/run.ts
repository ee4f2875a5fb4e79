/** How fast the compiled programs are, beside the peers'. */

import { buildWithSysyc, FLOOR_MILLISECONDS, runCase } from "../executables";
import { findPeers, type Peer, PeerBuild } from "../peers";
import {
  columnsOf,
  type Figure,
  type Findings,
  geomean,
  least,
  median,
  type Row,
  type Table,
  valuesOf,
  withGeomean,
} from "../results";
import { Failure, fastest, type NamedCase, orNull, type Settings } from "../subject";

/** No one case may carry the mean. */
const RATIO_CAP = 16;
const BUDGET_SECONDS = 1;
const ONE_THREAD = "one-thread speed";

function speed(theirs: number | null, ours: number | null): number | null {
  if (theirs === null || ours === null) return null;
  return Math.min(RATIO_CAP, Math.max(theirs, FLOOR_MILLISECONDS) / Math.max(ours, FLOOR_MILLISECONDS));
}

function time({ toolchain, repeats }: Settings, executable: string, subject: NamedCase): Promise<number> {
  return fastest(repeats, BUDGET_SECONDS, () => runCase(toolchain.runCommand(executable), subject));
}

/** A peer gets -fwrapv, which can slow it down, only where its answer is otherwise wrong. */
async function timePeer(settings: Settings, peer: Peer, subject: NamedCase, reused: Set<string>): Promise<number> {
  const [plain, wrapping] = [[], ["-fwrapv"]].map((flags) => new PeerBuild(peer, subject, flags));
  const measure = async (build: PeerBuild): Promise<number> => {
    const earlier = settings.reusePeers ? build.lastMilliseconds : undefined;
    if (earlier !== undefined) reused.add(peer.name);
    await build.build(settings);
    const milliseconds = earlier ?? (await time(settings, build.executable, subject));
    build.remember(milliseconds);
    return milliseconds;
  };
  if (wrapping.lastMilliseconds !== undefined) return measure(wrapping);
  return measure(plain).catch((error) => (error instanceof Failure ? measure(wrapping) : Promise.reject(error)));
}

async function timeSysyc(settings: Settings, subject: NamedCase): Promise<number[]> {
  const { byDefault, withoutThreads } = await buildWithSysyc(settings, subject);
  const milliseconds = await time(settings, byDefault, subject);
  return [milliseconds, withoutThreads ? await time(settings, withoutThreads, subject) : milliseconds];
}

export async function runTime(settings: Settings): Promise<Findings> {
  const { toolchain, cases } = settings;
  const notes: string[] = [];
  const errors: string[] = [];
  const peers = await findPeers(toolchain, ["gcc -O2", "gcc -O3", "clang -O3"], notes);
  const rivals = peers.filter(({ name }) => toolchain.emulated || name.endsWith("-O3"));
  const reused = new Set<string>();
  const rows: Row[] = [];
  for (const subject of cases) {
    settings.progress(subject.name);
    const [ours, serial] = (await orNull(errors, subject.name, () => timeSysyc(settings, subject))) ?? [null, null];
    const theirs: (number | null)[] = [];
    for (const peer of peers) {
      theirs.push(
        await orNull(notes, `${peer.name} on ${subject.name}`, () => timePeer(settings, peer, subject, reused)),
      );
    }
    const best = least(theirs.filter((_, index) => rivals.includes(peers[index])));
    const ordinary = theirs[peers.findIndex(({ name }) => name === "gcc -O2")] ?? null;
    const speeds = [speed(best, ours), speed(best, serial), ...(toolchain.emulated ? [] : [speed(ordinary, ours)])];
    rows.push({ name: subject.name, values: [ours, serial, ...theirs, ...speeds] });
  }

  const rival = rivals.map(({ name }) => name).join(" and ") || "no peer";
  const against = `speed against ${rivals.length > 1 ? "the faster -O3" : rival}`;
  const ratios = [against, ONE_THREAD, ...(toolchain.emulated ? [] : ["against gcc -O2"])];
  const peerHeadings = peers.map(({ name }) => (reused.has(name) ? `${name}*` : name));
  const columns = [...columnsOf("ms", "sysyc", "one thread", ...peerHeadings), ...columnsOf("x", ...ratios)];
  const table = withGeomean({ title: `Run time on ${toolchain.target}`, columns, rows, chart: against });
  if (reused.size > 0) notes.push("* Timings reused from an earlier run (--reuse-peers), not taken side by side.");
  if (toolchain.emulated)
    notes.push("These programs ran under qemu. Emulated time is only a proxy for a real machine's.");
  const label = `${rivals.length > 1 ? "the faster of " : ""}${rival}${reused.size > 0 ? " (reused timings)" : ""}`;
  return { tables: [table], figures: figuresOf(table, against, label, toolchain.emulated), notes, errors };
}

function figuresOf(table: Table, heading: string, rival: string, emulated: boolean): Figure[] {
  const speeds = valuesOf(table, heading);
  const figure = (name: string, value: number | null, atLeast?: number): Figure => ({
    name,
    value,
    unit: "x",
    atLeast,
  });
  return [
    figure(`Run speed against ${rival}, geomean`, geomean(speeds), emulated ? 1.2 : 2),
    figure("Run speed, on one thread", geomean(valuesOf(table, ONE_THREAD)), emulated ? undefined : 1.1),
    figure("Run speed, median", median(speeds), emulated ? undefined : 1.3),
    figure("Run speed, worst case", least(speeds), emulated ? undefined : 0.8),
  ];
}
