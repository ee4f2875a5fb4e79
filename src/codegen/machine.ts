/** What a target gives the shared back end. docs/back-end.md walks through it. */

import type { Kind } from "../../asm-core/machine-format";
import type { Func } from "../ir/func";
import type { Value } from "../ir/ids";
import type { Type } from "../ir/types";
import type { Code } from "./code";
import type { Frame } from "./frame";
import type { OpcodeTable } from "./opcodes";
import type { BranchLimits } from "./relax";
import type { Selector } from "./selector";
import type { Symbols } from "./symbols";

/** Registers are numbered as in `machine-format.ts`, the ones to be preferred first. */
export interface Convention {
  /** The size of a pointer, of an integer register and of a stack argument (an f64 always takes 8). */
  readonly wordBytes: 4 | 8;
  readonly allocatable: readonly number[];
  readonly calleeSaved: readonly number[];
  readonly stackPointer: number;
  /** Where a call leaves the return address. If unset, it is pushed. */
  readonly linkRegister?: number;
  /** Whether saving the deepest register moves the stack pointer there, so that its place must be aligned. */
  readonly pushesDeepestSave?: boolean;
  readonly integerArguments: readonly number[];
  readonly floatArguments: readonly number[];
  readonly integerResult: number;
  readonly floatResult: number;
  /** Tells a variadic function how many float registers hold arguments. */
  readonly floatCountRegister?: number;
  /**
   * If set, a float that is variadic or finds no float register is passed like an integer. This opcode moves its bits
   * from operand 1 to operand 0, and takes the type of operand 0.
   */
  readonly moveBits?: number;
  /** Whether an integer argument on the stack must fill its whole word. */
  readonly widensStackArguments?: boolean;
}

/** The opcodes that the shared code emits. Those that move data follow the layout in `code.ts`. */
export interface BasicOpcodes {
  /** Operand 0 = operand 1, the whole register. */
  move(type: Type): number;
  load(type: Type): number;
  /** Like `load`, with `Trait.Constant`. */
  loadArgument(type: Type): number;
  store(type: Type): number;
  /** To the label numbered `Offset`. */
  readonly jump: number;
  /** Of `Symbol`. */
  readonly call: number;
  /** Replaces `call` for a symbol outside the program. */
  readonly callForeign?: number;
  /** Of the address in operand 1. */
  readonly callIndirect: number;
  readonly return: number;
}

export type Format = (code: Code, row: number, symbols: Symbols) => string;

export interface Syntax {
  /** The name of every register as it holds `type`, or as the template's `{0:view}` asks. */
  registerNames(type: Type, view: string | undefined): readonly string[];
  /** What a template's `{name}` means: fixed text for the type, or a function of the row. */
  placeholder(name: string, type: Type): string | Format;
  /** The spill slot at this offset from the stack pointer. Needed if any opcode has a foldable operand. */
  slot?(offset: number): string;
  /** Directives. */
  readonly functionAlignment: string;
  readonly loopAlignment: string;
  /** Replaces `loopAlignment` for a target that cares how long the loop is. */
  alignLoop?(instructionCount: number): string | undefined;
}

export interface Machine {
  readonly opcodes: OpcodeTable;
  readonly basic: BasicOpcodes;
  readonly convention: Convention;
  readonly syntax: Syntax;
  readonly vectorBytes: number;
  /** Set for an in-order processor, whose opcodes then have timings: how many instructions it starts in a cycle. */
  readonly issueWidth?: number;
  /** Whether `legalize` merges accesses to neighbouring memory, so that the scheduler should keep them together. */
  readonly pairsAccesses?: boolean;
  /** Needed unless the assembler makes every branch reach its label. */
  readonly branchLimits?: BranchLimits;

  kindOf(type: Type): Kind;

  /** Edits a function's instructions, but not its blocks, into a form that selects better. */
  prepare?(func: Func, optimize: boolean): void;

  /**
   * Emits the code of one IR instruction that is not a phi, call, jump or return.
   * A `Branch` ends in a terminator with a condition in `Detail` that flipping bit 0 negates; layout puts a label in
   * `Offset`. A `Switch` ends in one with `CodeTrait.Switch`; layout puts the default's label in `Offset` and in
   * `Symbol` a table of 32-bit distances from the table to each case.
   */
  select(selector: Selector, value: Value): void;

  /**
   * Sets a register to a constant or the address of a `Slot`; to that constant in each lane if `type` is a vector's.
   * To be cheap under pressure, this is one instruction with `Trait.Constant`.
   */
  materialize(selector: Selector, register: number, value: Value, type: Type): void;

  /**
   * Fetches the result of a call to foreign code, if a copy of the result register will not do. A float is
   * fetched even if it is not used.
   */
  takeForeignResult?(selector: Selector, register: number, type: Type): void;

  /**
   * Appends an allocated row to the order, or instructions that do the same where it cannot be encoded: an offset or
   * an immediate out of range, say. Everything but prologues, epilogues and labels comes through here.
   */
  legalize(code: Code, row: number, frame: Frame): void;

  /** These emit `Generic.StackDepth` after each change of the stack pointer. */
  prologue(code: Code, frame: Frame): void;
  epilogue(code: Code, frame: Frame): void;
}
