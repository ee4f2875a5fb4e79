/** The names that `--target` takes. */

export const TARGET_NAMES = ["x86_64", "aarch64", "riscv64", "riscv32", "i386"] as const;

export type TargetName = (typeof TARGET_NAMES)[number];

const BY_NODE_ARCHITECTURE: Record<string, TargetName | undefined> = {
  x64: "x86_64",
  arm64: "aarch64",
  riscv64: "riscv64",
  ia32: "i386",
};

/** The target whose programs this machine runs without an emulator, if there is one. */
export const NATIVE_TARGET = process.platform === "linux" ? BY_NODE_ARCHITECTURE[process.arch] : undefined;

export const DEFAULT_TARGET: TargetName = BY_NODE_ARCHITECTURE[process.arch] ?? "x86_64";

export function pointerBytesOf(target: TargetName): 4 | 8 {
  return target === "riscv32" || target === "i386" ? 4 : 8;
}
