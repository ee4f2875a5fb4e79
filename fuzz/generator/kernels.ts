/**
 * Regular loop nests, which loop transformations, the vectorizer and threading can take. Each level hands its body
 * only its own slice of every output array, so the iterations are independent. A near miss gives the body one thing
 * more, and then they may not be.
 */

import { type Code, code, NOTHING, type Part, print, removable } from "./code";
import { declareScalar } from "./declarations";
import { condition, expression } from "./expressions";
import { countingHeader, dataDependentLoop, type Header, loopOf } from "./loops";
import { arrayNamed, type Scalar, type Scope, type Table } from "./scope";
import { assignment, callStatement, extremum, output, statement, statements } from "./statements";
import { element, reshaped, shiftedInto, slice } from "./subscripts";
import { summary } from "./summaries";
import { literal } from "./values";

/** What a nest computes. */
interface Results {
  readonly outputs: readonly Table[];
  /** Each is a scalar that the body cannot see, with the one way in which it is updated. */
  readonly reductions: readonly ((scope: Scope) => Code)[];
}

export function kernel(scope: Scope): Code | undefined {
  const { random } = scope;
  if (scope.allowance < 8) return undefined;
  return random.attempt([
    [12, () => nest(scope)],
    [2, () => neighbours(scope)],
    [2, () => fillOrCopy(scope)],
    [3, () => streams(scope)],
    [3, () => matrixProduct(scope)],
    [2, () => scan(scope)],
    [3.5, () => recurrence(scope)],
    [1.5, () => repetition(scope)],
  ]);
}

function outputTable(scope: Scope): Table | undefined {
  const table = scope.table((each) => each.writable && each.extents[0] > 4);
  return table && scope.random.chance(0.15) ? reshaped(scope, table) : table;
}

function nest(scope: Scope, outputs = scope.random.several(1, 2, () => outputTable(scope)), header?: Header): Code {
  const { random } = scope;
  const tables = outputs.filter((table) => table !== undefined).filter(() => header || random.chance(0.9));
  const totals = random.several(tables.length > 0 ? 0 : 1, 2, () => scope.scalar((each) => each.writable));
  const reduced = [...new Set(totals)].filter((each) => each !== undefined).slice(random.between(0, tables.length));
  const inner = scope.readOnly();
  inner.plain = random.chance(0.8);
  if (random.chance(0.75))
    inner.tables = inner.tables.filter((each) => !tables.some((own) => own.owner === each.owner));
  if (random.chance(0.9))
    inner.scalars = inner.scalars.filter((each) => !reduced.some((own) => own.text === each.text));
  const carried = random.chance(0.15) && scope.scalar((each) => each.writable);
  if (carried) inner.scalars.push(carried);
  const isShown = scope.effectful && scope.runs === 1;
  const found = !header && isShown && random.chance(0.4) ? summary(scope) : undefined;
  const reductions = [...reduced.map((each) => reduction(scope, each)), ...(found ? [found.update] : [])];
  const loops = level(inner, { outputs: tables, reductions }, header);
  // Statements between loops would keep them from being fused.
  if (header) return loops;
  const far = (): string => random.pick(["0", "1000000000", "-1000000000"]);
  const starts = reduced.filter(() => random.chance(0.4)).map(({ text }) => removable(`${text} = ${far()};`));
  const shown = isShown ? reduced.map((each) => output(scope, each)) : [];
  return code`${found?.declare ?? ""}${starts}${loops}${shown}${found?.show ?? ""}`;
}

function reduction({ random }: Scope, total: Scalar): (scope: Scope) => Code {
  const { text, type } = total;
  const operator = random.pick(["+", "+", "+", "+", "-", "*"]);
  const update = (scope: Scope): Code => code`${text} = ${text} ${operator} ${expression(scope, type)};`;
  return random.weighted<(scope: Scope) => Code>([
    [5, (scope) => removable(update(scope))],
    [1, (scope) => removable(code`if (${condition(scope)}) ${update(scope)}`)],
    [1, (scope) => removable(code`if (${condition(scope)}) ${text} = ${text} + 1;`)],
    [3.5, (scope) => extremum(scope, total) ?? NOTHING],
    [0.5, (scope) => assignment(scope, total) ?? NOTHING],
  ]);
}

