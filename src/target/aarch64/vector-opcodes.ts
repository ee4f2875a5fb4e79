/** The NEON instructions, on four 32-bit lanes unless their template says otherwise. */

import { Trait } from "../../../asm-core/machine-format";
import { Op } from "../../ir/opcodes";
import { A53 } from "./cortex-a53";
import { ArmTrait, binary, define, unary } from "./opcodes";

const IN_PLACE = Trait.Tied | ArmTrait.InPlace;

function bitwise(name: string): number {
  return define(`${name} {0:b}, {1:b}, {2:b}`, "duu", A53.vectorSimple);
}

function byConstant(name: string): number {
  return define(`${name} {0}, {1}, {immediate}`, "du", A53.vectorSimple);
}

export const VECTOR_MOVE = define("mov {0:b}, {1:b}", "du", A53.vectorSimple);
export const VECTOR_AND = bitwise("and");
export const VECTOR_AND_NOT = bitwise("bic");
export const VECTOR_NOT = define("mvn {0:b}, {1:b}", "du", A53.vectorSimple);
export const VECTOR_NEGATE = unary("neg", A53.vectorSimple);

/** The IR operations that are one instruction. `Lt` and the like are those here with their operands exchanged. */
export const VECTOR_BINARY: Partial<Record<Op, number>> = {
  [Op.Add]: binary("add", A53.vectorSimple),
  [Op.Sub]: binary("sub", A53.vectorSimple),
  [Op.Mul]: binary("mul", A53.vector),
  [Op.And]: VECTOR_AND,
  [Op.Or]: bitwise("orr"),
  [Op.Xor]: bitwise("eor"),
  [Op.Min]: binary("smin", A53.vectorSimple),
  [Op.Max]: binary("smax", A53.vectorSimple),
  [Op.FAdd]: binary("fadd", A53.vector),
  [Op.FSub]: binary("fsub", A53.vector),
  [Op.FMul]: binary("fmul", A53.vector),
  [Op.FDiv]: binary("fdiv", A53.floatDivide),
};

export const VECTOR_UNARY: Partial<Record<Op, number>> = {
  [Op.FNeg]: unary("fneg", A53.vectorSimple),
  [Op.IntToFloat]: unary("scvtf", A53.vector),
  [Op.FloatToInt]: unary("fcvtzs", A53.vector),
  [Op.Reverse]: define("rev64 {0}, {1}\next {0:b}, {0:b}, {0:b}, 8", "du", A53.vector),
};

function comparison(name: string, isSwapped = false): number {
  return define(`${name} {0}, ${isSwapped ? "{2}, {1}" : "{1}, {2}"}`, "duu", A53.vectorSimple);
}

/** From `Op.Eq`. `Ne` and `FNe` give the opposite of their result. */
export const VECTOR_COMPARISONS = [
  ...[comparison("cmeq"), comparison("cmeq")],
  ...[comparison("cmgt", true), comparison("cmge", true), comparison("cmgt"), comparison("cmge")],
  ...[comparison("cmhi", true), comparison("cmhs", true), comparison("cmhi"), comparison("cmhs")],
  ...[comparison("fcmeq"), comparison("fcmeq"), comparison("fcmgt", true), comparison("fcmge", true)],
];

/** From `Op.Shl`. By lanes, all shift left, and a negative count shifts right. */
export const SHIFTS_BY_CONSTANT = ["shl", "sshr", "ushr"].map(byConstant);
export const SHIFTS_BY_LANES = ["ushl", "sshl", "ushl"].map((name) => binary(name, A53.vectorSimple));

/** Operand 1 plus or minus operand 2 × operand 3. */
export const MULTIPLY_ADD = define("mla {0}, {2}, {3}", "euuu", A53.vector, IN_PLACE);
export const MULTIPLY_SUBTRACT = define("mls {0}, {2}, {3}", "euuu", A53.vector, IN_PLACE);
/** Operand 1 plus operand 2 shifted right. */
export const ADD_SHIFTED = define("ssra {0}, {2}, {immediate}", "euu", A53.vectorInteger, IN_PLACE);
export const ADD_SHIFTED_UNSIGNED = define("usra {0}, {2}, {immediate}", "euu", A53.vectorInteger, IN_PLACE);
export const MULTIPLY_BY_FLOAT = define("fmul {0}, {1}, {2:v}.s[0]", "duu", A53.vector);
/** The product shifted right by 31. It saturates only if both factors are the smallest int. */
export const MULTIPLY_DOUBLING = binary("sqdmulh", A53.vector);

// These come as pairs, for the lower and the upper two lanes, and give 64-bit lanes.
export const WIDE_PRODUCTS = [
  define("smull {0:v}.2d, {1:v}.2s, {2:v}.2s", "duu", A53.vector),
  define("smull2 {0:v}.2d, {1}, {2}", "duu", A53.vector),
];
export const WIDEN = [
  define("sxtl {0:v}.2d, {1:v}.2s", "du", A53.vectorSimple),
  define("sxtl2 {0:v}.2d, {1}", "du", A53.vectorSimple),
];
export const TO_DOUBLES = define("scvtf {0:v}.2d, {1:v}.2d", "du", A53.vector);
export const DIVIDE_DOUBLES = define("fdiv {0:v}.2d, {1:v}.2d, {2:v}.2d", "duu", A53.doubleDivide);
export const FROM_DOUBLES = define("fcvtzs {0:v}.2d, {1:v}.2d", "du", A53.vector);
export const LOW_WORDS = binary("uzp1", A53.vectorSimple);
export const HIGH_WORDS = binary("uzp2", A53.vectorSimple);

/** Operand 2 where operand 3 is set, else operand 1. `legalize` picks the form that overwrites the right one. */
export const BLEND = define("bit {0:b}, {2:b}, {3:b}", "duuu", A53.vectorSimple, IN_PLACE | Trait.Commutative);
export const BLEND_INTO_SET = define("bif {0:b}, {1:b}, {3:b}", "duuu", A53.vectorSimple);
export const BLEND_INTO_MASK = define("bsl {0:b}, {2:b}, {1:b}", "duuu", A53.vectorSimple);

export const SPLAT_INTEGER = unary("dup", A53.vectorInteger);
export const SPLAT_FLOAT = define("dup {0}, {1:v}.s[0]", "du", A53.vectorSimple);
/** A byte in `Immediate`, shifted by `Offset`; or the inverse of that. */
export const SPLAT_BYTE = define("movi {0}, {immediate}, lsl {offset}", "d");
export const SPLAT_INVERTED_BYTE = define("mvni {0}, {immediate}, lsl {offset}", "d");
export const LOAD_LANES = define(
  "adrp x16, {symbol}\nldr {0:q}, [x16, :lo12:{symbol}]",
  "d",
  A53.loadConstant,
  Trait.Constant,
);
export const EXTRACT = define("mov {0:s}, {1:v}.s[{immediate}]", "du", A53.vectorInteger);
export const INSERT_INTEGER = define("mov {0:v}.s[{immediate}], {2}", "euu", A53.vectorInteger, IN_PLACE);
export const INSERT_FLOAT = define("mov {0:v}.s[{immediate}], {2:v}.s[0]", "euu", A53.vectorSimple, IN_PLACE);
/** From `Op.ReduceAdd`. */
export const REDUCTIONS = ["addv", "sminv", "smaxv"].map((name) => define(`${name} {0:s}, {1}`, "du", A53.vector));
export const NARROW = define("xtn {0:v}.4h, {1}", "du", A53.vectorSimple);
