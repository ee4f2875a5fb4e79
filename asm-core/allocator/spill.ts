/**
 * Rewrites the code so that some values live in memory: each definition is stored, and each use is loaded, read in
 * place or, for a constant, recomputed.
 */

import { List } from "../lists";
import { Field, NO_REGISTER, OPERAND_COUNT, Role, Trait } from "../machine-format";
import { filled, Ints, unset, zeros } from "../memory";
import {
  cloneRow,
  emit,
  field,
  hasRole,
  hasTrait,
  homeOf,
  isCopy,
  isSlot,
  isVirtual,
  kinds,
  newCopy,
  newRegister,
  operand,
  order,
  rewriteBlocks,
  setOperand,
  unspillable,
} from "./code";
import { constantRowOf, isConstant } from "./usage";

/** How many instructions later a temporary may serve again. More would bring the pressure back. */
const REUSE_DISTANCE = 2;

let valueCount = 0;
let spilled = unset<Ints>();
/** By value: the temporary that held it last, and at which place. */
let temporaries = unset<Ints>();
let lastPlaces = unset<Ints>();
let reuseDistance = 0;
/** Temporaries from before this place, the last call or the start of the block, are not used again. */
let barrier = 0;
let stores = unset<List>();

function isSpilled(register: i32): bool {
  return isVirtual(register) && register < valueCount && spilled[register] !== 0;
}

function isAtHand(value: i32, place: i32): bool {
  return lastPlaces[value] >= max(barrier, place - reuseDistance);
}

function reuse(value: i32, place: i32): i32 {
  if (lastPlaces[value] !== place) unspillable[temporaries[value]] = 0;
  lastPlaces[value] = place;
  return temporaries[value];
}

function newTemporary(value: i32, place: i32): i32 {
  const temporary = newRegister(kinds[value], isConstant(value) ? NO_REGISTER : homeOf(value));
  unspillable[temporary] = 1;
  temporaries[value] = temporary;
  lastPlaces[value] = place;
  return temporary;
}

function inRegister(value: i32, place: i32): i32 {
  if (isAtHand(value, place)) return reuse(value, place);
  const temporary = newTemporary(value, place);
  if (isConstant(value)) emit(cloneRow(constantRowOf(value), temporary, order[place]));
  else emit(newCopy(kinds[value], temporary, homeOf(value), order[place]));
  return temporary;
}

/** The operand's slot if it is a spilled value that has one. */
function placeOf(register: i32): i32 {
  return isSpilled(register) && !isConstant(register) ? homeOf(register) : register;
}

function rewriteCopy(row: i32, place: i32): void {
  const value = operand(row, 1);
  const destination = placeOf(operand(row, 0));
  let source = placeOf(value);
  if (source === destination) return;
  if (isSpilled(operand(row, 0))) lastPlaces[operand(row, 0)] = -1;
  if (isSpilled(value) && isConstant(value) && !isSlot(destination)) {
    emit(cloneRow(constantRowOf(value), destination, row));
    return;
  }
  if (isSpilled(value) && (isSlot(destination) || isAtHand(value, place))) {
    source = inRegister(value, place);
  } else if (isSlot(source) && isSlot(destination)) {
    const kind = field(row, Field.Type);
    const carrier = newRegister(kind, NO_REGISTER);
    unspillable[carrier] = 1;
    emit(newCopy(kind, carrier, source, row));
    source = carrier;
  }
  setOperand(row, 0, destination);
  setOperand(row, 1, source);
  emit(row);
}

function readsSlot(row: i32): bool {
  for (let index = 0; index < OPERAND_COUNT; index++) if (isSlot(operand(row, index))) return true;
  return false;
}

function rewriteUses(row: i32, place: i32): void {
  for (let index = 0; index < OPERAND_COUNT; index++) {
    const value = operand(row, index);
    if (!isSpilled(value) || hasRole(row, index, Role.Define)) continue;
    const folds = hasRole(row, index, Role.Foldable) && !isConstant(value) && !isAtHand(value, place);
    setOperand(row, index, folds && !readsSlot(row) ? homeOf(value) : inRegister(value, place));
  }
}

function rewriteInstruction(row: i32, place: i32): void {
  if (isSpilled(operand(row, 0)) && constantRowOf(operand(row, 0)) === row) return;
  rewriteUses(row, place);
  stores.length = 0;
  for (let index = 0; index < OPERAND_COUNT && hasRole(row, index, Role.Define); index++) {
    const value = operand(row, index);
    if (!isSpilled(value)) continue;
    const temporary = hasRole(row, index, Role.Use) ? inRegister(value, place) : newTemporary(value, place);
    setOperand(row, index, temporary);
    stores.push(newCopy(kinds[value], homeOf(value), temporary, row));
  }
  emit(row);
  for (let index = 0; index < stores.length; index++) emit(stores[index]);
}

function rewriteBlock(_block: i32, start: i32, end: i32): void {
  barrier = start;
  for (let place = start; place < end; place++) {
    const row = order[place];
    if (isCopy(row)) rewriteCopy(row, place);
    else rewriteInstruction(row, place);
    if (hasTrait(row, Trait.Call)) barrier = place + 1;
  }
}

/** Needs usage. `evictions` holds pairs of a value and a region; every reference to those values is rewritten. */
export function spill(evictions: List, reusesTemporaries: bool): void {
  valueCount = kinds.length;
  spilled = zeros(valueCount);
  temporaries = zeros(valueCount);
  lastPlaces = filled(valueCount, -1);
  stores = List.create(OPERAND_COUNT);
  reuseDistance = reusesTemporaries ? REUSE_DISTANCE : 0;
  for (let index = 0; index < evictions.length; index += 2) spilled[evictions[index]] = 1;
  rewriteBlocks(rewriteBlock);
}