/** One loop of a nest, over one dimension of each output. Only at the top may the header be given. */
function level(outer: Scope, { outputs, reductions }: Results, given?: Header): Code {
  const { random, world } = outer;
  const inner = outer.inner();
  const byColumn = !given && random.chance(0.3);
  const dimensionOf = (table: Table): number => (byColumn ? table.extents.length - 1 : 0);
  const extents = outputs.map((table) => table.extents[dimensionOf(table)]);
  const extent = extents.length > 0 ? Math.min(...extents) : random.pick([world.side, world.length]);
  const header = given ?? countingHeader(outer, random.chance(0.2) ? Math.min(extent, world.side) : extent);
  return loopOf(inner, header, (counter) => {
    const slices = outputs.map((table) => {
      const form = { text: counter, range: header.range ?? ([0, 0] as const) };
      const at = shiftedInto(inner, form, table.extents[dimensionOf(table)], random.chance(0.15) ? 2 : 0);
      return slice(table, dimensionOf(table), at ?? "0");
    });
    const cells = slices.filter((table) => table.extents.length === 0).map(cellOf);
    const rows = slices.filter((table) => table.extents.length > 0);
    inner.scalars.push(...cells);
    inner.frame.cost += inner.runs * 3;
    if (rows.length > 0) return rowBody(inner, cells, { outputs: rows, reductions });
    const deeper = inner.allowance >= 8 && random.chance(0.45);
    return deeper ? accumulatingBody(inner, cells, reductions) : innermostBody(inner, cells, reductions);
  });
}

function cellOf({ element: at, type }: Table): Scalar {
  return { text: print(code`${at([])}`).source.trim(), type, writable: true };
}

function innermostBody(scope: Scope, cells: readonly Scalar[], reductions: Results["reductions"]): Part {
  const { random } = scope;
  const temporaries = random.several(0, 1, () => declareScalar(scope, scope.anyType()));
  const stores = cells.map((cell) => {
    const store = (): Code => assignment(scope, cell) ?? NOTHING;
    return random.attempt<Code>([
      [6, store],
      [1.5, () => removable(code`if (${condition(scope)}) {${store()}}`)],
      [1.5, () => removable(code`if (${condition(scope)}) {${store()}} else {${store()}}`)],
      [0.5, () => extremum(scope, cell)],
    ]);
  });
  return [temporaries, stores, statements(scope, 0, random.pick([0, 1, 2])), reductions.map((make) => make(scope))];
}

/** The body of a loop that owns whole rows: a perfect nest, or one with more around its inner loop. */
function rowBody(scope: Scope, cells: readonly Scalar[], results: Results): Part {
  const { random } = scope;
  const innerLoop = (): Code => level(scope, results);
  if (cells.length === 0 && random.chance(0.55)) return innerLoop();
  const before = cells.map((cell) => assignment(scope, cell) ?? NOTHING);
  const owner = scope.inner();
  owner.tables.push(...results.outputs);
  const worker = random.pickLate(scope.callees.filter(({ effects }) => effects === "arguments"));
  const extra = random.attempt<Part>([
    [2, innerLoop],
    [2, () => callStatement(owner, worker)],
    [2, () => scratch(scope)],
    [2, () => statement(scope)],
  ]);
  return [before, extra, innerLoop()];
}

