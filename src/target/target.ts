/** What the driver knows of a back end. */

import type { Module } from "../ir/module";
import type { TargetTraits } from "../opt/traits";

export interface DebugSource {
  readonly fileName: string;
  /** The line of a source position, from 1. */
  readonly lineOf: (position: number) => number;
}

export interface EmitOptions {
  readonly optimize: boolean;
  /** Check the back end's own work, register assignments above all. */
  readonly verifyEach: boolean;
  /** If set, the output tells a debugger the source lines and how to unwind. */
  readonly debug?: DebugSource;
}

export interface Target {
  readonly traits: TargetTraits;
  /** Turns a module that `optimize` has finished into text, and may edit it on the way. Faults are `InternalError`s. */
  emit(module: Module, options: EmitOptions): string;
}
