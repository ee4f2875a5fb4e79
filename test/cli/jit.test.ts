import { execFileSync, spawnSync } from "node:child_process";
import test from "ava";
import { flagsFor } from "../../src/cli/jit";
import { packagePath } from "../../src/paths";

const OPTIONS = execFileSync(process.execPath, ["--v8-options"], { encoding: "utf8" });

function defaultOf(flag) {
  const name = flag.replace(/^--(no-)?|=.*/g, "");
  return OPTIONS.match(new RegExp(`default: (--(no-)?${name}(=\\S+)?)$`, "m"))?.[1] ?? `--${name}`;
}

for (const [size, sourceBytes] of Object.entries({ tiny: 100, small: 50_000, moderate: 1_000_000 })) {
  test(`the settings for a ${size} source may change while V8's optimizer is at work`, (t) => {
    const flags = flagsFor(sourceBytes).match(/\S+/g) ?? [];
    const script = packagePath("test", "support", "switch-jit.ts");
    const args = ["--import=tsx", script, flags.join(" "), flags.map(defaultOf).join(" ")];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: packagePath(), encoding: "utf8" });
    t.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  });
}
