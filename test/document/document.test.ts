import { deepStrictEqual } from "node:assert";
import test from "ava";
import fc from "fast-check";
import { compile } from "../../src/driver/compile";
import { openDocument } from "../../src/driver/open-document";
import { Rechecker } from "../../src/driver/recheck";
import { IncrementalParser } from "../../src/syntax/addon";

/** A program is one line from each group. Most changes of a line bear on lines that stay as they are. */
const SYSY_LINES = [
  ["const int N = 2;", "const int N = 3; // 三", "int N = 2;", "const float N = 2;", "const int N = 0;"],
  ["const int M = 6 / N, T[2] = {1, M};", "const int M = 3; int T[2];", "const int M = 3, T[2] = {0.5};"],
  ["int grid[2][M]; /* 🙂 */", "int grid[2][3];", "int grids[2][3];", "int grid[2][M], big[500000000];"],
  ["", "int b1[500000000], b2[500000000], b3[500000000], b4[500000000];"],
  ["void touch(int v[]) { putint(v[0]); }", "void touch(int v[]) { v[0] = 1; }", "int touch(int v[]) {}"],
  ["void pass(int v[]) { touch(v); }", "void pass(int v[]) {}", "void pass(int v[]) { touch(v) }"],
  ["int corner(int m[][3]) { if (N) return m[1][2]; }", "int corner(int m[][3]) { return 1 / N; }"],
  ["tensor int make() { tensor int t[2] = {}; return t; }", "tensor int make() { tensor int t[M] = 1; return t; }"],
  ["void use() { tensor int t[2]; t = make(); pass(T); }", "void use() { putch(corner(grid)); }"],
  ["", "void putch(int c) {}", "int use;"],
  ["int main() { use(); return corner(grid); }", "int main() { return 0；}", "int mian() { return 0; }"],
];

const C_LINES = [
  ["#define A (B + 1)", "#define A B + 1", "#define A 2 x", "#define A 1e39", ""],
  ["#define B 2", "#define B 0", "#define B A", "#define B 2;"],
  ["int later(int v[]);", "float later(int v[]);", "", "int later(int v[]); void putint(int);"],
  ["const int T[A] = {1};", "int T[A * 2];", "const int T[6 / B] = {};"],
  ["int first() { for (int i = 0; i < A; i = i + 1) putint(i); return later(T); }", "int first() { int B; }"],
  ["int later(int v[]) { return v[0]; }", "int later(int v[]) { return v[0] = 1; }", "/* 无 */"],
  ["int main(void) { return first() ? 1 / B : 0; }", "int main() { return 0; }"],
];

const PIECES = [
  "",
  " ",
  "\n",
  "\r\n",
  ";",
  "}",
  "{",
  "(",
  "/*",
  "*/",
  "//",
  '"',
  "N",
  "1",
  "int ",
  "é",
  "🙂",
  "；",
  "\ud83d",
];

const steps = fc.array(
  fc.record({
    line: fc.nat(99),
    choice: fc.nat(99),
    // Sometimes a few characters are replaced anywhere, and put right by the next step.
    slip: fc.option(fc.record({ at: fc.nat(9999), length: fc.nat(3), text: fc.constantFrom(...PIECES) }), { freq: 2 }),
    asks: fc.nat(5),
  }),
  { minLength: 25, maxLength: 25 },
);

function followsFreshCompiles(groups, std, encode, script) {
  const options = { std, emit: "ir", optimize: false };
  const lines = groups.map((group) => encode(`${group[0]}\n`));
  const join = (parts) => (typeof parts[0] === "string" ? parts.join("") : Buffer.concat(parts));
  const document = openDocument(join(lines), options);
  const compare = (source, asks) => {
    if (asks > 0) deepStrictEqual(document.diagnostics(), compile(source, { ...options, emit: "none" }).diagnostics);
    if (asks === 1) deepStrictEqual(document.compile(), compile(source, options));
  };
  for (const { line, choice, slip, asks } of script) {
    const index = line % lines.length;
    const start = lines.slice(0, index).reduce((sum, text) => sum + text.length, 0);
    const replacement = encode(`${groups[index][choice % 2 ? 0 : (choice >> 1) % groups[index].length]}\n`);
    document.edit(start, start + lines[index].length, replacement);
    lines[index] = replacement;
    const source = join(lines);
    compare(source, asks);
    if (slip === null) continue;
    const at = slip.at % (source.length - slip.length);
    document.edit(at, at + slip.length, slip.text);
    compare(join([source.slice(0, at), encode(slip.text), source.slice(at + slip.length)]), asks);
    document.edit(at, at + encode(slip.text).length, source.slice(at, at + slip.length));
  }
  document.close();
}

