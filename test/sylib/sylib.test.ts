import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import test from "ava";
import { runProcess } from "../../src/driver/processes";
import { findProgram, Toolchain } from "../../src/driver/toolchain";
import { packagePath } from "../../src/paths";
import { DEFAULT_TARGET, TARGET_NAMES } from "../../src/target/names";
import { folderWith, testWithTools } from "../support/tools";

async function buildC(t, toolchain, text, input = "") {
  const folder = folderWith(t, { "main.c": text, input });
  const program = join(folder, "main");
  await toolchain.link([`${program}.c`], program, "-include", packagePath("sylib", "sylib.h"));
  return { program, inputFile: join(folder, "input") };
}

const EVERYTHING = `
int depth(int n) { volatile int frame[250]; frame[1] = 1; return n ? depth(n - 1) + frame[1] : 0; }
int main() {
  int ints[8]; float floats[8];
  starttime();
  putarray(getarray(ints), ints);
  putfarray(getfarray(floats), floats);
  putf("%d|%c|%f\\n", -1, 65, 0.25);
  stoptime();
  putint(depth(40000)); putch(32); putint(getch()); putch(32); putint(getch());
  return 3;
}`;

for (const target of TARGET_NAMES) {
  testWithTools(`${target}: reads, prints, times, and has a large stack`, target, async (t, toolchain) => {
    const input = "4 -2147483648 123456789\r\n0 +12 5 0x1.8p+1 0.1 1e-45 -0 -inf\n";
    const { program, inputFile } = await buildC(t, toolchain, EVERYTHING, input);
    const run = await toolchain.run(program, { inputFile });
    t.deepEqual(run.stdout.toString().split("\n"), [
      "4: -2147483648 123456789 0 12",
      "5: 0x1.8p+1 0x1.99999ap-4 0x1p-149 -0x0p+0 -inf",
      "-1|A|0.250000",
      "40000 10 -1",
    ]);
    t.regex(run.stderr.toString(), /^Timer@0005-0009: 0H-0M-\d+S-\d+us\nTOTAL: 0H-0M-\d+S-\d+us\n$/);
    t.is(run.exitCode, 3);
  });
}

const native = new Toolchain(DEFAULT_TARGET);

test("numbers across many buffer refills agree with a runtime on plain stdio", async (t) => {
  let seed = 1;
  const random = (limit) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return (seed >>> 4) % limit;
  };
  const floats = [
    () => `0x${random(10)}.${random(2 ** 28).toString(16)}p${random(2) ? "+" : "-"}${random(160)}`,
    () => `-0x1.${"f".repeat(random(16))}8p+${random(3)}`,
    () => `${random(1000)}.${random(1000)}e${random(20) - 10}`,
  ];
  const lines = Array.from({ length: 30000 }, () => {
    return `${(random(2 ** 28) << 4) >> random(32)}${" ".repeat(1 + random(3))}${floats[random(3)]()}\n`;
  });
  const text = `int main() {
    for (int i = 0; i < 30000; i++) { putint(getint()); putch(32); putfloat(getfloat()); putch(getch()); }
    putf("%70000d", getint());
  }`;
  const { program, inputFile } = await buildC(t, native, text, lines.join(""));
  const runtime = packagePath("test", "support", "plain-runtime.c");
  await native.cc("-include", packagePath("sylib", "sylib.h"), "-c", `${program}.c`, "-o", `${program}.o`);
  await native.cc(`${program}.o`, runtime, "-o", `${program}-plain`);
  const [ours, plain] = await Promise.all([program, `${program}-plain`].map((path) => native.run(path, { inputFile })));
  t.true(ours.stdout.length > 400000);
  t.true(ours.stdout.equals(plain.stdout));
});

testWithTools("riscv32: long numbers round once, as they do with glibc", "riscv32", async (t, toolchain) => {
  // Halfway between two floats, then a little above and below: in the middle of the range and at both its ends.
  const halfways = [
    [2n ** 24n + 1n, -24],
    [2n ** 24n + 3n, 60],
    [2n ** 25n - 1n, 103],
    [1n, -150],
    [2n ** 24n - 1n, -150],
  ];
  const words = halfways.flatMap(([odd, power]) =>
    [0n, 1n, -1n].flatMap((nudge) => [
      `${(odd << BigInt(power + 150)) * 5n ** 150n * 10n ** 70n + nudge}e-220`,
      `-0x0.00${((odd << 80n) + nudge).toString(16).padStart(30, "0")}p${power + 48}`,
    ]),
  );
  words.push(
    "000123456.789012",
    "0.00000000000",
    "1e9999999999",
    "12345678901e-99",
    "-infinity",
    "16777217.0000000001",
  );
  const text = `int main() { for (int i = 0; i < ${words.length}; i++) { putfloat(getfloat()); putch(10); } }`;
  const [ours, glibc] = await Promise.all(
    [toolchain, native].map(async (tools) => {
      const { program, inputFile } = await buildC(t, tools, text, words.join(" "));
      return `${(await tools.run(program, { inputFile })).stdout}`.split("\n");
    }),
  );
  t.deepEqual(glibc.slice(0, 4), ["0x1p+0", "-0x1p+0", "0x1.000002p+0", "-0x1.000002p+0"]);
  t.deepEqual(ours, glibc);
});

test("a prompt comes out before the program waits for its answer", async (t) => {
  const { program } = await buildC(t, native, `int main() { putf("n? "); return getint(); }`);
  const child = spawn(program);
  t.is(String(await once(child.stdout, "data")), "n? ");
  child.stdin.write("7\n");
  t.is((await once(child, "exit"))[0], 7);
});

test("output survives a crash", async (t) => {
  const { program } = await buildC(t, native, "int main() { putint(5); return *(volatile int *)8; }");
  const run = await native.run(program);
  t.is(run.stdout.toString(), "5");
  t.is(run.killedBy, "SIGSEGV");
});

const qemu = DEFAULT_TARGET === "x86_64" && findProgram("qemu-x86_64");
(qemu ? test : test.skip)("a CPU without AVX2 gets a message (needs qemu-x86_64)", async (t) => {
  const { program } = await buildC(t, native, "int main() { return 0; }");
  const run = await runProcess([qemu, "-cpu", "qemu64", program]);
  t.regex(run.stderr.toString(), /needs a CPU with AVX2/);
  t.is(run.exitCode, 126);
});
