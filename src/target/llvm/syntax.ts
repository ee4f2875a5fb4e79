/** How types, constants and symbols are written in LLVM IR. */

import type { Func } from "../../ir/func";
import type { Global } from "../../ir/module";
import { floatOfBits, type Type } from "../../ir/types";

const TYPES = ["void", "i1", "i32", "i64", "ptr", "float", "double"];

export function typeName(type: Type): string {
  return TYPES[type];
}

// The prefixes keep a program's names apart from those of libc, the runtime, LLVM and the assembler.

export function functionSymbol(func: Func): string {
  return func.name === "main" ? "@main" : `@f.${func.name}`;
}

export function globalSymbol(global: Global): string {
  return `@g.${global.name}`;
}

const doubleView = new DataView(new ArrayBuffer(8));

/** LLVM writes a float exactly as the bits of the double that has its value. */
export function floatConstant(bits: number): string {
  doubleView.setFloat64(0, floatOfBits(bits));
  return `0x${doubleView.getBigUint64(0).toString(16).toUpperCase().padStart(16, "0")}`;
}
