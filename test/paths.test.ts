import { existsSync } from "node:fs";
import test from "ava";
import { packagePath } from "../src/paths";

test("package paths start at the package's root", (t) => {
  t.true(existsSync(packagePath("package.json")));
});
