/** The x86 registers, numbered in the order the allocator should prefer them, and their names. */

import { FIRST_FLOAT } from "../../../asm-core/machine-format";

export enum Register {
  Ax,
  Dx,
  Cx,
  Si,
  Di,
  R8,
  R9,
  R10,
  R11,
  Bx,
  Bp,
  R12,
  R13,
  R14,
  R15,
  Sp,
}

export const REGISTER_COUNT = 16;

/** By size in bytes. */
const INTEGER_NAMES: Record<number, string> = {
  1: "al dl cl sil dil r8b r9b r10b r11b bl bpl r12b r13b r14b r15b spl",
  4: "eax edx ecx esi edi r8d r9d r10d r11d ebx ebp r12d r13d r14d r15d esp",
  8: "rax rdx rcx rsi rdi r8 r9 r10 r11 rbx rbp r12 r13 r14 r15 rsp",
};

const cachedNames: Record<string, string[] | undefined> = {};

export function namesOf(integerBytes: number, floatPrefix: "xmm" | "ymm"): readonly string[] {
  const key = floatPrefix + integerBytes;
  if (cachedNames[key] === undefined) {
    const names = INTEGER_NAMES[integerBytes].split(" ").map((name) => `%${name}`);
    while (names.length < FIRST_FLOAT) names.push("");
    for (let index = 0; index < REGISTER_COUNT; index++) names.push(`%${floatPrefix}${index}`);
    cachedNames[key] = names;
  }
  return cachedNames[key];
}
