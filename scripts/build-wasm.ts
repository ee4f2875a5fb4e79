/** Compiles `asm-core` to `dist/asm-core.wasm`. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../src/paths";

const OUTPUT = packagePath("dist", "asm-core.wasm");

/** Each tool runs as a program: importing AssemblyScript would bring its global types into this project. */
function run(tool: string, ...args: string[]): Promise<unknown> {
  return promisify(execFile)(process.execPath, [require.resolve(tool), ...args]);
}

export async function buildWasm(): Promise<void> {
  await run(
    "assemblyscript/bin/asc.js",
    "asm-core/index.ts",
    ...["--baseDir", packagePath()],
    ...["--outFile", OUTPUT],
    ...["--runtime", "stub"],
    ...["--optimizeLevel", "3"],
    // 16 MiB, which cost nothing until touched. Growth detaches a buffer, and after the first detachment in a process
    // V8 throws away its optimized code and adds a check to every typed-array access.
    ...["--initialMemory", "256"],
    ...["--use", "abort="],
    "--noAssert",
  );
  // Node 20 inlines nothing in WebAssembly, and `asc` has no option to inline more.
  await run(
    "binaryen/bin/wasm-opt",
    OUTPUT,
    ...["--output", OUTPUT],
    ...["--enable-bulk-memory", "--enable-nontrapping-float-to-int"],
    ...["--flexible-inline-max-function-size", "120"],
    ...["--one-caller-inline-max-function-size", "2000"],
    "-O3",
  );
}

if (require.main === module) void buildWasm();
