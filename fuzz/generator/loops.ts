/** Loops that end by construction: nothing in a body can write its counter or its bound. */

import { type Code, code, NOTHING, type Part, removable } from "./code";
import { condition, expression } from "./expressions";
import type { Range, Scope } from "./scope";
import { fixed, place, statements } from "./statements";
import { type Bounded, element, exactly, wrapped } from "./subscripts";
import { integerText } from "./values";

/** How a counter runs. Loops made from one header have the same iterations. */
export interface Header {
  readonly start: string;
  readonly test: (counter: string) => string;
  readonly step: (counter: string) => string;
  readonly trips: number;
  /** The counter's values in the body, if they are of use as subscripts. */
  readonly range?: Range;
}

/** An end for a loop, at most `extent`: a constant, a value from the input, or an outer counter. */
function bound(scope: Scope, extent: number): Bounded {
  const { random } = scope;
  const variable = (role: string): Bounded | undefined => {
    const fitting = scope.scalars.filter((each) => each.role === role && each.range && each.range[1] <= extent);
    const large = fitting.filter(({ range }) => range && range[1] * 3 > extent);
    const chosen = random.pickLate(large.length > 0 ? large : fitting);
    return chosen?.range && { text: chosen.text, range: chosen.range };
  };
  return random.attempt([
    [7, () => variable("size")],
    [1.5, () => variable("counter")],
    [3, () => exactly(Math.max(0, extent - random.between(0, 3)))],
    [1, () => exactly(random.between(0, Math.min(extent, 9)))],
  ]);
}

/** A counter that stays below `extent`. */
export function countingHeader(scope: Scope, extent: number): Header {
  const { random } = scope;
  const limit = Math.max(1, Math.min(extent, scope.allowance));
  const end = bound(scope, limit);
  const from = random.chance(0.1)
    ? bound(scope, limit - 1)
    : exactly(Math.min(limit - 1, random.pick([0, 0, 0, 1, 2])));
  const stride = random.chance(0.85) ? 1 : random.between(2, 5);
  const range: Range = [from.range[0], Math.max(from.range[1], end.range[1] - 1)];
  const common = { trips: range[1] - range[0] + 1, range };
  if (random.chance(0.15)) {
    const test = random.pick([`>= ${from.text}`, `> ${from.text} - 1`]);
    return { ...common, start: `${end.text} - 1`, test: (i) => `${i} ${test}`, step: (i) => `${i} - ${stride}` };
  }
  const otherEnd = scope.scalar(({ type, writable }) => type === "int" && !writable)?.text ?? 11;
  const meetsEnd = stride === 1 && from.range[1] <= end.range[0];
  const test = random.weighted<Header["test"]>([
    [10, (i) => `${i} < ${end.text}`],
    [2, (i) => `${i} <= ${end.text} - 1`],
    [1, (i) => `${end.text} > ${i}`],
    [1, (i) => `${i} + 1 < ${end.text}`],
    [1, (i) => `${i} < ${end.text} && ${i} ${random.pick(["<", "<="])} ${otherEnd}`],
    [meetsEnd ? 2 : 0, (i) => `${i} != ${end.text}`],
  ]);
  return { ...common, start: from.text, test, step: (i) => `${i} + ${stride}` };
}

/** A counter that wraps, or comes close to it, or is multiplied or divided. */
function unusualHeader(scope: Scope): Header {
  const { random } = scope;
  const size = scope.scalar(({ range }) => range && range[0] >= 0 && range[1] < 40)?.text ?? random.between(0, 30);
  const stride = random.between(1, 7);
  const leap = random.between(2 ** 26, 2 ** 30);
  const header = (start: string, test: string, step: string): Header => ({
    start,
    test: (counter) => `${counter} ${test}`,
    step: (counter) => `${counter} ${step}`,
    trips: 48,
  });
  return random.pick([
    header(`2147483647 - ${size}`, "> 0", `+ ${stride}`),
    header(`-2147483647 + ${size}`, "< 0", `- ${stride}`),
    header(`2147483640 - ${size}`, `!= ${integerText(-(2 ** 31) + random.between(0, 1))}`, "+ 1"),
    header(`2147483647 - ${size}`, "< 2147483647", "+ 1"),
    header(`${size}`, ">= 0", `+ ${leap}`),
    header("0", `!= ${size} * ${leap}`, `+ ${leap}`),
    header(`-${size}`, `<= ${random.between(-3, 8)}`, `+ ${stride}`),
    header("1", random.pick([`< ${size}`, "> 0", "!= 0"]), "* 2"),
    header(scope.scalar((each) => each.type === "int")?.text ?? "77", random.pick(["> 0", "!= 0"]), `/ ${stride + 1}`),
  ]);
}

