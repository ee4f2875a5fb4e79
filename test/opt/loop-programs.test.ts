/** The programs in `programs/` give their answers with all passes on, whether or not cost models have a say. */

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { findCases, judge, readAnswer } from "../../src/driver/cases";
import { compile } from "../../src/driver/compile";
import { folderWith, testWithTools } from "../support/tools";

function testProgram(title, source, options) {
  testWithTools(title, options.target, async (t, toolchain) => {
    const { output } = compile(readFileSync(source), { ...options, verifyEach: true });
    const executable = join(folderWith(t), "program");
    await toolchain.build(output, "asm", executable);
    const outcome = await toolchain.run(executable, { inputFile: source.replace(/\.sy$/, ".in") });
    t.is(judge(outcome, readAnswer(source.replace(/\.sy$/, ".out"))), undefined);
  });
}

for (const { source } of findCases([join(__dirname, "programs")])) {
  for (const eager of [false, true]) {
    testProgram(`${basename(source)} runs right${eager ? " eagerly" : ""}`, source, { target: "x86_64", eager });
  }
}

testProgram(
  "a check for overlap is not fooled by 32-bit addresses that wrap",
  join(__dirname, "programs/range-past-the-end-of-memory.sy"),
  { target: "i386", disablePasses: ["inline"] },
);
