/** Sets of physical registers, and a target's registers as the allocator takes them. */

import { FIRST_FLOAT, Kind, RegisterField } from "../../asm-core/machine-format";
import { isFloat, isVector, type Type } from "../ir/types";
import type { Machine } from "./machine";

/** A float register is spilled and saved as a double. */
export const FLOAT_BYTES = 8;

export function kindOf(type: Type): Kind {
  if (isVector(type)) return Kind.Vector;
  return isFloat(type) ? Kind.Float : Kind.Integer;
}

/** The first `count` float registers. */
export function floatRegisters(count: number): number[] {
  return Array.from({ length: count }, (_, index) => FIRST_FLOAT + index);
}

/** One bit per register, in two words. */
export interface RegisterSet {
  integers: number;
  floats: number;
}

export function addRegister(set: RegisterSet, register: number): void {
  if (register < FIRST_FLOAT) set.integers |= 1 << register;
  else set.floats |= 1 << (register - FIRST_FLOAT);
}

export function hasRegister(set: RegisterSet, register: number): boolean {
  return ((register < FIRST_FLOAT ? set.integers >> register : set.floats >> (register - FIRST_FLOAT)) & 1) !== 0;
}

export function registerSet(registers: readonly number[]): RegisterSet {
  const set = { integers: 0, floats: 0 };
  for (const register of registers) addRegister(set, register);
  return set;
}

export function without(set: RegisterSet, removed: RegisterSet): RegisterSet {
  return { integers: set.integers & ~removed.integers, floats: set.floats & ~removed.floats };
}

/** A `RegisterField` record. */
export function describeRegisters({ convention, vectorBytes }: Machine): Int32Array {
  const allocatable = registerSet(convention.allocatable);
  const calleeSaved = registerSet(convention.calleeSaved);
  const record = new Int32Array(RegisterField.Count);
  record.set([allocatable.integers, allocatable.floats], RegisterField.Allocatable);
  record.set([calleeSaved.integers, calleeSaved.floats], RegisterField.CalleeSaved);
  record[RegisterField.SlotBytes + Kind.Integer] = convention.wordBytes;
  record[RegisterField.SlotBytes + Kind.Float] = FLOAT_BYTES;
  record[RegisterField.SlotBytes + Kind.Vector] = vectorBytes;
  return record;
}
