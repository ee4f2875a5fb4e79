/** Where the program names each global, and what it does with the memory there, also through array parameters. */

import { finalUses, isStore } from "../../analysis/pointers";
import { EXTERNS } from "../../ir/externs";
import type { Func } from "../../ir/func";
import type { Use, Value } from "../../ir/ids";
import type { Global, Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";

export interface Reference {
  readonly func: Func;
  readonly address: Value;
}

/** For each global's id, the functions that use its address. Undefined where there is none. */
export function findReferences(module: Module): (Reference[] | undefined)[] {
  const references: (Reference[] | undefined)[] = new Array(module.globalLimit);
  for (const func of module.functions) {
    for (const address of func.valuesWith(Op.Global)) {
      if (!func.isUsed(address)) continue;
      references[func.imm(address)] ??= [];
      references[func.imm(address)]?.push({ func, address });
    }
  }
  return references;
}

export function mainOf(module: Module): Func | undefined {
  return module.functions.findLast((func) => func.name === "main");
}

/** The calls of `callee` in `func`. */
export function callsTo(callee: Func, func: Func): Value[] {
  return func.valuesWith(Op.Call).filter((call) => func.imm(call) === callee.id);
}

export function isCalled(func: Func): boolean {
  return func.module.functions.some((caller) => callsTo(func, caller).length > 0);
}

export enum Access {
  None = 0,
  Read = 1,
  Write = 2,
  Both = 3,
}

/** What one of `finalUses` does to the memory. Passing the address to one of the program's functions counts as both. */
export function accessOf(func: Func, use: Use): Access {
  const user = func.user(use);
  const op = func.op(user);
  if (op === Op.Load) return Access.Read;
  if (op === Op.Copy) return func.useIndex(use) === 0 ? Access.Write : Access.Read;
  if (op === Op.CallExtern && !EXTERNS[func.imm(user)].writes) return Access.Read;
  return (isStore(op) || op === Op.Clear) && func.useIndex(use) === 0 ? Access.Write : Access.Both;
}

/** A global or an array parameter. */
class Root {
  access = Access.None;
  /** The roots that are passed for this parameter. */
  readonly sources: Root[] = [];
}

/** Tells exactly, however many globals there are, whether each is ever read and ever written. */
export class GlobalAccesses {
  readonly references: (Reference[] | undefined)[];
  private readonly globals: Root[] = [];
  private readonly params: Root[][] = [];
  /** The roots whose access has grown since their sources last heard of it. */
  private readonly grown: Root[] = [];

  constructor(module: Module) {
    this.references = findReferences(module);
    for (const global of module.globals) {
      const root = new Root();
      this.globals[global.id] = root;
      if (global.readOnly) root.access = Access.Read;
      else for (const { func, address } of this.references[global.id] ?? []) this.addUses(root, func, address);
    }
    for (const func of module.functions) {
      for (const param of func.params) {
        if (func.type(param) === Type.Ptr) this.addUses(this.paramRoot(func.id, func.imm(param)), func, param);
      }
    }
    for (let root = this.grown.pop(); root !== undefined; root = this.grown.pop()) {
      for (const source of root.sources) this.add(source, root.access);
    }
  }

  of(global: Global): Access {
    return this.globals[global.id].access;
  }

  private paramRoot(funcId: number, index: number): Root {
    this.params[funcId] ??= [];
    this.params[funcId][index] ??= new Root();
    return this.params[funcId][index];
  }

  private addUses(root: Root, func: Func, pointer: Value): void {
    for (const use of finalUses(func, pointer)) {
      const user = func.user(use);
      if (func.op(user) === Op.Call) this.paramRoot(func.imm(user), func.useIndex(use)).sources.push(root);
      else this.add(root, accessOf(func, use));
    }
  }

  private add(root: Root, access: Access): void {
    if ((root.access | access) === root.access) return;
    root.access |= access;
    this.grown.push(root);
  }
}
