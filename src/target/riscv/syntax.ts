/** GNU syntax: the meaning of the placeholders that `opcodes.ts` lists. */

import { Field } from "../../../asm-core/machine-format";
import type { Format, Syntax } from "../../codegen/machine";
import { isFloat, Type } from "../../ir/types";
import { CONDITION_NAMES } from "./opcodes";
import { REGISTER_NAMES } from "./registers";

const FORMATS: Record<string, Format> = {
  condition: (code, row) => CONDITION_NAMES[code.get(row, Field.Detail)],
  negated: (code, row) => CONDITION_NAMES[code.get(row, Field.Detail) ^ 1],
};

/** RV64 has float registers and RV32 has none. */
export function riscvSyntax(isWide: boolean): Syntax {
  return {
    registerNames: () => REGISTER_NAMES,
    placeholder(name, type) {
      const isLong = isWide && (type === Type.I64 || type === Type.Ptr || type === Type.F64);
      const size = isLong ? "d" : "w";
      const unit = isWide && isFloat(type) ? "f" : "";
      switch (name) {
        case "w":
          return isWide && !isLong ? "w" : "";
        case "load":
          return `${unit}l${size}`;
        case "store":
          return `${unit}s${size}`;
        case "move":
          return unit === "" ? "mv" : `fmv.${isLong ? "d" : "s"}`;
        case "moveBits":
          return unit === "" ? `fmv.x.${size}` : `fmv.${size}.x`;
        default:
          return FORMATS[name];
      }
    },
    functionAlignment: ".p2align 2",
    loopAlignment: ".p2align 2",
  };
}
