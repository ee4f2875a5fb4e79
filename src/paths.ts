/** Where the package's own files are. This file and the bundles in `dist` both lie one folder below the root. */

import { join } from "node:path";

export function packagePath(...parts: string[]): string {
  return join(__dirname, "..", ...parts);
}
