/** Random machine code for a toy target with few registers, as the allocator takes it. */

import fc from "fast-check";
import { COPY, FIRST_FLOAT, FIRST_VIRTUAL, Field, Kind, Trait } from "../../asm-core/machine-format";
import { Code } from "../../src/codegen/code";
import { Generic, OpcodeTable } from "../../src/codegen/opcodes";
import { pack } from "./graphs";

export const table = new OpcodeTable();
export const CONSTANT = table.define("", "d", Trait.Constant);
export const INPUT = table.define("", "d");
export const ADD = table.define("", "dff", Trait.Tied | Trait.Commutative);
export const SUBTRACT = table.define("", "euf", Trait.Tied);
export const UPDATE = table.define("", "mu");
export const OUTPUT = table.define("", "-uuu");
export const CALL = table.define("", "", Trait.Call);
export const BRANCH = table.define("", "-u", Trait.Terminator);

/** Four integer registers, of which calls keep 2 and 3, and three float registers, of which they keep none. */
const REGISTERS = Int32Array.of(0b1111, 0b111, 0b1100, 0, 8, 8, 32);
/** Calls take register 0 and return in it. The second sort overwrites less. */
const CALLS = Int32Array.of(1, 0, 0b11, 0b111, 1, 0, 0b1, 0b1);
const KINDS = [Kind.Integer, Kind.Integer, Kind.Float, Kind.Vector];

const simple = fc.record({
  kind: fc.constantFrom("copy", "copy", "constant", "add", "subtract", "update", "output", "call", "temporary"),
  picks: fc.array(fc.nat(50), { minLength: 3, maxLength: 3 }),
});

const { statements } = fc.letrec((tie) => ({
  statements: fc.array(tie("statement"), { maxLength: 5 }),
  statement: fc.oneof(
    { maxDepth: 4 },
    { arbitrary: simple, weight: 4 },
    fc.record({
      kind: fc.constantFrom("if", "loop", "loop", "break", "return"),
      picks: fc.array(fc.nat(50), { minLength: 1, maxLength: 1 }),
      body: tie("statements"),
    }),
  ),
}));

/** Makes blocks in reverse postorder, with no critical edge. */
class Builder {
  readonly code = new Code();
  readonly blocks = [{ end: 0, frequency: 1, region: 0, successors: [] }];
  readonly regions = [[0, 0]];
  readonly variables = [];
  readonly constants = [];
  /** The blocks that leave the innermost loop. */
  exits = undefined;

  constructor(variableCount: number) {
    const { code } = this;
    for (let index = 0; index < variableCount; index++) {
      const kind = KINDS[index % KINDS.length];
      const [variable, constant] = [code.newRegister(kind), code.newRegister(kind)];
      if (index === 0) code.emit(COPY, kind, variable, 0);
      else code.emit(INPUT, 0, variable);
      code.emitImmediate(CONSTANT, 0, constant, -1, index);
      this.variables.push(variable);
      this.constants.push(constant);
    }
  }

  get current() {
    return this.blocks.at(-1);
  }

  /** Ends the current block, and starts one that `sources` lead to. */
  next(opcode: number, tested: number, sources, frequency: number, region: number) {
    this.code.emit(opcode, 0, -1, tested);
    this.current.end = this.code.length;
    for (const source of sources) source.successors.push(this.blocks.length);
    this.blocks.push({ end: 0, frequency, region, successors: [] });
    return this.current;
  }

  simple({ kind, picks }) {
    const { code, variables } = this;
    const target = variables[picks[0] % variables.length];
    const type = code.kinds[target];
    const alike = [...variables, ...this.constants].filter((register) => code.kinds[register] === type);
    const [left, right] = [alike[picks[1] % alike.length], alike[picks[2] % alike.length]];
    if (kind === "copy") code.emit(COPY, type, target, left);
    if (kind === "constant") code.emitImmediate(CONSTANT, 0, target, -1, picks[1]);
    if (kind === "add") code.emit(ADD, 0, target, left, right);
    if (kind === "subtract") code.emit(SUBTRACT, 0, target, left, right === target ? left : right);
    if (kind === "update") code.emit(UPDATE, 0, target, left);
    if (kind === "output") code.emit(OUTPUT, 0, -1, target, left, right);
    if (kind === "temporary") {
      const temporary = code.newRegister(type);
      code.emit(SUBTRACT, 0, temporary, left, right);
      code.emit(OUTPUT, 0, -1, temporary, target);
      code.emit(COPY, type, target, temporary);
    }
    if (kind === "call") {
      code.emit(COPY, Kind.Integer, 0, type === Kind.Integer ? left : variables[0]);
      code.set(code.emit(CALL, 0), Field.Immediate, picks[2] % 2);
      code.emit(COPY, type, target, type === Kind.Integer ? 0 : FIRST_FLOAT);
    }
  }

