import { execFileSync } from "node:child_process";
import { chmodSync, closeSync, linkSync, lstatSync, openSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { cachePath } from "../../src/bin/load";
import { FLAGS } from "../../src/cli/arguments";
import { HELP } from "../../src/cli/help";
import { packagePath } from "../../src/paths";
import { BIN, INVALID, start, sysyc, VALID } from "../support/cli";
import { folderWith } from "../support/tools";

const read = (...parts) => readFileSync(join(...parts), "utf8");

test("the contest's command, standard input and standard output give the same assembly", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID });
  t.like(await sysyc(["a.sy", "-S", "-o", "a.s", "-O1"], { cwd }), { code: 0, stdout: "", stderr: "" });
  t.regex(read(cwd, "a.s"), /^main:/m);
  t.is((await sysyc(["-"], { input: VALID })).stdout, read(cwd, "a.s"));
});

test("-o builds an executable, and run passes the streams and the exit code through", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID.replace("3", "0"), "b.sy": VALID });
  t.is((await sysyc(["a.sy", "-o", "a"], { cwd })).code, 0);
  t.is(execFileSync(join(cwd, "a"), { input: "4" }).toString(), "8");
  t.like(await sysyc(["run", "b.sy"], { cwd, input: "21" }), { code: 3, stdout: "42", stderr: "" });
  t.deepEqual(readdirSync(cwd), ["a", "a.sy", "b.sy"]);
});

test("run names the signal that killed a program", async (t) => {
  const cwd = folderWith(t, { "a.sy": "int a[1]; int main() { return a[getint()]; }" });
  const { code, stderr } = await sysyc(["run", "-O0", "a.sy"], { cwd, input: "-100000000" });
  t.is(code, 139);
  t.regex(stderr, /killed by SIGSEGV/);
});

test("paths with spaces, Chinese, a quote or a leading dash", async (t) => {
  const cwd = folderWith(t, { "作业 1/-a'$x.sy": VALID, "-b.sy": VALID });
  t.is((await sysyc(["作业 1/-a'$x.sy", "--output=-程序 1"], { cwd })).code, 0);
  t.true(readdirSync(cwd).includes("-程序 1"));
  t.like(await sysyc(["run", "--", "-b.sy"], { cwd, input: "1" }), { code: 3, stdout: "2" });
});

test("an invalid program exits 1 and leaves the old output alone", async (t) => {
  const cwd = folderWith(t, { "a.sy": INVALID, "a.s": "old", "empty.sy": "" });
  const { code, stderr } = await sysyc(["-S", "a.sy", "-o", "a.s"], { cwd });
  t.is(code, 1);
  t.regex(stderr, /^a\.sy:2:10: error: .*'total'.*\n {4}2 \| {3}return total;\n {6}\| {10}\^~~~~\n$/);
  t.is(read(cwd, "a.s"), "old");
  const empty = await sysyc(["-S", "empty.sy"], { cwd });
  t.is(empty.code, 1);
  t.regex(empty.stderr, /^empty\.sy:1:1: error: .*main/);
});

test("no output overwrites an input, by any name", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID, "b.sy": VALID });
  symlinkSync("a.sy", join(cwd, "soft"));
  linkSync(join(cwd, "a.sy"), join(cwd, "hard"));
  for (const output of ["./a.sy", "soft", "hard", "b.sy"]) {
    const { code, stderr } = await sysyc(["-S", "a.sy", "-o", output], { cwd });
    t.is(code, 2);
    t.regex(stderr, /would overwrite/);
  }
  t.is(read(cwd, "a.sy") + read(cwd, "b.sy"), VALID + VALID);
});

test("an output that is a link is written through", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID, real: "" });
  symlinkSync("real", join(cwd, "link"));
  await sysyc(["-S", "a.sy", "-o", "link"], { cwd });
  t.true(lstatSync(join(cwd, "link")).isSymbolicLink());
  t.regex(read(cwd, "real"), /main/);
});

