/**
 * Merges an allocated instruction into one shortly before it: two accesses into a pair, a pointer's step into the
 * access through it, and a comparison into the same one. Each search looks back over straight code only, which ends
 * at a label or at any instruction that the scheduler would not move either.
 */

import { FIRST_FLOAT, Field, NO_REGISTER, OPERAND_COUNT, Role } from "../../../asm-core/machine-format";
import { type Code, NO_SYMBOL } from "../../codegen/code";
import { Touches } from "../../codegen/timing";
import { Type } from "../../ir/types";
import { bytesOf, isAccessOffset, isPairOffset, isShortOffset } from "./immediates";
import {
  ADD,
  ArmTrait,
  BRANCH,
  COMPARE,
  FLOAT_COMPARE,
  FLOAT_COMPARE_ZERO,
  LOAD,
  LOAD_ARGUMENT,
  LOAD_PAIR,
  LOAD_VECTOR,
  Mode,
  OPCODES,
  STORE,
  STORE_PAIR,
  SUBTRACT,
} from "./opcodes";
import { Register } from "./registers";

/** How many instructions a search looks back over. */
const PAIR_DISTANCE = 6;
const STEP_DISTANCE = 48;
const COMPARISON_DISTANCE = 8;

function mentions(code: Code, row: number, register: number): boolean {
  for (let index = 0; index < OPERAND_COUNT; index++) if (code.operand(row, index) === register) return true;
  return false;
}

function isAccess(code: Code, row: number): boolean {
  return OPCODES.has(code.opcode(row), ArmTrait.Access);
}

function writes(code: Code, row: number, register: number): boolean {
  const opcode = code.opcode(row);
  if (code.operand(row, 0) === register && OPCODES.hasRole(opcode, 0, Role.Define)) return true;
  if (opcode === LOAD_PAIR && code.operand(row, 1) === register) return true;
  return code.operand(row, 2) === register && isAccess(code, row) && code.get(row, Field.Detail) >= Mode.PreIndex;
}

/** Whether the row accesses a register plus a number, and leaves that register alone. */
function isPlainAccess(code: Code, row: number): boolean {
  if (!isAccess(code, row) || code.operand(row, 3) !== NO_REGISTER) return false;
  return code.get(row, Field.Symbol) === NO_SYMBOL && !writes(code, row, code.operand(row, 2));
}

/** Makes `earlier` do the work of `row` too, if they move neighbouring data of one size and class. */
function pairUp(code: Code, earlier: number, row: number, data: number): boolean {
  const bytes = bytesOf(code.get(row, Field.Type));
  if (code.opcode(earlier) !== code.opcode(row) || code.operand(earlier, 2) !== code.operand(row, 2)) return false;
  if (!isPlainAccess(code, earlier) || bytesOf(code.get(earlier, Field.Type)) !== bytes) return false;
  const first = code.operand(earlier, data);
  const second = code.operand(row, data);
  const distance = code.get(row, Field.Offset) - code.get(earlier, Field.Offset);
  const offset = code.get(distance > 0 ? earlier : row, Field.Offset);
  if (Math.abs(distance) !== bytes || !isPairOffset(offset, bytes) || first < FIRST_FLOAT !== second < FIRST_FLOAT)
    return false;
  if (data === 0 && first === second) return false;
  code.set(earlier, Field.Opcode, data === 0 ? LOAD_PAIR : STORE_PAIR);
  code.setOperand(earlier, 0, distance > 0 ? first : second);
  code.setOperand(earlier, 1, distance > 0 ? second : first);
  code.set(earlier, Field.Offset, offset);
  return true;
}

/** The access moves up to its partner, so nothing between may change its inputs or notice its effect. */
function mergeAccess(code: Code, row: number): boolean {
  const isStore = code.opcode(row) === STORE;
  const data = isStore ? 1 : 0;
  const register = code.operand(row, data);
  const conflicts = isStore ? Touches.ReadsMemory | Touches.WritesMemory : Touches.WritesMemory;
  if (!isAccess(code, row) || code.operand(row, 3) !== NO_REGISTER || code.get(row, Field.Symbol) !== NO_SYMBOL)
    return false;
  for (let place = code.length - 1; place >= Math.max(0, code.length - PAIR_DISTANCE); place--) {
    const earlier = code.order[place];
    const timing = OPCODES.timings[code.opcode(earlier)];
    if (timing === undefined) return false;
    if (pairUp(code, earlier, row, data)) return true;
    if ((timing.touches & conflicts) !== 0 || writes(code, earlier, code.operand(row, 2))) return false;
    if (isStore ? writes(code, earlier, register) : mentions(code, earlier, register)) return false;
  }
  return false;
}

