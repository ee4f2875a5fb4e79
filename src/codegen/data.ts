/** The data sections. Zeros take no room in the text, and wholly zero globals none in the file. */

import type { Global, Module } from "../ir/module";
import { WORD_BYTES } from "../ir/types";
import type { Symbols } from "./symbols";

const WORDS_PER_LINE = 16;
/** Arrays from this size on start on a cache line, so that vector accesses straddle as few as they can. */
const CACHE_LINE = 64;

/** Everything but plain printable characters is written in octal, so no byte of the user's can end the string. */
export function quoted(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) {
    const isPlain = byte >= 0x20 && byte < 0x7f && byte !== 0x22 && byte !== 0x5c;
    text += isPlain ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, "0")}`;
  }
  return `"${text}"`;
}

function zeros(words: number): string {
  return words > 0 ? `\t.zero ${words * WORD_BYTES}\n` : "";
}

function contents({ text, indices, bits, words }: Global): string {
  if (text !== undefined) return `\t.asciz ${quoted(text)}\n`;
  let lines = "";
  let next = 0;
  for (let start = 0, end = 1; start < indices.length; start = end++) {
    while (end - start < WORDS_PER_LINE && end < indices.length && indices[end] === indices[end - 1] + 1) end++;
    lines += `${zeros(indices[start] - next)}\t.long ${bits.slice(start, end).join(", ")}\n`;
    next = indices[end - 1] + 1;
  }
  return lines + zeros(words - next);
}

function sectionOf(global: Global): string {
  if (global.text === undefined && global.indices.length === 0) return ".bss";
  return global.readOnly ? ".section .rodata" : ".data";
}

export function printData(module: Module, symbols: Symbols): string {
  let text = symbols.readOnlyData === "" ? "" : `\t.section .rodata\n${symbols.readOnlyData}`;
  let section = "";
  // Small globals come first, so that they share cache lines and lie near the code.
  for (const global of module.globals.toSorted((first, second) => first.words - second.words)) {
    if (sectionOf(global) !== section) text += `\t${sectionOf(global)}\n`;
    section = sectionOf(global);
    const alignment = Math.max(global.alignment, global.words * WORD_BYTES >= CACHE_LINE ? CACHE_LINE : 0);
    text += `\t.balign ${alignment}\n${zeros(global.skew / WORD_BYTES)}`;
    text += `${symbols.name(symbols.global(global.id))}:\n${contents(global)}`;
  }
  return text;
}
