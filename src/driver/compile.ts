/** Source text to output text: the phases in order, with no files involved. */

import { withRecycledMemory } from "../ir/memory";
import type { Module } from "../ir/module";
import { printModule } from "../ir/printer";
import { optimize } from "../opt/driver";
import type { TargetTraits } from "../opt/traits";
import type { Parser } from "../syntax/addon";
import type { Diagnostic } from "../syntax/diagnostic";
import { loadLlvm, loadTarget } from "../target";
import { DEFAULT_TARGET } from "../target/names";
import { type CheckedProgram, checkProgram, lowerProgram, parseProgram, printAst } from "./front-end";
import { type CompileOptions, optimizes, validateOptions } from "./options";
import { poolAssembly } from "./pool-assembly";
import { Recorder } from "./recorder";

export interface CompileResult {
  /** Absent if the program is invalid. */
  output?: string;
  diagnostics: Diagnostic[];
  remarks?: LoopRemark[];
  /** The IR after each run of the pass that `printAfter` names. */
  trace?: string;
  timings?: PassTime[];
}

/** What was done to a source loop, or why not. */
export interface LoopRemark {
  file: string;
  line: number;
  column: number;
  pass: string;
  message: string;
}

export interface PassTime {
  name: string;
  milliseconds: number;
}

/**
 * An invalid program gives diagnostics and no output. This throws only for a wrong argument, or for a bug in the
 * compiler (`InternalError`).
 */
export function compile(source: string | Uint8Array, options: CompileOptions = {}): CompileResult {
  return compileRecorded(source, options, new Recorder(options));
}

export function validateArguments(source: unknown, options: CompileOptions): void {
  if (typeof source !== "string" && !ArrayBuffer.isView(source)) {
    throw new TypeError("the source must be a string or a Uint8Array");
  }
  validateOptions(options);
}

/** @internal Lets the caller watch through a recorder of its own, and bring its own parser. */
export function compileRecorded(
  source: string | Uint8Array,
  options: CompileOptions,
  recorder: Recorder,
  parser?: Parser,
): CompileResult {
  validateArguments(source, options);
  const parsed = recorder.phase("parse", () => parseProgram(source, options, parser));
  return compileChecked(
    recorder.phase("check", () => checkProgram(parsed)),
    options,
    recorder,
  );
}

/** @internal All that comes after the front end's checks. */
export function compileChecked(
  checked: CheckedProgram,
  options: CompileOptions,
  recorder: Recorder = new Recorder(options),
): CompileResult {
  const { diagnostics, valid, source } = checked;
  if (!valid || options.emit === "none") return recorder.complete({ diagnostics }, source);
  const output = withRecycledMemory(() => generate(checked, options, recorder));
  return recorder.complete({ output, diagnostics }, source);
}

function generate(checked: CheckedProgram, options: CompileOptions, recorder: Recorder): string {
  const { emit = "asm", target: targetName = DEFAULT_TARGET } = options;
  const { source } = checked;
  if (emit === "ast") return recorder.phase("print", () => printAst(checked));
  if (emit === "ir") {
    const { llvmTraits, printLlvm } = loadLlvm();
    const module = optimized(checked, llvmTraits(targetName), options, recorder);
    return recorder.phase("print", () => printLlvm(module, options.target));
  }

  const target = loadTarget(targetName);
  const module = optimized(checked, target.traits, options, recorder);
  if (emit === "ssa") return recorder.phase("print", () => printModule(module));
  if (emit === "cfg") {
    const { printCfg }: typeof import("../report/cfg") = require("../report/cfg");
    return recorder.phase("print", () => printCfg(module.functions, source));
  }
  const debug = options.debug ? { fileName: source.fileName, lineOf: (at: number) => source.lineAt(at) } : undefined;
  const onAllocation = recorder.allocationListener(module);
  const emitOptions = { optimize: optimizes(options), verifyEach: options.verifyEach ?? false, debug, onAllocation };
  return recorder.phase("codegen", () => {
    const assembly = target.emit(module, emitOptions);
    return module.callsPool ? assembly + poolAssembly(target, emitOptions) : assembly;
  });
}

function optimized(checked: CheckedProgram, target: TargetTraits, options: CompileOptions, recorder: Recorder): Module {
  const module = recorder.phase("lower", () => lowerProgram(checked, !optimizes(options)));
  optimize(module, {
    target,
    optimize: optimizes(options),
    threads: options.threads,
    eager: options.eager,
    disabledPasses: options.disablePasses,
    verifyEach: options.verifyEach,
    observer: recorder.passObserver(module),
    onRemark: recorder.remarkListener(),
  });
  return module;
}
