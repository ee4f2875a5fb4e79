import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { chartOf } from "../../bench/chart";
import { hotLoop } from "../../bench/hot-loops";
import { htmlReport } from "../../bench/html-report";
import { figureCells, geomean, median } from "../../bench/results";
import { SHAPES } from "../../bench/shapes";
import { runWithGcc } from "../../fuzz/runner";
import { tryPrograms } from "../../fuzz/trial";
import { runProcess } from "../../src/driver/processes";
import { packagePath } from "../../src/paths";
import { DEFAULT_TARGET } from "../../src/target/names";
import { folderWith, testWithTools } from "../support/tools";

test("means leave out what was not measured", (t) => {
  t.is(geomean([2, null, 8]), 4);
  t.is(median([9, 1, null, 3, 10]), 6);
  t.is(geomean([null]), null);
});

test("a figure says whether it meets its goal", (t) => {
  t.deepEqual(figureCells({ name: "a", value: 1.5, unit: "x", atLeast: 2 }), ["a", "1.50x", "misses >= 2"]);
  t.deepEqual(figureCells({ name: "a", value: 12.5, unit: "x", atMost: 13 }), ["a", "12.5x", "meets <= 13"]);
});

test("a case's name stays text in the chart and the page", (t) => {
  const rows = [
    { name: "<script>", values: [4] },
    { name: "b", values: [0.25] },
  ];
  const table = { title: "Speed", columns: [{ heading: "ratio", unit: "x" }], rows, chart: "ratio" };
  t.regex(chartOf(table), /geomean.*1\.00x/);
  const page = htmlReport({ machine: "", sections: { run: { tables: [table], figures: [], notes: [], errors: [] } } });
  t.true(page.includes("<svg") && page.includes("&#60;script&#62;") && !page.includes("<script>"));
});

test("the hot loop is the one that stores most, spills aside", (t) => {
  const remainder = ".L3:\n str w0, [x1], 4\n str q0, [sp, 16]\n b.ne .L3\n";
  const loop = hotLoop(`main:\n str q1, [x0]\n.L1:\n.L2:\n .p2align 4\n stp q0, q1, [x1]\n cbnz w2, .L1\n${remainder}`);
  t.deepEqual(loop, { text: ".L1:\nstp q0, q1, [x1]\ncbnz w2, .L1\n", elements: 8 });
  t.is(hotLoop(remainder).elements, 1);
});

testWithTools("every growth shape gives gcc's answer", DEFAULT_TARGET, async (t) => {
  const input = `3 5 -7 11 4 ${"x".repeat(100)}\n`;
  // gcc sees all programs as one file, where each needs its own names.
  const programs = Object.values(SHAPES).map(({ program }) => ({
    source: program(60).replace(/\b(a|f|step|table)\b/g, "$1own0"),
    input,
  }));
  const expected = await runWithGcc(programs);
  const attempts = programs.map((each, index) => ({ ...each, accepts: (answer) => answer === expected[index].answer }));
  const verdicts = await tryPrograms(attempts, { route: DEFAULT_TARGET, level: "default" });
  for (const [index, name] of Object.keys(SHAPES).entries()) t.is(verdicts[index].fault, undefined, name);
});

testWithTools("the command times right answers, and fails on a wrong one", DEFAULT_TARGET, async (t) => {
  const folder = folderWith(t, {
    "right.sy": "int main() { putint(getint() + 1); return 0; }",
    "right.in": "41",
    "right.out": "42\n0\n",
    "wrong.sy": "int main() { return 1; }",
    "wrong.out": "2\n",
  });
  const options = [folder, "--only", "run", "--repeat", "1", "--json", "--svg", join(folder, "chart.svg")];
  const run = await runProcess(["npm", "--prefix", packagePath(), "run", "--silent", "bench", "--", ...options]);
  t.is(run.exitCode, 1, run.stderr.toString());
  const { tables, errors } = JSON.parse(run.stdout).sections.run;
  t.deepEqual(errors, ["wrong: exit code 1, expected 2"]);
  const [right, wrong] = tables[0].rows;
  t.true(right.values[0] > 0);
  t.is(wrong.values[0], null);
  t.regex(readFileSync(join(folder, "chart.svg"), "utf8"), />right</);
});