/** Gives `inner`, a scope made for the purpose, a counter, and makes the loop around what `body` puts in it. */
export function loopOf(inner: Scope, header: Header, body: (counter: string) => Part, after?: string): Code {
  const counter = inner.name("i");
  const advance = `${counter} = ${header.step(counter)};`;
  inner.runs *= Math.max(1, header.trips);
  inner.scalars.push({ text: counter, type: "int", writable: false, role: "counter", range: header.range });
  if (inner.loop) inner.loop = { advance, hasJumps: false };
  const inside = body(counter);
  const test = header.test(counter);
  const start = `int ${counter} = ${header.start};`;
  const leave = `if (!(${test})) break;`;
  const [opening, closing] = inner.random.weighted([
    [20, [`while (${test}) {`, "}"]],
    [1, [`while (1) { ${leave}`, "}"]],
    // A `continue` would pass by a test at the bottom.
    [inner.loop?.hasJumps ? 0 : 1, [`if (${test}) while (1) {`, `${leave}}`]],
  ]);
  const finalValue = after ? removable(`${after} = ${after} + ${counter};`) : NOTHING;
  const once = inner.loop?.hasJumps ? [] : [code`${start} if (${test}) {${inside}}`];
  return removable(code`${start}${opening}${inside}${advance}${closing}${finalValue}`, ...once);
}

export function loop(scope: Scope): Code | undefined {
  const { random, world } = scope;
  if (scope.allowance < 2) return undefined;
  const anyHeader = (): Header => countingHeader(scope, random.pick([world.side, world.side, world.length, 4]));
  return random.attempt([
    [10, () => generalLoop(scope, anyHeader())],
    [scope.allowance > 48 ? 3 : 0, () => generalLoop(scope, unusualHeader(scope))],
    [2, () => summation(scope, scope.allowance > 48 && random.chance(0.3) ? unusualHeader(scope) : anyHeader())],
    [1.5, () => dataDependentLoop(scope)],
    [1, () => search(scope)],
    [1, () => compaction(scope)],
  ]);
}

function generalLoop(scope: Scope, header: Header): Code {
  const inner = scope.inner();
  inner.loop = { advance: "", hasJumps: false };
  const user = scope.random.chance(0.3) ? scope.scalar((each) => each.writable) : undefined;
  return loopOf(inner, header, () => statements(inner, 1, 3), user?.text);
}

/** Sums of polynomials in the counter, which have closed forms. */
function summation(scope: Scope, header: Header): Code {
  const { random } = scope;
  const inner = scope.inner();
  const update = (counter: string): Part => {
    const total = scope.scalar((each) => each.writable)?.text;
    const other = scope.scalar((each) => each.type === "int")?.text ?? 3;
    const term = random.pick([counter, other, random.between(1, 99), `${counter} * ${random.pick([other, counter])}`]);
    const sum = `${total} ${random.pick(["+", "+", "-"])} ${term}`;
    return total ? removable(`${total} = ${random.chance(0.1) ? term : sum};`) : NOTHING;
  };
  return loopOf(inner, header, (counter) => random.several(1, 3, () => update(counter)));
}

/** The trip count comes from data, so it differs between the iterations of an outer loop. */
export function dataDependentLoop(scope: Scope): Code {
  const inner = scope.inner();
  const most = Math.min(scope.allowance, scope.world.side);
  if (scope.random.chance(0.5)) {
    const count = fixed(inner, wrapped(expression(scope, "int", 1), most + 1), most);
    return code`${count}${generalLoop(inner, countingHeader(inner, most))}`;
  }
  const steps = scope.name("v");
  const test = condition(scope);
  inner.runs *= most;
  inner.loop = undefined;
  const body = [
    statements(inner, 1, 3),
    inner.allowance >= 2 && scope.random.chance(0.3) ? dataDependentLoop(inner) : NOTHING,
  ];
  const counted = place(scope);
  const after = counted ? removable(code`${counted.text} = ${counted.text} + ${steps};`) : NOTHING;
  return removable(
    code`int ${steps} = 0; while (${steps} < ${most} && ${test}) {${body}${steps} = ${steps} + 1;}${after}`,
  );
}

function search(scope: Scope): Code | undefined {
  const table = scope.table(({ extents }) => extents.length === 1);
  const found = scope.scalar((each) => each.writable);
  if (!table || !found) return undefined;
  const inner = scope.inner();
  inner.loop = { advance: "", hasJumps: false };
  const body = (counter: string): Part => {
    if (inner.loop) inner.loop.hasJumps = true;
    const operator = scope.random.pick(["==", ">", "<"]);
    return code`if (${table.element([counter])} ${operator} ${element(scope, table)}) break;`;
  };
  return loopOf(inner, countingHeader(scope, table.extents[0]), body, found.text);
}

/** Writes through a cursor that moves in some iterations, or in all. */
function compaction(scope: Scope): Code | undefined {
  const table = scope.table(({ extents, writable }) => writable && extents.length === 1);
  if (!table) return undefined;
  const inner = scope.inner();
  const cursor = scope.name("k");
  const body = (): Part => {
    const append = code`${table.element([cursor])} = ${expression(inner, table.type)}; ${cursor} = ${cursor} + 1;`;
    return scope.random.chance(0.6) ? code`if (${condition(inner)}) {${append}}` : append;
  };
  const header = countingHeader(scope, table.extents[0]);
  return header.trips > table.extents[0] ? undefined : removable([`int ${cursor} = 0;`, loopOf(inner, header, body)]);
}
