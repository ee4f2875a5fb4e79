/**
 * Builds the addon and everything in `dist`, skipping each step whose output is newer than its inputs.
 * `--types` adds the type declarations that the published package carries.
 */

import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { packagePath } from "../src/paths";
import { buildWasm } from "./build-wasm";

/**
 * V8's four helper threads crowd the compiler out on a small machine; size 0 gives one for each spare core. That can be
 * set only at launch, and not every `env` takes arguments. To JavaScript the second line is a string and a comment.
 */
const LAUNCHER = '#!/bin/sh\n":" //; exec node --v8-pool-size=0 -- "$0" "$@"';

/** A folder's own time counts, since that is all that shows a deleted file. */
function newestTime(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => newestTime(join(path, name))));
}

async function step(output: string, inputs: string[], make: () => Promise<unknown>): Promise<void> {
  const built = newestTime(packagePath(output));
  if (inputs.every((input) => newestTime(packagePath(input)) < built)) return;
  rmSync(packagePath(output), { force: true });
  await make();
}

function node(...args: string[]): Promise<unknown> {
  return promisify(execFile)(process.execPath, args, { cwd: packagePath() });
}

function bundle(options: BuildOptions): Promise<unknown> {
  return build({
    absWorkingDir: packagePath(),
    outdir: "dist",
    entryNames: "[name]",
    bundle: true,
    platform: "node",
    target: "node20",
    packages: "external",
    // Also folds constants across files, which the interpreter would otherwise look up each time.
    minifySyntax: true,
    logLevel: "warning",
    ...options,
  });
}

/**
 * Turns each `require` of our own modules into an import. Loading on demand helps the command start, but it wraps
 * most of the compiler in functions that assign its classes and tables, which V8 then cannot treat as constants.
 */
const EAGER_MODULES: Plugin = {
  name: "eager-modules",
  setup(builder) {
    builder.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      let imports = "";
      const text = readFileSync(path, "utf8").replace(/\brequire\(("\.[^"]*")\)/g, (_call, specifier, at) => {
        imports += `import * as eager${at} from ${specifier};`;
        return `eager${at}`;
      });
      return { contents: imports + text, loader: "ts" };
    });
  },
};

async function buildBundles(): Promise<void> {
  await Promise.all([
    bundle({ entryPoints: ["src/index.ts"], plugins: [EAGER_MODULES] }),
    bundle({ entryPoints: ["src/bin/worker.ts", "src/bin/warm-up.ts"] }),
    bundle({ entryPoints: ["src/bin/sysyc.ts"], banner: { js: LAUNCHER } }),
    bundle({
      entryPoints: ["src/bin/bundle.ts"],
      minify: true,
      banner: { js: "(function (module, require, __dirname) {" },
      footer: { js: "})" },
    }),
  ]);
  chmodSync(packagePath("dist", "sysyc.js"), 0o755);
}

async function main(): Promise<void> {
  mkdirSync(packagePath("dist"), { recursive: true });
  const addonInputs = ["binding.gyp", "addon", "tree-sitter-sysy"];
  await Promise.all([
    step("build/Release/sysy.node", addonInputs, () =>
      node(require.resolve("node-gyp/bin/node-gyp.js"), "rebuild", "-j", "max"),
    ),
    step("dist/asm-core.wasm", ["asm-core", "scripts/build-wasm.ts"], buildWasm),
  ]);
  await step("dist/full.cache", ["src", "scripts/build.ts", "examples", "bench/programs"], async () => {
    // V8 checks only the length of the source that a cache was made from.
    for (const name of readdirSync(packagePath("dist"))) if (name.endsWith(".cache")) rmSync(packagePath("dist", name));
    await buildBundles();
    await node("dist/warm-up.js");
  });
  if (!process.argv.includes("--types")) return;
  rmSync(packagePath("dist", "types"), { recursive: true, force: true });
  await node("node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json");
}

main().catch((error) => {
  console.error(error.stdout ?? "", error.message);
  process.exitCode = 1;
});
