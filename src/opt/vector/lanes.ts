/** The widened form of each value of a loop, and the straight-line code that computes it. */

import { cannotTrap } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NONE, type Value } from "../../ir/ids";
import { Hint, Op } from "../../ir/opcodes";
import { Type, vectorOf, WORD_BYTES } from "../../ir/types";
import type { Folder } from "../fold/folder";
import type { Layout } from "./costs";
import { Shape, type Shapes } from "./shapes";

/** One value per part. */
export type Parts = readonly Value[];
/** The lanes that are active; unset if all are. */
export type Mask = Parts | undefined;

export class Lanes {
  readonly func: Func;
  /** Lane 0 of uniform and linear values. For a varying pointer, the base of the word offsets in `vectors`. */
  readonly scalars = new Map<Value, Value>();
  readonly vectors = new Map<Value, Parts>();

  constructor(
    readonly folder: Folder,
    readonly shapes: Shapes,
    readonly layout: Layout,
  ) {
    this.func = folder.func;
  }

  each(make: (part: number) => Value): Parts {
    const parts: Value[] = [];
    for (let part = 0; part < this.layout.parts; part++) parts.push(make(part));
    return parts;
  }

  typeFor(type: Type): Type {
    return this.layout.lanes === 1 ? type : vectorOf(type);
  }

  scalarOf(value: Value): Value {
    return this.scalars.get(value) ?? value;
  }

  /** A scalar in every lane. */
  splat(scalar: Value): Value {
    const { func, folder } = this;
    if (this.layout.lanes === 1) return scalar;
    const isTruth = func.type(scalar) === Type.I1;
    const lane = isTruth ? folder.binary(Op.Sub, func.int(0), folder.emit(Op.ZeroExtend, Type.I32, scalar)) : scalar;
    return folder.emit(Op.Splat, vectorOf(func.type(lane)), lane);
  }

  splatParts(scalar: Value): Parts {
    const splat = this.splat(scalar);
    return this.each(() => splat);
  }

  /** first, first + step, first + 2 × step, ... across all parts. */
  series(first: Value, step: Value): Parts {
    const { folder, func } = this;
    const { lanes } = this.layout;
    let start = first;
    if (lanes > 1) {
      const numbers = folder.emit(Op.LaneNumbers, Type.VI32);
      start = func.isIntOf(step, 1) ? numbers : folder.binary(Op.Mul, numbers, this.splat(step));
      if (!func.isIntOf(first, 0)) start = folder.binary(Op.Add, start, this.splat(first));
    }
    return this.spread(start, step);
  }

  /** The other parts of a series, given part 0. */
  spread(start: Value, step: Value): Parts {
    const { folder } = this;
    const distance = (part: number): Value => this.splat(folder.withInt(Op.Mul, step, part * this.layout.lanes));
    return this.each((part) => (part === 0 ? start : folder.binary(Op.Add, start, distance(part))));
  }

  /** All lanes of a value. For a pointer in vectors, these are word offsets from `scalarOf`. */
  partsOf(value: Value): Parts {
    const { func, shapes } = this;
    const known = this.vectors.get(value);
    if (known !== undefined) return known;
    const stride = shapes.strideOf(value);
    if (func.type(value) !== Type.Ptr) {
      return stride === 0 ? this.splatParts(this.scalarOf(value)) : this.series(this.scalarOf(value), func.int(stride));
    }
    if (this.layout.lanes > 1) return this.series(func.int(0), func.int(stride / WORD_BYTES));
    return this.each((part) =>
      this.folder.index(this.scalarOf(value), func.int((part * stride) / WORD_BYTES), WORD_BYTES),
    );
  }

  /** One iteration's value, counting across the parts. */
  laneOf(value: Value, iteration: number): Value {
    const { func, folder } = this;
    const { lanes } = this.layout;
    if (this.shapes.seenFrom(value, this.shapes.counted.loop.header) !== Shape.Varying) {
      const stride = this.shapes.strideOf(value);
      return stride === 0
        ? this.scalarOf(value)
        : folder.withInt(Op.Add, this.scalarOf(value), Math.imul(stride, iteration));
    }
    const part = this.partsOf(value)[Math.floor(iteration / lanes)];
    if (lanes === 1) return part;
    const isTruth = func.type(value) === Type.I1;
    const lane = folder.emit(Op.Extract, isTruth ? Type.I32 : func.type(value), part, NONE, NONE, iteration % lanes);
    return isTruth ? folder.withInt(Op.Ne, lane, 0) : lane;
  }

