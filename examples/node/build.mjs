// Usage: node build.mjs SOURCES OUT
import { compileFiles } from "sysyc";

const [sources, outDir] = process.argv.slice(2);
const results = await compileFiles([sources], { outDir, target: "aarch64" });

for (const { diagnostics, failure } of results) {
  for (const { file, line, severity, message } of diagnostics)
    console.error(`${file}:${line}: ${severity}: ${message}`);
  if (failure) console.error(failure.message);
}
process.exitCode = results.every((result) => result.ok) ? 0 : 1;