/** Each iteration works out its own value with an inner loop, as a dot product or an escape count does. */
function accumulatingBody(scope: Scope, cells: readonly Scalar[], reductions: Results["reductions"]): Part {
  const { random } = scope;
  const prepared = random.chance(0.2) ? scratch(scope) : NOTHING;
  const inPlace = cells.length > 0 && random.chance(0.4);
  const type = cells[0]?.type ?? scope.anyType();
  const start = inPlace ? statements(scope, 0, 1) : declareScalar(scope, type, expression(scope, type, 0));
  const total = inPlace ? cells[0] : scope.scalars[scope.scalars.length - 1];
  const hidden = scope.readOnly();
  hidden.scalars = hidden.scalars.filter(({ text }) => text !== total.text);
  const work = random.attempt([
    [5, () => level(hidden, { outputs: [], reductions: [reduction(scope, total)] })],
    [1, () => level(hidden, { outputs: [], reductions })],
    [3, () => dataDependentLoop(scope)],
  ]);
  const kept = cells.filter((cell) => cell !== total && (cell.type === "float" || type === "int"));
  const stores = kept.map(({ text }) => removable(`${text} = ${total.text};`));
  return [prepared, start, work, stores, reductions.map((make) => make(scope))];
}

/** An array that is filled before it is read: one of the iteration's own, or an outer one that could be. */
function scratch(scope: Scope): Part {
  const { random, world } = scope;
  const extent = Math.min(world.side, Math.max(1, scope.allowance));
  const type = scope.anyType();
  const name = random.chance(0.5) && world.scratch[type];
  const shared = name && scope.frame.writesGlobals;
  const table = arrayNamed(shared ? name : scope.name("t"), type, [extent]);
  const inner = scope.inner();
  // A shared array is defined everywhere, so filling only a part of it is safe, and a near miss.
  const filled = shared && random.chance(0.2) ? extent - 1 : extent;
  const counter = scope.name("i");
  inner.runs *= extent;
  inner.scalars.push({ text: counter, type: "int", writable: false, role: "counter", range: [0, extent - 1] });
  const store = code`${table.element([counter])} = ${expression(inner, type)};`;
  scope.tables.push({ ...table, writable: false }, { ...table, writable: false });
  const declared = shared ? "" : `${type} ${table.owner}[${extent}];`;
  return code`${declared}int ${counter} = 0; while (${counter} < ${filled}) {${store}${counter} = ${counter} + 1;}`;
}

/** Loops with the same iterations, one after the other. The later may read what the earlier wrote, anywhere. */
function neighbours(scope: Scope): Code | undefined {
  const outputs = scope.random.several(2, 3, () => outputTable(scope)).filter((table) => table !== undefined);
  if (outputs.length === 0) return undefined;
  const header = countingHeader(scope, Math.min(...outputs.map(({ extents }) => extents[0])));
  return { parts: outputs.map((table) => nest(scope, [table], header)) };
}

/** Plain sweeps over one range of a few rows. A subscript may look one element aside, guarded, clamped or wrapped. */
function streams(scope: Scope): Code | undefined {
  const { random } = scope;
  const isRow = ({ extents, writable }: Table): boolean => writable && extents.length === 1 && extents[0] > 4;
  const rows = random.several(2, 3, () => scope.table(isRow)).filter((table) => table !== undefined);
  const alike = rows.filter(({ type }) => type === rows[0].type);
  const extent = Math.min(scope.allowance, ...alike.map(({ extents }) => extents[0])) - 1;
  if (alike.length === 0) return undefined;
  const end = scope.scalar(({ role, range }) => role === "size" && range && range[1] <= extent)?.text ?? `${extent}`;
  const header: Header = { start: "1", test: (i) => `${i} < ${end}`, step: (i) => `${i} + 1`, trips: extent };
  const body = (i: string): Code => {
    const at = (subscript: string): Part => random.pick(alike).element([subscript]);
    const aside = random.pick([`${i} - 1`, `${i} + 1`, `(${i} + 1) % ${end}`, `(${i} + ${end} - 1) % ${end}`, "2"]);
    const guard = random.pick([`${i} > 1`, `${i} + 1 < ${end}`, `${i} != ${end} - 1`, `${i} <= ${end} / 2`]);
    const update = code`${at(i)} = ${at(i)} - ${at(random.chance(0.6) ? i : aside)};`;
    return random.chance(0.2) ? code`if (${guard}) ${update}` : update;
  };
  return { parts: random.several(1, 3, () => loopOf(scope.inner(), header, body)) };
}

