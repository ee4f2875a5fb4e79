/** The operand and result types that each opcode allows. */

import { EXTERNS } from "./externs";
import type { Func } from "./func";
import type { Value } from "./ids";
import { isIntComparison, Op } from "./opcodes";
import { TYPE_NAMES, Type } from "./types";

/** `T` stands for one of `over`, the same throughout. */
function forms(over: string, form: string): string[] {
  return over.split(" ").map((type) => form.replaceAll("T", type));
}

function allowedForms(op: Op): string[] {
  const storable = "i32 i64 ptr f32 vi32 vf32";
  if (isIntComparison(op)) return [...forms("i32 i64 ptr", "T T > i1"), "vi32 vi32 > vi32"];
  switch (op) {
    case Op.Slot:
      return [" > ptr"];
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.Div:
    case Op.Shl:
    case Op.Sar:
    case Op.Shr:
      return forms("i32 i64 vi32", "T T > T");
    case Op.Rem:
    case Op.MulHigh:
    case Op.Min:
    case Op.Max:
      return forms("i32 vi32", "T T > T");
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return forms("i1 i32 i64 vi32", "T T > T");
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.FDiv:
      return forms("f32 vf32", "T T > T");
    case Op.FNeg:
      return forms("f32 vf32", "T > T");
    case Op.FEq:
    case Op.FNe:
    case Op.FLt:
    case Op.FLe:
      return ["f32 f32 > i1", "vf32 vf32 > vi32"];
    case Op.ZeroExtend:
      return ["i1 > i32", "i32 > i64"];
    case Op.SignExtend:
      return ["i32 > i64"];
    case Op.Truncate:
      return ["i64 > i32"];
    case Op.IntToFloat:
      return ["i32 > f32", "vi32 > vf32"];
    case Op.FloatToInt:
      return ["f32 > i32", "vf32 > vi32"];
    case Op.FloatToDouble:
      return ["f32 > f64"];
    case Op.Bitcast:
      return ["i32 > f32", "f32 > i32", "vi32 > vf32", "vf32 > vi32"];
    case Op.Select:
      return [...forms("i1 i32 i64 ptr f32", "i1 T T > T"), ...forms("vi32 vf32", "vi32 T T > T")];
    case Op.Index:
      return forms("i32 i64", "ptr T > ptr");
    case Op.Load:
      return forms(storable, "ptr > T");
    case Op.Store:
      return forms(storable, "ptr T > void");
    case Op.Clear:
    case Op.AtomicStore:
      return ["ptr i32 > void"];
    case Op.Copy:
      return ["ptr ptr i32 > void"];
    case Op.Splat:
      return forms("i32 f32", "T > vT");
    case Op.LaneNumbers:
      return [" > vi32"];
    case Op.Extract:
      return forms("i32 f32", "vT > T");
    case Op.Insert:
      return forms("i32 f32", "vT T > vT");
    case Op.Reverse:
      return forms("vi32 vf32", "T > T");
    case Op.ReduceAdd:
    case Op.ReduceMin:
    case Op.ReduceMax:
      return ["vi32 > i32"];
    case Op.Any:
      return ["vi32 > i1"];
    case Op.MaskedLoad:
      return forms("vi32 vf32", "ptr vi32 > T");
    case Op.MaskedStore:
      return forms("vi32 vf32", "ptr T vi32 > void");
    case Op.Gather:
      return forms("vi32 vf32", "ptr vi32 vi32 > T");
    case Op.AtomicLoad:
      return ["ptr > i32"];
    case Op.AtomicAdd:
      return ["ptr i32 > i32"];
    case Op.Pause:
    case Op.Jump:
      return [" > void"];
    case Op.Branch:
      return ["i1 > void"];
    case Op.Switch:
      return ["i32 > void"];
    default:
      return [];
  }
}

/** A result type and up to three operand types, as the digits of one number. */
function encode(types: readonly Type[]): number {
  return types.reduce((code, type) => code * TYPE_NAMES.length + type, 1);
}

const allowedCodes: number[][] = [];

function codesOf(op: Op): number[] {
  allowedCodes[op] ??= allowedForms(op).map((form) =>
    encode((form.match(/\w+/g) ?? []).map((name) => TYPE_NAMES.indexOf(name))),
  );
  return allowedCodes[op];
}

export function isWellTyped(func: Func, value: Value): boolean {
  const codes = codesOf(func.op(value));
  if (codes.length === 0) return fitsSignature(func, value);
  let code = encode([]);
  for (let index = 0; index < func.operandCount(value); index++)
    code = code * TYPE_NAMES.length + func.type(func.operand(value, index));
  return codes.includes(code * TYPE_NAMES.length + func.type(value));
}

/** For the opcodes that take any number of operands. */
function fitsSignature(func: Func, value: Value): boolean {
  const type = func.type(value);
  const operands: Type[] = [];
  for (let index = 0; index < func.operandCount(value); index++) operands.push(func.type(func.operand(value, index)));
  switch (func.op(value)) {
    case Op.Phi:
      return type !== Type.Void && operands.every((operand) => operand === type);
    case Op.Return:
      return func.result === Type.Void ? operands.length === 0 : operands.length === 1 && operands[0] === func.result;
    case Op.Call: {
      const callee = func.callee(value);
      const matches = callee.params.every((param, index) => callee.type(param) === operands[index]);
      return type === callee.result && operands.length === callee.params.length && matches;
    }
    case Op.CallExtern: {
      const { result, params, variadic } = EXTERNS[func.imm(value)];
      const fits = (wanted: Type, index: number): boolean =>
        operands[index] === wanted || (wanted === Type.I64 && operands[index] === Type.I32);
      return type === result && (variadic || operands.length === params.length) && params.every(fits);
    }
    case Op.CallIndirect:
      return operands[0] === Type.Ptr;
    default:
      return false;
  }
}
