import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { compile, compileFiles } from "../../src";
import { INVALID, start, sysyc, until, VALID } from "../support/cli";
import { folderWith } from "../support/tools";

const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

/** Enough text that worker threads start, with an invalid file every tenth. */
function largeSuite(count) {
  const padding = `// ${"x".repeat(100_000)}\n`;
  const program = (index) => (index % 10 === 9 ? INVALID : VALID.replace("2", String(index)));
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`in/${1000 + index}.sy`, program(index) + padding]),
  );
}

test("outputs mirror the inputs, and a bad file does not stop the rest", async (t) => {
  const files = {
    "a.sy": VALID,
    "dir/b.sysy": INVALID,
    "dir/deep/c.c": VALID,
    "dir/notes.txt": "",
    "z.sy": `${INVALID}\n\n`,
  };
  const cwd = folderWith(t, files);
  const { code, stderr } = await sysyc(["-S", "a.sy", "dir/", "z.sy", "--out-dir", "out", "-j", "2"], { cwd });
  t.is(code, 1);
  t.deepEqual(filesIn(join(cwd, "out")), ["a.s", "dir", "dir/deep", "dir/deep/c.s"]);
  t.regex(stderr, /^dir\/b\.sysy:2:10: error.*\nz\.sy:2:10: error.*\n2 of 4 files failed\n$/s);
});

test("a batch of executables", async (t) => {
  const cwd = folderWith(t, { "a.sy": "int main() { putint(1); }", "b.sy": "int main() { putint(2); }" });
  t.is((await sysyc([".", "--out-dir", "out"], { cwd })).code, 0);
  t.deepEqual(
    ["a", "b"].map((name) => execFileSync(join(cwd, "out", name)).toString()),
    ["1", "2"],
  );
});

test("inputs that would share an output, or be overwritten, are refused before anything is written", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID, "a.c": VALID, "b.s": VALID });
  const shared = await sysyc(["-S", ".", "--out-dir", "out"], { cwd });
  t.is(shared.code, 2);
  t.regex(shared.stderr, /'a.c' and 'a.sy' would both be written to 'out\/a.s'/);
  t.regex((await sysyc(["-S", "a.sy", "b.s", "--out-dir", "."], { cwd })).stderr, /would overwrite the input 'b.s'/);
  t.deepEqual(filesIn(cwd), ["a.c", "a.sy", "b.s"]);
});

test("check --json prints the diagnostics as data", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID, "b.sy": INVALID });
  const { code, stdout, stderr } = await sysyc(["check", "--json", "a.sy", "b.sy"], { cwd });
  t.deepEqual([code, stderr], [1, ""]);
  t.deepEqual(JSON.parse(stdout), compile(Buffer.from(INVALID), { fileName: "b.sy" }).diagnostics);
  t.like(await sysyc(["check", "a.sy"], { cwd }), { code: 0, stdout: "", stderr: "" });
});

test("worker threads give what compile() gives, in input order", async (t) => {
  const files = largeSuite(150);
  const cwd = folderWith(t, files);
  const counts = [];
  const results = await compileFiles([join(cwd, "in"), join(cwd, "missing.sy")], {
    jobs: 3,
    // Holds this thread back, so that the workers get their share.
    onProgress: ({ done }) => counts.push(done) && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10),
  });
  t.deepEqual(
    counts,
    results.map((_, index) => index + 1),
  );
  t.like(results.pop(), { ok: false, failure: { kind: "usage" } });
  t.deepEqual(
    results.map(({ input, output, ok }) => [input, output, ok]),
    Object.entries(files).map(([name, text]) => [join(cwd, name), compile(text).output, !text.includes("total")]),
  );
});

test("large files that are parsed ahead give what compile() gives, even if they change meanwhile", async (t) => {
  const long = (statement) => `int main() {\n  int a = getint();\n${`  ${statement}\n`.repeat(900)}  return a;\n}\n`;
  const files = {
    "small.sy": VALID,
    "valid.sy": long("a = a * 3 + 1;"),
    "dialect.c": long("a = a ? ~a : 1;"),
    "syntax.sy": long("a = a ? ~a : 1;"),
    "meaning.sy": long("a = a + total;"),
    "changed.sy": long("a = a + 1234567;"),
  };
  const cwd = folderWith(t, files);
  const paths = Object.keys(files).map((name) => join(cwd, name));
  const onProgress = ({ result }) =>
    result.input.endsWith("valid.sy") && writeFileSync(join(cwd, "changed.sy"), long("a = a - 7654321;"));
  const results = await compileFiles(paths, { jobs: 2, onProgress });
  for (const [index, fileName] of paths.entries()) {
    const { output, diagnostics } = compile(readFileSync(fileName), { fileName });
    t.deepEqual([results[index].output, results[index].diagnostics], [output, diagnostics]);
  }
});

for (const jobs of [1, 2]) {
  test(`an abort rejects, and leaves only whole files (${jobs} jobs)`, async (t) => {
    const cwd = folderWith(t, largeSuite(150));
    const controller = new AbortController();
    const onProgress = ({ done }) => done === 3 && controller.abort();
    const batch = compileFiles([join(cwd, "in")], {
      outDir: join(cwd, "out"),
      jobs,
      signal: controller.signal,
      onProgress,
    });
    await t.throwsAsync(batch, { name: "AbortError", any: true });
    const written = filesIn(join(cwd, "out"));
    if (jobs === 1) t.true(written.length <= 3);
    for (const name of written) {
      t.is(
        readFileSync(join(cwd, "out", name), "utf8"),
        compile(readFileSync(join(cwd, "in", name.replace(/s$/, "sy")))).output,
      );
    }
  });
}

test("Ctrl-C stops a batch and leaves no partial or scratch file", async (t) => {
  const cwd = folderWith(t, Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`in/${index}.sy`, VALID])));
  const TMPDIR = folderWith(t);
  const { child, finished } = start(["in", "--out-dir", "out"], { cwd, env: { ...process.env, TMPDIR } });
  await until(() => existsSync(join(cwd, "out", "0")));
  child.kill("SIGINT");
  t.like(await finished, { signal: "SIGINT", stderr: "" });
  t.true(filesIn(join(cwd, "out")).every((name) => /^\d+$/.test(name)));
  t.deepEqual(
    readdirSync(TMPDIR).filter((name) => name.startsWith("sysyc")),
    [],
  );
});
