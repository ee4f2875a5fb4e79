/** The back ends. Each is loaded on first use, so a compile pays only for its own. */

import { UsageError } from "../driver/errors";
import type { TargetName } from "./names";
import type { Target } from "./target";

const LOADERS: Partial<Record<TargetName, () => Target>> = {
  x86_64: () => require("./x86").X86_64,
  aarch64: () => require("./aarch64").AARCH64,
  riscv64: () => require("./riscv").RISCV64,
  riscv32: () => require("./riscv").RISCV32,
  i386: () => require("./x86").I386,
};

export function loadTarget(name: TargetName): Target {
  const load = LOADERS[name];
  if (load === undefined) throw new UsageError(`there is no back end for ${name}`);
  return load();
}

export function loadLlvm(): typeof import("./llvm") {
  return require("./llvm");
}
