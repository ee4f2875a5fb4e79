/** What the functions of one module share while their code is generated. */

import type { Module } from "../ir/module";
import { Code } from "./code";
import type { Machine } from "./machine";
import { describeRegisters, type RegisterSet, registerSet, without } from "./registers";
import { Symbols } from "./symbols";

export class Program {
  /** Reused from one function to the next. */
  readonly code = new Code();
  readonly symbols: Symbols;
  /** A `RegisterField` record. */
  readonly registers: Int32Array;
  readonly calleeSaved: RegisterSet;
  readonly callerSaved: RegisterSet;
  /** By function that is done already: the registers that a call of it overwrites. */
  readonly clobbers: (RegisterSet | undefined)[];

  constructor(
    readonly machine: Machine,
    module: Module,
  ) {
    this.symbols = new Symbols(module);
    this.registers = describeRegisters(machine);
    this.calleeSaved = registerSet(machine.convention.calleeSaved);
    this.callerSaved = without(registerSet(machine.convention.allocatable), this.calleeSaved);
    this.clobbers = new Array(module.functionLimit).fill(undefined);
  }
}
