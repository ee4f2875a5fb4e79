/**
 * What the two halves of threading share. `outline` turns a loop into a task: a function that runs all of the loop but
 * its first `skipped` and last `dropped` iterations, and writes the values that leave it to a record. The call asks for
 * the whole loop, so the program is still serial and every later pass sees exactly what it reads and writes.
 * `dispatch` then hands those calls to the pool. In between, no pass may inline a task or change its signature.
 */

import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import type { Module } from "../../ir/module";
import type { Op } from "../../ir/opcodes";
import type { Type } from "../../ir/types";

/** A task's parameters. What the loop uses from outside follows. */
export enum Parameter {
  Skipped,
  Dropped,
  /** Only for the pool: the number of iterations if they are to be split, or else 0. */
  Trips,
  Record,
  Captured,
}

/** How the results of consecutive chunks come together. */
export enum Merge {
  /** The later one counts. */
  Last,
  /** By `op`. */
  Combine,
  /** They are added modulo the next word of the record. */
  Modular,
  /** The later one counts if its word number `leader` compares by `op` with that of the earlier one. */
  IfBetter,
}

/** One word of a record. */
export interface Result {
  readonly type: Type;
  readonly merge: Merge;
  readonly op: Op;
  readonly leader: number;
}

/** It points to an array that chunks have copies of. See `scratch.ts`. */
export interface ScratchParameter {
  readonly param: Value;
  readonly words: number;
  readonly isTally: boolean;
}

export interface Task {
  readonly func: Func;
  readonly caller: Func;
  readonly results: readonly Result[];
  readonly scratch: readonly ScratchParameter[];
  /** Neighbouring iterations touch neighbouring words, so a chunk should be a cache line wide. */
  readonly isColumnwise: boolean;
}

/** The tasks that wait for `dispatch`. */
export const pendingTasks = new WeakMap<Module, readonly Task[]>();

export function isTask(func: Func): boolean {
  return pendingTasks.get(func.module)?.some((task) => task.func === func) ?? false;
}
