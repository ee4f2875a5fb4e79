/** What the tests that start programs share. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import test from "ava";
import { Toolchain } from "../../src/driver/toolchain";

/** A folder holding `files` (path to content), removed when the test ends. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sysyc-test-"));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Declares a test that needs a target's tools. Without them it is skipped and says why, except in CI. */
export function testWithTools(title, target, body, ...moreTools) {
  const toolchain = new Toolchain(target);
  try {
    toolchain.requireTools();
    for (const tool of moreTools) toolchain.locate(tool);
  } catch (error) {
    if (!process.env.CI) return test.skip(`${title} (${error.message})`, () => {});
  }
  test(title, (t) => body(t, toolchain));
}
