/**
 * The scalar AArch64 instructions.
 *
 * Placeholders: `{address}` is described in `Mode`; `{mode}` shifts or extends the operand before it by the row's
 * `Detail` and `Immediate`; `{condition}` is the `Detail`, which for `{zero}` picks between a branch on zero and on
 * nonzero, and `not-` before either negates it.
 * Views: `w`, `x`, `s`, `d` and `q` are the architecture's prefixes, `data` is the one that a load needs, `v` is a
 * vector with no arrangement and `b` one of bytes.
 */

import { Trait } from "../../../asm-core/machine-format";
import { CodeTrait, OpcodeTable } from "../../codegen/opcodes";
import type { BranchForms } from "../../codegen/relax";
import type { Timing } from "../../codegen/timing";
import { A53 } from "./cortex-a53";

export enum ArmTrait {
  /** Encoded with operand 0 standing for operand 1 as well. */
  InPlace = 1 << 23,
  /** Has an `{address}`. */
  Access = 1 << 24,
}

/** Each is next to its negation. */
export enum Condition {
  Equal,
  NotEqual,
  HigherSame,
  Lower,
  Minus,
  Plus,
  Higher,
  LowerSame,
  GreaterEqual,
  Less,
  Greater,
  LessEqual,
}

export const CONDITION_NAMES = ["eq", "ne", "hs", "lo", "mi", "pl", "hi", "ls", "ge", "lt", "gt", "le"];

/**
 * In `Detail`: what is done to the last register operand, by `Immediate` bits. An address is a base plus such an index,
 * or plus `Offset`, or plus the low bits of `Symbol` + `Offset`.
 */
export enum Mode {
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  SignExtend,
  ZeroExtend,
  /** Addresses only: `Offset` is added to the base register, before or after the access. */
  PreIndex,
  PostIndex,
}

export const MODE_NAMES = ["lsl", "asr", "lsr", "sxtw", "uxtw"];

export const OPCODES = new OpcodeTable();

export function define(template: string, roles: string, timing?: Timing, traits = 0): number {
  return OPCODES.define(template, roles, traits, timing);
}

/** Operand 0 = operand 1 `name` operand 2. */
export function binary(name: string, timing: Timing): number {
  return define(`${name} {0}, {1}, {2}`, "duu", timing);
}

export function unary(name: string, timing: Timing): number {
  return define(`${name} {0}, {1}`, "du", timing);
}

/** The opcodes of one operation, by what its last input is. */
export interface Forms {
  readonly register: number;
  readonly shifted: number;
  readonly immediate: number;
}

function forms(name: string): Forms {
  return {
    register: binary(name, A53.simple),
    shifted: define(`${name} {0}, {1}, {2}{mode}`, "duu", A53.shift),
    immediate: define(`${name} {0}, {1}, {immediate}`, "du", A53.simple),
  };
}

function comparisonForms(name: string): Forms {
  return {
    register: define(`${name} {1}, {2}`, "-uu", A53.compare),
    shifted: define(`${name} {1}, {2}{mode}`, "-uu", A53.compare),
    immediate: define(`${name} {1}, {immediate}`, "-u", A53.compare),
  };
}

function shift(name: string): { register: number; immediate: number } {
  return { register: binary(name, A53.shift), immediate: define(`${name} {0}, {1}, {immediate}`, "du", A53.shift) };
}

/** Operand 0 = operand 3 plus or minus operand 1 × operand 2. A zero register there makes it a plain product. */
export interface ProductForms {
  readonly plain: number;
  readonly add: number;
  readonly subtract: number;
}

function products(plain: string, add: string, subtract: string, view: string): ProductForms {
  const operands = `{0}, {1${view}}, {2${view}}`;
  return {
    plain: define(`${plain} ${operands}`, "duu", A53.multiply),
    add: define(`${add} ${operands}, {3}`, "duuu", A53.multiply),
    subtract: define(`${subtract} ${operands}, {3}`, "duuu", A53.multiply),
  };
}

export const BRANCH_FORMS: BranchForms[] = [];

/** Out of its reach, the opposite branch skips a jump. */
function branch(test: string, reach: number): number {
  const near = define(`${test} {label}`, "-u", undefined, Trait.Terminator);
  BRANCH_FORMS.push({ near, reach, far: define(`${test.replace("{", "{not-")} 1f\nb {label}\n1:`, "-u") });
  return near;
}

export const MOVE = unary("mov", A53.simple);
/** Of any `Immediate`, until `legalize`. */
export const MOVE_IMMEDIATE = define("mov {0}, {immediate}", "d", A53.simple, Trait.Constant);
export const MOVE_UPPER_BITS = define("movk {0}, {immediate}, lsl 16", "m", A53.simple);
export const PAGE_OF = define("adrp {0}, {place}", "d", A53.simple, Trait.Constant);
export const ADDRESS_OF = define("adrp {0}, {place}\nadd {0}, {0}, :lo12:{place}", "d", A53.shift, Trait.Constant);
/** Becomes an addition of `Offset` to the stack pointer. */
export const FRAME_ADDRESS = define("", "d", A53.simple, Trait.Constant);

