/** The C library's unwinder, walking AArch64 frames of every shape by their directives. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { compile } from "../../src/driver/compile";
import { folderWith, testWithTools } from "../support/tools";

/** Frames with an odd and an even number of saves, with float saves, with a large array, and behind an early exit. */
const SOURCE = `float scaled(float x, int n) {
  if (n == 0) return x;
  float sum = x * 3;
  while (getint() < n) sum = sum * x;
  return sum + n;
}
int wide(int n) {
  int words[5000];
  words[n] = n;
  getarray(words);
  return scaled(words[1], n) + words[n];
}
int deep(int n) {
  if (n == 0) return wide(1);
  int below = deep(n - 1);
  putch(below);
  return below + n;
}
int main() {
  return deep(getch()) * 0;
}
`;

const RUNTIME = `#include <execinfo.h>
#include <stdio.h>
int getch(void) { return 3; }
void putch(int c) {}
int getarray(int *words) { return words[1] = 2; }
int getint(void) {
  void *returns[32];
  for (int count = backtrace(returns, 32), at = 1; at < count; at++) printf("%p\\n", returns[at]);
  return 9;
}
`;

testWithTools("a backtrace finds every caller", "aarch64", async (t, toolchain) => {
  const { output } = compile(SOURCE, { target: "aarch64", debug: true, disablePasses: ["inline", "inline-recursion"] });
  const folder = folderWith(t, { "program.s": output, "runtime.c": RUNTIME });
  const [program, assembly, runtime] = ["program", "program.s", "runtime.c"].map((name) => join(folder, name));
  await toolchain.cc("-static", assembly, runtime, "-o", program);
  const returns = `${(await toolchain.run(program)).stdout}`.trim().split("\n");
  const resolved = execFileSync("aarch64-linux-gnu-addr2line", ["-fe", program, ...returns], { encoding: "utf8" });
  const callers = resolved.match(/^(sy\.)?\w+$/gm).map((name) => name.replace("sy.", ""));
  t.deepEqual(callers.slice(0, 7), ["scaled", "wide", "deep", "deep", "deep", "deep", "main"]);
});
