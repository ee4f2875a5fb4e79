/**
 * DWARF 4 for debuggers: one compilation unit that gives each function its source name. The assembler builds the line
 * table and the unwind information from the directives among the instructions.
 */

import type { Module } from "../ir/module";
import { quoted } from "./data";
import type { Symbols } from "./symbols";

const VERSION = 4;
const LANGUAGE_C99 = 0x0c;

enum Tag {
  CompileUnit = 0x11,
  Subprogram = 0x2e,
}

enum Attribute {
  Name = 0x03,
  LineTable = 0x10,
  LowAddress = 0x11,
  HighAddress = 0x12,
  Language = 0x13,
}

enum Form {
  Address = 0x01,
  String = 0x08,
  Byte = 0x0b,
  SectionOffset = 0x17,
}

enum Entry {
  Unit = 1,
  Function = 2,
}

/** Each is a number, a tag, whether it has children, and its attributes; two zeros end it, and one the list. */
function abbreviations(): number[] {
  const common = [Attribute.Name, Form.String, Attribute.LowAddress, Form.Address, Attribute.HighAddress, Form.Address];
  const ofUnit = [Attribute.Language, Form.Byte, Attribute.LineTable, Form.SectionOffset];
  const unit = [Entry.Unit, Tag.CompileUnit, 1, ...common, ...ofUnit, 0, 0];
  return [...unit, Entry.Function, Tag.Subprogram, 0, ...common, 0, 0, 0];
}

/** The label that must follow a function's last instruction. */
export function endLabel(functionId: number): string {
  return `.Lend${functionId}`;
}

export function printFileName(fileName: string): string {
  return `\t.file 1 ${quoted(Buffer.from(fileName))}\n`;
}

export function printDebugSections(module: Module, symbols: Symbols, fileName: string, wordBytes: number): string {
  const { functions } = module;
  const start = (id: number): string => symbols.name(symbols.func(id));
  const entry = (kind: Entry, name: string, firstId: number, lastId: number): string =>
    `\t.byte ${kind}\n\t.asciz ${quoted(Buffer.from(name))}\n\t.${wordBytes}byte ${start(firstId)}, ${endLabel(lastId)}\n`;
  return [
    '\t.section .debug_abbrev, "", %progbits\n',
    `.Labbreviations:\n\t.byte ${abbreviations().join(", ")}\n`,
    '\t.section .debug_info, "", %progbits\n',
    `\t.4byte .Lunit_end-.Lunit\n.Lunit:\n\t.2byte ${VERSION}\n\t.4byte .Labbreviations\n\t.byte ${wordBytes}\n`,
    entry(Entry.Unit, fileName, functions[0].id, functions[functions.length - 1].id),
    `\t.byte ${LANGUAGE_C99}\n\t.4byte .Llines\n`,
    ...functions.map(({ id, name }) => entry(Entry.Function, name, id, id)),
    "\t.byte 0\n.Lunit_end:\n",
    '\t.section .debug_line, "", %progbits\n.Llines:\n',
  ].join("");
}
