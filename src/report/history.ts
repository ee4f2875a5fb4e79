/** Follows one compilation for the explain page, keeping each function's IR whenever a pass changes it. */

import { Recorder } from "../driver/recorder";
import type { Func } from "../ir/func";
import type { Module } from "../ir/module";
import { printFunction } from "../ir/printer";
import type { PassObserver } from "../opt/driver";

export interface Snapshot {
  pass: string;
  text: string;
}

export class History extends Recorder {
  /** Also holds the functions that were later inlined or removed. */
  readonly snapshots = new Map<Func, Snapshot[]>();

  override passObserver(module: Module): PassObserver | undefined {
    this.passChanged("lower", module.functions);
    return super.passObserver(module);
  }

  protected override passChanged(pass: string, functions: readonly Func[]): void {
    for (const func of functions) {
      const snapshots = this.snapshots.get(func) ?? [];
      const text = printFunction(func);
      if (text !== snapshots.at(-1)?.text) snapshots.push({ pass, text });
      this.snapshots.set(func, snapshots);
    }
  }
}
