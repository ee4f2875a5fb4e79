/**
 * The RISC-V instructions, for both word sizes.
 *
 * Placeholders: `{w}` is the suffix that makes RV64 work on an i32; `{load}`, `{store}`, `{move}` and `{moveBits}` are
 * the mnemonics for the type; `{condition}` and `{negated}` come from `Detail`.
 */

import { Trait } from "../../../asm-core/machine-format";
import { CodeTrait, OpcodeTable } from "../../codegen/opcodes";
import type { BranchForms, BranchLimits } from "../../codegen/relax";
import type { Timing } from "../../codegen/timing";
import { U74 } from "./sifive-u74";

export enum RiscvTrait {
  /** Adds `Offset` to operand 2, and can encode only 12 bits of it. */
  Displaced = 1 << 23,
}

/** Each is next to its negation. */
export enum Condition {
  Equal,
  NotEqual,
  Less,
  GreaterEqual,
  LessEqual,
  Greater,
  Below,
  AboveEqual,
  BelowEqual,
  Above,
}

export const CONDITION_NAMES = ["eq", "ne", "lt", "ge", "le", "gt", "ltu", "geu", "leu", "gtu"];

export const OPCODES = new OpcodeTable();

function define(template: string, roles: string, traits = 0, timing?: Timing): number {
  return OPCODES.define(template, roles, traits, timing);
}

function unary(name: string, timing = U74.simple): number {
  return define(`${name} {0}, {1}`, "du", 0, timing);
}

function binary(name: string, timing = U74.simple): number {
  return define(`${name} {0}, {1}, {2}`, "duu", 0, timing);
}

/** The opcodes of one operation, by what its last input is. */
export interface Forms {
  readonly register: number;
  readonly immediate: number;
}

function forms(name: string, immediateName: string): Forms {
  return { register: binary(name), immediate: define(`${immediateName} {0}, {1}, {immediate}`, "du", 0, U74.simple) };
}

export const MOVE = unary("{move}");
export const MOVE_BITS = unary("{moveBits}", U74.floatSimple);
export const LOAD_IMMEDIATE = define("li {0}, {immediate}", "d", Trait.Constant, U74.simple);
export const FLOAT_ZERO = define("fmv.w.x {0}, zero", "d", Trait.Constant, U74.floatSimple);
export const FLOAT_IMMEDIATE = define("li t6, {immediate}\nfmv.w.x {0}, t6", "d", Trait.Constant, U74.floatSimple);
/** Relative to the program counter, as are the accesses by symbol: all suit PIE and the medany code model. */
export const ADDRESS_OF_SYMBOL = define("lla {0}, {place}", "d", Trait.Constant, U74.pair);
export const ADDRESS_IN_FRAME = define(
  "addi {0}, {2}, {offset}",
  "d-u",
  Trait.Constant | RiscvTrait.Displaced,
  U74.simple,
);

export const LOAD = define("{load} {0}, {offset}({2})", "d-u", RiscvTrait.Displaced, U74.load);
export const LOAD_ARGUMENT = define(
  "{load} {0}, {offset}({2})",
  "d-u",
  Trait.Constant | RiscvTrait.Displaced,
  U74.loadConstant,
);
export const STORE = define("{store} {1}, {offset}({2})", "-uu", RiscvTrait.Displaced, U74.store);
export const LOAD_SYMBOL = define("{load} {0}, {place}", "d", 0, U74.load);
export const LOAD_FLOAT_SYMBOL = define("{load} {0}, {place}, t6", "d", 0, U74.load);
export const STORE_SYMBOL = define("{store} {1}, {place}, t6", "-u", 0, U74.store);

