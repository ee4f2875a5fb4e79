/**
 * Limited inlining of recursion. Most calls in a tree of calls are leaves, so a function's base cases are copied to
 * where it calls itself, and the call is made only if none applies. A tiny function is first inlined into itself
 * once, which halves the calls.
 */

import { flowOf } from "../../analysis/cfg";
import { loopsOf } from "../../analysis/loops";
import { rootOf, slotsOf } from "../../analysis/pointers";
import { Ranges } from "../../analysis/ranges";
import { Builder } from "../../ir/builder";
import { Func } from "../../ir/func";
import { type Block, NONE, type Value } from "../../ir/ids";
import { ints } from "../../ir/memory";
import { hasEffect, Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { Copier } from "../edit/copier";
import { removeUnreachableBlocks, returnAfter, sizeOf, splitBefore } from "../edit/flow";
import { copyFunction, inlineCall } from "./inline";
import { callsTo } from "./references";

/** Sizes in instructions. */
const LARGEST_BASE_CASES = 20;
const MOST_COPIED = 120;
const MOST_SELF_INLINED = 40;

export function inlineRecursion(func: Func): void {
  if (callsTo(func, func).length === 0) return;
  // This records the range of the result, so that later passes know it for the function's own calls.
  if (func.result === Type.I32) new Ranges(func).run(() => {});
  inlineIntoItself(func);
  inlineBaseCases(func);
}

function inlineIntoItself(func: Func): void {
  const calls = callsTo(func, func);
  const size = sizeOf(func, flowOf(func).order, MOST_SELF_INLINED);
  if (size * calls.length > MOST_SELF_INLINED || slotsOf(func).length > 0) return;
  // The copies come from a snapshot, since the function changes with each.
  const snapshot = new Func(func.module, func.id, func.name, func.result, func.definedAt);
  copyFunction(func, snapshot);
  for (const call of calls) inlineCall(func, call, snapshot);
  removeUnreachableBlocks(func);
}

function inlineBaseCases(func: Func): void {
  const calls = callsTo(func, func);
  // With a single call, there is one leaf to save and a test to repeat at every level.
  if (calls.length < 2 && calls.every((call) => loopsOf(func).depthOf(func.block(call)) === 0)) return;
  const blocks = findBaseCases(func, startOf(func), Math.min(LARGEST_BASE_CASES, MOST_COPIED / calls.length));
  if (blocks.length === 0) return;
  for (const call of calls) guard(func, call, blocks);
  removeUnreachableBlocks(func);
}

/** The block where the function goes on once it has set up its local arrays, which no base case may use. */
function startOf(func: Func): Block {
  if (slotsOf(func).length === 0) return func.entry;
  let value = func.first(func.entry);
  while (func.op(value) === Op.Slot || (func.op(value) !== Op.Load && accessesFrame(func, value))) {
    value = func.next(value);
  }
  const start = splitBefore(func, value);
  new Builder(func).atEnd(func.entry).jump(start);
  return start;
}

function accessesFrame(func: Func, value: Value): boolean {
  const op = func.op(value);
  return op >= Op.Index && op <= Op.Copy && func.op(rootOf(func, func.lhs(value))) === Op.Slot;
}

/**
 * The blocks on short paths from `start` to a return, in order. A path that leaves them starts afresh with the real
 * call, so up to there it must have had no effect.
 */
function findBaseCases(func: Func, start: Block, limit: number): Block[] {
  const flow = flowOf(func);
  const isNear = ints(func.blockLimit);
  const near: Block[] = [];
  isNear[start] = 1;
  let room = limit;
  for (const block of flow.order) {
    if (isNear[block] === 0) continue;
    const size = sizeOf(func, [block], room);
    if (size > room || !mayCopy(func, block)) continue;
    room -= size;
    near.push(block);
    for (let index = 0; index < func.successorCount(block); index++) isNear[func.successor(block, index)] = 1;
  }

  const returns = ints(func.blockLimit);
  for (const block of near.toReversed()) {
    const successors = successorsOf(func, block);
    if (successors.some((next) => flow.rank(next) <= flow.rank(block))) continue;
    if (successors.length === 0 || successors.some((next) => returns[next] !== 0)) returns[block] = 1;
  }
  return returns[start] === 0 ? [] : near.filter((block) => returns[block] !== 0);
}

function successorsOf(func: Func, block: Block): Block[] {
  return Array.from({ length: func.successorCount(block) }, (_, index) => func.successor(block, index));
}

/** A block may have stores only if it returns at once. */
function mayCopy(func: Func, block: Block): boolean {
  const last = func.last(block);
  for (let value = func.first(block); value !== last; value = func.next(value)) {
    const op = func.op(value);
    if (op === Op.Slot || accessesFrame(func, value)) return false;
    if (hasEffect(op) && (op !== Op.Store || returnAfter(func, block) === NONE)) return false;
  }
  return true;
}

function guard(func: Func, call: Value, blocks: readonly Block[]): void {
  const copier = new Copier(func);
  const { builder } = copier;
  for (const param of func.params) copier.bind(param, func.operand(call, func.imm(param)));
  const before = func.block(call);
  const rest = splitBefore(func, call);
  const { departures, returns } = copier.copyRegion(blocks, before);
  builder.position = func.position(call);
  const calling = func.addBlock();
  for (const { from } of departures) builder.atEnd(from).jump(calling);
  func.place(call, calling, NONE);
  builder.atEnd(calling).jump(rest);
  for (const { from } of returns) builder.atEnd(from).jump(rest);
  if (!func.isUsed(call)) return;
  const result = builder.phi(rest, func.result);
  func.replaceUses(call, result);
  func.addOperand(result, call);
  for (const { value } of returns) func.addOperand(result, value);
}
