/**
 * Trims the signatures of functions whose calls are all known. A parameter goes if it is unused, or if every call
 * passes the same number or global array; a result goes if no call uses it. Must be followed by `effects`.
 */

import { CallGraph, type CallSite } from "../../analysis/call-graph";
import type { Func } from "../../ir/func";
import { NO_BLOCK, NO_USE, NONE, type Value } from "../../ir/ids";
import type { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { keepReachable } from "./unused-functions";

export function trimSignatures(module: Module): void {
  if (module.functions.length === 1) return;
  const graph = new CallGraph(module);
  // The graph lists no calls from unreachable functions, so those would keep the old signatures.
  keepReachable(module, graph);
  const functions = graph.groups.flat().filter((func) => !graph.hasUnknownCallers(func));
  // Constants and the lack of need for a result travel from callers to callees, and the lack of need for an argument back.
  for (const func of functions.toReversed()) {
    const sites = graph.callsOf(func);
    for (const param of func.params) func.replaceUses(param, commonConstant(func, param, sites) || param);
    if (func.result !== Type.Void && !sites.some((site) => needsResult(func, site))) removeResult(func, sites);
  }
  for (const func of functions) removeUnusedParams(func, graph.callsOf(func));
}

/** The constant that a parameter always holds, or `NONE`. */
function commonConstant(func: Func, param: Value, sites: readonly CallSite[]): Value {
  let common = NONE;
  for (const { caller, call } of sites) {
    const argument = caller.operand(call, func.imm(param));
    if (caller === func && argument === param) continue;
    if (!caller.isConstant(argument)) return NONE;
    const constant = func.constant(caller.op(argument), caller.type(argument), caller.imm(argument));
    if (common !== NONE && common !== constant) return NONE;
    common = constant;
  }
  return common;
}

function needsResult(func: Func, { caller, call }: CallSite): boolean {
  if (caller !== func || !func.hasOneUse(call)) return caller.isUsed(call);
  return func.op(func.user(func.firstUse(call))) !== Op.Return;
}

function removeResult(func: Func, sites: readonly CallSite[]): void {
  func.result = Type.Void;
  for (let block = func.entry; block !== NO_BLOCK; block = func.nextBlock(block)) {
    if (func.op(func.last(block)) === Op.Return) func.truncateOperands(func.last(block), 0);
  }
  for (const { caller, call } of sites) caller.setType(call, Type.Void);
}

/** Whether anything is done with a parameter but to pass it on, in its own place, to the same function. */
function isNeeded(func: Func, param: Value): boolean {
  for (let use = func.firstUse(param); use !== NO_USE; use = func.nextUse(use)) {
    const user = func.user(use);
    if (func.op(user) !== Op.Call || func.callee(user) !== func || func.useIndex(use) !== func.imm(param)) return true;
  }
  return false;
}

function removeUnusedParams(func: Func, sites: readonly CallSite[]): void {
  const kept = func.params.filter((param) => isNeeded(func, param));
  if (kept.length === func.params.length) return;
  for (const { caller, call } of sites) {
    for (let index = 0; index < kept.length; index++) {
      caller.setOperand(call, index, caller.operand(call, func.imm(kept[index])));
    }
    caller.truncateOperands(call, kept.length);
  }
  const keep = new Set(kept);
  for (const param of func.params) if (!keep.has(param)) func.remove(param);
  for (let index = 0; index < kept.length; index++) func.setImm(kept[index], index);
  func.params = kept;
}
