/** Follows one compilation for the explain page, keeping each function's IR whenever a pass changes it. */

import type { CompileOptions } from "../driver/options";
import { Recorder } from "../driver/recorder";
import type { Func } from "../ir/func";
import type { Module } from "../ir/module";
import { printFunction } from "../ir/printer";
import type { PassObserver } from "../opt/driver";
import type { Source } from "../syntax/source";
import type { AllocationReport } from "../target/target";
import { printCfg } from "./cfg";

export interface Snapshot {
  pass: string;
  text: string;
}

export class History extends Recorder {
  /** Also holds the functions that were later inlined or removed. */
  readonly snapshots = new Map<Func, Snapshot[]>();
  /** The DOT of each function that reached the back end. */
  readonly graphs = new Map<Func, string>();
  readonly allocations = new Map<string, AllocationReport>();

  constructor(
    options: CompileOptions,
    readonly source: Source,
  ) {
    super(options);
  }

  override allocationListener(module: Module): (report: AllocationReport) => void {
    for (const func of module.functions) this.graphs.set(func, printCfg([func], this.source));
    return (report) => this.allocations.set(report.func, report);
  }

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
