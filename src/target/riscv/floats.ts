/** Selection for floats: instructions on RV64, and calls to libgcc on RV32, where a float is a word like any other. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import { INT_MIN } from "../../ir/evaluate";
import type { Value } from "../../ir/ids";
import { Op, opName } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import {
  FLOAT_ADD,
  FLOAT_DIVIDE,
  FLOAT_EQUAL,
  FLOAT_LESS,
  FLOAT_LESS_EQUAL,
  FLOAT_MULTIPLY,
  FLOAT_NEGATE,
  FLOAT_SUBTRACT,
  FLOAT_TO_DOUBLE,
  FLOAT_TO_INT,
  INT_TO_FLOAT,
  MOVE_BITS,
  XOR,
} from "./opcodes";
import { emitWithNumber, isWide } from "./operands";

/** `FNe` leaves the opposite of its answer. */
const INSTRUCTIONS: Partial<Record<Op, number>> = {
  [Op.FAdd]: FLOAT_ADD,
  [Op.FSub]: FLOAT_SUBTRACT,
  [Op.FMul]: FLOAT_MULTIPLY,
  [Op.FDiv]: FLOAT_DIVIDE,
  [Op.FNeg]: FLOAT_NEGATE,
  [Op.FEq]: FLOAT_EQUAL,
  [Op.FNe]: FLOAT_EQUAL,
  [Op.FLt]: FLOAT_LESS,
  [Op.FLe]: FLOAT_LESS_EQUAL,
  [Op.IntToFloat]: INT_TO_FLOAT,
  [Op.FloatToInt]: FLOAT_TO_INT,
  [Op.FloatToDouble]: FLOAT_TO_DOUBLE,
  [Op.Bitcast]: MOVE_BITS,
};

/** A comparison's result relates to 0 as the left operand does to the right, NaNs included. */
const HELPERS: Partial<Record<Op, string>> = {
  [Op.FAdd]: "__addsf3",
  [Op.FSub]: "__subsf3",
  [Op.FMul]: "__mulsf3",
  [Op.FDiv]: "__divsf3",
  [Op.FEq]: "__eqsf2",
  [Op.FNe]: "__nesf2",
  [Op.FLt]: "__ltsf2",
  [Op.FLe]: "__lesf2",
  [Op.IntToFloat]: "__floatsisf",
  [Op.FloatToInt]: "__fixsfsi",
  [Op.FloatToDouble]: "__extendsfdf2",
};

/** Leaves in `result` what the instruction or the helper for `value` gives. */
export function emitFloatOperation(selector: Selector, result: number, value: Value): void {
  const { calls, code, func } = selector;
  const op = func.op(value);
  const instruction = INSTRUCTIONS[op];
  const helper = HELPERS[op];
  if (instruction === undefined) throw new Error(`'${opName(op)}' has no RISC-V instruction`);
  if (isWide(selector)) {
    const left = selector.use(func.lhs(value));
    const right = func.operandCount(value) === 2 ? selector.use(func.rhs(value)) : NO_REGISTER;
    code.emit(instruction, func.type(value), result, left, right);
  } else if (helper !== undefined) {
    // A double comes back in two registers, and `splitDoubles` has said which one this instruction stands for.
    const half = op === Op.FloatToDouble ? func.imm(value) : 0;
    selector.copy(result, calls.callHelper(helper, value, Type.I32) + half);
  } else if (op === Op.FNeg) emitWithNumber(selector, XOR, Type.I32, result, selector.use(func.lhs(value)), INT_MIN);
  else selector.move(result, func.lhs(value));
}
