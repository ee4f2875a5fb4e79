import { join } from "node:path";
import test from "ava";
import { compile } from "../../src";
import { parseModule } from "../../src/ir/parser";
import { printLlvm } from "../../src/target/llvm";
import { DEFAULT_TARGET } from "../../src/target/names";
import { folderWith, testWithTools } from "../support/tools";

const llvm = (source, options = {}) => compile(source, { emit: "ir", ...options }).output;

function testPrints(title, makeText, expected) {
  const body = async (t, toolchain) => {
    const program = join(folderWith(t), "program");
    await toolchain.build(makeText(), "ir", program);
    t.is((await toolchain.run(program)).stdout.toString(), expected);
  };
  testWithTools(title, DEFAULT_TARGET, body, "llc");
}

test("-O0 gives the alloca, load and store form, with wrapping arithmetic and exact floats", (t) => {
  const text = llvm("int main() { float x = 0.1; int i = getint(); return i + 1 + x; }", { optimize: false });
  t.regex(text, /= alloca float\n/);
  t.regex(text, /store float 0x3FB99999A0000000, ptr %v\d+/);
  t.regex(text, /= add i32 %v\d+, 1\n/);
  t.notRegex(text, /phi|undef|poison|nsw|target triple/);
});

test("a machine is named only on request", (t) => {
  const text = llvm("int main() { putint(1); }", { target: "riscv64" });
  t.regex(text, /^target triple = "riscv64-/);
  t.regex(text, /declare void @putint\(i32 signext\)/);
});

test("a huge, nearly empty array takes little text", (t) => {
  const source = "int a[1000][100000] = {{1}, {0, 0, 2}}; int main() { a[getint()][0] = 1; return a[1][getint()]; }";
  t.true(llvm(source).length < 2000);
});

testPrints(
  "sparse initializers keep each value in its place",
  () => llvm("float a[3][20] = {{0, 1.5}, {}, {2, 0, 0, -0.0}}; int main() { putfarray(60, a); }", { optimize: false }),
  `60: ${Array.from({ length: 60 }, (_, at) => ({ 1: "0x1.8p+0", 40: "0x1p+1", 43: "-0x0p+0" })[at] ?? "0x0p+0").join(" ")}\n`,
);

testPrints(
  "a program's names and strings cannot clash with anything",
  () =>
    llvm(
      `int llvm = 1, b0 = 2;
      int memset(int x) { int zeros[999] = {}; return zeros[x] + x; }
      int main() { putf("\\"\\\\é%d", memset(llvm + b0)); }`,
      { optimize: false },
    ),
  '"\\é3',
);

const EDGES = `
func @pick(%0: i32) -> i32 {
b0:
  switch %0, b1, b2, b2
b1:
  %1 = lt i1 %0, 0
  branch %1, b2, b2
b2:
  %2 = phi i32 [b0: 10], [b0: 20], [b1: 30], [b1: 40]
  %3 = mulhigh i32 %2, -2147483648
  %4 = max i32 %3, -18
  callextern @putint, %4
  return %4
}

func @main() -> i32 {
b0:
  %0 = call i32 @pick, 0
  %1 = call i32 @pick, 1
  %2 = call i32 @pick, -1
  %3 = call i32 @pick, 2
  return 0
}
`;

testPrints(
  "edges that share both ends keep their own phi operands",
  () => printLlvm(parseModule(EDGES), undefined),
  "-5-10-15-18",
);
