/** Builds the widened copy of a counted loop, ahead of the original. */

import type { Assumptions } from "../../analysis/assumptions";
import { nextOf, stepOf } from "../../analysis/inductions";
import type { Reduction } from "../../analysis/reductions";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { emitChecks } from "../edit/checks";
import { FastLoop } from "../edit/fast-loop";
import { Folder } from "../fold/folder";
import type { TargetTraits } from "../traits";
import { BodyWidener } from "./control";
import type { Layout } from "./costs";
import { Lanes, type Parts } from "./lanes";
import { Shape, type Shapes } from "./shapes";

/** What the widened loop keeps in phis for one phi of the original. */
interface Carried {
  readonly starts: Parts;
  /** At the top of the body: makes the phis stand for the original. */
  bind(phis: Parts): void;
  /** At its end: their next values. */
  advance(phis: Parts): Parts;
  /** After the loop: the value for the original to go on with. */
  finish(nexts: Parts): Value;
}

export function widenLoop(shapes: Shapes, layout: Layout, assumptions: Assumptions, target: TargetTraits): void {
  const { func, counted } = shapes;
  const folder = new Folder(func);
  const fast = new FastLoop(folder, counted, layout.lanes * layout.parts, () =>
    emitChecks(folder, assumptions, target),
  );
  const lanes = new Lanes(folder, shapes, layout);
  const serial = new Map<Value, Value>();
  const carried = fast.phis.map((phi, at) => {
    const reduction = shapes.reductions.find((each) => each.phi === phi);
    if (reduction !== undefined) return carryReduction(lanes, reduction, fast.initials[at]);
    if (shapes.of(phi) === Shape.Serial) return carrySerial(serial, phi, fast.initials[at]);
    return carryInduction(lanes, fast, phi, fast.initials[at]);
  });

  fast.begin();
  const phis = carried.map(({ starts }) => starts.map((start) => fast.carry(start)));
  for (let at = 0; at < carried.length; at++) carried[at].bind(phis[at]);
  new BodyWidener(lanes, target).widenBody(counted.loop, undefined);
  runSerialPart(lanes, serial);
  const nexts = carried.map((each, at) => each.advance(phis[at]));
  fast.repeat(nexts[fast.phis.indexOf(counted.counter)][0]);
  const inputs = nexts.flat();
  phis.flat().forEach((phi, at) => {
    func.addOperand(phi, inputs[at]);
  });
  fast.finish(carried.map((each, at) => each.finish(nexts[at])));
}

/** Both a scalar for lane 0, for addresses, and a vector. Whichever goes unused is dead code. */
function carryInduction(lanes: Lanes, fast: FastLoop, phi: Value, initial: Value): Carried {
  const { func, folder, layout } = lanes;
  const step = stepOf(func, lanes.shapes.counted.loop, phi);
  const hasVector = layout.lanes > 1 && (lanes.shapes.of(phi) === Shape.Varying || isUsedAsData(lanes.shapes, phi));
  return {
    starts: hasVector ? [initial, lanes.series(initial, step)[0]] : [initial],
    bind([scalar, vector]) {
      lanes.scalars.set(phi, scalar);
      if (hasVector || lanes.shapes.of(phi) === Shape.Varying)
        lanes.vectors.set(phi, lanes.spread(hasVector ? vector : scalar, step));
    },
    advance([scalar, vector]) {
      const next = fast.advance(scalar, step);
      if (!hasVector) return [next];
      return [
        next,
        folder.binary(Op.Add, vector, lanes.splat(folder.withInt(Op.Mul, step, layout.lanes * layout.parts))),
      ];
    },
    finish: ([scalar]) => scalar,
  };
}

function isUsedAsData(shapes: Shapes, phi: Value): boolean {
  return shapes.func.users(phi).some((user) => shapes.of(user) === Shape.Varying);
}

/** Each lane reduces its own share. */
function carryReduction(lanes: Lanes, { phi, op, identity }: Reduction, initial: Value): Carried {
  const { func, folder } = lanes;
  return {
    starts: lanes.splatParts(func.int(identity)),
    bind: (phis) => lanes.vectors.set(phi, phis),
    advance: () => lanes.partsOf(nextOf(func, lanes.shapes.counted.loop, phi)),
    finish(parts) {
      const merged = parts.reduce((first, second) => folder.binary(op, first, second));
      const across = op === Op.Add ? Op.ReduceAdd : op === Op.Min ? Op.ReduceMin : Op.ReduceMax;
      return folder.binary(
        op,
        initial,
        lanes.layout.lanes === 1 ? merged : folder.emit(across, Type.I32, merged, NONE),
      );
    },
  };
}

function carrySerial(serial: Map<Value, Value>, phi: Value, initial: Value): Carried {
  return {
    starts: [initial],
    bind: ([scalar]) => serial.set(phi, scalar),
    advance: () => [serial.get(phi) as Value],
    finish: ([scalar]) => scalar,
  };
}

/** Runs what depends on the iteration before, such as a float sum, lane by lane in the original order. */
function runSerialPart(lanes: Lanes, current: Map<Value, Value>): void {
  const { func, shapes, layout } = lanes;
  const phis = [...current.keys()];
  for (let iteration = 0; iteration < layout.lanes * layout.parts && phis.length > 0; iteration++) {
    const inLane = (value: Value): Value => current.get(value) ?? lanes.laneOf(value, iteration);
    for (const value of shapes.serial) current.set(value, lanes.emitLike(value, func.type(value), inLane));
    const nexts = phis.map((phi) => inLane(nextOf(func, shapes.counted.loop, phi)));
    for (let at = 0; at < phis.length; at++) current.set(phis[at], nexts[at]);
  }
}
