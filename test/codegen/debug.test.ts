import { spawnSync } from "node:child_process";
import { join } from "node:path";
import test from "ava";
import { compile } from "../../src/driver/compile";
import { findProgram } from "../../src/driver/toolchain";
import { NATIVE_TARGET, TARGET_NAMES } from "../../src/target/names";
import { folderWith, testWithTools } from "../support/tools";

const SOURCE = `int depth(int n) {
  if (n == 0) {
    putch(33);
    return 0;
  }
  int below = depth(n - 1);
  putint(below);
  return below + n;
}
int main() {
  putint(depth(getch() + 3));
  return 0;
}
`;

async function build(t, toolchain, options) {
  const stem = join(folderWith(t), "program");
  await toolchain.build(compile(SOURCE, { debug: true, ...options }).output, "asm", stem);
  return stem;
}

function debug(program: string, ...commands: string[]) {
  const flags = commands.flatMap((command) => ["-ex", command]);
  return spawnSync("gdb", ["-batch", "-nx", ...flags, program], { encoding: "utf8", input: "" }).stdout;
}

if (!findProgram("gdb") && !process.env.CI) test.skip("debugging (gdb is not installed)", () => {});
else {
  testWithTools("gdb breaks on a line, steps, and prints a backtrace", NATIVE_TARGET, async (t, toolchain) => {
    const program = await build(t, toolchain, { fileName: "deep.sy", optimize: false });
    const session = debug(program, "break deep.sy:3", "run", "backtrace 4", "next", "frame", "next", "next", "frame");
    t.deepEqual(
      [...session.matchAll(/^#\d.* (\w+) \(\) at deep\.sy:(\d+)/gm)].map(([, name, line]) => `${name}:${line}`),
      ["depth:3", "depth:6", "depth:6", "main:11", "depth:4", "depth:8"],
    );
  });

  testWithTools("optimized code unwinds too", NATIVE_TARGET, async (t, toolchain) => {
    const program = await build(t, toolchain, { fileName: "deep.sy", disablePasses: ["inline"] });
    t.regex(
      debug(program, "break putch", "run", "backtrace"),
      /in depth \(\) at deep\.sy:3\n[\s\S]* main \(\) at deep\.sy:11/,
    );
  });
}

for (const target of TARGET_NAMES) {
  testWithTools(`${target}: a program with debug information runs, whatever its name`, target, async (t, toolchain) => {
    const program = await build(t, toolchain, { target, fileName: '深 "a"\n\\.sy' });
    t.is(`${(await toolchain.run(program)).stdout}`, "!013");
  });
}
