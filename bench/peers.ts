/** The C++ compilers that sysyc is compared with. SysY is C++ but not C, where a `const int` cannot be a dimension. */

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeOutput } from "../src/driver/files";
import type { Command } from "../src/driver/processes";
import { findProgram, type Toolchain } from "../src/driver/toolchain";
import { packagePath } from "../src/paths";
import { Failure, type NamedCase, run, runChecked, type Settings } from "./subject";

export interface Peer {
  readonly name: string;
  /** The compiler and its flags, to which the source and the kind of output are added. */
  readonly command: Command;
}

export type PeerName = `${"gcc" | "clang"} -O${2 | 3}`;

const AS_SYSY = ["-x", "c++", "-include", packagePath("sylib", "sylib.h"), "-ffp-contract=off", "-w"];
const CLANG_NAMES = ["clang-19", "clang-20", "clang-21", "clang-18", "clang"];

function commandOf(name: PeerName, toolchain: Toolchain): Command | undefined {
  const [compiler, level] = name.split(" ");
  const flags = [...AS_SYSY, level, ...(level === "-O3" && toolchain.target === "x86_64" ? ["-march=x86-64-v3"] : [])];
  if (compiler === "gcc") return toolchain.ccCommand(...flags, "-fsingle-precision-constant", "-fpermissive");
  const clang = findProgram(...CLANG_NAMES);
  return clang ? [clang, ...flags, "-Xclang", "-cl-single-precision-constant", "-Wno-c++11-narrowing"] : undefined;
}

/** Those of `names` that work here; `notes` gets a line for each other. For a foreign target only gcc -O2 is a peer. */
export async function findPeers(toolchain: Toolchain, names: readonly PeerName[], notes: string[]): Promise<Peer[]> {
  const peers: Peer[] = [];
  for (const name of names.filter((each) => !toolchain.emulated || each === "gcc -O2")) {
    const command = commandOf(name, toolchain);
    if (command && (await run([...command, "-fsyntax-only", "/dev/null"])).exitCode === 0)
      peers.push({ name, command });
    else
      notes.push(
        `${name} is left out: ${command ? `${command[0]} cannot compile C++ (install its g++)` : "clang is not installed"}.`,
      );
  }
  return peers;
}

/** A peer's executable for one case, and its last timing, kept between runs. */
export class PeerBuild {
  readonly executable: string;

  constructor(
    private readonly peer: Peer,
    private readonly subject: NamedCase,
    private readonly flags: readonly string[],
  ) {
    const runtime = readdirSync(packagePath("sylib")).map((name) => packagePath("sylib", name));
    const key = createHash("sha1").update(JSON.stringify([peer.command, flags, statSync(peer.command[0]).mtimeMs]));
    for (const file of [subject.source, subject.inputFile, subject.expectedFile, ...runtime]) {
      key.update(file === undefined ? "" : readFileSync(file));
    }
    this.executable = packagePath(".cache", "peers", key.digest("hex"));
  }

  get isBuilt(): boolean {
    return existsSync(this.executable);
  }

  async build({ toolchain, scratch }: Settings): Promise<void> {
    if (this.isBuilt) return;
    const [object, linked] = [join(scratch, "peer.o"), join(scratch, "peer")];
    await runChecked([...this.peer.command, ...this.flags, "-c", this.subject.source, "-o", object]);
    await toolchain.link([object], linked).catch((error) => Promise.reject(new Failure(error.message)));
    mkdirSync(packagePath(".cache", "peers"), { recursive: true });
    writeOutput(this.executable, readFileSync(linked), 0o777);
  }

  get lastMilliseconds(): number | undefined {
    return existsSync(`${this.executable}.ms`) ? Number(readFileSync(`${this.executable}.ms`, "utf8")) : undefined;
  }

  remember(milliseconds: number): void {
    writeOutput(`${this.executable}.ms`, String(milliseconds));
  }
}
