/**
 * Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a stranger would.
 * The git install sees only what is committed.
 */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withScratchFolder } from "../src/driver/processes";
import { packagePath } from "../src/paths";

const NOBODY = 65534;

const FILES = {
  "package.json": "{}",
  "answer.sy": "int main() { putint(6 * 7); return 0; }",
  "imports.mjs": `import { compile, compileFiles, openDocument } from "sysyc";
    const [{ output }] = await compileFiles(["answer.sy"]);
    console.log(output === compile("int main() { putint(42); }").output, typeof openDocument);`,
  "requires.cjs": `console.log(require("sysyc").compile("int main() { return x; }").diagnostics[0].code);`,
  "typed.mts": `import { type Diagnostic, compile } from "sysyc";
    export const diagnostics: Diagnostic[] = compile("", { target: "riscv64" }).diagnostics;
    // @ts-expect-error: there is no such target.
    compile("", { target: "vax" });`,
};

function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
}

/** Permissions do not stop root, so root gives way to a user who owns nothing. */
function runAsReader(cwd: string, ...args: string[]): string {
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  return execFileSync(process.execPath, args, { cwd, encoding: "utf8", env: { ...process.env, HOME: cwd }, ...user });
}

function checkInstall(project: string, ...installArguments: string[]): void {
  mkdirSync(project);
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(project, name), text);
  run(project, "npm", "install", "--no-audit", "--no-fund", ...installArguments);
  run(project, "chmod", "-R", "a+rX,a-w", ".");
  try {
    assert.equal(runAsReader(project, "node_modules/.bin/sysyc", "run", "answer.sy"), "42");
    assert.match(runAsReader(project, "node_modules/.bin/sysyc", "explain", "answer.sy"), /<svg/);
    assert.equal(runAsReader(project, "imports.mjs"), "true function\n");
    assert.equal(runAsReader(project, "requires.cjs"), "undeclared-name\n");
    run(
      project,
      packagePath("node_modules", ".bin", "tsc"),
      "--strict",
      "--noEmit",
      "--module",
      "nodenext",
      "typed.mts",
    );
  } finally {
    run(project, "chmod", "-R", "u+w", ".");
  }
}

/** Takes the prebuilt addon away, as another platform in effect does, and follows the message's advice. */
function checkRebuild(project: string): void {
  renameSync(join(project, "node_modules", "sysyc", "build"), join(project, "taken-away"));
  const { status, stderr } = spawnSync("node_modules/.bin/sysyc", ["answer.sy"], { cwd: project, encoding: "utf8" });
  assert.equal(status, 2);
  assert.match(stderr, /npm rebuild/);
  run(project, "npm", "rebuild", "sysyc");
  assert.equal(run(project, "node_modules/.bin/sysyc", "run", "answer.sy"), "42");
}

void withScratchFolder(async (folder) => {
  run(folder, "chmod", "a+rx", ".");
  run(packagePath(), "npm", "pack", "--pack-destination", folder);
  checkInstall(join(folder, "from-tarball"), "--ignore-scripts", join(folder, readdirSync(folder)[0]));
  checkRebuild(join(folder, "from-tarball"));
  checkInstall(join(folder, "from-git"), `git+${pathToFileURL(packagePath())}`);
  console.log("The package installs and works from a tarball and from git.");
});
