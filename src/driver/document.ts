/** A program that is being edited. Its results always equal those of a fresh compile of its present text. */

import { IncrementalParser } from "../syntax/addon";
import type { Diagnostic } from "../syntax/diagnostic";
import { parse, withSemanticProblems } from "../syntax/parse";
import { toDiagnostics } from "../syntax/problems";
import { Source, toBytes } from "../syntax/source";
import {
  type CheckedProgram,
  checkProgram,
  type Dialect,
  type FrontEndOptions,
  type ParsedProgram,
  withDefaults,
} from "./front-end";
import { Rechecker } from "./recheck";

export class Document {
  private text: string | Buffer;
  private readonly fileName: string;
  private readonly dialect: Dialect;
  private state: { readonly parser: IncrementalParser; readonly rechecker: Rechecker } | undefined;

  constructor(input: string | Uint8Array, options: FrontEndOptions = {}) {
    const { fileName, std } = withDefaults(options);
    this.text = typeof input === "string" ? input : Buffer.from(input);
    this.fileName = fileName;
    this.dialect = std;
    const parser = new IncrementalParser(std);
    this.state = { parser, rechecker: new Rechecker(parser, std) };
  }

  /** Replaces the text from `start` up to `end`: UTF-16 units if the document was opened on a string, else bytes. */
  edit(start: number, end: number, replacement: string | Uint8Array): void {
    const { text } = this;
    this.open();
    if (!Number.isInteger(start) || !Number.isInteger(end) || start < 0 || start > end || end > text.length) {
      throw new RangeError(`cannot edit from ${start} to ${end} in a document of length ${text.length}`);
    }
    if (typeof text === "string") {
      const inserted = typeof replacement === "string" ? replacement : toBytes(replacement).toString();
      this.text = text.slice(0, start) + inserted + text.slice(end);
    } else {
      this.text = Buffer.concat([text.subarray(0, start), toBytes(replacement), text.subarray(end)]);
    }
  }

  diagnostics(): Diagnostic[] {
    const { source, syntax } = this.parse();
    if (syntax.tree === undefined) return toDiagnostics(syntax.problems, source);
    const { tree, problems } = this.open().rechecker.check(syntax.tree);
    return toDiagnostics(withSemanticProblems(syntax, tree, problems), source);
  }

  /** @internal The whole program checked, ready to be lowered. */
  checked(): CheckedProgram {
    const parsed = this.parse();
    const tree = parsed.syntax.tree && this.open().parser.flatten();
    return checkProgram({ ...parsed, syntax: { ...parsed.syntax, tree } });
  }

  /** Frees the syntax tree now, without waiting for the garbage collector. */
  close(): void {
    this.state?.parser.close();
    this.state = undefined;
    this.text = "";
  }

  private open(): NonNullable<Document["state"]> {
    if (this.state === undefined) throw new Error("the document is closed");
    return this.state;
  }

  private parse(): ParsedProgram {
    const { dialect } = this;
    const { parser } = this.open();
    const source = new Source(this.text, this.fileName);
    return { source, dialect, syntax: parse(source.bytes, dialect, (bytes) => parser.parse(bytes)) };
  }
}
