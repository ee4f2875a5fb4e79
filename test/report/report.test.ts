import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import test from "ava";
import { chromium } from "playwright-core";
import { compile } from "../../src";
import { findProgram } from "../../src/driver/toolchain";
import { renderDiff } from "../../src/report/ir-diff";
import { INVALID, sysyc } from "../support/cli";
import { folderWith } from "../support/tools";

const PROGRAM = `int a[1000]; // </div><script>document.title = "broken"</script>
int twice(int x) { return x + x; }
int main() {
  int n = getarray(a), i = 0;
  while (i < n) {
    putint(twice(a[i]));
    i = i + 1;
  }
  return 0;
}
`;

test("the DOT has instructions, labelled edges, loops and frequencies", (t) => {
  const dot = compile(PROGRAM, { emit: "cfg", optimize: false }).output;
  t.regex(dot, /label="b0: {2}\(frequency 1\)\\l.*callextern i32 @getarray/);
  t.regex(dot, /\(frequency [2-9]/);
  t.regex(dot, /-> f\d_b\d \[label="true"/);
  t.regex(dot, /-> f\d_b\d \[label="false"/);
  t.regex(dot, /label="loop at line 5"/);
});

test("an output named .svg is drawn", async (t) => {
  const cwd = folderWith(t, { "a.sy": PROGRAM });
  t.is((await sysyc(["--emit-cfg", "a.sy", "-o", "a.svg"], { cwd })).code, 0);
  t.regex(readFileSync(join(cwd, "a.svg"), "utf8"), /<svg.*loop at line 5.*<\/svg>/s);
});

test("a diff ignores renumbering, unless that is the only change", (t) => {
  t.is(renderDiff("%0 = a\n%1 = b\n%2 = c %1", "%0 = b\n%1 = c %0").summary, "+0 -1");
  t.is(renderDiff("%0 = a\n%2 = c %1", "%0 = a\n%2 = c %0").summary, "+1 -1");
});

test("explain writes no page for an invalid program", async (t) => {
  t.like(await sysyc(["explain", "-"], { input: INVALID }), { code: 1, stdout: "" });
});

const executablePath = findProgram("chromium", "chromium-browser", "google-chrome");

(executablePath || process.env.CI ? test : test.skip)(
  "the explain page works in a browser (needs chromium)",
  async (t) => {
    const cwd = folderWith(t, { "<b>.sy": PROGRAM });
    t.like(await sysyc(["explain", "<b>.sy", "-o", "page.html"], { cwd }), { code: 0, stderr: "" });
    const browser = await chromium.launch({ executablePath });
    t.teardown(() => browser.close());
    const page = await browser.newPage();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    page.on("pageerror", (error) => t.fail(error.message));
    await page.goto(pathToFileURL(join(cwd, "page.html")).href);

    t.is(requests.length, 1);
    t.is(await page.title(), "<b>.sy: what sysyc did");
    t.deepEqual(await page.locator("#source [data-line]").allTextContents(), PROGRAM.trimEnd().split("\n"));
    await page.click('#source [data-line="4"]');
    t.regex((await page.locator("#assembly .chosen").allTextContents()).join("\n"), /getarray/);
    t.regex(await page.locator(".function[open] svg").textContent(), /loop at line 5/);
    t.regex((await page.locator(".function[open] .removed").allTextContents()).join("\n"), /slot/);
    t.regex(await page.locator(".function[open] .allocation").textContent(), /Values[1-9].*Interference edges[1-9]/);
    t.regex(await page.locator(".function", { hasText: /^\s*twice/ }).textContent(), /inlined or removed/);
  },
);