  loop(tested: number, body) {
    const { frequency, region } = this.current;
    const outerExits = this.exits;
    const header = this.blocks.length;
    const inner = this.regions.push([region, header]) - 1;
    this.exits = [];
    this.next(Generic.Jump, -1, [this.current], frequency * 8, inner);
    this.run(body);
    const latch = this.current;
    this.next(BRANCH, tested, [latch], frequency * 7, inner).successors.push(header);
    const exit = this.next(Generic.Jump, -1, [latch], frequency, region);
    for (const other of this.exits) other.region = region;
    this.next(Generic.Jump, -1, [exit, ...this.exits], frequency, region);
    this.exits = outerExits;
  }

  compound({ kind, picks, body }) {
    const tested = this.variables[picks[0] % this.variables.length];
    const test = this.current;
    const { frequency, region } = test;
    if (kind === "loop") return this.loop(tested, body);
    const side = this.next(BRANCH, tested, [test], frequency / 2, kind === "return" ? 0 : region);
    if (kind === "return") {
      this.code.emit(OUTPUT, 0, -1, tested);
      return this.next(Generic.Return, -1, [test], frequency / 2, region);
    }
    if (kind === "break" && this.exits !== undefined) {
      this.exits.push(side);
      return this.next(Generic.Jump, -1, [test], frequency / 2, region);
    }
    this.run(body);
    const last = this.current;
    const skip = this.next(Generic.Jump, -1, [test], frequency / 2, region);
    return this.next(Generic.Jump, -1, [last, skip], frequency, region);
  }

  run(list) {
    for (const statement of list) "body" in statement ? this.compound(statement) : this.simple(statement);
  }
}

export function buildProblem(variableCount: number, list) {
  const builder = new Builder(variableCount);
  const { code, blocks, regions } = builder;
  builder.run(list);
  for (const variable of builder.variables) code.emit(OUTPUT, 0, -1, variable);
  code.emit(Generic.Return, 0);
  builder.current.end = code.length;
  const bits = (frequency: number) => new Int32Array(Float32Array.of(frequency).buffer)[0];
  const { starts, items } = pack(blocks.map((block) => block.successors));
  return {
    registers: REGISTERS,
    opcodes: table.words,
    blockCount: blocks.length,
    blocks: Int32Array.from(blocks.flatMap(({ end, frequency, region }) => [end, bits(frequency), region])),
    successorStarts: starts,
    successors: items,
    regionCount: regions.length,
    regions: Int32Array.from(regions.flat()),
    rowCount: code.rowCount,
    rows: code.rows,
    order: code.order,
    kinds: code.kinds,
    registerCount: code.registerCount,
    calls: CALLS,
    callCount: 2,
  };
}

export const programs = fc.tuple(fc.integer({ min: 1, max: 12 }), statements);

/** Each block's instructions as objects, with only their virtual registers. */
export function decode(problem) {
  return Array.from({ length: problem.blockCount }, (_, block) => ({
    successors: [...problem.successors.subarray(problem.successorStarts[block], problem.successorStarts[block + 1])],
    instructions: [...problem.order.subarray(block && problem.blocks[3 * block - 3], problem.blocks[3 * block])].map(
      (row) => {
        const [opcode, ...operands] = problem.rows.subarray(row * Field.Count, row * Field.Count + Field.Type);
        const having = (role) =>
          operands.filter((value, at) => value >= FIRST_VIRTUAL && table.hasRole(opcode, at, role));
        return { opcode, operands, having };
      },
    ),
  }));
}
