/** The latencies of the Cortex-A53, which starts two instructions a cycle, in order. */

import { Touches, timing, Unit } from "../../codegen/timing";

export const ISSUE_WIDTH = 2;

export const A53 = {
  simple: timing(1),
  shift: timing(2),
  compare: timing(1, Unit.Any, 1, Touches.WritesFlags),
  compareIf: timing(1, Unit.Any, 1, Touches.ReadsFlags | Touches.WritesFlags),
  choose: timing(1, Unit.Any, 1, Touches.ReadsFlags),
  multiply: timing(3, Unit.Multiplier),
  divide: timing(10, Unit.Divider, 8),
  load: timing(3, Unit.Memory, 1, Touches.ReadsMemory),
  /** Of memory that never changes. */
  loadConstant: timing(3, Unit.Memory),
  store: timing(1, Unit.Memory, 1, Touches.WritesMemory),
  // The float unit has two halves. A scalar takes either, and a vector both.
  floatSimple: timing(2),
  float: timing(4),
  floatCompare: timing(2, Unit.Any, 1, Touches.WritesFlags),
  floatChoose: timing(2, Unit.Any, 1, Touches.ReadsFlags),
  floatDivide: timing(13, Unit.FloatDivider, 10),
  vectorSimple: timing(2, Unit.Float),
  vectorInteger: timing(3, Unit.Float),
  vector: timing(4, Unit.Float),
  doubleDivide: timing(22, Unit.FloatDivider, 19),
  // The path to memory is 64 bits wide.
  vectorLoad: timing(4, Unit.Memory, 2, Touches.ReadsMemory),
} as const;
