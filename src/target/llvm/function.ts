/**
 * One function as LLVM IR. Values and blocks have the numbers that `--emit-ssa` gives them.
 * No instruction carries `nsw`, `inbounds` or a fast-math flag: integers wrap and subscripts may leave their row.
 */

import { EXTERNS } from "../../ir/externs";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { isComparison, Op, opName } from "../../ir/opcodes";
import { FunctionPrinter } from "../../ir/printer";
import { Type, WORD_BYTES } from "../../ir/types";
import { floatConstant, functionSymbol, globalSymbol, typeName } from "./syntax";

const BINARY: Partial<Record<Op, string>> = {
  [Op.Add]: "add",
  [Op.Sub]: "sub",
  [Op.Mul]: "mul",
  [Op.Div]: "sdiv",
  [Op.Rem]: "srem",
  [Op.And]: "and",
  [Op.Or]: "or",
  [Op.Xor]: "xor",
  [Op.Shl]: "shl",
  [Op.Sar]: "ashr",
  [Op.Shr]: "lshr",
  [Op.FAdd]: "fadd",
  [Op.FSub]: "fsub",
  [Op.FMul]: "fmul",
  [Op.FDiv]: "fdiv",
};

/** In the order of the opcodes, from `Op.Eq`. */
const INT_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES = ["oeq", "une", "olt", "ole"];

const CONVERSIONS: Partial<Record<Op, string>> = {
  [Op.ZeroExtend]: "zext",
  [Op.SignExtend]: "sext",
  [Op.Truncate]: "trunc",
  [Op.IntToFloat]: "sitofp",
  [Op.FloatToInt]: "fptosi",
  [Op.FloatToDouble]: "fpext",
  [Op.Bitcast]: "bitcast",
};

/** What the functions of one module share. */
export interface ModuleState {
  /** The declaration of each outside function that is called, by symbol. */
  readonly declarations: Map<string, string>;
  /** How C's `int` is declared as a parameter. */
  readonly intParameter: string;
  /** What follows the parameters of each definition. */
  readonly attributes: string;
}

export class FunctionWriter {
  private readonly numbers: FunctionPrinter;
  private text = "";
  private temporaries = 0;

  constructor(
    private readonly func: Func,
    private readonly state: ModuleState,
  ) {
    this.numbers = new FunctionPrinter(func);
  }

