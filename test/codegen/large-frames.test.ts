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

testWithTools("i386: an array that moved to the heap works", "i386", async (t, toolchain) => {
  const source = `int main() {
    int a[280000000];
    a[0] = 3; a[279999999] = 4;
    putarray(1, a); putint(a[279999999]);
    return 0;
  }`;
  const { output } = compile(source, { target: "i386" });
  t.regex(output, /calloc/);
  t.deepEqual(await numbersPrinted(t, toolchain, output), [3, 4]);
});
