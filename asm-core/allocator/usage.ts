/** How each virtual register is used: what spilling it would cost, and which registers it would like to share. */

import { Groups, List } from "../lists";
import { Field, NO_REGISTER, OPERAND_COUNT, Role, Trait } from "../machine-format";
import { Floats, filled, Ints, unset } from "../memory";
import {
  blockCount,
  blockEnd,
  blockStart,
  classOf,
  field,
  frequencyOf,
  hasRole,
  hasTrait,
  homes,
  isCopy,
  isVirtual,
  kinds,
  operand,
  order,
  parentOf,
  regionOf,
  regionTree,
} from "./code";

export const SEVERAL_BLOCKS = -2;
const UNDEFINED = -1;
const NOT_CONSTANT = -2;

/** The registers that the code mentions, in order of first mention. */
export let mentioned = unset<List>();
/** The summed frequency of a register's references, and of its definitions alone. */
let weights = unset<Floats>();
export let definitionWeights = unset<Floats>();
/** The one block that mentions a register, or `SEVERAL_BLOCKS`. */
export let soleBlocks = unset<Ints>();
/** The innermost region that holds all the references that would outlast spilling the register, or -1. */
export let enclosingRegions = unset<Ints>();
let constantRows = unset<Ints>();

/** By register: indices into `hintPartners` and `hintWeights`. */
export let hints = unset<Groups>();
export let hintPartners = unset<List>();
let hintWeights = unset<List>();
let hintPairs = unset<List>();

/** Repeating a constant costs less than a load, and needs no store. */
const CONSTANT_DISCOUNT: f32 = 0.5;

/** Whether the register is defined once, by an instruction that can be repeated wherever its value is wanted. */
export function isConstant(register: i32): bool {
  return constantRows[register] >= 0;
}

export function constantRowOf(register: i32): i32 {
  return constantRows[register];
}

/** The cost of reloading the register `frequency` times. */
export function reloadCost(register: i32, frequency: f32): f32 {
  return isConstant(register) ? frequency * CONSTANT_DISCOUNT : frequency;
}

export function spillCost(register: i32): f32 {
  return reloadCost(register, weights[register]);
}

export function hintWeight(hint: i32): f32 {
  return reinterpret<f32>(hintWeights[hint]);
}

function addHint(register: i32, partner: i32, weight: f32): void {
  if (!isVirtual(register)) return;
  hintPairs.pushPair(register, hintPartners.length);
  hintPartners.push(partner);
  hintWeights.push(reinterpret<i32>(weight));
}

function addHints(first: i32, second: i32, weight: f32): void {
  if (first < 0 || second < 0 || first === second || classOf(first) !== classOf(second)) return;
  addHint(first, second, weight);
  addHint(second, first, weight);
}

function noteHints(row: i32, frequency: f32): void {
  if (isCopy(row)) {
    // A copy that must stay is a weaker reason than any other.
    addHints(operand(row, 0), operand(row, 1), field(row, Field.Detail) === 0 ? frequency : frequency / 16);
  } else if (hasTrait(row, Trait.Tied)) {
    addHints(operand(row, 0), operand(row, 1), frequency / 2);
    if (hasTrait(row, Trait.Commutative)) addHints(operand(row, 0), operand(row, 2), frequency / 2);
  }
}

function noteReference(row: i32, index: i32, block: i32): void {
  const register = operand(row, index);
  const isDefinition = hasRole(row, index, Role.Define);
  if (soleBlocks[register] === -1) {
    soleBlocks[register] = block;
    mentioned.push(register);
  } else if (soleBlocks[register] !== block) soleBlocks[register] = SEVERAL_BLOCKS;
  if (isDefinition) {
    const isFirst = constantRows[register] === UNDEFINED;
    constantRows[register] = isFirst && hasTrait(row, Trait.Constant) ? row : NOT_CONSTANT;
  }
  const home = homes[register];
  if (home !== NO_REGISTER && isCopy(row) && operand(row, 1 - index) === home) return;
  if (isDefinition) definitionWeights[register] += frequencyOf(block);
  if (isDefinition && isConstant(register)) return;
  weights[register] += frequencyOf(block);
  let region = enclosingRegions[register] < 0 ? regionOf(block) : enclosingRegions[register];
  while (!regionTree.contains(region, regionOf(block))) region = parentOf(region);
  enclosingRegions[register] = region;
}

export function measureUsage(): void {
  const registerCount = kinds.length;
  mentioned = List.create(registerCount);
  weights = Floats.zeros(registerCount);
  definitionWeights = Floats.zeros(registerCount);
  soleBlocks = filled(registerCount, -1);
  enclosingRegions = filled(registerCount, -1);
  constantRows = filled(registerCount, UNDEFINED);
  hintPartners = List.create(order.length);
  hintWeights = List.create(order.length);
  hintPairs = List.create(2 * order.length);
  for (let block = 0; block < blockCount; block++) {
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      const row = order[place];
      for (let index = 0; index < OPERAND_COUNT; index++) {
        if (isVirtual(operand(row, index))) noteReference(row, index, block);
      }
      noteHints(row, frequencyOf(block));
    }
  }
  hints = Groups.fromPairs(registerCount, hintPairs);
}
