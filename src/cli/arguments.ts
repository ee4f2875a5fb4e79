/** Turns the words of a command line into a checked request. Anything wrong is a `UsageError`. */

import { parseArgs } from "node:util";
import { UsageError } from "../driver/errors";
import { readInput, statOf } from "../driver/files";
import { compileOptionsOf, type FileOptions, requireOneOf, validateOptions } from "../driver/options";

const NAMED_COMMANDS = ["run", "check", "test", "explain"] as const;

export type CommandName = "compile" | (typeof NAMED_COMMANDS)[number];

const BUILDING: CommandName[] = ["compile", "run", "test", "explain"];
const LINKING: CommandName[] = ["compile", "run", "test"];

/** Each flag, with the commands that take it if not all do. */
export const FLAGS = {
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
  output: { type: "string", short: "o", commands: ["compile", "explain"] },
  "out-dir": { type: "string", commands: ["compile"] },
  jobs: { type: "string", short: "j", commands: ["compile", "check", "test"] },
  watch: { type: "boolean", commands: ["compile", "check"] },
  persistent_worker: { type: "boolean" },
  "emit-asm": { type: "boolean", short: "S", commands: ["compile"] },
  "emit-ir": { type: "boolean", commands: LINKING },
  "emit-ssa": { type: "boolean", commands: ["compile"] },
  "emit-ast": { type: "boolean", commands: ["compile"] },
  "emit-cfg": { type: "boolean", commands: ["compile"] },
  std: { type: "string" },
  target: { type: "string" },
  optimize: { type: "string", short: "O" },
  debug: { type: "boolean", short: "g", commands: LINKING },
  threads: { type: "boolean", commands: BUILDING },
  "no-threads": { type: "boolean", commands: BUILDING },
  remarks: { type: "boolean", commands: BUILDING },
  json: { type: "boolean", commands: ["check", "test"] },
  junit: { type: "string", commands: ["test"] },
  timeout: { type: "string", commands: ["test"] },
  keep: { type: "string", commands: ["test"] },
  cc: { type: "string", commands: LINKING },
  qemu: { type: "string", commands: LINKING },
  llc: { type: "string", commands: LINKING },
  sysroot: { type: "string", commands: LINKING },
  "disable-pass": { type: "string", multiple: true, commands: BUILDING },
  "print-after": { type: "string", commands: LINKING },
  "verify-each": { type: "boolean", commands: BUILDING },
  "time-passes": { type: "boolean" },
} as const satisfies Record<string, FlagRow>;

interface FlagRow {
  type: "boolean" | "string";
  short?: string;
  multiple?: boolean;
  commands?: readonly CommandName[];
}

export type Flags = ReturnType<typeof parseWords>["values"];

export interface Request {
  command: CommandName;
  paths: string[];
  flags: Flags;
  options: FileOptions;
  /** From `-j`. */
  jobs?: number;
}

function parseWords(words: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>> {
  try {
    return parseArgs({ args: words, options: FLAGS, allowPositionals: true });
  } catch (error) {
    const unknown = /^Unknown option ('.*?')/.exec((error as Error).message)?.[1];
    if (unknown === undefined) throw new UsageError((error as Error).message.replace(/^O/, "o"));
    throw new UsageError(
      `unknown option ${unknown}; see 'sysyc --help'. A file whose name starts with '-' goes after '--'`,
    );
  }
}

/** `@file` stands for the lines of that file, unless a source really has such a name. A bare `-O` is `-O1`. */
function expandWord(word: string): string[] {
  if (word === "-O") return ["-O1"];
  if (!word.startsWith("@") || statOf(word) || !statOf(word.slice(1))) return [word];
  return new TextDecoder()
    .decode(readInput(word.slice(1)))
    .split(/\r?\n/)
    .filter(Boolean);
}

export function parseRequest(words: readonly string[]): Request {
  const { values: flags, positionals: paths } = parseWords(words.flatMap(expandWord));
  const command = NAMED_COMMANDS.find((name) => name === paths[0]) ?? "compile";
  if (command !== "compile") paths.shift();
  for (const name of Object.keys(flags)) {
    const { commands }: FlagRow = FLAGS[name as keyof typeof FLAGS];
    if (commands === undefined || commands.includes(command)) continue;
    const users = commands.map((each) => (each === "compile" ? "compiling" : `'sysyc ${each}'`));
    throw new UsageError(`--${name} is only for ${users.join(" and ")}`);
  }
  if (flags.threads && flags["no-threads"]) throw new UsageError("--threads and --no-threads contradict each other");
  requireOneOf("optimization level", flags.optimize, ["0", "1", "2", "3"]);

  const options: FileOptions = {
    emit: command === "check" ? "none" : emitOf(flags),
    std: flags.std as FileOptions["std"],
    target: flags.target as FileOptions["target"],
    optimize: flags.optimize !== "0",
    debug: flags.debug,
    threads: flags["no-threads"] ? false : flags.threads,
    remarks: flags.remarks,
    disablePasses: flags["disable-pass"]?.flatMap((list) => list.split(",")),
    printAfter: flags["print-after"],
    verifyEach: flags["verify-each"],
    timePasses: flags["time-passes"],
    cc: flags.cc,
    qemu: flags.qemu,
    llc: flags.llc,
    sysroot: flags.sysroot,
  };
  validateOptions(compileOptionsOf(options));
  const jobs = positiveNumber("-j", flags.jobs);
  if (jobs !== undefined && !Number.isInteger(jobs)) throw new UsageError(`-j needs a whole number, not '${jobs}'`);
  return { command, paths, flags, options, jobs };
}

/** `-S` gives way to another kind, as it does beside clang's `-emit-llvm`. */
function emitOf(flags: Flags): FileOptions["emit"] {
  const kinds = (["ir", "ssa", "ast", "cfg"] as const).filter((kind) => flags[`emit-${kind}`]);
  if (kinds.length > 1) throw new UsageError(`--emit-${kinds[0]} and --emit-${kinds[1]} cannot be used together`);
  if (kinds.length === 1) return kinds[0];
  const destination = flags.output ?? flags["out-dir"];
  if (flags["emit-asm"] || destination === undefined || destination === "-") return "asm";
  if (flags.output?.endsWith(".s")) return "asm";
  return flags.output?.endsWith(".ll") ? "ir" : "executable";
}

export function positiveNumber(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!(Number(text) > 0)) throw new UsageError(`${flag} needs a positive number, not '${text}'`);
  return Number(text);
}

export function onlyPath({ command, paths }: Request): string {
  if (paths.length > 1) throw new UsageError(`'sysyc ${command}' takes one file, not ${paths.length}`);
  return paths[0];
}
