/** AT&T syntax: the meaning of the placeholders that `opcodes.ts` lists. */

import { Field, NO_REGISTER } from "../../../asm-core/machine-format";
import { NO_SYMBOL } from "../../codegen/code";
import type { Format, Syntax } from "../../codegen/machine";
import { isVector, Type } from "../../ir/types";
import { CONDITION_NAMES } from "./opcodes";
import { namesOf, Register } from "./registers";

const CACHE_LINE = 64;
const TYPICAL_INSTRUCTION_BYTES = 5;

function addressFormat(wordBytes: number): Format {
  const names = namesOf(wordBytes, "xmm");
  return (code, row, symbols) => {
    const base = code.operand(row, 2);
    const index = code.operand(row, 3);
    const offset = code.get(row, Field.Offset);
    const symbol = code.get(row, Field.Symbol);
    let text = offset === 0 ? "" : `${offset}`;
    if (symbol !== NO_SYMBOL) text = symbols.name(symbol) + (offset > 0 ? "+" : "") + text;
    if (index === NO_REGISTER) return base === NO_REGISTER ? `${text}(%rip)` : `${text}(${names[base]})`;
    return `${text}(${base === NO_REGISTER ? "" : names[base]},${names[index]},${code.get(row, Field.Detail)})`;
  };
}

/**
 * A short loop runs fastest inside one cache line. It moves to the next line only if that is nearer than its length,
 * which is to say only if it would straddle two.
 */
function alignLoop(instructionCount: number): string | undefined {
  const bytes = instructionCount * TYPICAL_INSTRUCTION_BYTES;
  return bytes < CACHE_LINE ? `.p2align 6,,${bytes}` : undefined;
}

export function x86Syntax(wordBytes: number): Syntax {
  const bytesOf = (type: Type): number => (type === Type.I64 || type === Type.Ptr ? wordBytes : 4);
  const viewBytes: Record<string, number | undefined> = { b: 1, l: 4, q: 8, p: wordBytes };
  const formats: Record<string, Format> = {
    address: addressFormat(wordBytes),
    condition: (code, row) => CONDITION_NAMES[code.get(row, Field.Detail)],
    $: (code, row) => `$${code.get(row, Field.Immediate)}`,
  };
  const stackPointer = namesOf(wordBytes, "xmm")[Register.Sp];
  return {
    registerNames(type, view = "") {
      const isFull = view === "y" || (isVector(type) && view !== "x");
      return namesOf(viewBytes[view] ?? bytesOf(type), isFull ? "ymm" : "xmm");
    },
    placeholder(name, type) {
      const scalar = type === Type.F64 ? "sd" : "ss";
      if (name === "z") return bytesOf(type) === 8 ? "q" : "l";
      if (name === "s") return isVector(type) ? "ps" : scalar;
      if (name === "unaligned") return isVector(type) ? "ups" : scalar;
      if (name === "extend") return bytesOf(type) === 8 ? "cqto" : "cltd";
      return formats[name];
    },
    slot: (offset) => `${offset}(${stackPointer})`,
    functionAlignment: ".p2align 4",
    loopAlignment: ".p2align 4,,10",
    alignLoop,
  };
}