  combine(op: Op, first: Parts, second: Parts): Parts {
    return this.each((part) => this.folder.binary(op, first[part], second[part]));
  }

  blend(mask: Mask, ifSet: Parts, ifClear: Parts): Parts {
    return mask === undefined ? ifSet : this.each((part) => this.folder.select(mask[part], ifSet[part], ifClear[part]));
  }

  isAnySet(mask: Parts): Value {
    return this.folder.emit(
      Op.Any,
      Type.I1,
      mask.reduce((first, second) => this.folder.binary(Op.Or, first, second)),
    );
  }

  /** Runs `emit` only if some lane is active. Otherwise its result, if it has one, is 0. */
  ifAnySet(mask: Parts, emit: () => Value): Value {
    const { func, folder } = this;
    const [active, join] = [func.addBlock(), func.addBlock()];
    folder.branch(this.isAnySet(mask), active, join, Hint.Likely);
    folder.atEnd(active);
    const result = emit();
    folder.jump(join);
    folder.atEnd(join);
    const type = func.type(result);
    return type === Type.Void ? NONE : folder.phi(join, type, [func.fromBits(type, 0), result]);
  }

  /** Widens an instruction that is no phi, terminator or varying access. */
  compute(value: Value, block: Block, mask: Mask): void {
    const { func, shapes } = this;
    if (shapes.of(value) !== Shape.Varying) {
      const emit = (): Value => this.emitLike(value, func.type(value), (operand) => this.scalarOf(operand));
      this.scalars.set(
        value,
        mask === undefined || cannotTrap(func, value) || shapes.safe.has(value) ? emit() : this.ifAnySet(mask, emit),
      );
    } else if (this.layout.lanes > 1 && func.op(value) === Op.Index) {
      this.computeOffsets(value, block);
    } else {
      this.vectors.set(value, this.computeVarying(value));
    }
  }

  /** A copy of an instruction with its operands mapped. */
  emitLike(value: Value, type: Type, map: (operand: Value, index: number) => Value): Value {
    const { func } = this;
    const operand = (index: number): Value =>
      index < func.operandCount(value) ? map(func.operand(value, index), index) : NONE;
    return this.folder.emit(func.op(value), type, operand(0), operand(1), operand(2), func.imm(value));
  }

  private computeVarying(value: Value): Parts {
    const { func, folder } = this;
    const op = func.op(value);
    if (this.layout.lanes > 1) {
      // A mask is -1 where the truth value is 1.
      if (op === Op.ZeroExtend) return this.partsOf(func.lhs(value)).map((mask) => folder.withInt(Op.Shr, mask, 31));
      const right = op === Op.Add ? func.rhs(value) : NONE;
      if (func.op(right) === Op.ZeroExtend && func.block(right) === func.block(value)) {
        return this.combine(Op.Sub, this.partsOf(func.lhs(value)), this.partsOf(func.lhs(right)));
      }
      const shift = op === Op.Mul && func.isInt(func.rhs(value)) ? Math.log2(func.imm(func.rhs(value))) : Number.NaN;
      if (Number.isInteger(shift))
        return this.partsOf(func.lhs(value)).map((part) => folder.withInt(Op.Shl, part, shift));
    }
    const operands: Parts[] = [];
    for (let index = 0; index < func.operandCount(value); index++)
      operands.push(this.partsOf(func.operand(value, index)));
    return this.each((part) =>
      this.emitLike(value, this.typeFor(func.type(value)), (_, index) => operands[index][part]),
    );
  }

  private computeOffsets(address: Value, block: Block): void {
    const { func, folder, shapes } = this;
    const base = func.lhs(address);
    const index = func.rhs(address);
    if (shapes.seenFrom(index, block) === Shape.Uniform) {
      this.scalars.set(address, folder.index(this.scalarOf(base), this.scalarOf(index), func.imm(address)));
      this.vectors.set(address, this.partsOf(base));
      return;
    }
    const words = func.imm(address) / WORD_BYTES;
    const offsets = this.partsOf(index).map((part) => (words === 1 ? part : folder.withInt(Op.Mul, part, words)));
    this.scalars.set(address, this.scalarOf(base));
    this.vectors.set(
      address,
      shapes.of(base) === Shape.Uniform ? offsets : this.combine(Op.Add, this.partsOf(base), offsets),
    );
  }
}
