/**
 * Builds and runs many programs at once. Starting a compiler, a linker or an emulator costs more than a small program
 * does, so their `main`s are renamed and linked into one executable, which calls those that its input names.
 */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeSignal, withScratchFolder } from "../src/driver/processes";
import { Toolchain } from "../src/driver/toolchain";
import { packagePath } from "../src/paths";
import { DEFAULT_TARGET } from "../src/target/names";
import { GENERATED_NAME, type Program } from "./generator/code";

/** What a program printed, then a newline and its exit code; or how it died. */
export type Outcome = { readonly answer: string } | { readonly death: string };

/** Assembly or LLVM IR, with the program's input. */
export interface Compiled {
  readonly text: string;
  readonly input: string;
}

const SEPARATOR = "\n@@\n";

/** A `.out` file has the newline before the exit code only where the output lacks one. */
export function asOutFile(answer: string): string {
  return answer.replace(/(^|\n)\n(?=\d+$)/, "$1");
}

function entryName(index: number): string {
  return `program_${index}`;
}

/** Each request is `#INDEX` and then that program's input, of which it may leave some unread. */
function dispatcher(count: number): string {
  const names = Array.from({ length: count }, (_, index) => entryName(index));
  return `
    int getch(void), getint(void), ${names.map((name) => `${name}(void)`).join(", ")};
    void putf(const char *, ...);
    static int (*const programs[])(void) = {${names.join(", ")}};
    int main(void) {
      for (int next; (next = getch()) != -1;)
        if (next == '#') putf(${JSON.stringify(`\n%d${SEPARATOR}`)}, programs[getint()]() & 255);
      return 0;
    }`;
}

const REFERENCE_FLAGS = ["-O0", "-fwrapv", "-fsingle-precision-constant", "-ffp-contract=off", "-w", "-pipe"];
const host = new Toolchain(DEFAULT_TARGET);

/** What the host's C compiler makes of the programs. Its flags come after the usual ones. */
export function runWithGcc(programs: readonly Program[], ...flags: string[]): Promise<Outcome[]> {
  const units = programs.map(({ source }, index) =>
    source.replace(GENERATED_NAME, `$&_${index}`).replace("main", entryName(index)),
  );
  return withScratchFolder(async (folder) => {
    const file = join(folder, "programs.c");
    writeFileSync(file, units.join("") + dispatcher(programs.length));
    const allFlags = [...REFERENCE_FLAGS, "-include", packagePath("sylib", "sylib.h"), ...flags];
    await host.link([file], join(folder, "programs"), ...allFlags);
    return runAll(host, folder, programs);
  });
}

/** Rejects with a `ToolError` if a program does not assemble or link. */
export function runCompiled(
  toolchain: Toolchain,
  language: "asm" | "ir",
  programs: readonly Compiled[],
): Promise<Outcome[]> {
  return withScratchFolder(async (folder) => {
    const files = [join(folder, "dispatcher.c")];
    writeFileSync(files[0], dispatcher(programs.length));
    for (const [index, { text }] of programs.entries()) {
      const file = join(folder, `${index}.${language === "ir" ? "ll" : "s"}`);
      writeFileSync(file, text.replace(/\bmain\b/g, entryName(index)));
      if (language === "ir") await toolchain.llc(file, `${file}.o`);
      files.push(language === "ir" ? `${file}.o` : file);
    }
    await toolchain.link(files, join(folder, "programs"));
    return runAll(toolchain, folder, programs);
  });
}

async function runAll(
  toolchain: Toolchain,
  folder: string,
  programs: readonly { input: string }[],
): Promise<Outcome[]> {
  const inputFile = join(folder, "input");
  // More threads than most test machines have cores, and a count that divides few ranges evenly.
  const environment = { SYSY_THREADS: "3", ...process.env };
  const outcomes: Outcome[] = [];
  // A death may lose buffered output, so the program after the last complete answer is tried alone before it is blamed.
  let alone = false;
  while (outcomes.length < programs.length) {
    const first = outcomes.length;
    const chosen = programs.slice(first, alone ? first + 1 : undefined);
    writeFileSync(inputFile, chosen.map(({ input }, index) => `#${first + index}\n${input}`).join(""));
    const timeoutSeconds = 4 + chosen.length / 4;
    const run = await toolchain.run(join(folder, "programs"), { inputFile, environment, timeoutSeconds });
    const answers = run.stdout.toString("latin1").split(SEPARATOR).slice(0, -1).slice(0, chosen.length);
    outcomes.push(...answers.map((answer) => ({ answer })));
    if (answers.length === 0 && chosen.length === 1) {
      const ending = run.killedBy ? describeSignal(run.killedBy) : `exit code ${run.exitCode}`;
      outcomes.push({ death: run.exceeded ? `over the ${run.exceeded} limit` : `${ending}\n${run.stderr}`.trim() });
      alone = false;
    } else alone ||= answers.length < chosen.length;
  }
  return outcomes;
}
