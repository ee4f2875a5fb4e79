/** The state of lowering one function. Code that cannot be reached is never emitted, so it leaves no blocks. */

import { Builder } from "../ir/builder";
import type { Func } from "../ir/func";
import { type Block, NO_BLOCK, NONE, type Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type } from "../ir/types";
import type { Analysis } from "../sema/check";
import { type Facts, Flag } from "../sema/facts";
import type { Signature } from "../sema/signature";
import { isArray, SourceType, type TypeTable } from "../sema/types";
import type { Source } from "../syntax/source";
import type { Node, Tree } from "../syntax/tree";

/** Arrays are passed as pointers. */
export function irType(type: SourceType): Type {
  if (type === SourceType.Int) return Type.I32;
  return type === SourceType.Float ? Type.F32 : type === SourceType.Void ? Type.Void : Type.Ptr;
}

/** What the functions of one program share. */
export interface Program {
  readonly analysis: Analysis;
  readonly source: Source;
  /** Indexed by the id of a signature. */
  readonly funcs: readonly (Func | undefined)[];
  /** Whether every scalar variable gets a slot, even one that never changes. */
  readonly isPlain: boolean;
}

export class Lowering extends Builder {
  readonly tree: Tree;
  readonly facts: Facts;
  readonly types: TypeTable;
  breakTarget = NO_BLOCK;
  continueTarget = NO_BLOCK;
  /** Where a function that returns a tensor puts it. */
  resultAddress = NONE;

  constructor(
    readonly program: Program,
    readonly signature: Signature,
    func: Func,
  ) {
    super(func);
    this.tree = program.analysis.tree;
    this.facts = program.analysis.facts;
    this.types = program.analysis.types;
  }

  /** Gives the next instructions the position of `node`. */
  at(node: Node): this {
    this.position = this.tree.position(node);
    return this;
  }

  get isReachable(): boolean {
    return this.block !== NO_BLOCK;
  }

  /** Goes on in a block that has all its forward edges, or drops it if it has none. Tells which. */
  enter(block: Block): boolean {
    const isReached = this.func.predecessorCount(block) > 0;
    if (!isReached) this.func.removeBlock(block);
    this.atEnd(isReached ? block : NO_BLOCK);
    return isReached;
  }

  /** Ends the current block, if there is one, with a jump. */
  leaveFor(target: Block): void {
    if (this.isReachable) this.jump(target);
    this.block = NO_BLOCK;
  }

  /** A frame slot for a value of a source type. */
  slotFor(type: SourceType): Value {
    return this.slot(irType(this.types.scalar(type)), Math.max(1, this.types.words(type)));
  }

  /** Decides whether a local or parameter that has a first value can do without a slot. */
  tryToFix(variable: Node): boolean {
    const { facts } = this;
    if (this.program.isPlain || isArray(facts.type(variable)) || facts.has(variable, Flag.Assigned)) return false;
    facts.add(variable, Flag.Fixed);
    return true;
  }

  addressOf(variable: Node): Value {
    const place = this.facts.place(variable);
    return this.facts.has(variable, Flag.Global | Flag.ConstantPart)
      ? this.func.globalAddress(place)
      : (place as Value);
  }

  /** Converts between i32 and f32 where needed. */
  convert(value: Value, type: Type): Value {
    if (this.func.type(value) === type) return value;
    return this.emit(type === Type.F32 ? Op.IntToFloat : Op.FloatToInt, type, value);
  }

  clear(address: Value, words: number): void {
    if (words > 0) this.emit(Op.Clear, Type.Void, address, this.func.int(words));
  }

  copy(to: Value, from: Value, words: number): void {
    if (words > 0) this.emit(Op.Copy, Type.Void, to, from, this.func.int(words));
  }
}
