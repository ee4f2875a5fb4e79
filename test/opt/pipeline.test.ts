import test from "ava";
import { compile } from "../../src";

test("short branches are gone before the whole-program passes look at a function", (t) => {
  const source = `
    int main() {
      int x = getint(), limit = getint(), sign;
      if (x > limit) x = limit;
      if (x < 0) sign = -1; else sign = 1;
      return x * sign;
    }`;
  const branchesAtInlining = (disablePasses) =>
    compile(source, { target: "x86_64", printAfter: "inline", disablePasses }).trace.match(/\bbranch\b/g)?.length ?? 0;
  t.is(branchesAtInlining([]), 0);
  t.is(branchesAtInlining(["selects"]), 2);
});
