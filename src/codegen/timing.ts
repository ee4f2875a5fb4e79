/** What the scheduler knows of an instruction on an in-order processor. */

/** What an instruction reads and writes besides its operands. */
export enum Touches {
  Nothing = 0,
  ReadsMemory = 1,
  WritesMemory = 2,
  ReadsFlags = 4,
  WritesFlags = 8,
}

/** The parts of a processor that take one instruction at a time. */
export enum Unit {
  /** There are as many of these as instructions start in a cycle. */
  Any,
  Memory,
  Multiplier,
  Divider,
  Float,
  FloatDivider,
  Count,
}

export interface Timing {
  /** Cycles until the result can be used. */
  readonly latency: number;
  readonly unit: Unit;
  /** Cycles until the unit takes another instruction. */
  readonly busy: number;
  readonly touches: Touches;
}

export function timing(latency: number, unit = Unit.Any, busy = 1, touches = Touches.Nothing): Timing {
  return { latency, unit, busy, touches };
}