  write(): string {
    const { func } = this;
    const linkage = func.name === "main" ? "" : "internal ";
    const params = func.params.map((param) => this.typed(param)).join(", ");
    this.text = `define ${linkage}${typeName(func.result)} ${functionSymbol(func)}(${params})${this.state.attributes} {\n`;
    for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
      this.text += `${this.numbers.label(block)}:\n`;
      for (let value = func.first(block); value !== NONE; value = func.next(value)) {
        const instruction = this.instruction(value);
        this.text += func.type(value) === Type.Void ? `  ${instruction}\n` : `  ${this.name(value)} = ${instruction}\n`;
      }
      this.writeDetours(block);
    }
    return `${this.text}}\n`;
  }

  private name(value: Value): string {
    const { func } = this;
    switch (func.op(value)) {
      case Op.Int:
        return func.type(value) === Type.I64 ? `${func.imm(value)}` : this.numbers.operand(value);
      case Op.Float:
        return floatConstant(func.imm(value));
      case Op.Global:
        return globalSymbol(func.module.global(func.imm(value)));
      case Op.FuncAddress:
        return functionSymbol(func.module.func(func.imm(value)));
      default:
        return `%v${this.numbers.operand(value).slice(1)}`;
    }
  }

  private typed(value: Value): string {
    return `${typeName(this.func.type(value))} ${this.name(value)}`;
  }

  private operands(value: Value, from = 0): string {
    const count = this.func.operandCount(value) - from;
    return Array.from({ length: count }, (_, index) => this.typed(this.func.operand(value, from + index))).join(", ");
  }

  /** Writes a step of an instruction that takes several in LLVM, and returns its name. */
  private temporary(instruction: string): string {
    const name = `%t${this.temporaries++}`;
    this.text += `  ${name} = ${instruction}\n`;
    return name;
  }

  private instruction(value: Value): string {
    const { func } = this;
    const op = func.op(value);
    const type = typeName(func.type(value));
    if (BINARY[op] !== undefined) return `${BINARY[op]} ${this.pair(value)}`;
    if (CONVERSIONS[op] !== undefined) return `${CONVERSIONS[op]} ${this.operands(value)} to ${type}`;
    if (isComparison(op)) {
      const test = op < Op.FEq ? `icmp ${INT_PREDICATES[op - Op.Eq]}` : `fcmp ${FLOAT_PREDICATES[op - Op.FEq]}`;
      return `${test} ${this.pair(value)}`;
    }
    switch (op) {
      case Op.Slot:
        return `alloca ${arrayOf(func.imm(value), typeName(func.aux(value)))}`;
      case Op.Phi:
        return `phi ${type} ${this.phiInputs(value)}`;
      case Op.MulHigh:
        return this.highProduct(value);
      case Op.Min:
      case Op.Max:
        return `select i1 ${this.temporary(`icmp ${op === Op.Min ? "slt" : "sgt"} ${this.pair(value)}`)}, ${this.operands(value)}`;
      case Op.FNeg:
      case Op.Select:
        return `${opName(op)} ${this.operands(value)}`;
      case Op.Index:
        return `getelementptr ${elementOf(func.imm(value))}, ${this.operands(value)}`;
      case Op.Load:
        return `load ${type}, ptr ${this.address(value)}, align 4`;
      case Op.Store:
        return `store ${this.typed(func.rhs(value))}, ptr ${this.address(value)}, align 4`;
      case Op.Call:
        return `call ${type} ${functionSymbol(func.callee(value))}(${this.operands(value)})`;
      case Op.CallIndirect:
        return `call ${type} ${this.name(func.lhs(value))}(${this.operands(value, 1)})`;
      case Op.CallExtern:
        return this.externCall(value);
      default:
        return this.terminator(value);
    }
  }

  private pair(value: Value): string {
    return `${this.typed(this.func.lhs(value))}, ${this.name(this.func.rhs(value))}`;
  }

  private highProduct(value: Value): string {
    const left = this.temporary(`sext ${this.typed(this.func.lhs(value))} to i64`);
    const right = this.temporary(`sext ${this.typed(this.func.rhs(value))} to i64`);
    const product = this.temporary(`mul i64 ${left}, ${right}`);
    return `trunc i64 ${this.temporary(`ashr i64 ${product}, 32`)} to i32`;
  }

  private address(access: Value): string {
    const base = this.name(this.func.lhs(access));
    const offset = this.func.imm(access);
    return offset === 0 ? base : this.temporary(`getelementptr i8, ptr ${base}, i32 ${offset}`);
  }

  private externCall(call: Value): string {
    const { func, state } = this;
    const { symbol, params, variadic } = EXTERNS[func.imm(call)];
    const result = typeName(func.type(call));
    const types = params.map((_, index) => typeName(func.type(func.operand(call, index))));
    if (variadic) types.push("...");
    const declared = types.map((type) => (type === "i32" ? state.intParameter : type));
    state.declarations.set(symbol, `declare ${result} @${symbol}(${declared.join(", ")})\n`);
    const signature = variadic ? `${result} (${types.join(", ")})` : result;
    return `call ${signature} @${symbol}(${this.operands(call).replaceAll("i32 ", `${state.intParameter} `)})`;
  }

  private terminator(value: Value): string {
    const { func } = this;
    const block = func.block(value);
    const targets = Array.from({ length: func.successorCount(block) }, (_, index) => {
      const edge = func.outgoing(block, index);
      return `label %${this.detour(edge) ?? this.numbers.label(func.target(edge))}`;
    });
    switch (func.op(value)) {
      case Op.Jump:
        return `br ${targets[0]}`;
      case Op.Branch:
        return `br ${this.operands(value)}, ${targets.join(", ")}`;
      case Op.Switch: {
        const cases = targets.slice(1).map((target, index) => ` i32 ${index}, ${target}`);
        return `switch ${this.operands(value)}, ${targets[0]} [${cases.join("")} ]`;
      }
      case Op.Return:
        return `ret ${this.operands(value) || "void"}`;
      default:
        throw new Error(`'${opName(func.op(value))}' has no form in portable LLVM IR`);
    }
  }

  /** LLVM's phis tell edges apart by their source, so edges that may share both ends get a block each. */
  private detour(edge: Edge): string | undefined {
    const { func } = this;
    const from = func.source(edge);
    const count = func.successorCount(from);
    const ambiguous = count > 2 || (count === 2 && func.successor(from, 0) === func.successor(from, 1));
    if (!ambiguous || func.op(func.first(func.target(edge))) !== Op.Phi) return undefined;
    return `${this.numbers.label(func.target(edge))}.in${func.edgeIndex(edge)}`;
  }

  private writeDetours(block: Block): void {
    for (let index = 0; index < this.func.successorCount(block); index++) {
      const label = this.detour(this.func.outgoing(block, index));
      if (label) this.text += `${label}:\n  br label %${this.numbers.label(this.func.successor(block, index))}\n`;
    }
  }

  private phiInputs(phi: Value): string {
    const { func } = this;
    return Array.from({ length: func.operandCount(phi) }, (_, index) => {
      const edge = func.incoming(func.block(phi), index);
      return `[ ${this.name(func.operand(phi, index))}, %${this.detour(edge) ?? this.numbers.label(func.source(edge))} ]`;
    }).join(", ");
  }
}

function arrayOf(count: number, element: string): string {
  return count === 1 ? element : `[${count} x ${element}]`;
}

/** A type that is `bytes` long. */
function elementOf(bytes: number): string {
  return bytes % WORD_BYTES === 0 ? arrayOf(bytes / WORD_BYTES, "i32") : arrayOf(bytes, "i8");
}
