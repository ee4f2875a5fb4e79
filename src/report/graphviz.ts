/** Lays out DOT text with Graphviz, which is large and so is loaded on first use. */

import type { Viz } from "@viz-js/viz";
import { UsageError } from "../driver/errors";

let graphviz: Promise<Viz> | undefined;

/** Layout time grows much faster than a graph does. */
const MAX_EDGES = 3000;

export async function drawSvg(dot: string): Promise<string> {
  if (dot.split("->").length > MAX_EDGES) {
    throw new UsageError(`the graph has over ${MAX_EDGES} edges, too many to draw; write it as DOT instead`);
  }
  graphviz ??= (require("@viz-js/viz") as typeof import("@viz-js/viz")).instance();
  return (await graphviz).renderString(dot, { format: "svg" });
}
