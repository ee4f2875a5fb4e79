/** The AArch64 registers and their names. Each has its architectural number, but for `Zero`. */

import { FIRST_FLOAT } from "../../../asm-core/machine-format";

export enum Register {
  /** Never allocated. It holds a value only inside the expansion of one row, and so may x17, which has no number. */
  Scratch = 16,
  Zero = 17,
  Link = 30,
  Sp = 31,
}

export const REGISTER_COUNT = 32;

/** `first` to `last`, inclusive. */
export function registerRange(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

const cachedNames: Record<string, string[] | undefined> = {};

/** A vector's `arrangement` follows its number. */
export function namesOf(integerPrefix: "w" | "x", floatPrefix: string, arrangement = ""): readonly string[] {
  const key = integerPrefix + floatPrefix + arrangement;
  if (cachedNames[key] === undefined) {
    const names: string[] = [];
    for (let index = 0; index < FIRST_FLOAT; index++) names.push(integerPrefix + index);
    for (let index = 0; index < REGISTER_COUNT; index++) names.push(floatPrefix + index + arrangement);
    names[Register.Zero] = `${integerPrefix}zr`;
    names[Register.Sp] = "sp";
    cachedNames[key] = names;
  }
  return cachedNames[key];
}
