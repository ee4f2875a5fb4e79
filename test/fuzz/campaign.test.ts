import { fuzzBatch } from "../../fuzz/campaign";
import { runWithGcc } from "../../fuzz/runner";
import { LEVELS, tryPrograms } from "../../fuzz/trial";
import { DEFAULT_TARGET, TARGET_NAMES } from "../../src/target/names";
import { testWithTools } from "../support/tools";

for (const [position, route] of TARGET_NAMES.entries()) {
  testWithTools(`random programs agree with gcc on ${route}`, route, async (t) => {
    const seeds = Array.from({ length: route === DEFAULT_TARGET ? 30 : 8 }, (_, index) => 100 * position + index);
    const { failures } = await fuzzBatch(
      seeds,
      Object.keys(LEVELS).map((level) => ({ route, level })),
    );
    t.deepEqual(failures, []);
  });
}

testWithTools("a program that dies takes no other with it", DEFAULT_TARGET, async (t) => {
  const divide = (input) => ({ source: "int main() { putint(12 / getint()); return 3; }", input });
  const outcomes = await runWithGcc([
    divide("4 unread\n"),
    { source: "int main() { __builtin_trap(); }", input: "" },
    divide("6\n"),
  ]);
  t.deepEqual([outcomes[0], outcomes[2]], [{ answer: "3\n3" }, { answer: "2\n3" }]);
  t.regex(outcomes[1].death, /killed by SIG/);
});

testWithTools("each kind of fault is told apart", DEFAULT_TARGET, async (t) => {
  const attempt = (source) => ({ source, input: "", accepts: (answer) => answer === "\n1" });
  const sources = [
    "int main() { return 1; }",
    "int main() { return 2; }",
    "int a[1]; int main() { a[400000000] = 1; return 1; }",
    "int main() { return x; }",
  ];
  const verdicts = await tryPrograms(sources.map(attempt), { route: DEFAULT_TARGET, level: "O0" });
  t.deepEqual(
    verdicts.map(({ fault }) => fault?.kind),
    [undefined, "wrong output", "crash", "compiler failure"],
  );
});
