/**
 * The outside tools that turn assembly or LLVM IR into a program and run it. Names and packages are Debian's and
 * Ubuntu's. A missing tool is a `UsageError` that says what to install.
 */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { packagePath } from "../paths";
import { NATIVE_TARGET, type TargetName } from "../target/names";
import { UsageError } from "./errors";
import { readInput, statOf, writeOutput } from "./files";
import type { ToolOptions } from "./options";
import { type Command, type RunOptions, type RunResult, runProcess, withScratchFolder } from "./processes";

interface CrossTools {
  /** The GNU triple: the compiler is TRIPLE-gcc, and its libraries are in /usr/TRIPLE. */
  triple: string;
  packages: string;
  ccFlags: string[];
  linkFlags?: string[];
}

const CROSS_TOOLS: Record<TargetName, CrossTools> = {
  x86_64: { triple: "x86_64-linux-gnu", packages: "gcc-x86-64-linux-gnu libc6-dev-amd64-cross", ccFlags: [] },
  aarch64: {
    triple: "aarch64-linux-gnu",
    packages: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
    ccFlags: ["-march=armv8-a"],
  },
  riscv64: {
    triple: "riscv64-linux-gnu",
    packages: "gcc-riscv64-linux-gnu libc6-dev-riscv64-cross",
    ccFlags: ["-march=rv64gc"],
  },
  riscv32: {
    triple: "riscv64-unknown-elf",
    packages: "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
    ccFlags: ["-march=rv32im", "-mabi=ilp32", "--specs=picolibc.specs"],
    linkFlags: ["-nostartfiles", "-T", packagePath("sylib", "riscv32.ld")],
  },
  i386: {
    triple: "i686-linux-gnu",
    packages: "gcc-i686-linux-gnu libc6-dev-i386-cross",
    ccFlags: ["-msse2", "-mfpmath=sse"],
  },
};

/** Opaque pointers need LLVM 15. */
const LLC_NAMES = ["llc-19", "llc-20", "llc-21", "llc-18", "llc-17", "llc-16", "llc-15", "llc"];

const MISSING_FILE = /cannot find|No such file|cannot read spec/;

/** A tool ran and refused its input. */
export class ToolError extends UsageError {}

export type Tool = "cc" | "qemu" | "llc";