/** Loops over all dimensions of `table`, around `body`. */
function sweep(scope: Scope, extents: readonly number[], body: (scope: Scope, counters: string[]) => Part): Code {
  const descend = (outer: Scope, counters: string[]): Part => {
    if (counters.length === extents.length) return body(outer, counters);
    const inner = outer.inner();
    const header = countingHeader(
      counters.length > 0 && scope.random.chance(0.8) ? limited(scope, outer) : outer,
      extents[counters.length],
    );
    return loopOf(inner, header, (counter) => descend(inner, [...counters, counter]));
  };
  scope.frame.cost += scope.frame.maxRuns / 4;
  return code`${descend(scope, [])}`;
}

/** The names of `scope` with the allowance of `current`, for a bound that depends on no counter in between. */
function limited(scope: Scope, current: Scope): Scope {
  return Object.assign(scope.inner(), { runs: current.runs });
}

function fillOrCopy(scope: Scope): Code | undefined {
  const { random } = scope;
  const target = outputTable(scope);
  if (!target) return undefined;
  const { type, extents } = target;
  const fits = (table: Table): boolean =>
    table.type === type && table.extents.length === extents.length && table.extents.every((n, at) => n >= extents[at]);
  const source = scope.table(fits);
  const invariant = random.pick([0, 0, 0, 0, -1, literal(random, type), expression(scope, type, 0)]);
  const copies = source && random.chance(0.55);
  const [to, from] = random.pick([
    ["", ""],
    ["", ""],
    [" + 1", ""],
    ["", " + 1"],
  ]);
  const shifted = (counters: string[], shift: string): string[] => counters.with(-1, `${counters.at(-1)}${shift}`);
  const room = extents.with(-1, extents[extents.length - 1] - (to || from ? 1 : 0));
  if (room.includes(0)) return undefined;
  return sweep(scope, room, (_, counters) => {
    const value = copies ? source.element(shifted(counters, from)) : invariant;
    return code`${target.element(shifted(counters, to))} = ${value};`;
  });
}

/** The least or greatest of values that may all lie on one side of 0, where a wrong neutral element shows. */
function scan(scope: Scope): Code | undefined {
  const { random } = scope;
  const table = scope.table(({ type, extents }) => type === "int" && extents[extents.length - 1] > 8);
  const kept = scope.scalar(({ writable }) => writable);
  if (!table || !kept) return undefined;
  const best = scope.name("v");
  const [operator, start] = random.pick([
    ["<", "1000000"],
    [">", "-1000000"],
  ]);
  const offset = random.pick(["", " % 1000 + 5000", " % 1000 - 5000"]);
  const loops = sweep(scope, table.extents, (_, counters) => {
    const value = code`${table.element(counters)}${offset}`;
    const named = random.chance(0.7) && scope.name("v");
    const update = code`if (${named || value} ${operator} ${best}) ${best} = ${named || value};`;
    return named ? code`int ${named} = ${value};${update}` : update;
  });
  return removable(code`int ${best} = ${start};${loops}${kept.text} = ${kept.text} + ${best};`);
}

/** Each element comes from its neighbours, as in prefix sums, dynamic programming and stencils done in place. */
function recurrence(scope: Scope): Code | undefined {
  const { random } = scope;
  const table = outputTable(scope);
  // Now and then the dependence spans a whole vector.
  const reach = random.pick([1, 1, 2, 4, 8, 9]);
  const room = table?.extents.map((extent) => extent - reach);
  if (!table || !room || room.some((extent) => extent < 2)) return undefined;
  return sweep(scope, room, (inner, counters) => {
    const at = (...shifts: number[]): Part =>
      table.element(counters.map((counter) => `${counter} + ${random.pick(shifts)}`));
    const [cell, near] = [at(reach, reach, reach, 0), (): Part => at(0, reach, reach - 1, reach - 1)];
    const value = code`${near()} ${random.pick(["+", "-"])} ${random.chance(0.5) ? near() : expression(inner, table.type, 1)}`;
    if (random.chance(0.25)) return code`if (${value} > ${cell}) ${cell} = ${value};`;
    const beside = random.chance(0.7) && sideStore(inner, table, counters);
    if (!beside) return code`${cell} = ${value};`;
    const update = code`${cell} = ${value}${random.chance(0.5) ? code` + ${beside.cell}` : ""};`;
    return random.chance(0.7) ? [beside.store, update] : [update, beside.store];
  });
}

