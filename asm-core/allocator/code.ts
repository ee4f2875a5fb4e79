/** The function being allocated, in the format of `machine-format.ts`, and the edits that the other steps make. */

import { Groups, List, Tree } from "../lists";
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
  RegionField,
  RegisterField,
  ROLE_BITS,
} from "../machine-format";
import { Ints, Masks, reserve, unset } from "../memory";

export let allocatable: u64 = 0;
export let calleeSaved: u64 = 0;
export let slotBytes = unset<Ints>();
let opcodes = unset<Ints>();

let rowList = unset<List>();
/** The storage of `rowList`, which saves every access a load. */
export let rows = unset<Ints>();
/** The rows in program order, block after block. */
export let order = unset<List>();
let nextOrder = unset<List>();
let calls = unset<Ints>();

export let blockCount = 0;
export let blocks = unset<Ints>();
export let successors = unset<Groups>();
export let predecessors = unset<Groups>();

export let regionCount = 0;
export let regionTree = unset<Tree>();
let regions = unset<Ints>();

/** By register, physical ones included. */
export let kinds = unset<List>();
/** By register: the operand of its spill slot, or `NO_REGISTER`. The pieces of a split value share its slot. */
export let homes = unset<List>();
/** By register: 1 if it only carries a value between an instruction and memory, so that spilling it gains nothing. */
export let unspillable = unset<List>();
export let slotKinds = unset<List>();

export function loadTarget(registers: Ints, opcodeDescriptions: Ints): void {
  allocatable = maskAt(registers, RegisterField.Allocatable);
  calleeSaved = maskAt(registers, RegisterField.CalleeSaved);
  slotBytes = registers.from(RegisterField.SlotBytes);
  opcodes = opcodeDescriptions;
}

export function loadBlocks(
  count: i32,
  records: Ints,
  successorStarts: Ints,
  successorItems: Ints,
  regionTotal: i32,
  regionRecords: Ints,
): void {
  blockCount = count;
  blocks = records;
  successors = Groups.of(successorStarts, successorItems);
  predecessors = successors.inverted(count, count);
  regionCount = regionTotal;
  regions = regionRecords;
  const parents = reserve(regionCount);
  for (let region = 0; region < regionCount; region++) parents[region] = parentOf(region);
  regionTree = Tree.fromParents(regionCount, parents);
}

/** Comes after `loadBlocks`. */
export function loadCode(
  rowCount: i32,
  rowWords: Ints,
  rowOrder: Ints,
  registerCount: i32,
  registerKinds: Ints,
  callRecords: Ints,
): void {
  rowList = List.of(rowWords, rowCount * Field.Count);
  rows = rowWords;
  order = List.of(rowOrder, blockEnd(blockCount - 1));
  nextOrder = List.create(order.length + 64);
  calls = callRecords;
  kinds = List.create(2 * registerCount);
  homes = List.create(2 * registerCount);
  unspillable = List.create(2 * registerCount);
  slotKinds = List.create(16);
  for (let register = 0; register < registerCount; register++) newRegister(registerKinds[register], NO_REGISTER);
}

function maskAt(words: Ints, index: i32): u64 {
  return changetype<Masks>(words.from(index))[0];
}

export function bit(register: i32): u64 {
  return (1 as u64) << (register as u64);
}

/** 0 for integers, 1 for floats and vectors. */
export function classOf(register: i32): i32 {
  return kinds[register] === Kind.Integer ? 0 : 1;
}

export function registersOf(registerClass: i32): u64 {
  return allocatable & ((0xffffffff as u64) << ((registerClass * FIRST_FLOAT) as u64));
}

export function isVirtual(operand: i32): bool {
  return operand >= FIRST_VIRTUAL;
}

export function isSlot(operand: i32): bool {
  return operand <= FIRST_SLOT;
}

/** The operand as a set of allocatable physical registers: empty unless it is one. */
export function physicalMask(operand: i32): u64 {
  return (operand as u32) < (FIRST_VIRTUAL as u32) ? bit(operand) & allocatable : 0;
}

