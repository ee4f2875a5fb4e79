/** Widened loads and stores: whole vectors where lanes are neighbours in memory, and else gathers or single lanes. */

import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { laneOf, Type, WORD_BYTES } from "../../ir/types";
import type { TargetTraits } from "../traits";
import { isAccessedAnyway } from "./costs";
import type { Lanes, Mask, Parts } from "./lanes";
import { Shape } from "./shapes";

/** Where the lanes of one access lie. */
class Places {
  readonly base: Value;
  /** In bytes; unset if the lanes are not evenly spaced. */
  private readonly stride: number | undefined;
  private offsets: Parts | undefined;

  constructor(
    private readonly lanes: Lanes,
    private readonly access: Value,
  ) {
    const address = lanes.func.lhs(access);
    this.base = lanes.scalarOf(address);
    this.stride = lanes.shapes.of(address) === Shape.Varying ? undefined : lanes.shapes.strideOf(address);
  }

  get isContiguous(): boolean {
    return this.stride !== undefined && Math.abs(this.stride) === WORD_BYTES && this.lanes.layout.lanes > 1;
  }

  /** Of a contiguous part's lowest word, from `base`. */
  offsetOf(part: number): number {
    const { lanes } = this.lanes.layout;
    const stride = this.stride as number;
    return this.lanes.func.imm(this.access) + (part * lanes + (stride < 0 ? lanes - 1 : 0)) * stride;
  }

  /** Turns a vector from the order of the lanes to that of memory, or back. */
  orient(vector: Value): Value {
    return (this.stride as number) < 0
      ? this.lanes.folder.emit(Op.Reverse, this.lanes.func.type(vector), vector)
      : vector;
  }

  /** As `Lanes.partsOf` gives them for the address. */
  addressPart(part: number): Value {
    this.offsets ??= this.lanes.partsOf(this.lanes.func.lhs(this.access));
    return this.offsets[part];
  }

  /** The pointer and offset of one lane. */
  lane(part: number, lane: number): [Value, number] {
    const { folder, func, layout } = this.lanes;
    const offset = func.imm(this.access);
    if (this.stride !== undefined) return [this.base, offset + (part * layout.lanes + lane) * this.stride];
    if (layout.lanes === 1) return [this.addressPart(part), offset];
    const words = folder.emit(Op.Extract, Type.I32, this.addressPart(part), NONE, NONE, lane);
    return [folder.index(this.base, words, WORD_BYTES), offset];
  }
}

export function widenLoad(lanes: Lanes, load: Value, blockMask: Mask, target: TargetTraits): Parts {
  const { folder, func, layout } = lanes;
  const places = new Places(lanes, load);
  const type = lanes.typeFor(func.type(load));
  const mask = blockMask === undefined || isAccessedAnyway(lanes.shapes, load) ? undefined : blockMask;
  return lanes.each((part) => {
    if (places.isContiguous) {
      const active = mask === undefined ? NONE : places.orient(mask[part]);
      const op = mask === undefined ? Op.Load : Op.MaskedLoad;
      return places.orient(folder.emit(op, type, places.base, active, NONE, places.offsetOf(part)));
    }
    if (layout.lanes > 1 && target.maskedMemory) {
      const base = folder.index(places.base, func.int(func.imm(load) / WORD_BYTES), WORD_BYTES);
      return folder.emit(Op.Gather, type, base, places.addressPart(part), mask?.[part] ?? lanes.splat(func.int(-1)));
    }
    let vector = lanes.splat(folder.load(func.type(load), ...places.lane(part, 0)));
    for (let lane = 1; lane < layout.lanes; lane++) {
      vector = folder.emit(
        Op.Insert,
        type,
        vector,
        folder.load(func.type(load), ...places.lane(part, lane)),
        NONE,
        lane,
      );
    }
    return vector;
  });
}

export function widenStore(lanes: Lanes, store: Value, mask: Mask): void {
  const { folder, func, layout } = lanes;
  const places = new Places(lanes, store);
  const values = lanes.partsOf(func.rhs(store));
  values.forEach((value, part) => {
    if (!places.isContiguous) {
      for (let lane = 0; lane < layout.lanes; lane++) {
        const [pointer, offset] = places.lane(part, lane);
        const scalar =
          layout.lanes === 1 ? value : folder.emit(Op.Extract, laneOf(func.type(value)), value, NONE, NONE, lane);
        folder.store(pointer, scalar, offset);
      }
      return;
    }
    const offset = places.offsetOf(part);
    const stored = places.orient(value);
    if (mask === undefined) {
      folder.store(places.base, stored, offset);
    } else if (isAccessedAnyway(lanes.shapes, store)) {
      // Every proof of independence takes the store to happen, so no other thread can be using these words.
      const old = folder.load(func.type(value), places.base, offset);
      folder.store(places.base, folder.select(places.orient(mask[part]), stored, old), offset);
    } else {
      // A masked store is slow on some cores even when it stores nothing.
      const active = places.orient(mask[part]);
      lanes.ifAnySet([active], () => folder.emit(Op.MaskedStore, Type.Void, places.base, stored, active, offset));
    }
  });
}