function isPair(code: Code, access: number): boolean {
  return code.opcode(access) === LOAD_PAIR || code.opcode(access) === STORE_PAIR;
}

/** Whether the row uses `pointer` only as the base of a plain access. */
function isAccessThrough(code: Code, row: number, pointer: number): boolean {
  return isPlainAccess(code, row) && code.operand(row, 0) !== pointer && code.operand(row, 1) !== pointer;
}

/** Makes the access at `place` add `step` to its base, and takes that off the offsets of the accesses after it. */
function addWriteBack(code: Code, place: number, step: number): void {
  const access = code.order[place];
  code.set(access, Field.Detail, code.get(access, Field.Offset) === 0 ? Mode.PostIndex : Mode.PreIndex);
  code.set(access, Field.Offset, step);
  for (let later = place + 1; later < code.length; later++) {
    const row = code.order[later];
    if (mentions(code, row, code.operand(access, 2))) code.set(row, Field.Offset, code.get(row, Field.Offset) - step);
  }
}

/** The step moves up to the last access whose address is the pointer's old or new value. */
function mergeStep(code: Code, row: number, step: number): boolean {
  const pointer = code.operand(row, 0);
  if (pointer !== code.operand(row, 1) || code.get(row, Field.Type) !== Type.Ptr || pointer === Register.Sp)
    return false;
  for (let place = code.length - 1; place >= Math.max(0, code.length - STEP_DISTANCE); place--) {
    const earlier = code.order[place];
    if (OPCODES.timings[code.opcode(earlier)] === undefined) return false;
    if (!mentions(code, earlier, pointer)) continue;
    if (!isAccessThrough(code, earlier, pointer)) return false;
    const offset = code.get(earlier, Field.Offset);
    const bytes = bytesOf(code.get(earlier, Field.Type));
    const paired = isPair(code, earlier);
    if ((offset === 0 || offset === step) && (paired ? isPairOffset(step, bytes) : isShortOffset(step))) {
      addWriteBack(code, place, step);
      return true;
    }
    if (!(paired ? isPairOffset : isAccessOffset)(offset - step, bytes)) return false;
  }
  return false;
}

/** Whether the flags still hold the result of this very comparison. A branch that is not taken leaves them alone. */
function isRepeated(code: Code, row: number): boolean {
  const left = code.operand(row, 1);
  const right = code.operand(row, 2);
  for (let place = code.length - 1; place >= Math.max(0, code.length - COMPARISON_DISTANCE); place--) {
    const earlier = code.order[place];
    if (code.opcode(earlier) === BRANCH) continue;
    const timing = OPCODES.timings[code.opcode(earlier)];
    if (timing === undefined || writes(code, earlier, left) || (right >= 0 && writes(code, earlier, right)))
      return false;
    if ((timing.touches & Touches.WritesFlags) === 0) continue;
    for (let field = Field.Opcode; field <= Field.Immediate; field++) {
      if (code.get(earlier, field) !== code.get(row, field)) return false;
    }
    return true;
  }
  return false;
}

function merge(code: Code, row: number): boolean {
  switch (code.opcode(row)) {
    case LOAD:
    case LOAD_VECTOR:
    case LOAD_ARGUMENT:
    case STORE:
      return mergeAccess(code, row);
    case ADD.immediate:
      return mergeStep(code, row, code.get(row, Field.Immediate));
    case SUBTRACT.immediate:
      return mergeStep(code, row, -code.get(row, Field.Immediate));
    case COMPARE.register:
    case COMPARE.immediate:
    case FLOAT_COMPARE:
    case FLOAT_COMPARE_ZERO:
      return isRepeated(code, row);
    default:
      return false;
  }
}

/** Appends a row that can be encoded, unless an earlier one can do its work. */
export function appendCombined(code: Code, row: number): void {
  if (!merge(code, row)) code.append(row);
}
