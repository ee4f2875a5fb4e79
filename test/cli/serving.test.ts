import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { compile } from "../../src";
import { INVALID, start, sysyc, until, VALID } from "../support/cli";
import { folderWith } from "../support/tools";

test("the persistent worker answers each line with one line, whatever it is", async (t) => {
  const cwd = folderWith(t, { "a b.sy": VALID, "bad.sy": INVALID });
  const requests = [
    { arguments: ["-S", "a b.sy", "-o", "a.s"], inputs: [{ path: "a b.sy" }] },
    { arguments: ["-S", "bad.sy"], requestId: 7 },
    { arguments: ["--emit-ir", "a b.sy"], requestId: 8 },
    { arguments: ["run", "a b.sy"], requestId: 9 },
    { arguments: [1], requestId: 10 },
  ];
  const input = `${requests.map((request) => JSON.stringify(request)).join("\n")}\r\n\nnot JSON\n`;
  const { code, stdout } = await sysyc(["-O0", "--persistent_worker"], { cwd, input });
  const replies = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  t.is(code, 0);
  t.deepEqual(
    replies.map((reply) => `${reply.requestId}:${reply.exitCode}`),
    ["0:0", "7:1", "8:0", "9:2", "10:2", "0:2"],
  );
  t.is(readFileSync(join(cwd, "a.s"), "utf8"), compile(VALID, { optimize: false }).output);
  t.regex(replies[1].output, /^bad\.sy:2:10: error/);
  t.is(replies[2].output, compile(VALID, { emit: "ir", optimize: false }).output);
});

test("@file gives one argument a line", async (t) => {
  const cwd = folderWith(t, { "a b.sy": VALID, flags: "\ufeff--emit-ir\r\na b.sy\r\n" });
  t.is((await sysyc(["@flags"], { cwd })).stdout, compile(VALID, { emit: "ir" }).output);
});

test("--watch follows saves by rename, errors, and new files in new folders", async (t) => {
  const cwd = folderWith(t, { "in/a.sy": VALID });
  const { child, seen, finished } = start(["-S", "in", "--out-dir", "out", "--watch"], { cwd });
  t.teardown(() => child.kill());
  const holds = (name, text) => {
    const path = join(cwd, "out", name);
    return until(() => existsSync(path) && readFileSync(path, "utf8") === compile(text).output);
  };
  const save = (text) => {
    writeFileSync(join(cwd, "in", ".a.swap"), text);
    renameSync(join(cwd, "in", ".a.swap"), join(cwd, "in", "a.sy"));
  };
  await holds("a.s", VALID);
  save(`// 中\n${INVALID}`);
  await until(() => seen.stderr.includes("in/a.sy:3:10: error"));
  const edited = `// 丮\n${VALID.replace("2", "77")}`;
  save(edited);
  await holds("a.s", edited);
  mkdirSync(join(cwd, "in", "new"));
  writeFileSync(join(cwd, "in", "new", "b.sy"), VALID);
  await holds("new/b.s", VALID);
  child.kill("SIGINT");
  t.is((await finished).signal, "SIGINT");
});
