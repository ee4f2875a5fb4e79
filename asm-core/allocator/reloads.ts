/** After assignment: a load of a slot whose value is still in a register of the same block becomes a move, or goes. */

import { FIRST_SLOT, FIRST_VIRTUAL, NO_REGISTER, OPERAND_COUNT, Role, Trait } from "../machine-format";
import { Ints, reserve, unset, zeros } from "../memory";
import {
  bit,
  clobbersOf,
  emit,
  hasRole,
  hasTrait,
  isCopy,
  isSlot,
  operand,
  order,
  physicalMask,
  rewriteBlocks,
  setOperand,
  slotKinds,
} from "./code";

// A slot and a register hold the same value if each names the other, and the register is in `unchanged`.
let registerOfSlot = unset<Ints>();
let slotOfRegister = unset<Ints>();
let unchanged: u64 = 0;

function holderOf(slot: i32): i32 {
  const register = registerOfSlot[FIRST_SLOT - slot];
  return (unchanged & bit(register)) !== 0 && slotOfRegister[register] === slot ? register : NO_REGISTER;
}

function pair(register: i32, slot: i32): void {
  registerOfSlot[FIRST_SLOT - slot] = register;
  slotOfRegister[register] = slot;
  unchanged |= physicalMask(register);
}

/** Returns whether the copy is still needed. */
function forwardCopy(row: i32): bool {
  const destination = operand(row, 0);
  const source = operand(row, 1);
  if (isSlot(destination)) {
    if (holderOf(destination) === source) return false;
    pair(source, destination);
  } else if (isSlot(source)) {
    if (holderOf(source) !== NO_REGISTER) setOperand(row, 1, holderOf(source));
    pair(destination, source);
  } else unchanged &= ~bit(destination);
  return operand(row, 1) !== destination;
}

function forwardBlock(_block: i32, start: i32, end: i32): void {
  unchanged = 0;
  for (let place = start; place < end; place++) {
    const row = order[place];
    if (isCopy(row)) {
      if (forwardCopy(row)) emit(row);
      continue;
    }
    for (let index = 0; index < OPERAND_COUNT && hasRole(row, index, Role.Define); index++) {
      unchanged &= ~physicalMask(operand(row, index));
    }
    if (hasTrait(row, Trait.Call)) unchanged &= ~clobbersOf(row);
    emit(row);
  }
}

export function forwardReloads(): void {
  if (slotKinds.length === 0) return;
  registerOfSlot = zeros(slotKinds.length);
  slotOfRegister = reserve(FIRST_VIRTUAL);
  rewriteBlocks(forwardBlock);
}
