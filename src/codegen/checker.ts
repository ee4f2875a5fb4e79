/**
 * Proves a register allocation right, knowing nothing of how it was made (after Rideau and Leroy). It walks the code
 * backward with the equations "this value must be in that place" that the rest of the function relies on. Each
 * instruction must meet the equations on what it writes, and at the entry none may be left but those on the arguments.
 */

import {
  BlockField,
  CallField,
  COPY,
  FIRST_FLOAT,
  FIRST_SLOT,
  FIRST_VIRTUAL,
  Field,
  Kind,
  NO_REGISTER,
  OPERAND_COUNT,
  RegisterField,
  ROLE_BITS,
  Role,
  Trait,
} from "../../asm-core/machine-format";
import type { Allocation, AllocationProblem } from "../wasm/allocator";
import { Equations, type Term } from "./equations";
import { hasRegister, type RegisterSet } from "./registers";

function setAt(words: Int32Array, index: number): RegisterSet {
  return { integers: words[index], floats: words[index + 1] };
}

function rowsOf(code: { order: Int32Array; blocks: Int32Array }, block: number): Int32Array {
  const end = (index: number): number => (index < 0 ? 0 : code.blocks[index * BlockField.Count + BlockField.End]);
  return code.order.subarray(end(block - 1), end(block));
}

function rowOf(rows: Int32Array, row: number): Int32Array {
  return rows.subarray(row * Field.Count, (row + 1) * Field.Count);
}

/** A constant is both a value and a place that always holds it, so recomputing one is a copy. */
function constantOf(row: Int32Array): Term {
  return `${row[Field.Opcode]} ${row.subarray(Field.Operand + 1, Field.Position).join(" ")}`;
}

class Checker {
  private readonly allocatable: RegisterSet;
  private readonly calleeSaved: RegisterSet;
  /** The size of the widest access at each offset of the spill area. */
  private readonly slotSizes = new Map<number, number>();
  private needed = new Equations();

  constructor(
    private readonly before: AllocationProblem,
    private readonly after: Allocation,
  ) {
    this.allocatable = setAt(before.registers, RegisterField.Allocatable);
    this.calleeSaved = setAt(before.registers, RegisterField.CalleeSaved);
  }

  run(): void {
    const { blockCount, successorStarts, successors } = this.before;
    const atStart = Array.from({ length: blockCount }, () => new Equations());
    for (let changed = true; changed; ) {
      changed = false;
      for (let block = blockCount - 1; block >= 0; block--) {
        this.needed = new Equations();
        for (const next of successors.subarray(successorStarts[block], successorStarts[block + 1])) {
          if (this.after.framed[block] && !this.after.framed[next]) throw new Error("a branch leaves the frame");
          this.needed.addAll(atStart[next]);
        }
        this.checkBlock(block);
        if (atStart[block].addAll(this.needed)) changed = true;
      }
    }
    for (const [value, place] of atStart[0].list()) {
      if (value !== place) throw new Error(`${value} is read from ${place}, where nothing has put it`);
    }
    this.checkSlots();
  }

  private has(row: Int32Array, trait: number): boolean {
    return (this.before.opcodes[row[Field.Opcode]] & trait) !== 0;
  }

  private hasRole(row: Int32Array, operand: number, role: Role): boolean {
    return this.has(row, role << (operand * ROLE_BITS));
  }

  /** What a copy or a constant reads; undefined for other instructions, which must all be kept, in order. */
  private sourceOf(row: Int32Array): Term | undefined {
    if (row[Field.Opcode] === COPY) return row[Field.Operand + 1];
    return this.has(row, Trait.Constant) ? constantOf(row) : undefined;
  }

  private checkBlock(block: number): void {
    const original = [...rowsOf(this.before, block)];
    const allocated = rowsOf(this.after, block);
    for (let place = allocated.length - 1; place >= 0; place--) {
      const row = rowOf(this.after.rows, allocated[place]);
      this.checkPlaces(row, block);
      const source = this.sourceOf(row);
      if (source !== undefined) this.needed.replacePlace(row[Field.Operand], source);
      else if (this.skipCopies(original) !== allocated[place]) throw new Error("instructions are lost or out of order");
      else this.checkInstruction(rowOf(this.before.rows, allocated[place]), row);
    }
    if (this.skipCopies(original) !== undefined) throw new Error("an instruction is lost");
  }

