/**
 * Each file in `passes/NAME/` is IR that the pass NAME runs on, once effects are known. Comments say what must result:
 *
 *     ; unchanged             the pass leaves the text as it is
 *     ; has: REGEX            the text afterwards matches
 *     ; lacks: REGEX          it does not, though it did before
 *     ; then: PASS, PASS      passes to run afterwards, to tidy up
 *     ; target: NAME          whose traits to use, x86_64 by default
 *     ; eager                 ignore cost models
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { parseModule } from "../../src/ir/parser";
import { printModule } from "../../src/ir/printer";
import { arenaSettings } from "../../src/ir/values";
import { runPasses } from "../../src/opt/driver";
import { PIPELINE, passNames } from "../../src/opt/pipeline";
import { TRAITS } from "./traits";

arenaSettings.initialRows = 1;

const FOLDER = join(__dirname, "passes");

function directives(text, name) {
  return [...text.matchAll(new RegExp(`^; ${name}(?:: (.*))?$`, "gm"))].map((match) => match[1]);
}

function run(text, names) {
  const module = parseModule(text);
  const passes = names.map((name) => PIPELINE.find((pass) => pass.name === name));
  const target = TRAITS[directives(text, "target")[0] ?? "x86_64"];
  runPasses(module, passes, { target, optimize: true, verifyEach: true, eager: directives(text, "eager").length > 0 });
  return printModule(module);
}

for (const pass of readdirSync(FOLDER)) {
  for (const file of readdirSync(join(FOLDER, pass))) {
    test(`${pass}/${file}`, (t) => {
      const text = readFileSync(join(FOLDER, pass, file), "utf8");
      const tidying = directives(text, "then").flatMap((list) => list.split(", "));
      const before = run(text, []);
      const after = run(text, ["effects", pass, ...tidying]);
      if (directives(text, "unchanged").length > 0) t.is(after, before);
      else t.not(after, before);
      for (const pattern of directives(text, "has")) t.regex(after, new RegExp(pattern, "m"));
      for (const pattern of directives(text, "lacks")) {
        t.regex(before, new RegExp(pattern, "m"));
        t.notRegex(after, new RegExp(pattern, "m"));
      }
    });
  }
}

test("every folder is named after a pass", (t) => {
  t.deepEqual(
    readdirSync(FOLDER).filter((name) => !passNames().includes(name)),
    [],
  );
});

test("a pass with `onlyAfter` sees only the functions that those passes changed", (t) => {
  const module = parseModule(`
    func @wasteful(%x: i32) -> i32 {
    entry:
      %unused = mul i32 %x, %x
      return %x
    }
    func @tidy(%x: i32) -> i32 {
    entry:
      return %x
    }`);
  const seen = [];
  const watch = (name) => ({ name: "watch", onlyAfter: [name], run: (func) => seen.push(`${name} ${func.name}`) });
  const passes = [PIPELINE.find((pass) => pass.name === "dce"), watch("dce"), watch("gvn")];
  runPasses(module, passes, { target: TRAITS.x86_64, optimize: true });
  t.deepEqual(seen, ["dce wasteful"]);
});