export function newRegister(kind: i32, home: i32): i32 {
  kinds.push(kind);
  homes.push(home);
  unspillable.push(0);
  return kinds.length - 1;
}

/** The register's spill slot, made on first use. */
export function homeOf(register: i32): i32 {
  if (homes[register] === NO_REGISTER) {
    homes[register] = FIRST_SLOT - slotKinds.length;
    slotKinds.push(kinds[register]);
  }
  return homes[register];
}

export function field(row: i32, which: i32): i32 {
  return rows[row * Field.Count + which];
}

export function setField(row: i32, which: i32, value: i32): void {
  rows[row * Field.Count + which] = value;
}

export function operand(row: i32, index: i32): i32 {
  return field(row, Field.Operand + index);
}

/** Valid until the next row is made. */
export function operandsOf(row: i32): Ints {
  return rows.from(row * Field.Count + Field.Operand);
}

export function setOperand(row: i32, index: i32, value: i32): void {
  setField(row, Field.Operand + index, value);
}

export function isCopy(row: i32): bool {
  return field(row, Field.Opcode) === COPY;
}

export function hasTrait(row: i32, trait: i32): bool {
  return (opcodes[field(row, Field.Opcode)] & trait) !== 0;
}

export function hasRole(row: i32, index: i32, role: i32): bool {
  return hasTrait(row, role << (index * ROLE_BITS));
}

export function argumentsOf(call: i32): u64 {
  return maskAt(calls, field(call, Field.Immediate) * CallField.Count + CallField.Arguments) & allocatable;
}

export function clobbersOf(call: i32): u64 {
  return maskAt(calls, field(call, Field.Immediate) * CallField.Count + CallField.Clobbers) & allocatable;
}

export function rowCount(): i32 {
  return rowList.length / Field.Count;
}

/** A new row like `original` that defines `destination`, at the source position of `near`. */
export function cloneRow(original: i32, destination: i32, near: i32): i32 {
  const row = rowCount();
  if (rowList.length + Field.Count > rowList.capacity) rowList.grow();
  rows = rowList.items;
  for (let which = 0; which < Field.Count; which++) setField(row, which, field(original, which));
  rowList.length += Field.Count;
  setOperand(row, 0, destination);
  setField(row, Field.Position, field(near, Field.Position));
  return row;
}

export function newCopy(kind: i32, destination: i32, source: i32, near: i32): i32 {
  const row = cloneRow(near, destination, near);
  for (let which: i32 = Field.Type; which < Field.Position; which++) setField(row, which, 0);
  for (let index = 2; index < OPERAND_COUNT; index++) setOperand(row, index, NO_REGISTER);
  setField(row, Field.Opcode, COPY);
  setField(row, Field.Type, kind);
  setOperand(row, 1, source);
  return row;
}

export function blockStart(block: i32): i32 {
  return block === 0 ? 0 : blockEnd(block - 1);
}

export function blockEnd(block: i32): i32 {
  return blocks[block * BlockField.Count + BlockField.End];
}

export function frequencyOf(block: i32): f32 {
  return reinterpret<f32>(blocks[block * BlockField.Count + BlockField.Frequency]);
}

export function regionOf(block: i32): i32 {
  return blocks[block * BlockField.Count + BlockField.Region];
}

export function parentOf(region: i32): i32 {
  return regions[region * RegionField.Count + RegionField.Parent];
}

export function headerOf(region: i32): i32 {
  return regions[region * RegionField.Count + RegionField.Header];
}

/** Within `rewriteBlocks`, appends a row to the new version of the current block. */
export function emit(row: i32): void {
  nextOrder.push(row);
}

/** Replaces each block with what `rewrite` emits for it, given the range of `order` that the block has now. */
export function rewriteBlocks(rewrite: (block: i32, start: i32, end: i32) => void): void {
  nextOrder.length = 0;
  for (let block = 0, start = 0; block < blockCount; block++) {
    const end = blockEnd(block);
    rewrite(block, start, end);
    blocks[block * BlockField.Count + BlockField.End] = nextOrder.length;
    start = end;
  }
  const previous = order;
  order = nextOrder;
  nextOrder = previous;
}