for (const [args, message] of [
  [[], /no input files/],
  [["a.sy", "--fast"], /unknown option '--fast'/],
  [["a.sy", "-O9"], /unknown optimization level '9'/],
  [["a.sy", "--target", "mips"], /unknown target 'mips'; choose from x86_64/],
  [["a.sy", "--disable-pass", "nothing"], /unknown pass 'nothing'/],
  [["a.sy", "--junit", "x"], /only for 'sysyc test'/],
  [["a.sy", "a.sy", "-o", "x"], /--out-dir/],
  [["chek", "a.sy"], /neither a command nor a file/],
  [["missing.sy"], /cannot read 'missing.sy': no such file/],
  [["-S", "a.sy", "-o", "no/a.s"], /cannot write 'no\/a.s': no such file/],
  [["-S", "a.sy", "-o", "/dev/full"], /no space left on device/],
  [["run", "a.sy", "--cc", "no-such-cc"], /cannot find 'no-such-cc'.*apt install gcc/],
]) {
  test(`'${args.join(" ")}' exits 2 with one line`, async (t) => {
    const { code, stderr } = await sysyc(args, { cwd: folderWith(t, { "a.sy": VALID }) });
    t.is(code, 2);
    t.regex(stderr, /^sysyc: error: .*\n$/);
    t.regex(stderr, message);
  });
}

test("a missing cross compiler names its packages", async (t) => {
  const options = { cwd: folderWith(t, { "a.sy": VALID }), env: { PATH: "" } };
  const { code, stderr } = await sysyc(["a.sy", "-o", "a", "--target", "riscv64"], options);
  t.is(code, 2);
  t.regex(stderr, /apt install gcc-riscv64-linux-gnu/);
});

test("a read-only folder exits 2", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID });
  // Permissions do not stop root, but /sys takes no new files from anybody.
  const folder = process.getuid() === 0 ? "/sys" : cwd;
  chmodSync(cwd, 0o555);
  const { code, stderr } = await sysyc(["-S", "a.sy", "-o", join(folder, "a.s")], { cwd });
  chmodSync(cwd, 0o755);
  t.is(code, 2);
  t.regex(stderr, /^sysyc: error: cannot write .*: (permission denied|read-only file system)\n$/);
});

test("a full standard output exits 2, and a closed one stops quietly", async (t) => {
  const full = openSync("/dev/full", "w");
  t.teardown(() => closeSync(full));
  const { code, stderr } = await sysyc(["-"], { input: VALID, stdio: ["pipe", full, "pipe"] });
  t.is(code, 2);
  t.regex(stderr, /^sysyc: error: .*no space left on device\n$/);

  const { child, finished } = start(["-"]);
  child.stdout.destroy();
  child.stdin.end(VALID);
  t.like(await finished, { code: 141, stderr: "" });
});

test("sylib is built without a usable cache, and by several runs at once", async (t) => {
  const cwd = folderWith(t, { "a.sy": VALID });
  const runs = ["/dev/null/nowhere", join(cwd, "cache"), join(cwd, "cache")].map((XDG_CACHE_HOME) =>
    sysyc(["run", "a.sy"], { cwd, input: "5", env: { ...process.env, XDG_CACHE_HOME } }),
  );
  for (const run of await Promise.all(runs)) t.like(run, { code: 3, stdout: "10" });
  t.is(readdirSync(join(cwd, "cache", "sysyc")).length, 1);
});

test("the command starts from a shell's link, and passes its arguments on as they are", (t) => {
  const name = "it's $HOME *.sy";
  const cwd = folderWith(t, { [name]: VALID });
  symlinkSync(BIN, join(cwd, "the command"));
  t.regex(execFileSync(join(cwd, "the command"), ["-S", name], { cwd, encoding: "utf8" }), /^main:$/m);
});

test("V8 accepts the code caches", (t) => {
  const script = `new vm.Script(fs.readFileSync(process.argv[1], "utf8"), { cachedData: fs.readFileSync(process.argv[2]) })`;
  for (const coverage of ["default", "full"]) {
    const args = ["-p", `${script}.cachedDataRejected`, packagePath("dist", "bundle.js"), cachePath(coverage)];
    t.regex(execFileSync(process.execPath, args).toString(), /false/);
  }
});

test("a code cache that does not fit this Node is ignored", (t) => {
  const version = execFileSync(process.execPath, ["--no-opt", BIN, "--version"]).toString();
  t.is(version, `sysyc ${JSON.parse(read(packagePath("package.json"))).version}\n`);
});

test("--print-after and --time-passes report on standard error", async (t) => {
  const { stdout, stderr } = await sysyc(["-", "--print-after", "lower-block-operations", "--time-passes"], {
    input: VALID,
  });
  t.regex(stderr, /^; after lower-block-operations\nfunc @main/m);
  t.regex(stderr, / ms .* parse\n/);
  t.notRegex(stdout, /after/);
});

test("the help and the manual name every flag", (t) => {
  const manual = read(packagePath("docs", "cli.md"));
  for (const flag of Object.keys(FLAGS)) t.true(HELP.includes(`--${flag}`) && manual.includes(`--${flag}`), flag);
});