/** The first of `names` that is on PATH, or that exists if it has a slash. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names
    .flatMap((name) => (name.includes("/") ? [resolve(name)] : folders.map((folder) => resolve(folder, name))))
    .find((path) => {
      const stats = statOf(path);
      return stats?.isFile() && stats.mode & 0o111;
    });
}

export class Toolchain {
  /** Whether programs run under qemu. */
  readonly emulated: boolean;
  private readonly cross: CrossTools;
  private readonly found: Partial<Record<Tool, string>> = {};
  private runtime: Promise<Uint8Array> | undefined;

  constructor(
    readonly target: TargetName,
    private readonly options: ToolOptions = {},
    private readonly signal?: AbortSignal,
  ) {
    this.cross = CROSS_TOOLS[target];
    this.emulated = target !== NATIVE_TARGET || options.qemu !== undefined;
  }

  /** The path of a tool. Throws if it is not installed. */
  locate(tool: Tool): string {
    const [names, packages] = this.candidates(tool);
    const chosen = this.options[tool];
    const path = this.found[tool] ?? findProgram(...(chosen === undefined ? names : [chosen]));
    if (path === undefined) {
      const advice = `install it (on Debian and Ubuntu: apt install ${packages}) or name it with --${tool}`;
      throw new UsageError(`cannot find '${chosen ?? names[0]}'; ${advice}`);
    }
    this.found[tool] = path;
    return path;
  }

  private candidates(tool: Tool): [names: string[], packages: string] {
    if (tool === "llc") return [LLC_NAMES, "llvm-19"];
    if (tool === "qemu") return [[`qemu-${this.target}`, `qemu-${this.target}-static`], "qemu-user"];
    if (this.target === NATIVE_TARGET) return [["gcc", "cc", "clang"], "gcc libc6-dev"];
    return [[`${this.cross.triple}-gcc`], this.cross.packages];
  }

  /** Throws unless programs can be both built and run. */
  requireTools(): void {
    this.locate("cc");
    if (this.emulated) this.locate("qemu");
  }

  /** The C compiler, with the flags that select the target. */
  ccCommand(...args: string[]): Command {
    const sysroot = this.options.sysroot === undefined ? [] : [`--sysroot=${this.options.sysroot}`];
    return [this.locate("cc"), ...this.cross.ccFlags, ...sysroot, ...args];
  }

  /** Runs the C compiler; throws with its message if it fails. */
  cc(...args: string[]): Promise<void> {
    const packages = this.candidates("cc")[1];
    return this.runTool(this.ccCommand(...args), `If a library or header is missing, install: ${packages}`);
  }

  /** Translates a file of LLVM IR, which must name this target or be for the host, to an object file. */
  llc(input: string, output: string, level: 0 | 1 | 2 | 3 = 0): Promise<void> {
    const flags = [`-O${level}`, "-filetype=obj", "-relocation-model=pic"];
    return this.runTool([this.locate("llc"), ...flags, resolve(input), "-o", resolve(output)]);
  }

  /** Links assembly, object or C files with sylib. Foreign programs are static, so that they run anywhere. */
  link(inputs: readonly string[], output: string, ...flags: string[]): Promise<void> {
    return withScratchFolder(async (folder) => {
      const runtime = join(folder, "sylib.o");
      this.runtime ??= this.loadRuntime();
      writeOutput(runtime, await this.runtime);
      const linkFlags = [...(this.target === NATIVE_TARGET ? [] : ["-static"]), ...(this.cross.linkFlags ?? [])];
      await this.cc(...linkFlags, ...flags, ...inputs.map((path) => resolve(path)), runtime, "-o", resolve(output));
    });
  }

  /** Saves `text` as `stem.s` or `stem.ll`, and builds the program `stem` from it. */
  async build(text: string, language: "asm" | "ir", stem: string): Promise<void> {
    const file = `${stem}.${language === "ir" ? "ll" : "s"}`;
    writeOutput(file, text);
    if (language === "ir") await this.llc(file, `${stem}.o`);
    await this.link([language === "ir" ? `${stem}.o` : file], stem);
  }

  /** The command that starts a program of this target. */
  runCommand(executable: string): Command {
    if (!this.emulated) return [resolve(executable)];
    return [this.locate("qemu"), "-L", this.options.sysroot ?? `/usr/${this.cross.triple}`, resolve(executable)];
  }

  run(executable: string, options?: RunOptions): Promise<RunResult> {
    return runProcess(this.runCommand(executable), { signal: this.signal, ...options });
  }

  private async runTool(command: Command, advice = ""): Promise<void> {
    const { exitCode, stderr } = await runProcess(command, { signal: this.signal });
    if (exitCode === 0) return;
    const message = stderr.toString().split("\n").slice(0, 20).join("\n").trimEnd();
    throw new ToolError(`${command[0]} failed:\n${message}\n${message.match(MISSING_FILE) ? advice : ""}`.trimEnd());
  }

  /** sylib's object code. The cache is keyed on all that goes into it, and only saves time: it may be read-only. */
  private async loadRuntime(): Promise<Uint8Array> {
    const flags = ["-O2", "-fPIE", "-c"];
    const key = createHash("sha256").update(
      JSON.stringify([this.ccCommand(...flags), statOf(this.locate("cc"))?.mtimeMs]),
    );
    for (const name of readdirSync(packagePath("sylib")).sort()) key.update(readFileSync(packagePath("sylib", name)));
    const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "sysyc");
    const cached = join(cacheFolder, `sylib-${this.target}-${key.digest("hex").slice(0, 16)}.o`);
    if (existsSync(cached)) return readInput(cached);

    const object = await withScratchFolder(async (folder) => {
      await this.cc(...flags, packagePath("sylib", "sylib.c"), "-o", join(folder, "sylib.o"));
      return readInput(join(folder, "sylib.o"));
    });
    try {
      mkdirSync(cacheFolder, { recursive: true });
      writeOutput(cached, object);
    } catch {
      // The next run builds it again.
    }
    return object;
  }
}
