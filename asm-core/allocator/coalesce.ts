/**
 * Coalescing: registers joined by a copy become one node unless they interfere, the hottest copies first. It is
 * aggressive, because spilling later splits whatever has grown too long. The graph and the live sets keep their old
 * names, so read them through `leaderOf`.
 */

import { List } from "../lists";
import { Field, NO_REGISTER, OPERAND_COUNT } from "../machine-format";
import { filled, Ints, reserve, unset } from "../memory";
import {
  blockCount,
  blockEnd,
  blockStart,
  emit,
  field,
  frequencyOf,
  homes,
  isCopy,
  isVirtual,
  kinds,
  operand,
  order,
  rewriteBlocks,
  setOperand,
  unspillable,
} from "./code";
import { forbidden, neighbours } from "./interference";

let leaders = unset<Ints>();
/** The registers of a node form a ring. */
export let nextMember = unset<Ints>();
/** By leader: the number of edges of all its members. */
export let degrees = unset<Ints>();

/** Makes each register of a new graph a node of its own. */
export function separateNodes(): void {
  const registerCount = kinds.length;
  leaders = reserve(registerCount);
  nextMember = reserve(registerCount);
  degrees = reserve(registerCount);
  for (let register = 0; register < registerCount; register++) {
    leaders[register] = register;
    nextMember[register] = register;
    degrees[register] = neighbours.end(register) - neighbours.start(register);
  }
}

export function leaderOf(register: i32): i32 {
  return leaders[register];
}

function interferes(node: i32, other: i32): bool {
  let member = node;
  do {
    for (let edge = neighbours.start(member); edge < neighbours.end(member); edge++) {
      if (leaders[neighbours.items[edge]] === other) return true;
    }
    member = nextMember[member];
  } while (member !== node);
  return false;
}

function merge(small: i32, large: i32): void {
  let member = small;
  do {
    leaders[member] = large;
    member = nextMember[member];
  } while (member !== small);
  const next = nextMember[small];
  nextMember[small] = nextMember[large];
  nextMember[large] = next;
  degrees[large] += degrees[small] + 1;
  forbidden[large] |= forbidden[small];
}

function isMergeable(register: i32): bool {
  return isVirtual(register) && homes[register] === NO_REGISTER && unspillable[register] === 0;
}

/** The places in `order` of the copies that may go, hottest first. */
function candidateCopies(): List {
  const places = List.create(64);
  const keys = reserve(order.length);
  for (let block = 0; block < blockCount; block++) {
    for (let place = blockStart(block), end = blockEnd(block); place < end; place++) {
      const row = order[place];
      if (!isCopy(row) || field(row, Field.Detail) !== 0) continue;
      if (!isMergeable(operand(row, 0)) || !isMergeable(operand(row, 1))) continue;
      keys[place] = -reinterpret<i32>(frequencyOf(block));
      places.push(place);
    }
  }
  places.sortBy(keys);
  return places;
}

function renameBlock(_block: i32, start: i32, end: i32): void {
  for (let place = start; place < end; place++) {
    const row = order[place];
    for (let index = 0; index < OPERAND_COUNT; index++) {
      if (isVirtual(operand(row, index))) setOperand(row, index, leaders[operand(row, index)]);
    }
    if (!isCopy(row) || operand(row, 0) !== operand(row, 1)) emit(row);
  }
}

/** Needs the graph. Renames the operands and drops the copies that became trivial. */
export function coalesce(): void {
  const copies = candidateCopies();
  // Remembering one refusal per node spares two large nodes a search for each of the many copies between them.
  const lastRefused = filled(kinds.length, -1);
  for (let index = 0; index < copies.length; index++) {
    const destination = leaders[operand(order[copies[index]], 0)];
    const source = leaders[operand(order[copies[index]], 1)];
    const small = degrees[destination] < degrees[source] ? destination : source;
    const large = destination + source - small;
    if (small === large || lastRefused[small] === large) continue;
    if (interferes(small, large)) lastRefused[small] = large;
    else merge(small, large);
  }
  rewriteBlocks(renameBlock);
}
