/** Drops the functions that `main` cannot reach. */

import { CallGraph } from "../../analysis/call-graph";
import type { Module } from "../../ir/module";

export function removeUnusedFunctions(module: Module): void {
  if (module.functions.length > 1) keepReachable(module, new CallGraph(module));
}

export function keepReachable(module: Module, graph: CallGraph): void {
  module.functions = module.functions.filter((func) => graph.isReachable(func));
}
