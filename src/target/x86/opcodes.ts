/**
 * The x86 instructions, in AT&T syntax. Until `legalize`, integer arithmetic has three addresses like the rest:
 * operand 0 = operand 1 op (operand 2, an immediate or memory).
 *
 * Placeholders: `{z}` is the size suffix; `{s}` is `ss`, `sd` or `ps`; `{$}` (the immediate), `{address}` and
 * `{condition}` come from the row.
 * Views: `b`, `l` and `q` for 1, 4 and 8 bytes, `p` for a pointer's size, `x` and `y` for xmm and ymm.
 */

import { Trait } from "../../../asm-core/machine-format";
import { CodeTrait, OpcodeTable } from "../../codegen/opcodes";

export enum X86Trait {
  /** Encoded with operand 0 standing for operand 1 as well. */
  TwoAddress = 1 << 23,
  /** Exists to set the flags, which the next instruction with `ReadsFlags` needs. */
  Compares = 1 << 24,
  ReadsFlags = 1 << 25,
  /** Sets the zero and sign flags from operand 0. */
  FlagsResult = 1 << 26,
}

/** Each is next to its negation. The float ones come after an unordered comparison, and need two jumps. */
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
  Sign,
  NoSign,
  FloatEqual,
  FloatNotEqual,
}

export const CONDITION_NAMES = ["e", "ne", "l", "ge", "le", "g", "b", "ae", "be", "a", "s", "ns"];

export const OPCODES = new OpcodeTable();

export function define(template: string, roles: string, traits = 0): number {
  return OPCODES.define(template, roles, traits);
}

/** The opcodes of one operation, by what its last input is. */
export interface Forms {
  readonly register: number;
  readonly memory: number;
}

export interface IntegerForms extends Forms {
  readonly immediate: number;
}

/** These also change memory in place. */
export interface ArithmeticForms extends IntegerForms {
  readonly intoMemory: number;
  readonly immediateIntoMemory: number;
}

export const IN_PLACE = Trait.Tied | X86Trait.TwoAddress;

function arithmetic(name: string, commutes: boolean): ArithmeticForms {
  const traits = IN_PLACE | X86Trait.FlagsResult;
  return {
    register: define(`${name}{z} {2}, {0}`, commutes ? "dff" : "eff", traits | (commutes ? Trait.Commutative : 0)),
    memory: define(`${name}{z} {address}, {0}`, "efuu", traits),
    immediate: define(`${name}{z} {$}, {0}`, "df", traits),
    intoMemory: define(`${name}{z} {1}, {address}`, "-uuu"),
    immediateIntoMemory: define(`${name}{z} {$}, {address}`, "--uu"),
  };
}

function shift(name: string): { immediate: number; register: number; byCl: number } {
  return {
    immediate: define(`${name}{z} {$}, {0}`, "df", IN_PLACE),
    register: define(`${name}x{z} {2}, {1}, {0}`, "dfu"),
    byCl: define(`${name}{z} %cl, {0}`, "efu", IN_PLACE),
  };
}

export const MOVE = define("mov{z} {1}, {0}", "df", Trait.Tied);
export const MOVE_IMMEDIATE = define("mov{z} {$}, {0}", "d", Trait.Constant);
export const ZERO = define("xorl {0:l}, {0:l}", "d");
export const LOAD = define("mov{z} {address}, {0}", "d-uu");
export const LOAD_CONSTANT = define("mov{z} {address}, {0}", "d-u", Trait.Constant);
export const STORE = define("mov{z} {1}, {address}", "-uuu");
export const STORE_IMMEDIATE = define("mov{z} {$}, {address}", "--uu");
export const LEA = define("lea{z} {address}, {0}", "d-uu");
export const LEA_CONSTANT = define("lea{z} {address}, {0}", "d-u", Trait.Constant);
export const SIGN_EXTEND: Forms = {
  register: define("movslq {2:l}, {0}", "d-f"),
  memory: define("movslq {address}, {0}", "d-uu"),
};

export const ADD = arithmetic("add", true);
export const SUBTRACT = arithmetic("sub", false);
export const AND = arithmetic("and", true);
export const OR = arithmetic("or", true);
export const XOR = arithmetic("xor", true);
export const MULTIPLY: IntegerForms = {
  register: define("imul{z} {2}, {0}", "dff", IN_PLACE | Trait.Commutative),
  memory: define("imul{z} {address}, {0}", "efuu", IN_PLACE),
  immediate: define("imul{z} {$}, {1}, {0}", "df"),
};
export const MULTIPLY_MEMORY_IMMEDIATE = define("imul{z} {$}, {address}, {0}", "d-uu");
export const NEGATE = define("neg{z} {0}", "df", IN_PLACE | X86Trait.FlagsResult);
export const SHIFT_LEFT = shift("shl");
export const SHIFT_RIGHT = shift("sar");
export const SHIFT_RIGHT_UNSIGNED = shift("shr");
export const EXTEND_DIVIDEND = define("{extend}", "du");
/** Operands 0 and 1 are ax and dx. */
export const DIVIDE = define("idiv{z} {2}", "mmf");

export const COMPARE: IntegerForms = {
  register: define("cmp{z} {2}, {1}", "-ff", X86Trait.Compares),
  memory: define("cmp{z} {address}, {1}", "-uuu", X86Trait.Compares),
  immediate: define("cmp{z} {$}, {1}", "-f", X86Trait.Compares),
};
export const COMPARE_MEMORY_IMMEDIATE = define("cmp{z} {$}, {address}", "--uu", X86Trait.Compares);
export const TEST = define("test{z} {2}, {1}", "-fu", X86Trait.Compares);
export const TEST_IMMEDIATE = define("test{z} {$}, {1}", "-f", X86Trait.Compares);
/** Stands for a comparison that an earlier instruction has made needless. It prints as nothing. */
export const FLAGS_ARE_SET = define("", "", X86Trait.Compares);
export const SET = define("set{condition} {0:b}\nmovzbl {0:b}, {0:l}", "d", X86Trait.ReadsFlags);
/** Operand 2 if the condition holds, else operand 1. Exchanging them negates it. */
export const MOVE_IF = define("cmov{condition} {2}, {0}", "dff", IN_PLACE | Trait.Commutative | X86Trait.ReadsFlags);

export const JUMP = define("jmp {label}", "");
export const BRANCH = define("j{condition} {label}", "", Trait.Terminator | X86Trait.ReadsFlags);
export const BRANCH_FLOAT_EQUAL = define("jp 1f\nje {label}\n1:", "");
export const BRANCH_FLOAT_NOT_EQUAL = define("jp {label}\njne {label}", "");
/** Operands 0 and 1 are scratch registers. */
export const SWITCH = define(
  "cmpl {$}, {2:l}\njae {label}\nleaq {symbol}(%rip), {0}\nmovslq ({0},{2},4), {1}\naddq {0}, {1}\njmp *{1}",
  "eeu",
  Trait.Terminator | CodeTrait.Switch,
);
export const CALL = define("call {symbol}", "", Trait.Call);
export const CALL_INDIRECT = define("call *{1:p}", "-u", Trait.Call);
export const RETURN = define("ret", "");
export const PUSH = define("push{z} {1}", "-u");
export const POP = define("pop{z} {0}", "d");

export const EXCHANGE = define("xchgl {0}, {address}", "m-uu");
export const EXCHANGE_ADD = define("lock xaddl {0}, {address}", "m-uu");
export const PAUSE = define("pause", "");
