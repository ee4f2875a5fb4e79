#!/usr/bin/env node
/** The `sysyc` command. */

import { loadBundle } from "./load";

// All output has been written by now, so there is nothing to wait for.
void loadBundle()
  .bundle.main(process.argv.slice(2))
  .then((exitCode) => process.exit(exitCode));
