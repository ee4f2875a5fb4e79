/**
 * Where a command's text goes. The process's own console writes straight to its descriptors, because
 * `process.stdout` takes milliseconds to load and reports errors late.
 */

import { fstatSync, writeSync } from "node:fs";
import { errorCode, fileError } from "../driver/errors";

export enum ExitCode {
  Done = 0,
  Invalid = 1,
  Usage = 2,
  Internal = 70,
  /** What a shell reports for a program that SIGPIPE stopped. */
  ClosedPipe = 141,
}

export type Stream = "out" | "error";

export interface Console {
  out(text: string): void;
  error(text: string): void;
  isTerminal(stream: Stream): boolean;
}

/** Nobody reads our output any more, as after `| head`. */
export class ClosedPipe extends Error {}

function writeAll(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      // Whoever made the pipe may have left it non-blocking.
      if (errorCode(error) === "EAGAIN") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      else if (descriptor === 2) return;
      else throw errorCode(error) === "EPIPE" ? new ClosedPipe() : fileError("write", "standard output", error);
    }
  }
}

export const PROCESS_CONSOLE: Console = {
  out: (text) => writeAll(1, text),
  error: (text) => writeAll(2, text),
  isTerminal(stream) {
    const descriptor = stream === "out" ? 1 : 2;
    return fstatSync(descriptor).isCharacterDevice() && require("node:tty").isatty(descriptor);
  },
};

export type Style = "bold" | "red" | "green" | "yellow" | "cyan";
export type Painter = (style: Style, text: string) => string;

export const PLAIN: Painter = (_, text) => text;

export function painterFor(console: Console, stream: Stream): Painter {
  if (!console.isTerminal(stream) || !(stream === "out" ? process.stdout : process.stderr).hasColors()) return PLAIN;
  const { styleText }: typeof import("node:util") = require("node:util");
  return (style, text) => styleText(style, text, { validateStream: false });
}
