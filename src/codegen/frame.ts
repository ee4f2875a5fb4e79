/**
 * The stack frame. From the stack pointer up: outgoing arguments, spill slots, local variables (small ones first, so
 * that most offsets are short), saved registers, the return address if calls push it, and incoming arguments.
 */

import { FIRST_FLOAT } from "../../asm-core/machine-format";
import type { Func } from "../ir/func";
import { NONE, type Value } from "../ir/ids";
import { Table } from "../ir/memory";
import { Op } from "../ir/opcodes";
import { isVector, Type, WORD_BYTES } from "../ir/types";
import type { Allocation } from "../wasm/allocator";
import { Area } from "./code";
import type { Machine } from "./machine";
import { FLOAT_BYTES, hasRegister } from "./registers";
import type { Selector } from "./selector";

const STACK_ALIGNMENT = 16;
/** Offsets have 32 bits, and some reach past the frame: to its arguments, or just outside an array. */
const LARGEST_FRAME = 2 ** 31 - 2 ** 24;

function aligned(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}

/** Where each `Slot` lies in `Area.Locals`. */
export class Locals {
  readonly bytes: number = 0;
  private readonly offsets = new Table<Value>(0);

  constructor(
    private readonly func: Func,
    private readonly machine: Machine,
  ) {
    const slots: Value[] = [];
    for (let value = func.first(func.entry); value !== NONE; value = func.next(value)) {
      if (func.op(value) === Op.Slot && func.isUsed(value)) slots.push(value);
    }
    for (const slot of slots.sort((first, second) => this.sizeOf(first) - this.sizeOf(second))) {
      const size = this.sizeOf(slot);
      const offset = aligned(this.bytes, size >= STACK_ALIGNMENT ? STACK_ALIGNMENT : this.elementBytes(slot));
      this.offsets.set(slot, offset);
      this.bytes = offset + size;
    }
  }

  offsetOf(slot: Value): number {
    return this.offsets.get(slot);
  }

  sizeOf(slot: Value): number {
    return this.func.imm(slot) * this.elementBytes(slot);
  }

  private elementBytes(slot: Value): number {
    const type: Type = this.func.aux(slot);
    if (isVector(type)) return this.machine.vectorBytes;
    return type === Type.Ptr || type === Type.I64 ? this.machine.convention.wordBytes : WORD_BYTES;
  }
}

export interface SavedRegister {
  readonly register: number;
  /** How far below the incoming arguments it is kept. */
  readonly depth: number;
}

export class Frame {
  /** By increasing depth: the link register, the integer registers, the float registers. */
  readonly saved: SavedRegister[] = [];
  /** How far below the incoming arguments the stack pointer is on entry, after the saves, and inside the frame. */
  readonly entryDepth: number;
  readonly savedDepth: number;
  readonly depth: number;
  readonly spillOffset: number;
  private readonly localsOffset: number;

  constructor({ machine, calls, locals }: Selector, allocation: Allocation) {
    const { calleeSaved, linkRegister, pushesDeepestSave, wordBytes } = machine.convention;
    const written = { integers: allocation.writtenIntegers, floats: allocation.writtenFloats };
    const registers = calleeSaved.filter((register) => hasRegister(written, register));
    if (linkRegister !== undefined && calls.count > 0) registers.unshift(linkRegister);
    this.entryDepth = linkRegister === undefined ? wordBytes : 0;
    let depth = this.entryDepth + (pushesDeepestSave && registers.length % 2 === 1 ? wordBytes : 0);
    for (const register of registers) {
      depth = register < FIRST_FLOAT ? depth + wordBytes : aligned(depth + FLOAT_BYTES, FLOAT_BYTES);
      this.saved.push({ register, depth });
    }
    this.savedDepth = depth;
    this.spillOffset = aligned(calls.outgoingBytes, STACK_ALIGNMENT);
    this.localsOffset = aligned(this.spillOffset + allocation.spillBytes, locals.bytes > 0 ? STACK_ALIGNMENT : 1);
    const bodyBytes = this.localsOffset + locals.bytes;
    const staysAligned = bodyBytes > 0 || calls.count > 0 || linkRegister !== undefined;
    this.depth = staysAligned ? aligned(depth + bodyBytes, STACK_ALIGNMENT) : depth;
    if (this.depth > LARGEST_FRAME) throw new Error("the stack frame would take 2 GiB or more");
  }

  /** From the stack pointer inside the frame. */
  offsetOf(area: Area): number {
    if (area === Area.Outgoing) return 0;
    return area === Area.Locals ? this.localsOffset : this.depth;
  }
}
