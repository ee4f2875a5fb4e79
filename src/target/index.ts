/** The back ends. Each is loaded on first use, so a compile pays only for its own. */

import type { TargetName } from "./names";
import type { Target } from "./target";

const LOADERS: Record<TargetName, () => Target> = {
  x86_64: () => require("./x86").X86_64,
  aarch64: () => require("./aarch64").AARCH64,
  riscv64: () => require("./riscv").RISCV64,
  riscv32: () => require("./riscv").RISCV32,
  i386: () => require("./x86").I386,
};

const loaded: Partial<Record<TargetName, Target>> = {};

export function loadTarget(name: TargetName): Target {
  loaded[name] ??= LOADERS[name]();
  return loaded[name];
}

export function loadLlvm(): typeof import("./llvm") {
  return require("./llvm");
}
