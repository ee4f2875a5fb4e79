/** The `sysyc` command. The build puts the lines that start Node ahead of it. */

import { DEFAULT_TARGET, TARGET_NAMES } from "../target/names";
import { cachePath, loadBundle } from "./load";

const words = process.argv.slice(2);
// A wrong guess only costs a little time.
const unusual = ["--emit", "--out-dir", "check", ...TARGET_NAMES.filter((name) => name !== DEFAULT_TARGET)];
const coverage = unusual.some((text) => words.join(" ").includes(text)) ? "full" : "default";
const { bundle } = loadBundle(cachePath(coverage));
// All output has been written by then, so there is nothing to wait for.
void bundle.main(words).then((exitCode) => process.exit(exitCode));
