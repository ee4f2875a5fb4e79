/** Who calls whom, as of the moment it is built. */

import type { Func } from "../ir/func";
import type { Value } from "../ir/ids";
import { ints } from "../ir/memory";
import type { Module } from "../ir/module";
import { Op } from "../ir/opcodes";

export interface CallSite {
  readonly caller: Func;
  readonly call: Value;
}

export class CallGraph {
  /** The functions that `main` can reach, in groups that call each other. Callees come before their callers. */
  readonly groups: Func[][] = [];

  private readonly calls: Value[][];
  private readonly sites: CallSite[][] = [];
  /** The functions that each one calls or takes the address of. */
  private readonly references: Func[][];
  private readonly addressTaken: Int32Array;
  private readonly refersToItself: Int32Array;
  /** One more than each function's place in `groups`. */
  private readonly groupNumbers: Int32Array;

  constructor(module: Module) {
    this.calls = new Array(module.functionLimit);
    this.references = new Array(module.functionLimit);
    for (let id = 0; id < module.functionLimit; id++) this.sites.push([]);
    this.addressTaken = ints(module.functionLimit);
    this.refersToItself = ints(module.functionLimit);
    this.groupNumbers = ints(module.functionLimit);
    const main = module.functions.find((func) => func.name === "main");
    const entered = ints(module.functionLimit);
    // Without a `main`, as in tests of single passes, anyone may call any function.
    for (const root of main === undefined ? module.functions : [main]) {
      this.addressTaken[root.id] = 1;
      if (entered[root.id] === 0) this.search(root, entered);
    }
  }

  /** The `Call` instructions in a function. */
  callsIn(func: Func): readonly Value[] {
    return this.calls[func.id];
  }

  callsOf(func: Func): readonly CallSite[] {
    return this.sites[func.id];
  }

  isReachable(func: Func): boolean {
    return func.id < this.groupNumbers.length && this.groupNumbers[func.id] !== 0;
  }

  /** Whether the function has callers that `callsOf` does not list: it is `main`, or its address is taken. */
  hasUnknownCallers(func: Func): boolean {
    return this.addressTaken[func.id] !== 0;
  }

  /** Whether a call of the function can lead to another one before it returns. */
  isRecursive(func: Func): boolean {
    return this.groups[this.groupNumbers[func.id] - 1].length > 1 || this.refersToItself[func.id] !== 0;
  }

  /** The path-based search for strongly connected components, without recursion. */
  private search(root: Func, entered: Int32Array): void {
    const open: Func[] = [];
    const boundaries: number[] = [];
    const path: { func: Func; next: number }[] = [];
    const enter = (func: Func): void => {
      entered[func.id] = open.push(func);
      boundaries.push(open.length);
      path.push({ func, next: 0 });
      this.scan(func);
    };
    enter(root);
    while (path.length > 0) {
      const step = path[path.length - 1];
      const references = this.references[step.func.id];
      if (step.next < references.length) {
        const callee = references[step.next++];
        if (entered[callee.id] === 0) enter(callee);
        else if (this.groupNumbers[callee.id] === 0) {
          while (boundaries[boundaries.length - 1] > entered[callee.id]) boundaries.pop();
        }
        continue;
      }
      path.pop();
      if (boundaries[boundaries.length - 1] !== entered[step.func.id]) continue;
      boundaries.pop();
      const group = open.splice(entered[step.func.id] - 1);
      this.groups.push(group);
      for (const member of group) this.groupNumbers[member.id] = this.groups.length;
    }
  }

  private scan(func: Func): void {
    const calls = func.valuesWith(Op.Call);
    const references: Func[] = [];
    for (const call of calls) {
      this.sites[func.imm(call)].push({ caller: func, call });
      references.push(func.callee(call));
    }
    for (const address of func.valuesWith(Op.FuncAddress)) {
      if (!func.isUsed(address)) continue;
      this.addressTaken[func.imm(address)] = 1;
      references.push(func.callee(address));
    }
    this.calls[func.id] = calls;
    this.references[func.id] = references;
    if (references.includes(func)) this.refersToItself[func.id] = 1;
  }
}
