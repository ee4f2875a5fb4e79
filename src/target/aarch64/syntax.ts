/** GNU syntax for AArch64: the meaning of the placeholders and views that `opcodes.ts` lists. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { NO_SYMBOL } from "../../codegen/code";
import type { Format, Syntax } from "../../codegen/machine";
import { formatPlace } from "../../codegen/printer";
import { floatOfBits, isVector, type Type } from "../../ir/types";
import { isWide } from "./immediates";
import { CONDITION_NAMES, Condition, MODE_NAMES, Mode } from "./opcodes";
import { namesOf } from "./registers";

const WIDE_NAMES = namesOf("x", "d");
const NARROW_NAMES = namesOf("w", "s");

const mode: Format = (code, row) => {
  const kind: Mode = code.get(row, Field.Detail);
  const amount = code.get(row, Field.Immediate);
  if (amount !== 0) return `, ${MODE_NAMES[kind]} ${amount}`;
  return kind >= Mode.SignExtend ? `, ${MODE_NAMES[kind]}` : "";
};

const address: Format = (code, row, symbols) => {
  const base = WIDE_NAMES[code.operand(row, 2)];
  const index = code.operand(row, 3);
  const offset = code.get(row, Field.Offset);
  const kind: Mode = code.get(row, Field.Detail);
  if (index !== NO_REGISTER) {
    return `[${base}, ${(kind === Mode.ShiftLeft ? WIDE_NAMES : NARROW_NAMES)[index]}${mode(code, row, symbols)}]`;
  }
  if (kind === Mode.PostIndex) return `[${base}], ${offset}`;
  if (kind === Mode.PreIndex) return `[${base}, ${offset}]!`;
  if (code.get(row, Field.Symbol) !== NO_SYMBOL) return `[${base}, :lo12:${formatPlace(code, row, symbols)}]`;
  return offset === 0 ? `[${base}]` : `[${base}, ${offset}]`;
};

const FORMATS: Record<string, Format> = {
  mode,
  address,
  condition: (code, row) => CONDITION_NAMES[code.get(row, Field.Detail)],
  zero: (code, row) => (code.get(row, Field.Detail) === Condition.Equal ? "z" : "nz"),
  "not-condition": (code, row) => CONDITION_NAMES[code.get(row, Field.Detail) ^ 1],
  "not-zero": (code, row) => (code.get(row, Field.Detail) === Condition.Equal ? "nz" : "z"),
  // Seven decimals are exact for every float that an instruction can hold.
  float: (code, row) => `${floatOfBits(code.get(row, Field.Immediate)).toFixed(7)}`,
};

function registerNames(type: Type, view: string | undefined): readonly string[] {
  if (view === undefined || view === "data") {
    if (isVector(type)) return view === undefined ? namesOf("w", "v", ".4s") : namesOf("x", "q");
    return isWide(type) ? WIDE_NAMES : NARROW_NAMES;
  }
  if (view === "b") return namesOf("w", "v", ".16b");
  if (view === "q" || view === "v") return namesOf("w", view);
  return view === "x" || view === "d" ? WIDE_NAMES : NARROW_NAMES;
}

export const SYNTAX: Syntax = {
  registerNames,
  placeholder: (name) => FORMATS[name],
  functionAlignment: ".p2align 3",
  loopAlignment: ".p2align 3",
};