export const ADD = forms("add{w}", "addi{w}");
export const AND = forms("and", "andi");
export const OR = forms("or", "ori");
export const XOR = forms("xor", "xori");
export const SHIFT_LEFT = forms("sll{w}", "slli{w}");
export const SHIFT_RIGHT = forms("sra{w}", "srai{w}");
export const SHIFT_RIGHT_UNSIGNED = forms("srl{w}", "srli{w}");
export const SET_LESS = forms("slt", "slti");
export const SET_BELOW = forms("sltu", "sltiu");
export const SUBTRACT = binary("sub{w}");
export const MULTIPLY = binary("mul{w}", U74.multiply);
export const MULTIPLY_HIGH = binary("mulh", U74.multiply);
export const DIVIDE = binary("div{w}", U74.divide);
export const REMAINDER = binary("rem{w}", U74.divide);
export const SIGN_EXTEND = unary("sext.w");
export const SET_ZERO = unary("seqz");
export const SET_NOT_ZERO = unary("snez");
/**
 * Operand 0 becomes operand 3 if the condition holds between operands 1 and 2. The U74 runs a branch over one integer
 * instruction as a predicate, so it cannot be mispredicted.
 */
export const MOVE_IF = define("b{negated} {1}, {2}, 1f\n{move} {0}, {3}\n1:", "muuu", 0, U74.pair);

export const FLOAT_ADD = binary("fadd.s", U74.float);
export const FLOAT_SUBTRACT = binary("fsub.s", U74.float);
export const FLOAT_MULTIPLY = binary("fmul.s", U74.float);
export const FLOAT_DIVIDE = binary("fdiv.s", U74.floatDivide);
export const FLOAT_NEGATE = unary("fneg.s", U74.floatSimple);
export const FLOAT_EQUAL = binary("feq.s", U74.floatToInteger);
export const FLOAT_LESS = binary("flt.s", U74.floatToInteger);
export const FLOAT_LESS_EQUAL = binary("fle.s", U74.floatToInteger);
export const INT_TO_FLOAT = unary("fcvt.s.w", U74.floatSimple);
export const FLOAT_TO_INT = define("fcvt.w.s {0}, {1}, rtz", "du", 0, U74.floatToInteger);
export const FLOAT_TO_DOUBLE = unary("fcvt.d.s", U74.floatSimple);

export const ATOMIC_LOAD = define("fence rw, rw\nlw {0}, 0({2})\nfence r, rw", "d-u");
export const ATOMIC_STORE = define("amoswap.w.aqrl zero, {1}, ({2})", "-uu");
export const ATOMIC_ADD = define("amoadd.w.aqrl {0}, {1}, ({2})", "duu");
/** The encoding of `pause`, which the assembler knows by name only outside RV64GC. Every core accepts it. */
export const PAUSE = define(".insn i MISC_MEM, 0, zero, zero, 0x010", "");

/** How far `j` reaches. So does a conditional branch, which the assembler lengthens beyond 4 KB. */
const JUMP_REACH = 1 << 20;
const FAR_JUMP = "jump {label}, t6";
const branchForms: BranchForms[] = [];

function branch(near: string, far: string, roles: string, traits = 0): number {
  const pair = { near: define(near, roles, traits), reach: JUMP_REACH, far: define(far, roles, traits) };
  branchForms.push(pair);
  return pair.near;
}

const THROUGH_TABLE = "lla t6, {symbol}\nslli {0}, {1}, 2\nadd {0}, {0}, t6\nlw {0}, 0({0})\nadd {0}, {0}, t6\njr {0}";

export const JUMP = branch("j {label}", FAR_JUMP, "");
export const BRANCH = branch(
  "b{condition} {1}, {2}, {label}",
  `b{negated} {1}, {2}, 1f\n${FAR_JUMP}\n1:`,
  "-uu",
  Trait.Terminator,
);
/** Operand 0 is a scratch register, 1 the case's number and 2 the number of cases. */
export const SWITCH = branch(
  `bgeu {1}, {2}, {label}\n${THROUGH_TABLE}`,
  `bltu {1}, {2}, 1f\n${FAR_JUMP}\n1:\n${THROUGH_TABLE}`,
  "duu",
  Trait.Terminator | CodeTrait.Switch,
);
export const CALL = define("call {symbol}", "", Trait.Call);
export const CALL_INDIRECT = define("jalr {1}", "-u", Trait.Call);
export const RETURN = define("ret", "");

/** No line here stands for more than two instructions. */
export const BRANCH_LIMITS: BranchLimits = { lineBytes: 8, forms: branchForms };
