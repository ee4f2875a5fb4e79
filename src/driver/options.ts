/** The options of the library, which the command line's flags mirror. */

import { passNames } from "../opt/pipeline";
import { TARGET_NAMES, type TargetName } from "../target/names";
import { UsageError } from "./errors";

const EMIT_KINDS = ["asm", "ir", "ssa", "ast", "cfg", "none"] as const;

/** Assembly, LLVM IR, sysyc's own IR, the syntax tree, Graphviz DOT, or only the diagnostics. */
export type Emit = (typeof EMIT_KINDS)[number];

export interface CompileOptions {
  /** The name in diagnostics and debug information. */
  fileName?: string;
  /** By default `c` for a name that ends in `.c`, and otherwise `sysy`. */
  std?: "sysy" | "c";
  /** By default the host's. */
  target?: TargetName;
  /** By default `asm`. */
  emit?: Emit;
  /** `false` or 0 turns optimization off; anything else means all of it. */
  optimize?: boolean | 0 | 1 | 2 | 3;
  /** Whether loops may run on several threads. By default they do on x86_64 and aarch64. */
  threads?: boolean;
  /** Adds line tables and unwind information to assembly. */
  debug?: boolean;
  /** Asks for `remarks` in the result. */
  remarks?: boolean;
  disablePasses?: readonly string[];
  /** Asks for `trace` in the result. */
  printAfter?: string;
  /** Checks the IR after every pass, and the register allocation. */
  verifyEach?: boolean;
  /** Asks for `timings` in the result. */
  timePasses?: boolean;
  /** Vectorizes and threads wherever it is legal, however little it gains. For testing the compiler. */
  eager?: boolean;
}

/** Outside tools to use in place of those that are found on PATH. */
export interface ToolOptions {
  /** The C compiler that assembles and links for the target. */
  cc?: string;
  /** The emulator that runs the target's programs. */
  qemu?: string;
  llc?: string;
  /** The root of the target's libraries, for the C compiler and the emulator. */
  sysroot?: string;
}

export interface FileOptions extends Omit<CompileOptions, "emit" | "fileName">, ToolOptions {
  emit?: Emit | "executable";
}

export function optimizes(options: CompileOptions): boolean {
  return options.optimize !== false && options.optimize !== 0;
}

export function requireOneOf(what: string, value: unknown, choices: readonly unknown[]): void {
  if (value !== undefined && !choices.includes(value)) {
    throw new UsageError(`unknown ${what} '${value}'; choose from ${choices.join(", ")}`);
  }
}

/** Throws a `UsageError` for a value that the types would not have allowed, or a pass that does not exist. */
export function validateOptions(options: CompileOptions): void {
  requireOneOf("target", options.target, TARGET_NAMES);
  requireOneOf("dialect", options.std, ["sysy", "c"]);
  requireOneOf("output kind", options.emit, EMIT_KINDS);
  requireOneOf("optimization level", options.optimize, [0, 1, 2, 3, false, true]);
  if (options.printAfter !== undefined) requireOneOf("pass", options.printAfter, passNames());
  for (const pass of options.disablePasses ?? []) requireOneOf("pass", pass, passNames());
}

/** The options with which a file is compiled: an executable starts as assembly. */
export function compileOptionsOf(options: FileOptions, fileName?: string): CompileOptions {
  return { ...options, fileName, emit: options.emit === "executable" ? "asm" : options.emit };
}
