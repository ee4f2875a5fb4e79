/** The programs in `programs/` get the remarks that their comments name, and print what they do unoptimized. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import test from "ava";
import { compile } from "../../src/driver/compile";
import { DEFAULT_TARGET } from "../../src/target/names";
import { folderWith, testWithTools } from "../support/tools";

const PROGRAMS = {
  carried: { eager: true },
  memory: { eager: true, disablePasses: ["interchange", "fuse"] },
  worth: {},
};
const INPUTS = ["1000 65521", "37 1", "0 5"];

function sourceOf(name) {
  return readFileSync(join(__dirname, "programs", `${name}.sy`), "utf8");
}

async function build(t, toolchain, source, options) {
  const stem = join(folderWith(t), "program");
  await toolchain.build(compile(source, { verifyEach: true, ...options }).output, "asm", stem);
  return toolchain.runCommand(stem);
}

function printed(t, [program, ...args], input, threads) {
  const run = spawnSync(program, args, { input, env: { SYSY_THREADS: threads }, timeout: 120_000, encoding: "utf8" });
  t.is(run.status, 0);
  return run.stdout;
}

for (const [name, options] of Object.entries(PROGRAMS)) {
  const source = sourceOf(name);

  test(`${name}.sy gets its remarks`, (t) => {
    const { remarks } = compile(source, { ...options, target: "x86_64", remarks: true });
    for (const [at, line] of source.split("\n").entries()) {
      const expected = line.match(/\/\/ ((?:not )?threaded.*)/)?.[1];
      const found = remarks.filter((remark) => remark.line === at + 1 && remark.pass === "threads");
      // Inlining may copy a loop, and each copy gets a remark.
      const messages = found.map(({ message }) => message);
      if (expected !== undefined) t.true(messages.includes(expected), `line ${at + 1}: ${messages}`);
    }
  });

  for (const target of ["x86_64", "aarch64", "riscv64"]) {
    testWithTools(`${name}.sy is right on ${target} with any number of threads`, target, async (t, toolchain) => {
      const plain = await build(t, toolchain, source, { target, optimize: false });
      const threaded = await build(t, toolchain, source, { ...options, target, threads: true });
      const counts = target === "x86_64" ? [undefined, "1", "2", "5", "1000", "-3", "many", ""] : ["3"];
      for (const input of name === "worth" || target !== "x86_64" ? INPUTS.slice(0, 1) : INPUTS) {
        const expected = printed(t, plain, input);
        for (const count of counts) t.is(printed(t, threaded, input, count), expected, `${count} threads on ${input}`);
      }
    });
  }
}

test("only a program with a threaded loop carries the pool", (t) => {
  const hasPool = (source, options) => compile(source, { target: "x86_64", ...options }).output.includes("clone");
  t.true(hasPool(sourceOf("worth")));
  t.false(hasPool(sourceOf("worth"), { threads: false }));
  t.false(
    hasPool("int a[99]; int main() { int i = 0; while (i < 99) { a[i] = i * i; i = i + 1; } return a[getint()]; }"),
  );
});

testWithTools("a threaded program links with debug information", DEFAULT_TARGET, async (t, toolchain) => {
  const [plain, debugged] = await Promise.all(
    [{ threads: false }, { debug: true }].map((options) => build(t, toolchain, sourceOf("worth"), options)),
  );
  t.is(printed(t, debugged, INPUTS[0], "2"), printed(t, plain, INPUTS[0]));
});

// It does its work and then waits for input.
const WAITING = `
  int main() {
    int i = 0, sum = 0;
    while (i < 5000000) { sum = sum + 1000000000 / (i + 1); i = i + 1; }
    putint(sum);
    return getint();
  }`;

/** How many threads the program has once all of them sleep. */
async function sleepingThreads(t, toolchain, setUp) {
  const [program] = await build(t, toolchain, WAITING, {});
  const script = `${setUp}; exec "$0"`;
  const child = spawn("sh", ["-c", script, program], { stdio: ["pipe", "ignore", "ignore"] });
  const states = () =>
    readdirSync(`/proc/${child.pid}/task`).map((task) => readFileSync(`/proc/${child.pid}/task/${task}/stat`, "utf8"));
  const isWaiting = () =>
    readFileSync(`/proc/${child.pid}/comm`, "utf8") === "program\n" && states().every((stat) => stat.includes(") S "));
  while (!isWaiting()) await setTimeout(10);
  const count = states().length;
  child.stdin.end("7");
  t.deepEqual(await once(child, "exit"), [7, null]);
  return count;
}

testWithTools(
  "the pool takes the size it is given, or what it can get, and sleeps",
  DEFAULT_TARGET,
  async (t, tools) => {
    t.is(await sleepingThreads(t, tools, "unset SYSY_THREADS"), Math.min(16, availableParallelism()));
    t.is(await sleepingThreads(t, tools, "export SYSY_THREADS=4"), 4);
    t.is(await sleepingThreads(t, tools, "export SYSY_THREADS=4; ulimit -v 1000000"), 1);
  },
);

test("a loop around a threaded one is not said to call a function", (t) => {
  const source = `int a[2000][2000], b[2000];
    int main() {
      int rounds = getint(), n = getint(), round = 0;
      while (round < rounds) {
        int i = 0;
        while (i < n) {
          int j = 1;
          while (j < n) { a[i][j] = b[j] * a[i][j - 1] % 1009 + round; j = j + 1; }
          i = i + 1;
        }
        b[round] = a[round][n - 1];
        round = round + 1;
      }
      return a[7][7];
    }`;
  const { remarks } = compile(source, { target: "x86_64", remarks: true });
  const outer = remarks.filter(({ line, pass }) => line === 4 && pass === "vectorize");
  t.deepEqual(
    outer.map(({ message }) => message),
    ["not vectorized: a loop inside it is threaded"],
  );
});
