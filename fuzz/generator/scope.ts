/** What the generator knows at a point of the program: the names in sight, and how much more may be done there. */

import { type Code, code, type Part } from "./code";
import type { Random } from "./random";

export type Type = "int" | "float";

/** Both ends are included. */
export type Range = readonly [low: number, high: number];

/** A variable, or an array element with fixed subscripts. */
export interface Scalar {
  readonly text: string;
  readonly type: Type;
  readonly writable: boolean;
  /** Known only for what is not writable. */
  readonly range?: Range;
  readonly role?: "counter" | "size" | "divisor";
}

/** An array, or a view of one such as a row or a column. Any subscripts below `extents` are safe. */
export interface Table {
  /** The variable behind it. */
  readonly owner: string;
  readonly type: Type;
  readonly extents: readonly number[];
  readonly writable: boolean;
  readonly element: (subscripts: readonly Part[]) => Part;
  /** How to pass it, if it can be an argument. */
  readonly argument?: string;
  /** Known only for what is not writable. */
  readonly range?: Range;
}

export interface Parameter {
  readonly type: Type;
  /** Present for an array; the argument may be longer in its first dimension. */
  readonly extents?: readonly number[];
  /** Present if the argument must be within 0 and this. */
  readonly limit?: number;
}

/** What a call can change: nothing, the arrays passed to it, or also globals and the output. */
export type Effects = "none" | "arguments" | "any";

export interface Callee {
  readonly name: string;
  readonly result: Type | "void";
  readonly parameters: readonly Parameter[];
  readonly effects: Effects;
  /** At most how many statements a call runs. */
  readonly cost: number;
}

/** What all scopes of a program share. */
export interface World {
  readonly random: Random;
  /** The extents of most arrays, so that they fit each other's loops. */
  readonly side: number;
  readonly length: number;
  readonly floatShare: number;
  /** The helpers that convert any float to an int, and print any float. */
  readonly truncate: string;
  readonly show: string;
  /** Global arrays of `side` elements that loops use as working space. */
  readonly scratch: Readonly<Record<Type, string>>;
  /** Global arrays of edge values. */
  readonly edges: Readonly<Record<Type, string>>;
  names: number;
}

/** What all scopes of a function share. */
export interface Frame {
  readonly result: Type | "void";
  /** How often one statement may run in a call. */
  readonly maxRuns: number;
  readonly mayReturn: boolean;
  /** Whether the function may write globals. */
  readonly writesGlobals: boolean;
  cost: number;
  /** How many more compound statements there may be. */
  fuel: number;
}

export interface EnclosingLoop {
  /** What must run before a `continue`. */
  readonly advance: string;
  hasJumps: boolean;
}

export class Scope {
  scalars: Scalar[] = [];
  tables: Table[] = [];
  callees: Callee[] = [];
  /** Expressions to use again, for the passes that look for redundancy. */
  recent: { type: Type; code: Code }[] = [];
  /** Whether output and calls with any effects are allowed. */
  effectful = false;
  /** Keeps to what vector instructions can do. */
  plain = false;
  /** At most how often a statement here runs in one call. */
  runs = 1;
  loop: EnclosingLoop | undefined;
  readonly random: Random;

  constructor(
    readonly world: World,
    readonly frame: Frame,
  ) {
    this.random = world.random;
  }

  inner(frame = this.frame): Scope {
    const { scalars, tables, callees, recent } = this;
    const lists = { scalars: [...scalars], tables: [...tables], callees: [...callees], recent: [...recent] };
    return Object.assign(new Scope(this.world, frame), this, lists, { frame });
  }

  /** An inner scope that changes nothing declared so far. */
  readOnly(frame = this.frame): Scope {
    const scope = this.inner(frame);
    scope.scalars = this.scalars.map((scalar) => ({ ...scalar, writable: false }));
    scope.tables = this.tables.map((table) => ({ ...table, writable: false }));
    scope.recent = [];
    scope.effectful = false;
    scope.loop = undefined;
    return scope;
  }

  name(stem: string): string {
    return `${stem}${++this.world.names}`;
  }

  anyType(): Type {
    return this.random.chance(this.world.floatShare) ? "float" : "int";
  }

  /** How many times something here may be repeated. */
  get allowance(): number {
    return Math.floor(this.frame.maxRuns / this.runs);
  }

  scalar(wanted: (scalar: Scalar) => unknown): Scalar | undefined {
    return this.random.pickLate(this.scalars.filter(wanted));
  }

  table(wanted: (table: Table) => unknown): Table | undefined {
    return this.random.pick(this.tables.filter(wanted));
  }
}

export function arrayNamed(name: string, type: Type, extents: readonly number[], writable = true): Table {
  const element = (subscripts: readonly Part[]): Part => [name, subscripts.map((each) => code`[${each}]`)];
  return { owner: name, type, extents, writable, element, argument: name };
}

export function dimensionsText(extents: readonly number[]): string {
  return extents.map((extent) => `[${extent}]`).join("");
}

export function elementCount(extents: readonly number[]): number {
  return extents.reduce((product, extent) => product * extent, 1);
}
