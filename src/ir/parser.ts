/** Reads the text form that `printer.ts` describes. Values and blocks may have any names; `;` starts a comment. */

import { EXTERNS } from "./externs";
import type { Func } from "./func";
import { type Block, NO_BLOCK, NO_POSITION, NONE, type Value } from "./ids";
import { Module } from "./module";
import { isTerminator, Op, opNamed } from "./opcodes";
import { bitsOfFloat, TYPE_NAMES, Type } from "./types";

interface Line {
  readonly number: number;
  readonly isLabel: boolean;
  readonly words: string[];
}

/** Adds the text's globals and functions to `module`. */
export function parseModule(text: string, module: Module = new Module()): Module {
  const bodies: FunctionParser[] = [];
  text.split("\n").forEach((raw, index) => {
    const code = raw.replace(/;.*/, "").trim();
    const words = code.split(/(?:->|[\s,:=(){}[\]])+/).filter((word) => word !== "");
    if (words.length === 0) return;
    const line = { number: index + 1, isLabel: code.endsWith(":"), words };
    const body = bodies.at(-1);
    if (line.isLabel && body !== undefined) body.lines.push(line);
    else if (words[0] === "func") bodies.push(new FunctionParser(module, line));
    else if (["global", "const", "string"].includes(words[0])) parseGlobal(module, line);
    else (body ?? fail(line, "an instruction outside a function")).lines.push(line);
  });
  for (const body of bodies) body.parse();
  return module;
}

function fail(line: Line, problem: string): never {
  throw new Error(`IR line ${line.number}: ${problem}`);
}

function parseType(line: Line, name: string): Type {
  const type = TYPE_NAMES.indexOf(name);
  return type >= 0 ? type : fail(line, `unknown type '${name}'`);
}

function parseGlobal(module: Module, line: Line): void {
  const [kind, name, element, , words, ...entries] = line.words;
  if (kind === "string") {
    module.addString(Uint8Array.from(line.words.slice(2), Number), name.slice(1));
    return;
  }
  const global = module.addGlobal(name.slice(1), parseType(line, element), Number(words));
  global.readOnly = kind === "const";
  for (let at = 0; at < entries.length; at += 2) {
    const entry = entries[at + 1];
    global.indices.push(Number(entries[at]));
    global.bits.push(entry.endsWith("f") ? bitsOfFloat(Number(entry.slice(0, -1))) : Number(entry));
  }
}

class FunctionParser {
  readonly lines: Line[] = [];
  private readonly func: Func;
  private readonly values = new Map<string, Value>();
  private readonly blocks = new Map<string, Block>();

  constructor(module: Module, header: Line) {
    const { words } = header;
    this.func = module.addFunction(words[1].slice(1), parseType(header, words[words.length - 1]));
    for (let at = 2; at < words.length - 1; at += 2) {
      this.values.set(words[at], this.func.addParam(parseType(header, words[at + 1])));
    }
  }

  /** Instructions and edges are made first, because operands may refer to later ones. */
  parse(): void {
    for (const line of this.lines) if (line.isLabel) this.blocks.set(line.words[0], this.func.addBlock());
    const pending: [Line, Value, string[]][] = [];
    let block = NO_BLOCK;
    for (const line of this.lines) {
      if (line.isLabel) block = this.block(line, line.words[0]);
      else if (block === NO_BLOCK) fail(line, "an instruction outside a block");
      else pending.push([line, ...this.create(line, block)]);
    }
    for (const [line, value, operands] of pending) {
      const names = this.func.op(value) === Op.Phi ? this.inEdgeOrder(line, value, operands) : operands;
      for (const name of names) this.func.addOperand(value, this.operand(line, name));
    }
  }

  /** Makes an instruction and returns it with the words that name its operands. */
  private create(line: Line, block: Block): [Value, string[]] {
    const func = this.func;
    const words = [...line.words];
    const name = words[0].startsWith("%") ? words.shift() : undefined;
    const op = opNamed(words[0]) ?? fail(line, `unknown opcode '${words[0]}'`);
    const type = name === undefined ? Type.Void : parseType(line, words[1]);
    const rest = words.slice(name === undefined ? 1 : 2);
    const value = func.create(op, type, rest.length, 0, NO_POSITION);
    func.place(value, block, NONE);
    if (name !== undefined) this.values.set(name, value);

    if (rest.at(-1)?.startsWith("#")) func.setImm(value, Number(rest.splice(-1)[0].slice(1)));
    if (op === Op.Call) func.setImm(value, this.named(line, func.module.functions, rest.splice(0, 1)[0]).id);
    if (op === Op.CallExtern) {
      const symbols = EXTERNS.map((extern, id) => ({ name: extern.symbol, id }));
      func.setImm(value, this.named(line, symbols, rest.splice(0, 1)[0]).id);
    }
    if (op === Op.Slot) {
      const [element, , count] = rest.splice(0);
      func.setAux(value, parseType(line, element));
      func.setImm(value, Number(count));
    }
    if (isTerminator(op) && op !== Op.Return) {
      for (const label of rest.splice(op === Op.Jump ? 0 : 1)) func.addEdge(block, this.block(line, label));
    }
    return [value, rest];
  }

  private inEdgeOrder(line: Line, phi: Value, words: string[]): string[] {
    const block = this.func.block(phi);
    return Array.from({ length: this.func.predecessorCount(block) }, (_, index) => {
      const from = this.func.predecessor(block, index);
      const at = words.findIndex((word, place) => place % 2 === 0 && this.blocks.get(word) === from);
      return at >= 0 ? words.splice(at, 2)[1] : fail(line, "the phi lacks an input");
    });
  }

  private block(line: Line, label: string): Block {
    return this.blocks.get(label) ?? fail(line, `unknown block '${label}'`);
  }

  private named<Item extends { name: string }>(line: Line, items: readonly Item[], word: string): Item {
    return items.find((item) => item.name === word.slice(1)) ?? fail(line, `unknown name '${word}'`);
  }

  private operand(line: Line, word: string): Value {
    const func = this.func;
    if (word.startsWith("%")) return this.values.get(word) ?? fail(line, `unknown value '${word}'`);
    if (word.startsWith("@")) return func.globalAddress(this.named(line, func.module.globals, word).id);
    if (word.startsWith("&")) {
      return func.constant(Op.FuncAddress, Type.Ptr, this.named(line, func.module.functions, word).id);
    }
    if (word === "true" || word === "false") return func.bool(word === "true");
    if (word === "null") return func.int(0, Type.Ptr);
    if (word.endsWith("f")) return func.float(Number(word.slice(0, -1)));
    if (!/^-?\d+L?$/.test(word)) fail(line, `'${word}' is not an operand`);
    return func.int(Number.parseInt(word, 10), word.endsWith("L") ? Type.I64 : Type.I32);
  }
}
