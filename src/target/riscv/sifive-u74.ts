/** The latencies of the SiFive U74, which starts two instructions a cycle, in order. */

import { Touches, timing, Unit } from "../../codegen/timing";

export const ISSUE_WIDTH = 2;

export const U74 = {
  simple: timing(1),
  /** Two instructions, the second of which needs the first. */
  pair: timing(2),
  multiply: timing(3, Unit.Multiplier),
  divide: timing(20, Unit.Divider, 19),
  load: timing(3, Unit.Memory, 1, Touches.ReadsMemory),
  /** Of memory that never changes. */
  loadConstant: timing(3, Unit.Memory),
  store: timing(1, Unit.Memory, 1, Touches.WritesMemory),
  floatSimple: timing(2, Unit.Float),
  floatToInteger: timing(4, Unit.Float),
  float: timing(5, Unit.Float),
  floatDivide: timing(27, Unit.FloatDivider, 26),
} as const;
