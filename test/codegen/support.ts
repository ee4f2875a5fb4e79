/** Runs IR text through a back end alone. */

import { join } from "node:path";
import { verifyFunction } from "../../src/analysis/verifier";
import { parseModule } from "../../src/ir/parser";
import { loadTarget } from "../../src/target";
import { folderWith } from "../support/tools";

export function assemblyOf(text: string, target = "x86_64", options = {}) {
  const module = parseModule(text);
  for (const func of module.functions) verifyFunction(func);
  return loadTarget(target).emit(module, { optimize: true, verifyEach: true, ...options });
}

/** The instructions of one function, without labels and directives. */
export function instructionsOf(assembly: string, name: string) {
  const body = assembly.slice(assembly.indexOf(`sy.${name}:`), assembly.indexOf(`.size sy.${name},`));
  return body.match(/(?<=^\t)[a-z].*/gm);
}

/** The instructions of a function @f, whose lines are separated by semicolons. */
export function selectedCode(target: string, signature: string, body: string, before = "") {
  const text = `global @table: i32 x 100; ${before}; func @f${signature} {; b0:; ${body}; }`;
  return instructionsOf(assemblyOf(text.replaceAll(";", "\n"), target), "f");
}

/** The integers that a program prints. */
export async function numbersPrinted(t, toolchain, assembly: string) {
  const stem = join(folderWith(t), "program");
  await toolchain.build(assembly, "asm", stem);
  const { stdout } = await toolchain.run(stem);
  return `${stdout}`.match(/-?\d+(?![\d:])/g).map(Number);
}
