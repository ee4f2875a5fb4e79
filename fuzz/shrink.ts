/** Makes a failing program small, by the replacements that its own tree allows, and finds the pass at fault. */

import { passNames } from "../src/opt/pipeline";
import { type Code, type Edits, type Program, print } from "./generator/code";
import { runWithGcc } from "./runner";
import { type Attempt, type Configuration, type Fault, tryPrograms } from "./trial";

type Edit = readonly [from: Code, to: Code];

/** For each program, whether it still shows the fault. */
export type Judge = (programs: readonly Program[]) => Promise<boolean[]>;

const EDITS_PER_BATCH = 16;

/** Tries the largest nodes first, a batch of edits at a time, until none helps or the time is up. */
export async function shrink(root: Code, stillFails: Judge, seconds = Infinity): Promise<Program> {
  const deadline = performance.now() + seconds * 1000;
  let edits: Edits = new Map();
  const printWith = (more: readonly Edit[]): Program => print(root, new Map([...edits, ...more]));
  let refused = new Map<Code, number>();
  let progressed = false;
  while (performance.now() < deadline) {
    const batch = nextEdits(print(root, edits).sizes, refused);
    if (batch.length === 0) {
      if (!progressed) break;
      [refused, progressed] = [new Map(), false];
      continue;
    }
    const failing = await stillFails(batch.map((edit) => printWith([edit])));
    for (const [node] of batch.filter((_, index) => !failing[index])) refused.set(node, (refused.get(node) ?? 0) + 1);
    // Edits that work alone mostly work together: take the longest run of them that does.
    const good = batch.filter((_, index) => failing[index]);
    if (good.length === 0) continue;
    const runs = good.slice(1).map((_, index) => printWith(good.slice(0, index + 2)));
    const together = runs.length > 0 ? await stillFails(runs) : [];
    edits = new Map([...edits, ...good.slice(0, together.lastIndexOf(true) + 2)]);
    progressed = true;
  }
  return print(root, edits);
}

function nextEdits(sizes: ReadonlyMap<Code, number>, refused: ReadonlyMap<Code, number>): Edit[] {
  return [...sizes]
    .sort(([, first], [, second]) => second - first)
    .flatMap(([node]): Edit[] => {
      const replacement = node.simpler?.[refused.get(node) ?? 0];
      return replacement ? [[node, replacement]] : [];
    })
    .slice(0, EDITS_PER_BATCH);
}

/** Looks for a fault of the same kind. Only a wrong output needs gcc's answers. */
export function judgeFor(configuration: Configuration, { kind }: Fault): Judge {
  return async (programs) => {
    const expected = kind === "wrong output" ? await runWithGcc(programs) : [];
    const attempts = programs.map((program, index): Attempt => {
      const outcome = expected.at(index);
      return { ...program, accepts: (answer) => !outcome || !("answer" in outcome) || outcome.answer === answer };
    });
    const verdicts = await tryPrograms(attempts, configuration);
    return verdicts.map(({ fault }) => fault?.kind === kind);
  };
}

export interface Blame {
  /** The first pass after which the program is wrong, unless it is wrong with none. */
  readonly first: string;
  /** The passes without any one of which it is right. */
  readonly needed: readonly string[];
}

export async function blame(attempt: Attempt, configuration: Configuration): Promise<Blame> {
  const [{ steps, changedBy }] = await tryPrograms([attempt], configuration);
  const prefixes = [...steps.map((_, stepLimit) => ({ ...attempt, stepLimit })), attempt];
  const firstBad = (await tryPrograms(prefixes, configuration)).findIndex(({ fault }) => fault);
  const suspects = passNames().filter((pass) => changedBy.has(pass));
  const without = await tryPrograms(
    suspects.map((pass) => ({ ...attempt, disabledPasses: [pass] })),
    configuration,
  );
  const needed = suspects.filter((_, index) => !without[index].fault);
  if (firstBad < 0) return { first: "nothing: the fault does not repeat", needed: [] };
  return { first: firstBad === 0 ? "the front or back end" : steps[firstBad - 1], needed };
}
