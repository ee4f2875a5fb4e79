/** The programs in `programs/` give their answers with all passes on, whether or not cost models have a say. */

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { findCases, judge, readAnswer } from "../../src/driver/cases";
import { compile } from "../../src/driver/compile";
import { folderWith, testWithTools } from "../support/tools";

for (const { source } of findCases([join(__dirname, "programs")])) {
  for (const eager of [false, true]) {
    testWithTools(`${basename(source)} runs right${eager ? " eagerly" : ""}`, "x86_64", async (t, toolchain) => {
      const { output } = compile(readFileSync(source), { target: "x86_64", eager, verifyEach: true });
      const executable = join(folderWith(t), "program");
      await toolchain.build(output, "asm", executable);
      const outcome = await toolchain.run(executable, { inputFile: source.replace(/\.sy$/, ".in") });
      t.is(judge(outcome, readAnswer(source.replace(/\.sy$/, ".out"))), undefined);
    });
  }
}
