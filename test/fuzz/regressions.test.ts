/** Runs test/programs: each program there once met a fault in the compiler. */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { asOutFile } from "../../fuzz/runner";
import { LEVELS, tryPrograms } from "../../fuzz/trial";
import { findCases, readAnswer } from "../../src/driver/cases";
import { packagePath } from "../../src/paths";
import { TARGET_NAMES } from "../../src/target/names";
import { testWithTools } from "../support/tools";

const cases = findCases([packagePath("test", "programs")]);
const attempts = cases.map(({ source, inputFile, expectedFile }) => ({
  source: readFileSync(source, "utf8"),
  input: inputFile ? readFileSync(inputFile, "utf8") : "",
  accepts: (answer) => asOutFile(answer) === readAnswer(expectedFile),
}));

for (const route of TARGET_NAMES) {
  testWithTools(`programs that once failed are right on ${route}`, route, async (t) => {
    for (const level of Object.keys(LEVELS)) {
      const verdicts = await tryPrograms(attempts, { route, level });
      for (const [index, { fault }] of verdicts.entries())
        t.is(fault, undefined, `${basename(cases[index].source)}, ${level}`);
    }
  });
}
