/**
 * The IR's text form, which `parser.ts` reads back. Values and blocks are numbered as they are printed, so the text
 * does not depend on what passes made and removed along the way.
 *
 *     global @table: i32 x 100 = {0: 7, 5: -1}
 *     func @first(%0: ptr) -> i32 {
 *     b0:
 *       %1 = index ptr %0, 2 #4
 *       %2 = load i32 %1
 *       return %2
 *     }
 *
 * `#` gives the immediate. Constants are `5` (i32), `5L` (i64), `1.5f`, `true`, `false`, `null`, `@global` and `&func`.
 */

import { EXTERNS } from "./externs";
import type { Func } from "./func";
import { type Block, NO_BLOCK, NONE, type Value } from "./ids";
import { ints } from "./memory";
import type { Global, Module } from "./module";
import { hasImmediate, isTerminator, Op, opName } from "./opcodes";
import { floatOfBits, TYPE_NAMES, Type } from "./types";

export function printModule(module: Module): string {
  const globals = module.globals.map((global) => `${printGlobal(global)}\n`).join("");
  return [globals, ...module.functions.map(printFunction)].filter((part) => part !== "").join("\n");
}

export function printFunction(func: Func): string {
  const printer = new FunctionPrinter(func);
  const params = func.params.map((param) => `${printer.operand(param)}: ${TYPE_NAMES[func.type(param)]}`);
  let text = `func @${func.name}(${params.join(", ")}) -> ${TYPE_NAMES[func.result]} {\n`;
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    text += `${printer.label(block)}:\n`;
    for (let value = func.first(block); value !== NONE; value = func.next(value)) {
      text += `  ${printer.instruction(value)}\n`;
    }
  }
  return `${text}}\n`;
}

function printGlobal(global: Global): string {
  if (global.text !== undefined) return `string @${global.name} = {${global.text.join(", ")}}`;
  const head = `${global.readOnly ? "const" : "global"} @${global.name}: ${TYPE_NAMES[global.element]} x ${global.words}`;
  const words = global.bits.map(
    (bits, at) => `${global.indices[at]}: ${global.element === Type.F32 ? printFloat(bits) : bits}`,
  );
  return words.length === 0 ? head : `${head} = {${words.join(", ")}}`;
}

function printFloat(bits: number): string {
  const value = floatOfBits(bits);
  if (Object.is(value, -0)) return "-0f";
  const short = Number(value.toPrecision(7));
  return `${Math.fround(short) === value ? short : Number(value.toPrecision(9))}f`;
}

/** Prints the parts of one function with consistent numbers. */
export class FunctionPrinter {
  private readonly valueNumbers: Int32Array;
  private readonly blockNumbers: Int32Array;

  constructor(private readonly func: Func) {
    this.valueNumbers = ints(func.valueLimit).fill(-1);
    this.blockNumbers = ints(func.blockLimit).fill(-1);
    let values = 0;
    let blocks = 0;
    for (const param of func.params) this.valueNumbers[param] = values++;
    for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
      this.blockNumbers[block] = blocks++;
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        if (func.type(value) !== Type.Void) this.valueNumbers[value] = values++;
      }
    }
  }

  label(block: Block): string {
    return `b${this.blockNumbers[block]}`;
  }

  operand(value: Value): string {
    const func = this.func;
    const imm = func.imm(value);
    switch (func.op(value)) {
      case Op.Int:
        if (func.type(value) === Type.I1) return imm === 0 ? "false" : "true";
        if (func.type(value) === Type.Ptr) return "null";
        return func.type(value) === Type.I64 ? `${imm}L` : `${imm}`;
      case Op.Float:
        return printFloat(imm);
      case Op.Global:
        return `@${func.module.global(imm).name}`;
      case Op.FuncAddress:
        return `&${func.module.func(imm).name}`;
      default:
        return `%${this.valueNumbers[value]}`;
    }
  }

  instruction(value: Value): string {
    const func = this.func;
    const op = func.op(value);
    const name = opName(op);
    const head =
      func.type(value) === Type.Void ? name : `${this.operand(value)} = ${name} ${TYPE_NAMES[func.type(value)]}`;
    const immediate = hasImmediate(op) && func.imm(value) !== 0 ? ` #${func.imm(value)}` : "";
    return `${head} ${this.arguments(value).join(", ")}`.trimEnd() + immediate;
  }

  private arguments(value: Value): string[] {
    const func = this.func;
    const op = func.op(value);
    const block = func.block(value);
    if (op === Op.Slot) return [`${TYPE_NAMES[func.aux(value)]} x ${func.imm(value)}`];
    const parts: string[] = [];
    if (op === Op.Call) parts.push(`@${func.callee(value).name}`);
    if (op === Op.CallExtern) parts.push(`@${EXTERNS[func.imm(value)].symbol}`);
    for (let index = 0; index < func.operandCount(value); index++) {
      const operand = this.operand(func.operand(value, index));
      parts.push(op === Op.Phi ? `[${this.label(func.predecessor(block, index))}: ${operand}]` : operand);
    }
    if (isTerminator(op)) {
      for (let index = 0; index < func.successorCount(block); index++) {
        parts.push(this.label(func.successor(block, index)));
      }
    }
    return parts;
  }
}