export const LOAD = define("ldr {0:data}, {address}", "d-uu", A53.load, ArmTrait.Access);
export const LOAD_VECTOR = define("ldr {0:q}, {address}", "d-uu", A53.vectorLoad, ArmTrait.Access);
export const LOAD_SIGNED = define("ldrsw {0:x}, {address}", "d-uu", A53.load, ArmTrait.Access);
export const LOAD_ARGUMENT = define(
  "ldr {0:data}, {address}",
  "d-u",
  A53.loadConstant,
  Trait.Constant | ArmTrait.Access,
);
export const STORE = define("str {1:data}, {address}", "-uuu", A53.store, ArmTrait.Access);
export const LOAD_PAIR = define("ldp {0:data}, {1:data}, {address}", "ddu", A53.load, ArmTrait.Access);
export const STORE_PAIR = define("stp {0:data}, {1:data}, {address}", "uuu", A53.store, ArmTrait.Access);

export const ADD = forms("add");
export const SUBTRACT = forms("sub");
export const ADD_EXTENDED = define("add {0}, {1}, {2:w}{mode}", "duu", A53.shift);
export const AND = forms("and");
export const OR = forms("orr");
export const XOR = forms("eor");
export const AND_NOT = forms("bic");
export const NOT = unary("mvn", A53.simple);
/** From `Op.Shl`. */
export const SHIFTS = [shift("lsl"), shift("asr"), shift("lsr")];
export const SIGN_EXTEND = define("sxtw {0}, {1:w}", "du", A53.shift);
export const MULTIPLY = products("mul", "madd", "msub", "");
export const MULTIPLY_SIGNED = products("smull", "smaddl", "smsubl", ":w");
export const MULTIPLY_UNSIGNED = products("umull", "umaddl", "umsubl", ":w");
export const DIVIDE = binary("sdiv", A53.divide);

export const COMPARE = comparisonForms("cmp");
export const COMPARE_NEGATIVE = define("cmn {1}, {immediate}", "-u", A53.compare);
export const TEST = comparisonForms("tst");
/** These compare if the condition holds, and else set the flags to `Offset`. */
export const COMPARE_IF = define("ccmp {1}, {2}, {offset}, {condition}", "-uu", A53.compareIf);
export const COMPARE_IMMEDIATE_IF = define("ccmp {1}, {immediate}, {offset}, {condition}", "-u", A53.compareIf);
export const SET = define("cset {0}, {condition}", "d", A53.choose);
/** Operand 1 if the condition holds, else operand 2: as it is, plus one, or negated. */
export const CHOOSE = define("csel {0}, {1}, {2}, {condition}", "duu", A53.choose);
export const CHOOSE_INCREMENT = define("csinc {0}, {1}, {2}, {condition}", "duu", A53.choose);
export const CHOOSE_NEGATION = define("csneg {0}, {1}, {2}, {condition}", "duu", A53.choose);

/** Also between an integer and a float register. */
export const FLOAT_MOVE = unary("fmov", A53.floatSimple);
/** Becomes the cheapest way to get the bits in `Immediate` into a float, or into each lane of a vector. */
export const FLOAT_CONSTANT = define("", "d", A53.float, Trait.Constant);
export const FLOAT_IMMEDIATE = define("fmov {0}, {float}", "d");
export const FLOAT_ZERO = define("movi {0:v}.2d, 0", "d");
/** From `Op.FAdd`. */
export const FLOAT_ARITHMETIC = [
  binary("fadd", A53.float),
  binary("fsub", A53.float),
  binary("fmul", A53.float),
  binary("fdiv", A53.floatDivide),
];
export const FLOAT_NEGATE = unary("fneg", A53.floatSimple);
export const FLOAT_COMPARE = define("fcmp {1}, {2}", "-uu", A53.floatCompare);
export const FLOAT_COMPARE_ZERO = define("fcmp {1}, #0.0", "-u", A53.floatCompare);
export const FLOAT_CHOOSE = define("fcsel {0}, {1}, {2}, {condition}", "duu", A53.floatChoose);
export const FROM_INTEGER = unary("scvtf", A53.float);
export const TO_INTEGER = unary("fcvtzs", A53.float);
export const TO_DOUBLE = define("fcvt {0:d}, {1:s}", "du", A53.float);

export const JUMP = define("b {label}", "");
export const BRANCH = branch("b.{condition}", 1 << 20);
export const BRANCH_ZERO = branch("cb{zero} {1},", 1 << 20);
export const BRANCH_BIT = branch("tb{zero} {1}, {immediate},", 1 << 15);
/** Follows a comparison of operand 1 with the length of the table. */
export const SWITCH = define(
  "b.hs 1f\nadrp x16, {symbol}\nadd x16, x16, :lo12:{symbol}\nldrsw x17, [x16, {1:w}, uxtw 2]\n" +
    "add x16, x16, x17\nbr x16\n1: b {label}",
  "-u",
  undefined,
  Trait.Terminator | CodeTrait.Switch,
);
export const CALL = define("bl {symbol}", "", undefined, Trait.Call);
export const CALL_INDIRECT = define("blr {1:x}", "-u", undefined, Trait.Call);
export const RETURN = define("ret", "");

// With no timing, nothing is moved across these.
export const LOAD_ACQUIRE = define("ldar {0}, [{2:x}]", "d-u");
export const STORE_RELEASE = define("stlr {1}, [{2:x}]", "-uu");
export const FETCH_ADD = define(
  "1: ldaxr {0}, [{2:x}]\nadd w16, {0}, {1}\nstlxr w17, w16, [{2:x}]\ncbnz w17, 1b",
  "euu",
);
export const YIELD = define("yield", "");
