#!/usr/bin/env node
/** The `sysyc` command. */

import { loadBundle } from "./load";

const words = process.argv.slice(2);
const { bundle } = loadBundle(words.some((word) => word.startsWith("--")) ? "full" : "plain");
// All output has been written by then, so there is nothing to wait for.
void bundle.main(words).then((exitCode) => process.exit(exitCode));
