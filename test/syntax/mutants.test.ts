import test from "ava";
import { fuzzFrontEnd, loadSamples } from "../../fuzz/mutate";
import { packagePath } from "../../src/paths";

test("damaged programs give output or diagnostics, the same in a document", (t) => {
  const { valid, codes, failures } = fuzzFrontEnd(loadSamples([packagePath("test", "lower", "programs")]), 2000, 7);
  t.deepEqual(failures, []);
  t.true(valid > 200 && codes.size > 35, "the mutants reach the checker and lowering");
});