const RUNS = Number(process.env.DOCUMENT_RUNS ?? 40);

for (const [std, groups] of Object.entries({ sysy: SYSY_LINES, c: C_LINES })) {
  for (const [form, encode] of Object.entries({ string: String, bytes: Buffer.from })) {
    test(`after any edits to ${std} as ${form}, results equal a fresh compile's`, (t) => {
      const property = fc.property(steps, (script) => followsFreshCompiles(groups, std, encode, script));
      t.notThrows(() => fc.assert(property, { seed: 4, numRuns: RUNS, includeErrorInReport: true }));
    });
  }
}

test("only what an edit can affect is checked again", (t) => {
  const parser = new IncrementalParser("sysy");
  const rechecker = new Rechecker(parser, "sysy");
  const functions = Array.from({ length: 50 }, (_, index) => `int f${index}() { return ${index % 10 ? "1" : "M"}; }`);
  let text = `const int N = 1; const int M = N; ${functions.join("\n")} int main() { return f7(); }`;
  const checkedAfter = (old, replacement) => {
    text = text.replace(old, replacement);
    t.deepEqual(rechecker.check(parser.parse(Buffer.from(text))).problems, []);
    return rechecker.checkedItems;
  };
  t.is(checkedAfter("", ""), 53);
  t.is(checkedAfter("f7() { return 1", "f7() { return 2"), 1);
  t.is(checkedAfter("int f7", "float f7"), 2);
  t.is(checkedAfter("N = 1", "N = 2"), 7);
  t.is(checkedAfter("int f30", "// comment\nint f30"), 0);
});

test("what follows a macro on its line counts as part of it", (t) => {
  const document = openDocument("#define N 1;\nint g;\nint main() { int v[N] = {1, 2}; }", { std: "c" });
  const codes = () => document.diagnostics().map(({ code }) => code);
  t.deepEqual(codes(), ["unsupported-feature"]);
  document.edit(11, 12, "");
  t.deepEqual(codes(), ["too-many-initializers"]);
});

test("a document keeps its own copy of the bytes", (t) => {
  const bytes = Buffer.from("int main() { return 0; }");
  const document = openDocument(bytes);
  bytes.fill("}");
  t.deepEqual(document.diagnostics(), []);
});

test("a bad range or a closed document is refused", (t) => {
  const document = openDocument("int main() { return 0; }");
  for (const [start, end] of [
    [-1, 0],
    [2, 1],
    [0, 99],
    [0.5, 1],
  ]) {
    t.throws(() => document.edit(start, end, ""), { instanceOf: RangeError });
  }
  t.deepEqual(document.diagnostics(), []);
  document.close();
  document.close();
  t.throws(() => document.diagnostics(), { message: "the document is closed" });
});

test("after an edit, suggestions still come from the items that it left alone", (t) => {
  const text = "const int N = 2; int total[N]; int square(int x) { return x * x; } int main() { return 0; }";
  const at = text.lastIndexOf("0");
  for (const [misspelt, meant] of [
    ["totl[0]", "total"],
    ["sqare(2)", "square"],
  ]) {
    const document = openDocument(text);
    t.deepEqual(document.diagnostics(), []);
    document.edit(at, at + 1, misspelt);
    t.deepEqual(
      document.diagnostics().map(({ message }) => message.split("; ")[1]),
      [`did you mean '${meant}'?`],
    );
  }
});
