/** The one ordered list of passes. */

import { lowerBlockOperations } from "./lower-block-operations";
import type { Pass } from "./pass";

export const PIPELINE: readonly Pass[] = [
  { name: "lower-block-operations", run: lowerBlockOperations, required: true },
];

/** The names that `--disable-pass` and `--print-after` take, in the order they first run. */
export function passNames(): string[] {
  return [...new Set(PIPELINE.map((pass) => pass.name))];
}