/** An elementwise store to an array like `table`, which distribution may move to a loop of its own. */
function sideStore(scope: Scope, table: Table, counters: readonly string[]): { cell: Part; store: Code } | undefined {
  const other = scope.table(
    ({ owner, type, writable, extents }) =>
      writable && owner !== table.owner && type === table.type && extents.join() === table.extents.join(),
  );
  if (!other) return undefined;
  const inputs = scope.inner();
  inputs.plain = true;
  inputs.recent = [];
  if (scope.random.chance(0.8))
    inputs.tables = inputs.tables.filter(({ owner }) => owner !== table.owner && owner !== other.owner);
  const cell = other.element(counters);
  return { cell, store: removable(code`${cell} = ${expression(inputs, other.type)};`) };
}

/** The three loops in any order, over matrices that need not be distinct; with a minimum it is Floyd-Warshall. */
function matrixProduct(scope: Scope): Code | undefined {
  const { random } = scope;
  const result = scope.table(({ extents, writable }) => writable && extents.length === 2 && extents[0] > 4);
  if (!result) return undefined;
  const factor = (): Table => {
    const usable = (each: Table): boolean => each.type === result.type && each.extents.length === 2;
    return scope.table((each) => usable(each) && (each !== result || random.chance(0.2))) ?? result;
  };
  const [left, right] = [factor(), factor()];
  const side = Math.min(...result.extents, ...left.extents, ...right.extents);
  const term = (i: string, j: string, k: string, operator = "*"): Code =>
    code`${left.element([i, k])} ${operator} ${right.element(random.chance(0.8) ? [k, j] : [j, k])}`;
  if (random.chance(0.5)) {
    const order = random.pick(["012", "012", "021", "120", "102"]);
    return sweep(scope, [side, side, side], (_, counters) => {
      const [i, j, k] = [...order].map((position) => counters[Number(position)]);
      const [cell, path] = [result.element([i, j]), term(i, j, k, "+")];
      return random.chance(0.75)
        ? code`${cell} = ${cell} + ${term(i, j, k)};`
        : code`if (${path} < ${cell}) ${cell} = ${path};`;
    });
  }
  return sweep(scope, [side, side], (inner, [i, j]) => {
    const cell = result.element([i, j]);
    const local = random.chance(0.6) && scope.name("v");
    const total = local || cell;
    const dot = sweep(limited(scope, inner), [side], (_, [k]) => code`${total} = ${total} + ${term(i, j, k)};`);
    return local ? code`${result.type} ${local} = 0;${dot}${cell} = ${local};` : code`${cell} = 0;${dot}`;
  });
}

/** The same work again and again, as benchmarks do to take longer. Often every round after the first changes nothing. */
function repetition(scope: Scope): Code {
  const inner = scope.inner();
  inner.loop = undefined;
  return loopOf(inner, countingHeader(scope, scope.random.pick([5, scope.world.side])), () => {
    inner.scalars.pop();
    const total = inner.scalar((each) => each.writable);
    const table = inner.table((each) => each.type === total?.type);
    const reset =
      total && removable(code`${total.text} = ${table && scope.random.chance(0.3) ? element(inner, table) : 0};`);
    return [reset ?? NOTHING, inner.random.several(1, 2, () => kernel(inner) ?? statement(inner))];
  });
}
