/** The library's view of a document: its edits and diagnostics, and the rest of the compiler behind them. */

import type { Diagnostic } from "../syntax/diagnostic";
import { type CompileResult, compileChecked, validateArguments } from "./compile";
import { Document as EditedProgram } from "./document";
import type { CompileOptions } from "./options";

export interface Document {
  /** Replaces the text from `start` up to `end`: UTF-16 units if the document was opened on a string, else bytes. */
  edit(start: number, end: number, text: string | Uint8Array): void;
  /** Redoes only what the edits since the last call can affect. */
  diagnostics(): Diagnostic[];
  /** The same as a fresh `compile` of the present text. */
  compile(): CompileResult;
  /** Frees the syntax tree now, without waiting for the garbage collector. */
  close(): void;
}

export function openDocument(source: string | Uint8Array, options: CompileOptions = {}): Document {
  validateArguments(source, options);
  const settings = { ...options };
  const program = new EditedProgram(source, settings);
  return {
    edit: (start, end, text) => program.edit(start, end, text),
    diagnostics: () => program.diagnostics(),
    compile: () =>
      settings.emit === "none" ? { diagnostics: program.diagnostics() } : compileChecked(program.checked(), settings),
    close: () => program.close(),
  };
}
