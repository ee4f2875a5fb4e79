/**
 * Prints instructions from their opcodes' templates. In a template, `{0}` to `{3}` are operands, named for the row's
 * type; `{0:view}` asks the target for another name of the register; `{immediate}`, `{offset}`, `{symbol}` and `{label}`
 * are the row's fields, and `{place}` is its symbol plus its offset; any other `{name}` is the target's. A newline
 * starts another instruction.
 */

import { FIRST_SLOT, Field } from "../../asm-core/machine-format";
import { NO_POSITION } from "../ir/ids";
import { TYPE_NAMES, type Type } from "../ir/types";
import type { Code } from "./code";
import type { Format, Machine } from "./machine";
import { Generic } from "./opcodes";
import type { Symbols } from "./symbols";

/** A line is a tree of its pieces until it is joined, and then takes a tenth of the memory. */
const LINES_PER_PART = 1024;

/** Fixed text, followed by something that depends on the row. */
interface Piece {
  readonly text: string;
  /** If `names` is set, the operand to print. */
  readonly operand: number;
  readonly names: readonly string[] | undefined;
  readonly format: Format | undefined;
}

/** The row's symbol plus its offset. */
export const formatPlace: Format = (code, row, symbols) => {
  const offset = code.get(row, Field.Offset);
  const name = symbols.name(code.get(row, Field.Symbol));
  return offset === 0 ? name : `${name}${offset > 0 ? "+" : ""}${offset}`;
};

const FIELD_FORMATS: Record<string, Format | undefined> = {
  immediate: (code, row) => `${code.get(row, Field.Immediate)}`,
  offset: (code, row) => `${code.get(row, Field.Offset)}`,
  symbol: (code, row, symbols) => symbols.name(code.get(row, Field.Symbol)),
  place: formatPlace,
  label: (code, row) => `.L${code.get(row, Field.Offset)}`,
};

export class Printer {
  /** By opcode and type, made on first use. */
  private readonly parsed: (Piece[] | undefined)[];

  constructor(private readonly machine: Machine) {
    this.parsed = new Array(machine.opcodes.templates.length * TYPE_NAMES.length).fill(undefined);
  }

  /** With `lineOf`, the text includes a line table, from the position `start`, and the directives for unwinding. */
  print(code: Code, symbols: Symbols, start: number, lineOf: ((position: number) => number) | undefined): string {
    const parts: string[] = [];
    // A debugger takes all before the second entry for the prologue, so there are two even if the line is the same.
    const lines = lineOf && start !== NO_POSITION ? [`\t.loc 1 ${lineOf(start)}\n`] : [];
    let lastLine = 0;
    for (let place = 0; place < code.length; place++) {
      const row = code.order[place];
      const opcode = code.opcode(row);
      if (lineOf !== undefined && opcode > Generic.StackDepth && code.get(row, Field.Position) !== NO_POSITION) {
        const line = lineOf(code.get(row, Field.Position));
        if (line !== lastLine) lines.push(`\t.loc 1 ${line}\n`);
        lastLine = line;
      }
      if (opcode === Generic.Label) lines.push(`.L${code.get(row, Field.Offset)}:\n`);
      else if (opcode !== Generic.StackDepth || lineOf !== undefined) lines.push(this.printRow(code, row, symbols));
      if (lines.length >= LINES_PER_PART) parts.push(lines.splice(0).join(""));
    }
    return parts.join("") + lines.join("");
  }

  private printRow(code: Code, row: number, symbols: Symbols): string {
    const opcode = code.opcode(row);
    const type: Type = code.get(row, Field.Type);
    const key = opcode * TYPE_NAMES.length + type;
    this.parsed[key] ??= this.parse(this.machine.opcodes.templates[opcode], type);
    const pieces = this.parsed[key];
    let line = "";
    for (let index = 0; index < pieces.length; index++) {
      const { text, operand, names, format } = pieces[index];
      line += text;
      if (names !== undefined) {
        const register = code.operand(row, operand);
        line += register >= 0 ? names[register] : this.machine.syntax.slot?.(FIRST_SLOT - register);
      } else if (format !== undefined) line += format(code, row, symbols);
    }
    return line;
  }

  private parse(template: string, type: Type): Piece[] {
    if (template === "") return [];
    const { syntax } = this.machine;
    const [first, ...rest] = `\t${template.replaceAll("\n", "\n\t")}\n`.split("{");
    const pieces: Piece[] = [];
    let text = first;
    for (const part of rest) {
      const [placeholder, after] = part.split("}");
      const [name, view] = placeholder.split(":");
      const isOperand = name >= "0" && name <= "3";
      const meaning = isOperand ? undefined : (FIELD_FORMATS[name] ?? syntax.placeholder(name, type));
      if (typeof meaning === "string") {
        text += meaning + after;
        continue;
      }
      const names = isOperand ? syntax.registerNames(type, view) : undefined;
      pieces.push({ text, operand: isOperand ? Number(name) : 0, names, format: meaning });
      text = after;
    }
    pieces.push({ text, operand: 0, names: undefined, format: undefined });
    return pieces;
  }
}
