/** Selection for float arithmetic, on scalars and, where the instructions are the same, on vectors. */

import { NO_REGISTER } from "../../../asm-core/machine-format";
import type { Selector } from "../../codegen/selector";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { compareFloatsToMask, emitChoice } from "./conditions";
import { BLEND, floatOpcodes, SSE } from "./float-opcodes";
import { NEGATE } from "./opcodes";
import { emitBinary, emitWithInput, isWide } from "./operands";

export function selectFloatArithmetic(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const opcodes = floatOpcodes(selector.machine);
  const op = func.op(value);
  if (op === Op.FNeg) {
    const type = func.type(value);
    const signBit = selector.constant(func.float(-0), type);
    code.emit(opcodes.xor, type, selector.define(value), selector.use(func.lhs(value)), signBit);
  } else if (op === Op.FAdd) emitBinary(selector, opcodes.add, value);
  else if (op === Op.FSub) emitBinary(selector, opcodes.subtract, value);
  else emitBinary(selector, op === Op.FMul ? opcodes.multiply : opcodes.divide, value);
}

/** Selects a < b ? a : b or b < a ? a : b, which are exactly what `minss` and `maxss` compute. False for all else. */
export function selectFloatExtreme(selector: Selector, choice: Value): boolean {
  const { code, func } = selector;
  const test = func.lhs(choice);
  if (func.op(test) !== Op.FLt) return false;
  const ifTrue = func.operand(choice, 1);
  const ifFalse = func.operand(choice, 2);
  const isMinimum = func.lhs(test) === ifTrue && func.rhs(test) === ifFalse;
  if (!isMinimum && (func.lhs(test) !== ifFalse || func.rhs(test) !== ifTrue)) return false;
  const { minimum, maximum } = floatOpcodes(selector.machine);
  const opcode = (isMinimum ? minimum : maximum).register;
  code.emit(opcode, func.type(choice), selector.define(choice), selector.use(ifTrue), selector.use(ifFalse));
  return true;
}

export function selectFloatChoice(selector: Selector, choice: Value): void {
  if (selectFloatExtreme(selector, choice)) return;
  if (isWide(selector)) blendFloats(selector, choice);
  else chooseBits(selector, choice);
}

/** SSE2 has no blend, so the choice is made between integers. */
function chooseBits(selector: Selector, choice: Value): void {
  const { code, func } = selector;
  const [ifTrue, ifFalse, chosen] = [0, 1, 2].map(() => selector.temporary(Type.I32));
  code.emit(SSE.moveBits, Type.I32, ifTrue, selector.use(func.operand(choice, 1)));
  code.emit(SSE.moveBits, Type.I32, ifFalse, selector.use(func.operand(choice, 2)));
  emitChoice(selector, Type.I32, chosen, func.lhs(choice), ifTrue, ifFalse);
  code.emit(SSE.moveBits, Type.I32, selector.define(choice), chosen);
}

function blendFloats(selector: Selector, choice: Value): void {
  const { code, func } = selector;
  const test = func.lhs(choice);
  const mask = selector.temporary(Type.F32);
  if (func.op(test) >= Op.FEq && func.op(test) <= Op.FLe && selector.isInSameLoop(test)) {
    compareFloatsToMask(selector, mask, test);
  } else {
    const bits = selector.temporary(Type.I32);
    code.emit(NEGATE, Type.I32, bits, selector.use(test));
    code.emit(floatOpcodes(selector.machine).moveBits, Type.I32, mask, bits);
  }
  const ifTrue = selector.use(func.operand(choice, 1));
  code.emit(BLEND, Type.F32, selector.define(choice), selector.use(func.operand(choice, 2)), ifTrue, mask);
}

export function selectConversion(selector: Selector, value: Value): void {
  const { code, func } = selector;
  const opcodes = floatOpcodes(selector.machine);
  const op = func.op(value);
  const result = selector.define(value);
  const input = func.lhs(value);
  if (op === Op.IntToFloat) emitWithInput(selector, opcodes.fromInteger, Type.F32, result, NO_REGISTER, input);
  else if (op === Op.FloatToInt) emitWithInput(selector, opcodes.toInteger, Type.I32, result, NO_REGISTER, input);
  else code.emit(op === Op.Bitcast ? opcodes.moveBits : opcodes.toDouble, Type.I32, result, selector.use(input));
}
