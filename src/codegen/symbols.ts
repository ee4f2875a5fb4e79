/**
 * The names that instructions refer to, and the read-only data that they need. A program's own names get a prefix with
 * a dot, so none can clash with libc, the runtime or the assembler; only `main` is exported.
 */

import { EXTERNS, type Extern } from "../ir/externs";
import type { Module } from "../ir/module";

export class Symbols {
  /** The definitions of constants and jump tables. */
  readOnlyData = "";
  labelCount = 0;

  private readonly names = [""];
  private readonly ids = new Map<string, number>();
  private readonly constants = new Map<string, number>();
  private readonly globalIds: Int32Array;

  constructor(private readonly module: Module) {
    this.globalIds = new Int32Array(module.globalLimit);
  }

  name(symbol: number): string {
    return this.names[symbol];
  }

  /** A symbol that prints as `text`. */
  intern(text: string): number {
    let symbol = this.ids.get(text);
    if (symbol === undefined) {
      symbol = this.names.push(text) - 1;
      this.ids.set(text, symbol);
    }
    return symbol;
  }

  global(id: number): number {
    this.globalIds[id] ||= this.names.push(`sy.${this.module.global(id).name}`) - 1;
    return this.globalIds[id];
  }

  func(id: number): number {
    const { name } = this.module.func(id);
    return this.intern(name === "main" ? name : `sy.${name}`);
  }

  extern(extern: Extern): number {
    return this.intern(EXTERNS[extern].symbol);
  }

  /** Reserves `count` label numbers and returns the first. */
  newLabels(count: number): number {
    this.labelCount += count;
    return this.labelCount - count;
  }

  /** Read-only words, aligned to their size, which must be a power of two. */
  constant(words: readonly number[]): number {
    const text = words.join(", ");
    let symbol = this.constants.get(text);
    if (symbol === undefined) {
      symbol = this.intern(`.LC${this.constants.size}`);
      this.constants.set(text, symbol);
      this.readOnlyData += `\t.balign ${4 * words.length}\n${this.names[symbol]}:\n\t.long ${text}\n`;
    }
    return symbol;
  }

  jumpTable(labels: readonly number[]): number {
    const name = `.L${this.newLabels(1)}`;
    this.readOnlyData += `\t.balign 4\n${name}:\n${labels.map((label) => `\t.long .L${label}-${name}\n`).join("")}`;
    return this.intern(name);
  }
}
