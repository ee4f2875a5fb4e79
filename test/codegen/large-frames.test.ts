/** Frames that tensor temporaries take past what a 32-bit offset reaches. */

import test from "ava";
import { compile } from "../../src";
import { testWithTools } from "../support/tools";
import { numbersPrinted } from "./support";

const TEMPORARIES = `
  tensor int column[20000][1], row[1][20000];
  int main() {
    tensor int square[20000][20000];
    square = (column @ row) @ (column @ row);
    return square[getint()][getint()];
  }`;

for (const target of ["x86_64", "i386", "aarch64", "riscv64", "riscv32"]) {
  test(`${target}: temporaries of more than 2 GiB go to the heap`, (t) => {
    for (const optimize of [true, false]) {
      t.regex(compile(TEMPORARIES, { target, optimize, verifyEach: true }).output, /calloc/);
    }
  });
}

/** Five calls would not fit the address space unless each freed its array. */
const REPEATED = `
  int last(int n) {
    int a[280000000];
    a[n] = 3; a[279999999] = n;
    putarray(0, a);
    return a[n] + a[279999999];
  }
  int main() { int n = 0; while (n < 5) { putint(last(n)); putch(32); n = n + 1; } return 0; }`;

for (const target of ["i386", "riscv32"]) {
  testWithTools(`${target}: an array on the heap works, and is freed`, target, async (t, toolchain) => {
    const { output } = compile(REPEATED, { target, optimize: false });
    t.regex(output, /calloc/);
    t.deepEqual(await numbersPrinted(t, toolchain, output), [3, 4, 5, 6, 7]);
  });
}
