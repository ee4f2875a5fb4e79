/** Compiles `asm-core` to `dist/asm-core.wasm`. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../src/paths";

export async function buildWasm(): Promise<void> {
  // Run as a program: importing it would bring AssemblyScript's global types into this project.
  await promisify(execFile)(process.execPath, [
    require.resolve("assemblyscript/bin/asc.js"),
    "asm-core/index.ts",
    ...["--baseDir", packagePath()],
    ...["--outFile", "dist/asm-core.wasm"],
    ...["--runtime", "stub"],
    ...["--optimizeLevel", "3"],
    // 16 MiB, which cost nothing until touched. Growth detaches a buffer, and after the first detachment in a process
    // V8 throws away its optimized code and adds a check to every typed-array access.
    ...["--initialMemory", "256"],
    ...["--use", "abort="],
    "--noAssert",
  ]);
}

if (require.main === module) void buildWasm();
