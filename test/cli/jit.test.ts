import { execFileSync, spawnSync } from "node:child_process";
import v8 from "node:v8";
import test from "ava";
import { tuneJit } from "../../src/cli/jit";
import { packagePath } from "../../src/paths";

/** What `tuneJit` would set, without setting it in this process. */
function flagsFor(sourceBytes) {
  const { setFlagsFromString } = v8;
  const flags = [];
  v8.setFlagsFromString = (text) => flags.push(...text.split(" "));
  tuneJit(sourceBytes);
  v8.setFlagsFromString = setFlagsFromString;
  return flags;
}

const OPTIONS = execFileSync(process.execPath, ["--v8-options"], { encoding: "utf8" });

function defaultOf(flag) {
  const name = flag.replace(/^--(no-)?|=.*/g, "");
  return OPTIONS.match(new RegExp(`default: (--(no-)?${name}(=\\S+)?)$`, "m"))?.[1] ?? `--${name}`;
}

for (const [size, sourceBytes] of Object.entries({ tiny: 100, moderate: 1_000_000 })) {
  test(`the settings for a ${size} source may change while V8's optimizer is at work`, (t) => {
    const flags = flagsFor(sourceBytes);
    const script = packagePath("test", "support", "switch-jit.ts");
    const args = ["--import=tsx", script, flags.join(" "), flags.map(defaultOf).join(" ")];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: packagePath(), encoding: "utf8" });
    t.deepEqual({ status, stderr }, { status: 0, stderr: "" });
  });
}
