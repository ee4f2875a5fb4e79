import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { answerOf, judge } from "../../src/driver/cases";
import { packagePath } from "../../src/paths";
import { TARGET_NAMES } from "../../src/target/names";
import { INVALID, sysyc, VALID } from "../support/cli";
import { folderWith, testWithTools } from "../support/tools";

const SUITE = {
  "cases/a-right.sy": VALID,
  "cases/a-right.in": "21",
  "cases/a-right.out": "\ufeff42\r\n3\r\n\r\n",
  "cases/b-<wrong>.sy": VALID,
  "cases/b-<wrong>.out": "1\n3\n",
  "cases/c-invalid.sy": INVALID,
  "cases/c-invalid.out": "0",
  "cases/d-unanswered.sy": VALID,
};

test("prints a short reason per failure and a summary, and keeps the files", async (t) => {
  const cwd = folderWith(t, SUITE);
  const { code, stdout } = await sysyc(["test", "cases", "--keep", "kept"], { cwd });
  t.is(code, 1);
  t.true(stdout.startsWith('FAIL cases/b-<wrong>.sy: wrong output on line 1\n    expected "1"\n         got "0"\n'));
  t.regex(stdout, /FAIL cases\/c-invalid.sy: does not compile\n.*c-invalid.sy:2:10: error/);
  t.true(stdout.endsWith("SKIP cases/d-unanswered.sy: no .out file\n1 passed, 2 failed, 1 skipped\n"));
  const kept = join(cwd, "kept", "a-right.sy.files");
  t.deepEqual(readdirSync(kept), ["compile.log", "program", "program.s", "stderr", "stdout"]);
  t.is(readFileSync(join(kept, "stdout"), "utf8"), "42");
});

test("--json and --junit", async (t) => {
  const cwd = folderWith(t, SUITE);
  const report = JSON.parse((await sysyc(["test", "cases", "--json", "--junit", "report.xml"], { cwd })).stdout);
  t.like(report, { passed: 1, failed: 2, skipped: 1 });
  t.like(report.cases[0], { file: "cases/a-right.sy", status: "passed" });
  const xml = readFileSync(join(cwd, "report.xml"), "utf8");
  t.regex(xml, /<testsuite name="sysyc" tests="4" failures="2" errors="0" skipped="1"/);
  t.regex(xml, /name="b-&#60;wrong&#62;.sy" time="[\d.]+"><failure message="wrong output on line 1">/);
});

test("a case that runs too long is stopped", async (t) => {
  const cwd = folderWith(t, { "a.sy": "int main() { while (getch() < 0) {} }", "a.out": "0" });
  t.regex((await sysyc(["test", ".", "--timeout", "0.2"], { cwd })).stdout, /a.sy: timed out after/);
});

test("a folder with no cases is an error, not a pass", async (t) => {
  t.is((await sysyc(["test", folderWith(t, { "a.sy": VALID })])).code, 2);
});

test("answers: the exit code is the last line, and only the end's white space is ignored", (t) => {
  const run = (text, exitCode = 0) => ({ stdout: Buffer.from(text), exitCode });
  t.deepEqual([run(""), run("a"), run("a\n", 7)].map(answerOf), ["0", "a\n0", "a\n7"]);
  t.is(judge(run("a", 1), "a\n0"), "exit code 1, expected 0");
  t.regex(judge(run("a "), "a\n0"), /wrong output on line 1/);
  t.regex(judge(run("a"), "a\nb\n0"), /line 2\nexpected "b"\n +got \(end of output\)/);
});

for (const target of TARGET_NAMES) {
  for (const route of [[], ["--emit-ir"]]) {
    const title = `the examples are right on ${target} ${route}`;
    const body = async (t) => {
      const { stdout, stderr } = await sysyc(["test", packagePath("examples"), "--target", target, ...route]);
      t.regex(stdout + stderr, /^\d+ passed, 0 failed\n$/);
    };
    testWithTools(title, target, body, ...route.map(() => "llc"));
  }
}
