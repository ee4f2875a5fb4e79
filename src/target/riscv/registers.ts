/** The RISC-V registers, numbered in the order the allocator should prefer them, and the two calling conventions. */

import { FIRST_FLOAT } from "../../../asm-core/machine-format";
import type { Convention } from "../../codegen/machine";
import { floatRegisters } from "../../codegen/registers";
import { MOVE_BITS } from "./opcodes";

/** a0 to a5, s0 and s1 lead their groups, because compressed instructions can name them. */
export enum Register {
  A0 = 0,
  T5 = 13,
  S0 = 14,
  /** t6 is never allocated. One instruction's template or legal form may use it, and nothing is kept there. */
  Scratch = 26,
  ReturnAddress = 27,
  Sp = 28,
  Zero = 29,
}

const ARGUMENT_COUNT = 8;
const FIRST_SAVED_FLOAT = 20;
export const FLOAT_COUNT = 32;

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}

function series(prefix: string, count: number): string[] {
  return range(0, count).map((index) => prefix + index);
}

export const REGISTER_NAMES: readonly string[] = [
  ...[...series("a", 8), ...series("t", 6), ...series("s", 12), "t6", "ra", "sp", "zero", "gp", "tp"],
  ...[...series("fa", 8), ...series("ft", 12), ...series("fs", 12)],
];

/** Floats live in integer registers. */
export const ILP32: Convention = {
  wordBytes: 4,
  allocatable: range(Register.A0, Register.Scratch),
  calleeSaved: range(Register.S0, Register.Scratch),
  stackPointer: Register.Sp,
  linkRegister: Register.ReturnAddress,
  integerArguments: range(Register.A0, ARGUMENT_COUNT),
  floatArguments: [],
  integerResult: Register.A0,
  floatResult: Register.A0,
};

export const LP64D: Convention = {
  ...ILP32,
  wordBytes: 8,
  allocatable: [...ILP32.allocatable, ...floatRegisters(FLOAT_COUNT)],
  calleeSaved: [...ILP32.calleeSaved, ...floatRegisters(FLOAT_COUNT).slice(FIRST_SAVED_FLOAT)],
  floatArguments: floatRegisters(ARGUMENT_COUNT),
  floatResult: FIRST_FLOAT,
  moveBits: MOVE_BITS,
  widensStackArguments: true,
};
