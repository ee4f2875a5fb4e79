/** One file's way from its path to its output. Whatever goes wrong is in the result, so a batch can go on. */

import { join } from "node:path";
import { DEFAULT_TARGET } from "../target/names";
import { type CompileResult, compile } from "./compile";
import { UsageError } from "./errors";
import { readInput, STANDARD_INPUT, writeOutput } from "./files";
import { type CompileOptions, compileOptionsOf, type FileOptions } from "./options";
import type { Toolchain } from "./toolchain";

export interface Job {
  input: string;
  /** Without it, the output stays in the result. */
  outputPath?: string;
}

export interface Failure {
  /** `usage` for a file or a tool that is at fault, `internal` for a bug in the compiler. */
  kind: "usage" | "internal";
  message: string;
}

export interface FileResult extends CompileResult {
  input: string;
  /** The file that was written, if one was; `output` is then absent. */
  outputPath?: string;
  /** Whether the program is valid and nothing failed. */
  ok: boolean;
  /** What went wrong, if it was not the program. */
  failure?: Failure;
  /** The bytes that were compiled, when there are diagnostics to show them in. */
  source?: Uint8Array;
}

export type Translator = (source: Uint8Array, options: CompileOptions) => CompileResult;

export function failureOf(error: unknown): Failure {
  if (error instanceof UsageError) return { kind: "usage", message: error.message };
  return { kind: "internal", message: error instanceof Error ? error.message : String(error) };
}

/** @internal */
export class JobRunner {
  private toolchain: Promise<Toolchain> | undefined;

  constructor(
    private readonly options: FileOptions,
    private readonly signal?: AbortSignal,
  ) {}

  tools(): Promise<Toolchain> {
    this.toolchain ??= import("./toolchain").then(
      ({ Toolchain }) => new Toolchain(this.options.target ?? DEFAULT_TARGET, this.options, this.signal),
    );
    return this.toolchain;
  }

  async run({ input, outputPath }: Job, translate: Translator = compile): Promise<FileResult> {
    const result: FileResult = { input, ok: false, diagnostics: [] };
    try {
      const source = readInput(input);
      const fileName = input === STANDARD_INPUT ? "<stdin>" : input;
      const { output, ...reports } = translate(source, compileOptionsOf(this.options, fileName));
      Object.assign(result, reports);
      if (result.diagnostics.length > 0) result.source = source;
      if (output !== undefined && outputPath !== undefined) {
        await this.save(output, outputPath);
        result.outputPath = outputPath;
      } else if (output !== undefined) result.output = output;
      result.ok = !result.diagnostics.some((diagnostic) => diagnostic.severity === "error");
    } catch (error) {
      result.failure = failureOf(error);
    }
    return result;
  }

  private async save(text: string, path: string): Promise<void> {
    if (this.options.emit === "executable") {
      const toolchain = await this.tools();
      const { withScratchFolder } = await import("./processes");
      await withScratchFolder(async (folder) => {
        await toolchain.build(text, "asm", join(folder, "program"));
        writeOutput(path, readInput(join(folder, "program")), 0o777);
      });
    } else if (this.options.emit === "cfg" && path.toLowerCase().endsWith(".svg")) {
      const { drawSvg } = await import("../report/graphviz");
      writeOutput(path, await drawSvg(text));
    } else writeOutput(path, text);
  }
}
