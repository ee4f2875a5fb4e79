/**
 * Turns a function's calls of itself into a loop when all that follows them is to return the result, perhaps with
 * integers added to it or multiplied into it. Those gather in an accumulator, which is exact because integers wrap.
 */

import { cannotTrap } from "../../analysis/pointers";
import type { Func } from "../../ir/func";
import { type Block, NO_BLOCK, NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { removeUnreachableBlocks, reopen, returnAfter, splitAtStart } from "../edit/flow";
import { Folder } from "../fold/folder";
import { callsTo } from "./references";

interface TailCall {
  readonly call: Value;
  /** The operations that lead from the call to the returned value, each the only user of the one before. */
  readonly steps: readonly Value[];
  /** `Add` or `Mul`, if there are steps. */
  readonly accumulation: Op | undefined;
}

export function removeTailRecursion(func: Func): void {
  const calls = callsTo(func, func);
  if (calls.length === 0) return;
  const mayMoveLoads = writesNothing(func);
  const found = calls.flatMap((call) => asTailCall(func, call, mayMoveLoads) ?? []);
  const accumulation = found.find((tail) => tail.accumulation !== undefined)?.accumulation;
  const tails = found.filter((tail) => (tail.accumulation ?? accumulation) === accumulation);
  if (tails.length > 0) makeLoop(func, tails, accumulation);
}

function writesNothing(func: Func): boolean {
  for (let value = 1 as Value; value < func.valueLimit; value++) {
    const op = func.op(value);
    if (op >= Op.Store && op <= Op.CallIndirect && !(op === Op.Call && func.callee(value) === func)) return false;
  }
  return true;
}

/** What the function returns once it comes to the end of `block`; undefined if it has more to do. */
function returnedAfter(func: Func, block: Block): Value | undefined {
  const exit = returnAfter(func, block);
  if (exit === NONE) return undefined;
  if (func.operandCount(exit) === 0) return NONE;
  const result = func.lhs(exit);
  const isMerged = exit !== func.last(block) && func.op(result) === Op.Phi && func.block(result) === func.block(exit);
  return isMerged ? func.phiInput(result, func.outgoing(block, 0)) : result;
}

function asTailCall(func: Func, call: Value, mayMoveLoads: boolean): TailCall | undefined {
  const block = func.block(call);
  const returned = returnedAfter(func, block);
  if (returned === undefined) return undefined;
  // Another array might be one of this frame, which the loop reuses.
  const isNewArray = (param: Value): boolean =>
    func.type(param) === Type.Ptr && func.operand(call, func.imm(param)) !== param;
  if (func.params.some(isNewArray)) return undefined;

  const steps: Value[] = [];
  let accumulation: Op | undefined;
  let result = call;
  for (let value = func.next(call); value !== func.last(block); value = func.next(value)) {
    const op = func.op(value);
    if (op === Op.Load ? !mayMoveLoads : !cannotTrap(func, value)) return undefined;
    if (!func.hasOneUse(result) || func.user(func.firstUse(result)) !== value) continue;
    const kind = op === Op.Sub && func.lhs(value) === result ? Op.Add : op;
    if ((kind !== Op.Add && kind !== Op.Mul) || kind !== (accumulation ?? kind)) return undefined;
    accumulation = kind;
    steps.push(value);
    result = value;
  }
  const isReturned = func.result === Type.Void || (returned === result && func.hasOneUse(result));
  return isReturned ? { call, steps, accumulation } : undefined;
}

function makeLoop(func: Func, tails: readonly TailCall[], accumulation: Op | undefined): void {
  const header = splitAtStart(func);
  func.setBlockPosition(header, func.definedAt);
  const builder = new Folder(func);
  builder.position = func.definedAt;
  builder.atEnd(func.entry).jump(header);
  const changing = func.params.filter((param) =>
    tails.some(({ call }) => func.operand(call, func.imm(param)) !== param),
  );
  const phis = changing.map((param) => {
    const phi = builder.phi(header, func.type(param));
    func.replaceUses(param, phi);
    func.addOperand(phi, param);
    return phi;
  });
  const total =
    accumulation === undefined ? NONE : builder.phi(header, Type.I32, [func.int(accumulation === Op.Mul ? 1 : 0)]);

  for (const { call, steps } of tails) {
    reopen(builder, func.block(call)).jump(header);
    for (let at = 0; at < phis.length; at++) func.addOperand(phis[at], func.operand(call, func.imm(changing[at])));
    // The steps that were applied to the call's result now apply to the accumulator.
    if (total !== NONE) {
      func.replaceUses(call, total);
      func.addOperand(total, steps.at(-1) ?? total);
    }
    func.remove(call);
  }
  removeUnreachableBlocks(func);
  for (let block = func.entry; accumulation !== undefined && block !== NO_BLOCK; block = func.nextBlock(block)) {
    const exit = func.last(block);
    if (func.op(exit) !== Op.Return) continue;
    func.setOperand(exit, 0, builder.before(exit).binary(accumulation, total, func.lhs(exit)));
  }
}
