/**
 * Replaces a chain of comparisons of one integer with constants that lie close together. If the cases only choose a
 * constant, it is looked up in a table: early, before if-conversion takes the chain apart. Other long chains become a
 * `Switch`: late, because the passes that reason about conditions understand branches only.
 */

import { flowOf } from "../../analysis/cfg";
import type { Func } from "../../ir/func";
import { type Block, type Edge, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { removeUnreachableBlocks, reopen, splitEdge } from "../edit/flow";
import { addTable } from "../edit/tables";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";

const FEWEST_FOR_TABLE = 4;
/** An indirect jump costs more than a few well-predicted branches. */
const FEWEST_FOR_JUMP = 10;
const MOST_ENTRIES_PER_CASE = 10;

/** Where each constant leads, and where all others do: first edges, then the values that they carry. */
class Chain<Outcome> {
  readonly cases = new Map<number, Outcome>();
  low = Number.POSITIVE_INFINITY;
  high = Number.NEGATIVE_INFINITY;

  constructor(
    readonly subject: Value,
    public otherwise: Outcome,
  ) {}

  /** An earlier test of the same constant wins. */
  add(constant: number, outcome: Outcome, otherwise: Outcome): void {
    if (!this.cases.has(constant)) this.cases.set(constant, outcome);
    this.low = Math.min(this.low, constant);
    this.high = Math.max(this.high, constant);
    this.otherwise = otherwise;
  }

  isDense(fewest: number): boolean {
    return this.cases.size >= fewest && this.high - this.low < this.cases.size * MOST_ENTRIES_PER_CASE;
  }

  /** The outcomes from `low` to `high`. */
  entries(): Outcome[] {
    return Array.from({ length: this.high - this.low + 1 }, (_, at) => this.cases.get(this.low + at) ?? this.otherwise);
  }
}

export function formLookupTables(func: Func): void {
  forEachChain(func, FEWEST_FOR_TABLE, replaceByTable);
}

export function formSwitches(func: Func, { eager }: Context): void {
  forEachChain(func, eager ? FEWEST_FOR_TABLE : FEWEST_FOR_JUMP, replaceByJump);
}

type Replace = (builder: Folder, head: Block, chain: Chain<Edge>) => void;

function forEachChain(func: Func, fewest: number, replace: Replace): void {
  if (func.blockLimit <= fewest || countEqualityTests(func) < fewest) return;
  const { flowRevision } = func;
  const seen = new Set<Block>();
  for (const head of flowOf(func).order) {
    const chain = seen.has(head) ? undefined : chainFrom(func, head, seen);
    if (chain?.isDense(fewest)) replace(new Folder(func), head, chain);
  }
  if (func.flowRevision !== flowRevision) removeUnreachableBlocks(func);
}

function countEqualityTests(func: Func): number {
  const tests = func.valuesWith(Op.Eq).concat(func.valuesWith(Op.Ne));
  return tests.filter((test) => subjectOf(func, test) !== NONE).length;
}

/** The i32 that a condition compares with a constant for equality or inequality, or `NONE`. */
function subjectOf(func: Func, condition: Value): Value {
  const op = func.op(condition);
  if ((op !== Op.Eq && op !== Op.Ne) || !func.isInt(func.rhs(condition))) return NONE;
  return func.type(func.lhs(condition)) === Type.I32 ? func.lhs(condition) : NONE;
}

/** The subject of a block's branch, or `NONE`. */
function subjectIn(func: Func, block: Block): Value {
  const branch = func.last(block);
  return func.op(branch) === Op.Branch ? subjectOf(func, func.lhs(branch)) : NONE;
}

function isNumber(func: Func, value: Value): boolean {
  return func.isConstant(value) && (func.type(value) === Type.I32 || func.type(value) === Type.F32);
}

/** Gives the outcome of a chain whose entries are all numbers. One more entry stands for everything out of range. */
function lookUp(builder: Folder, chain: Chain<Value>, type: Type): Value {
  const { func } = builder;
  const entries = chain.entries();
  const offset = builder.withInt(Op.Sub, chain.subject, chain.low);
  const index = builder.select(builder.withInt(Op.ULt, offset, entries.length), offset, func.int(entries.length));
  const bits = [...entries, chain.otherwise].map((entry) => (isNumber(func, entry) ? func.imm(entry) : 0));
  const found = builder.load(type, builder.index(addTable(func, type, bits), index, WORD_BYTES));
  if (isNumber(func, chain.otherwise)) return found;
  return builder.select(builder.withInt(Op.ULt, offset, entries.length), found, chain.otherwise);
}

/** Whether a block does nothing but go on with a chain. */
function isLink(func: Func, block: Block, subject: Value): boolean {
  const branch = func.last(block);
  if (func.predecessorCount(block) !== 1 || subjectIn(func, block) !== subject) return false;
  const first = func.first(block);
  return first === branch || (first === func.lhs(branch) && func.next(first) === branch && func.hasOneUse(first));
}

function chainFrom(func: Func, head: Block, seen: Set<Block>): Chain<Edge> | undefined {
  const subject = subjectIn(func, head);
  if (subject === NONE) return undefined;
  const chain = new Chain(subject, func.outgoing(head, 0));
  for (let block = head; block === head || isLink(func, block, subject); block = func.target(chain.otherwise)) {
    if (seen.has(block)) break;
    seen.add(block);
    const condition = func.lhs(func.last(block));
    const equal = func.op(condition) === Op.Eq ? 0 : 1;
    chain.add(func.imm(func.rhs(condition)), func.outgoing(block, equal), func.outgoing(block, 1 - equal));
  }
  return chain;
}

/** The one value that an edge carries: to the only phi of its target, or to a block that just returns it. */
function carried(func: Func, edge: Edge): { value: Value; join: Block } | undefined {
  const first = func.first(func.target(edge));
  if (func.op(first) === Op.Return && func.result !== Type.Void) return { value: func.lhs(first), join: NO_BLOCK };
  if (func.op(first) !== Op.Phi || func.op(func.next(first)) === Op.Phi) return undefined;
  return { value: func.phiInput(first, edge), join: func.target(edge) };
}

function replaceByTable(builder: Folder, head: Block, edges: Chain<Edge>): void {
  const { func } = builder;
  const fallback = carried(func, edges.otherwise);
  if (fallback === undefined) return;
  const chain = new Chain(edges.subject, fallback.value);
  for (const [constant, edge] of edges.cases) {
    const outcome = carried(func, edge);
    if (outcome?.join !== fallback.join) return;
    chain.add(constant, outcome.value, fallback.value);
  }
  if (!chain.entries().every((entry) => isNumber(func, entry))) return;
  const found = lookUp(reopen(builder, head), chain, func.type(fallback.value));
  if (fallback.join === NO_BLOCK) {
    builder.return(found);
  } else {
    builder.jump(fallback.join);
    func.addOperand(func.first(fallback.join), found);
  }
}

function replaceByJump(builder: Folder, head: Block, chain: Chain<Edge>): void {
  const { func } = builder;
  // Each outcome gets a block without phis, which any number of entries can lead to.
  const landings = new Map([chain.otherwise, ...chain.cases.values()].map((edge) => [edge, splitEdge(func, edge)]));
  const targets = [chain.otherwise, ...chain.entries()].map((edge) => landings.get(edge) ?? NO_BLOCK);
  reopen(builder, head).emit(Op.Switch, Type.Void, builder.withInt(Op.Sub, chain.subject, chain.low));
  for (const target of targets) func.addEdge(head, target);
}
