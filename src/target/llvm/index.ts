/**
 * LLVM IR with opaque pointers, for LLVM 15 and later. It has no vectors and no threads, and it names a machine only
 * if the user did.
 */

import type { Module } from "../../ir/module";
import type { TargetTraits } from "../../opt/traits";
import { pointerBytesOf, type TargetName } from "../names";
import { FunctionWriter, type ModuleState } from "./function";
import { printGlobal } from "./globals";

const MACHINES: Record<TargetName, { triple: string; features?: string; abi?: string }> = {
  x86_64: { triple: "x86_64-pc-linux-gnu" },
  aarch64: { triple: "aarch64-unknown-linux-gnu" },
  riscv64: { triple: "riscv64-unknown-linux-gnu", features: "+m,+a,+f,+d,+c", abi: "lp64d" },
  riscv32: { triple: "riscv32-unknown-elf", features: "+m", abi: "ilp32" },
  i386: { triple: "i686-pc-linux-gnu", features: "+sse2" },
};

export function llvmTraits(target: TargetName): TargetTraits {
  return {
    pointerBytes: pointerBytesOf(target),
    vectorBytes: 0,
    maskedMemory: false,
    intRegisters: 16,
    floatRegisters: 16,
    cheapSelect: true,
    scaledAddressing: true,
    portable: true,
  };
}

export function printLlvm(module: Module, target: TargetName | undefined): string {
  const machine = target && MACHINES[target];
  const state: ModuleState = {
    declarations: new Map(),
    intParameter: target === "riscv64" ? "i32 signext" : "i32",
    attributes: machine?.features ? " #0" : "",
  };
  const functions = module.functions.map((func) => new FunctionWriter(func, state).write());
  return [
    machine && `target triple = "${machine.triple}"\n`,
    module.globals.map(printGlobal).join(""),
    ...functions,
    [...state.declarations.values()].join(""),
    machine?.features && `attributes #0 = { "target-features"="${machine.features}" }\n`,
    machine?.abi && `!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"target-abi", !"${machine.abi}"}\n`,
  ]
    .filter(Boolean)
    .join("\n");
}
