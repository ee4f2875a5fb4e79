import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { compile, UsageError } from "../../src";
import { packagePath } from "../../src/paths";
import { TARGET_NAMES } from "../../src/target/names";
import { BIN, INVALID, sysyc, VALID } from "../support/cli";
import { folderWith } from "../support/tools";

const MANUAL = readFileSync(packagePath("docs", "embedding.md"), "utf8");

test("an invalid program is data, and an invalid option is an exception", (t) => {
  const result = compile(INVALID, { fileName: "a.sy" });
  t.false("output" in result);
  t.like(result.diagnostics[0], { severity: "error", file: "a.sy", line: 2, column: 10 });
  t.throws(() => compile(VALID, { target: "vax" }), { instanceOf: UsageError, message: /unknown target 'vax'/ });
  t.throws(() => compile(undefined), { instanceOf: TypeError });
});

test("output does not depend on earlier compilations, or on what is recorded", async (t) => {
  const path = packagePath("examples", "statistics.sy");
  for (const target of TARGET_NAMES) {
    compile(readFileSync(packagePath("examples", "primes.sy")), { target });
    compile(INVALID);
    const recorded = compile(readFileSync(path, "utf8"), { target, remarks: true, timePasses: true, verifyEach: true });
    t.is(recorded.output, (await sysyc(["-S", path, "--target", target])).stdout);
  }
});

/** A project that has sysyc installed. */
function project(t, files) {
  const cwd = folderWith(t, files);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(packagePath(), join(cwd, "node_modules", "sysyc"));
  return cwd;
}

test("the manual shows the example files as they are", (t) => {
  for (const name of ["node/build.mjs", "make/Makefile", "bazel/sysy.bzl", "bazel/BUILD"]) {
    t.true(MANUAL.includes(readFileSync(packagePath("examples", name), "utf8")), name);
  }
});

test("the manual's scripts run", (t) => {
  const [compiling, building, editing] = Array.from(MANUAL.matchAll(/```js\n(.*?)```/gs), (match) => match[1]);
  const cwd = project(t, { "a.mjs": compiling, "b.mjs": building, "c.mjs": editing, "in/x.sy": VALID });
  const node = (...args) => execFileSync(process.execPath, args, { cwd }).toString();
  t.regex(node("a.mjs"), /ret i32 42/);
  node("b.mjs", "in", "out");
  t.is(readFileSync(join(cwd, "out", "x.s"), "utf8"), compile(VALID, { target: "aarch64" }).output);
  t.regex(node("c.mjs"), /^undeclared-name\n.*main:/s);
});

test("the Makefile compiles only what changed", (t) => {
  const cwd = folderWith(t, { "a.sy": VALID, "b.sy": VALID });
  cpSync(packagePath("examples", "make", "Makefile"), join(cwd, "Makefile"));
  const make = (...args) => execFileSync("make", [`SYSYC=${BIN}`, ...args], { cwd }).toString();
  make();
  t.deepEqual(readdirSync(join(cwd, "out")), [".done", "a.s", "b.s"]);
  for (const name of ["a.sy", "out/.done"]) utimesSync(join(cwd, name), 1000, 1000);
  t.regex(make(), / -S b\.sy --out-dir/);
  make("a");
  t.truthy(statSync(join(cwd, "a")).mode & 0o100);
});
