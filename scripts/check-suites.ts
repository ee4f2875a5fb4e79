/**
 * Runs the contest and course suites in a folder through the built compiler, on every target.
 * Usage: check-suites.ts FOLDER [WORD...], where the words select the checks whose titles contain them all.
 */

import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { CaseResult } from "../src/cli/test-reports";
import { findCases, judge, readAnswer } from "../src/driver/cases";
import { expandFolders } from "../src/driver/files";
import { type Command, mapConcurrently, type RunResult, runProcess, withScratchFolder } from "../src/driver/processes";
import { Toolchain } from "../src/driver/toolchain";
import { packagePath } from "../src/paths";
import type { Diagnostic } from "../src/syntax/diagnostic";
import { TARGET_NAMES, type TargetName } from "../src/target/names";

type Outcome = Pick<CaseResult, "file" | "message">;
type Check = [title: string, run: () => Promise<Outcome[]>];

const [root, ...filters] = process.argv.slice(2);
const FUNCTIONAL = ["functional", "functional-hard", "pitfalls"];
const WIDE_TARGETS: TargetName[] = ["x86_64", "aarch64", "riscv64"];

function sysyc(...args: string[]): Promise<RunResult> {
  return runProcess([packagePath("dist", "sysyc.js"), ...args]);
}

function inRoot(suites: string[]): string[] {
  return suites.map((suite) => join(root, suite));
}

async function jsonFrom<Result>(...args: string[]): Promise<Result> {
  const { stdout, stderr, exitCode } = await sysyc(...args, "--json");
  if (exitCode > 1) throw new Error(`exit code ${exitCode}: ${stderr}`);
  return JSON.parse(stdout.toString());
}

function running(suites: string[], ...flags: string[]): Check {
  const run = async (): Promise<Outcome[]> =>
    (await jsonFrom<{ cases: CaseResult[] }>("test", ...inRoot(suites), ...flags, "--timeout", "200")).cases;
  return [`${suites.join(" ")} ${flags.join(" ")}`, run];
}

/** Each program must be refused, with its first error on the line marked `// error` if it has one. */
function refusing(suite: string): Check {
  const run = async (): Promise<Outcome[]> => {
    const diagnostics = await jsonFrom<Diagnostic[]>("check", ...inRoot([suite]));
    return expandFolders(inRoot([suite])).map((file) => {
      const first = diagnostics.find((each) => each.file === file && each.severity === "error");
      const marked =
        1 +
        readFileSync(file, "latin1")
          .split("\n")
          .findIndex((line) => line.includes("// error"));
      if (first === undefined) return { file, message: "was accepted" };
      return marked === 0 || marked === first.line ? { file } : { file, message: `first error on line ${first.line}` };
    });
  };
  return [suite, run];
}

/** The contest's way: `-S -O1`, then a plain gcc and a runtime that is not ours. */
function linkingPlainly(suites: string[], target: TargetName, ...ccFlags: string[]): Check {
  const toolchain = new Toolchain(target);
  const run = (folder: string): Promise<Outcome[]> =>
    toolchain
      .cc("-O2", "-c", packagePath("test", "support", "plain-runtime.c"), "-o", join(folder, "runtime.o"))
      .then(() =>
        mapConcurrently(
          findCases(inRoot(suites)),
          availableParallelism(),
          async ({ source, inputFile, expectedFile }, index) => {
            const { compile }: typeof import("../src") = require(packagePath("dist", "index.js"));
            const program = join(folder, String(index));
            writeFileSync(`${program}.s`, compile(readFileSync(source), { target, fileName: source }).output ?? "");
            await toolchain.cc(...ccFlags, `${program}.s`, join(folder, "runtime.o"), "-o", program);
            // Without sylib, a large stack is up to whoever starts the program.
            const command: Command = ["prlimit", `--stack=${2 ** 30}`, ...toolchain.runCommand(program)];
            const result = await runProcess(command, { inputFile, timeoutSeconds: 200 });
            return { file: source, message: judge(result, readAnswer(expectedFile ?? "")) };
          },
        ),
      );
  return [`${suites.join(" ")} --target ${target}, plain gcc ${ccFlags.join(" ")}`, () => withScratchFolder(run)];
}

const CHECKS: Check[] = [
  refusing("reject"),
  refusing("minidecaf-reject"),
  running([...FUNCTIONAL, "minidecaf"], "--emit-ir", "--verify-each"),
  running(FUNCTIONAL, "--emit-ir", "-O0"),
  ...TARGET_NAMES.flatMap((target) => [
    running([...FUNCTIONAL, "minidecaf"], "--target", target, "--verify-each"),
    running(FUNCTIONAL, "--target", target, "-O0"),
  ]),
  ...WIDE_TARGETS.map((target) => running(["tensor", "performance"], "--target", target)),
  linkingPlainly(FUNCTIONAL, "x86_64", "-pie"),
  linkingPlainly(["performance"], "x86_64", "-static"),
  ...(["aarch64", "riscv64", "i386"] as const).map((target) => linkingPlainly(["pitfalls"], target, "-pie")),
  ...(["x86_64", "aarch64", "riscv64"] as const).map((target) => linkingPlainly(["pitfalls"], target, "-static")),
];

async function main(): Promise<void> {
  let [passed, failed] = [0, 0];
  for (const [title, run] of CHECKS.filter(([title]) => filters.every((word) => title.includes(word)))) {
    const started = Date.now();
    const outcomes: Outcome[] = await run().catch((error) => [{ file: title, message: error.message }]);
    const failures = outcomes.filter((outcome) => outcome.message !== undefined);
    for (const { file, message } of failures) console.log(`FAIL ${file}: ${message}`);
    const seconds = ((Date.now() - started) / 1000).toFixed(0);
    console.log(`${outcomes.length - failures.length}/${outcomes.length} in ${seconds} s: ${title}`);
    passed += outcomes.length - failures.length;
    failed += failures.length;
  }
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
}

void main();
