/** Subscripts that are within bounds by construction, and views of arrays. */

import { type Code, code, type Part } from "./code";
import { expression } from "./expressions";
import type { Range, Scope, Table } from "./scope";

/** An integer expression whose range is known. */
export interface Bounded {
  readonly text: string;
  readonly range: Range;
}

function rangedScalar(scope: Scope, role: "counter" | "size"): Bounded | undefined {
  const scalar = scope.scalar((each) => each.role === role && each.range);
  return scalar?.range && { text: scalar.text, range: scalar.range };
}

function product(left: Bounded, right: Bounded): Bounded {
  const corners = left.range.flatMap((first) => right.range.map((second) => first * second));
  return { text: `${left.text} * ${right.text}`, range: [Math.min(...corners), Math.max(...corners)] };
}

function sum(left: Bounded, right: Bounded): Bounded {
  const range: Range = [left.range[0] + right.range[0], left.range[1] + right.range[1]];
  return { text: `${left.text} + ${right.text}`, range };
}

function difference(left: Bounded, right: Bounded): Bounded {
  const range: Range = [left.range[0] - right.range[1], left.range[1] - right.range[0]];
  return { text: `${left.text} - ${right.text}`, range };
}

export function exactly(value: number): Bounded {
  return { text: String(value), range: [value, value] };
}

/** A function of the loop counters, mostly an affine one. */
function counterForm(scope: Scope): Bounded | undefined {
  const { random } = scope;
  const counter = rangedScalar(scope, "counter");
  if (!counter) return undefined;
  const [low, high] = counter.range;
  const other = rangedScalar(scope, "counter") ?? counter;
  const size = rangedScalar(scope, "size") ?? exactly(3);
  return random.attempt<Bounded>([
    [16, () => counter],
    [2, () => difference(random.chance(0.5) ? size : exactly(high), counter)],
    [2, () => product(counter, exactly(random.between(2, 4)))],
    [2, () => random.pick([sum, difference])(counter, random.pick([other, size]))],
    [2, () => sum(product(other, random.chance(0.5) ? size : exactly(high + 1)), counter)],
    [1, () => ({ text: `${counter.text} / 2`, range: [Math.trunc(low / 2), Math.trunc(high / 2)] })],
    [1, () => ({ text: `${counter.text} % 4`, range: [low < 0 ? -3 : 0, 3] })],
  ]);
}

/** `form` plus a small constant that brings it below `extent`, if there is one. */
export function shiftedInto(scope: Scope, form: Bounded, extent: number, spread: number): string | undefined {
  const [least, most] = [-form.range[0], extent - 1 - form.range[1]];
  if (least > most) return undefined;
  const offset = Math.min(most, Math.max(least, scope.random.between(-spread, spread)));
  return offset === 0 ? form.text : `${form.text} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}`;
}

/** Any integer, brought to 0 up to `extent - 1`. */
export function wrapped(value: Part, extent: number): Code {
  return code`(${value} % ${extent} + ${extent}) % ${extent}`;
}

export function subscript(scope: Scope, extent: number): Part {
  const { random } = scope;
  for (let tries = random.chance(0.9) ? 4 : 0; tries > 0; tries--) {
    const form = counterForm(scope);
    const text = form && shiftedInto(scope, form, extent, random.pick([0, 0, 1, 2, 9]));
    if (text) return text;
  }
  const indices = scope.table((table) => table.range && table.range[1] < extent);
  const size = rangedScalar(scope, "size");
  return random.attempt<Part>([
    [4, () => random.between(0, Math.min(extent - 1, random.pick([2, extent])))],
    [1, () => size && shiftedInto(scope, size, extent, 1)],
    [2, () => indices && element(scope, indices)],
    [2, () => wrapped(expression(scope, "int", 1), extent)],
  ]);
}

export function element(scope: Scope, table: Table): Part {
  return table.element(table.extents.map((extent) => subscript(scope, extent)));
}

/** `table` with the subscript of one dimension fixed: a row, a column or, in the end, one element. */
export function slice(table: Table, dimension: number, at: string): Table {
  return {
    ...table,
    extents: table.extents.toSpliced(dimension, 1),
    element: (subscripts) => table.element(subscripts.toSpliced(dimension, 0, at)),
    argument: dimension === 0 && table.argument ? `${table.argument}[${at}]` : undefined,
  };
}

/** A matrix whose rows run on into the next, or a vector used as a matrix, perhaps with rows that overlap. */
export function reshaped(scope: Scope, table: Table): Table | undefined {
  const [first, second] = table.extents;
  if (table.extents.length === 2 && first > 1) {
    return { ...table, extents: [first - 1, second + scope.random.pick([1, 3, second])], argument: undefined };
  }
  const width = Math.floor(Math.sqrt(first));
  if (table.extents.length !== 1 || width < 3) return undefined;
  const size = scope.scalar((each) => each.role === "size" && each.range && each.range[1] <= width);
  const stride = scope.random.pick([width, width, width - 1, size?.text ?? width]);
  const flatten = ([row, column]: readonly Part[]): Part => table.element([code`(${row}) * ${stride} + (${column})`]);
  return { ...table, extents: [width, width], element: flatten, argument: undefined };
}
