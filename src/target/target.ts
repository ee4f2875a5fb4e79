/** What the driver knows of a back end. */

import type { Module } from "../ir/module";
import type { TargetTraits } from "../opt/traits";

export interface DebugSource {
  readonly fileName: string;
  /** The line of a source position, from 1. */
  readonly lineOf: (position: number) => number;
}

/** What register allocation did to one function. */
export interface AllocationReport {
  readonly func: string;
  /** The virtual registers, and the edges between them before coalescing. */
  readonly values: number;
  readonly interferenceEdges: number;
  /** The copies that selection made, and how many of them went away. */
  readonly copies: number;
  readonly coalesced: number;
  /** The values that are in memory for some of their life, and the instructions that go there for them. */
  readonly spilled: number;
  readonly spillAccesses: number;
  readonly frameBytes: number;
  readonly registers: readonly { readonly name: string; readonly values: number }[];
}

export interface EmitOptions {
  readonly optimize: boolean;
  /** Check the back end's own work, register assignments above all. */
  readonly verifyEach: boolean;
  /** If set, the output tells a debugger the source lines and how to unwind. */
  readonly debug?: DebugSource;
  readonly onAllocation?: (report: AllocationReport) => void;
}

export interface Target {
  readonly traits: TargetTraits;
  /** Turns a module that `optimize` has finished into text, and may edit it on the way. Faults are `InternalError`s. */
  emit(module: Module, options: EmitOptions): string;
}