  /** Takes the original rows from the end, up to and including one that is no copy, and returns that. */
  private skipCopies(original: number[]): number | undefined {
    for (let index = original.pop(); index !== undefined; index = original.pop()) {
      const row = rowOf(this.before.rows, index);
      const source = this.sourceOf(row);
      if (source === undefined) return index;
      this.needed.replaceValue(row[Field.Operand], source);
    }
    return undefined;
  }

  private checkInstruction(original: Int32Array, row: Int32Array): void {
    const same = (field: number): boolean => original[field] === row[field];
    for (let field: number = Field.Type; field < Field.Count; field++) {
      if (!same(field) || !same(Field.Opcode)) throw new Error("an instruction has changed");
    }
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const value = original[Field.Operand + index];
      const place = row[Field.Operand + index];
      this.checkOperand(row, index, value, place);
      if (value !== NO_REGISTER && this.hasRole(row, index, Role.Define)) this.needed.define(value, place);
      if (this.hasRole(row, index, Role.Early)) this.checkEarly(row, index);
    }
    if (this.has(row, Trait.Call)) this.checkCall(row[Field.Immediate] * CallField.Count);
    for (let index = 0; index < OPERAND_COUNT; index++) {
      const value = original[Field.Operand + index];
      if (value !== NO_REGISTER && this.hasRole(row, index, Role.Use))
        this.needed.add(value, row[Field.Operand + index]);
    }
  }

  private checkOperand(row: Int32Array, index: number, value: number, place: number): void {
    let fits = value === place;
    if (value >= FIRST_VIRTUAL) {
      const isOfClass = place < FIRST_FLOAT === (this.before.kinds[value] === Kind.Integer);
      fits =
        place <= FIRST_SLOT
          ? this.hasRole(row, index, Role.Foldable)
          : isOfClass && hasRegister(this.allocatable, place);
    }
    if (!fits || place >= FIRST_VIRTUAL) throw new Error(`${value} cannot be in ${place}`);
  }

  private checkEarly(row: Int32Array, early: number): void {
    const place = row[Field.Operand + early];
    if (this.has(row, Trait.Tied) && place === row[Field.Operand + 1]) return;
    for (let index = 0; index < OPERAND_COUNT; index++) {
      if (index !== early && row[Field.Operand + index] === place) throw new Error("an input is overwritten early");
    }
  }

  private checkCall(record: number): void {
    const clobbers = setAt(this.before.calls, record + CallField.Clobbers);
    const passed = setAt(this.before.calls, record + CallField.Arguments);
    for (let register = 0; register < FIRST_VIRTUAL; register++) {
      if (hasRegister(clobbers, register)) this.needed.define(register, register);
      if (hasRegister(passed, register)) this.needed.add(register, register);
    }
  }

  /** Whatever needs the frame is inside it, and whatever is written is reported. */
  private checkPlaces(row: Int32Array, block: number): void {
    const places = row.subarray(Field.Operand, Field.Operand + OPERAND_COUNT);
    const slots = places.filter((place) => place <= FIRST_SLOT);
    const written = { integers: this.after.writtenIntegers, floats: this.after.writtenFloats };
    if (slots.length > 1) throw new Error("an instruction has two operands in memory");
    if (slots.length === 1 && row[Field.Opcode] === COPY) {
      const size = this.before.registers[RegisterField.SlotBytes + row[Field.Type]];
      this.slotSizes.set(FIRST_SLOT - slots[0], Math.max(size, this.slotSizes.get(FIRST_SLOT - slots[0]) ?? 0));
    }
    const needsFrame =
      slots.length > 0 ||
      this.has(row, Trait.Call) ||
      row[Field.Symbol] < 0 ||
      places.some((place) => place >= 0 && hasRegister(this.calleeSaved, place));
    if (needsFrame && !this.after.framed[block]) throw new Error("an instruction needs the frame but is outside it");
    places.forEach((place, index) => {
      if (place < 0 || !this.hasRole(row, index, Role.Define) || !hasRegister(this.allocatable, place)) return;
      if (!hasRegister(written, place)) throw new Error(`register ${place} is written but not reported`);
    });
  }

  private checkSlots(): void {
    let end = 0;
    for (const [offset, size] of [...this.slotSizes].sort(([first], [second]) => first - second)) {
      if (offset < end) throw new Error("spill slots overlap");
      end = offset + size;
    }
    if (end > this.after.spillBytes) throw new Error("a spill slot lies outside the spill area");
  }
}

/** Throws if `after` does not compute what `before` does. The two must not share their rows. */
export function checkAllocation(before: AllocationProblem, after: Allocation): void {
  new Checker(before, after).run();
}
