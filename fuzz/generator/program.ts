/**
 * A whole random program, with its input. It is valid as SysY and as C, ends soon, has no undefined behaviour given
 * that integers wrap, and prints nothing that depends on the order of evaluation or on the sign of a NaN.
 */

import { type Code, code, declaration, NOTHING, type Part, reading, removable } from "./code";
import { declareArray, declareScalar, initializer } from "./declarations";
import { defineFunction } from "./functions";
import { kernel } from "./kernels";
import { Random } from "./random";
import { arrayNamed, dimensionsText, elementCount, type Scalar, Scope, type Table, type Type } from "./scope";
import { callStatement, output, repeatedCall, statement } from "./statements";
import { SURVEY_LENGTH, survey } from "./surveys";
import { dataSource, divisor, edgeValue, literal } from "./values";

const READ_SCALAR = { int: "getint()", float: "getfloat()" };
const READ_ARRAY = { int: "getarray", float: "getfarray" };
/** Of an array with this many elements, only those that are not zero are printed. */
const LARGE_ARRAY = 5000;
/** Enough elements to be given huge pages. */
const HUGE_ARRAY = 3_200_000;

/** A global's definition, and the statement that reads its value. Both go if nothing else uses it. */
interface Global {
  readonly definition: Code;
  readonly read?: Code;
}

export function generateProgram(seed: number): Code {
  const random = new Random(seed);
  const side = random.pick([6, 9, 12, 17, 19, 20, 35]);
  const length = random.pick([40, 70, 100, 150, 300, 1100]);
  const floatShare = random.pick([0.05, 0.2, 0.3, 0.75]);
  const scratch = { int: "w3", float: "w4" };
  const edges = { int: "edges5", float: "edges6" };
  const world = { random, side, length, floatShare, truncate: "truncate1", show: "show2", scratch, edges, names: 6 };
  const frame = { result: "int", maxRuns: 12000, mayReturn: false, writesGlobals: true, cost: 0, fuel: 3 } as const;
  const scope = new Scope(world, { ...frame });
  scope.effectful = true;

  const globals = [...globalScalars(scope), ...globalArrays(scope), edgeTable(scope, "int"), edgeTable(scope, "float")];
  const readInput = scope.name("read");
  const functions = random.several(0, 3, () => defineFunction(scope));
  const reads = globals.map(({ read }) => read ?? NOTHING);
  return code`${globals.map(({ definition }) => definition)}${helpers(scope)}void ${readInput}() {${reads}}${functions}
    int main() {${readInput}();${mainBody(scope)}}`;
}

function helpers({ world }: Scope): Code[] {
  const { truncate, show, scratch, side } = world;
  return [
    declaration(scratch.int, `int ${scratch.int}[${side}];`),
    declaration(scratch.float, `float ${scratch.float}[${side}];`),
    declaration(truncate, `int ${truncate}(float x) { if (x > -2e9 && x < 2e9) return x; return 0; }`),
    declaration(show, `void ${show}(float x) { if (x == x) putfloat(x); putch(10); }`),
  ];
}

function globalScalars(scope: Scope): Global[] {
  const { random, world } = scope;
  const define = (stem: string, facts: Omit<Scalar, "text">, input?: number | string): Global => {
    const { type, writable } = facts;
    const name = scope.name(stem);
    scope.scalars.push({ ...facts, text: name });
    if (input === undefined) {
      const text = `${writable ? "" : "const "}${type} ${name} = ${literal(random, type)};`;
      return { definition: declaration(name, text) };
    }
    const read = declaration(name, code`${name} = ${reading(READ_SCALAR[type], String(input))};`);
    return { definition: declaration(name, `${type} ${name};`), read };
  };
  const size = (extent: number): Global => {
    const high = extent - random.between(0, 2);
    const value = random.chance(0.7) ? high - random.between(0, 2) : random.between(0, random.pick([2, high]));
    return define("n", { type: "int", writable: false, role: "size", range: [0, high] }, value);
  };
  return [
    size(world.side),
    size(world.side),
    size(world.length),
    define("d", { type: "int", writable: false, role: "divisor" }, divisor(random)),
    define("c", { type: scope.anyType(), writable: false }),
    ...random.several(1, 4, () => {
      const type = scope.anyType();
      return define("g", { type, writable: true }, random.chance(0.7) ? dataSource(random, type)() : undefined);
    }),
  ];
}

function readArray({ owner, type, extents }: Table, data: () => number | string): Global {
  const count = elementCount(extents);
  const input = `${count} ${Array.from({ length: count }, data).join(" ")}`;
  const read = declaration(owner, reading(`${READ_ARRAY[type]}(${owner});`, input));
  return { definition: declaration(owner, `${type} ${owner}${dimensionsText(extents)};`), read };
}

function edgeTable({ world, random }: Scope, type: Type): Global {
  return readArray(arrayNamed(world.edges[type], type, [SURVEY_LENGTH]), () => edgeValue(random, type));
}

function globalArrays(scope: Scope): Global[] {
  const { random, world } = scope;
  const { side, length } = world;
  const define = (table: Table, data?: () => number | string): Global => {
    const { owner, type, extents, writable } = table;
    scope.tables.push(table);
    if (data) return readArray(table, data);
    const values = initializer(scope, extents, () => literal(random, type));
    const head = `${writable ? "" : "const "}${type} ${owner}${dimensionsText(extents)}`;
    return { definition: declaration(owner, code`${head} = ${values};`) };
  };
  // Most arrays of a program are alike, so that they meet in loops and calls.
  const shapes = [[length], [length], [side, side], [side, side], [side + 1, side + 3], [side], [3, side, side]];
  const [usualShape, usualType] = [random.pick(shapes), scope.anyType()];
  const arrays = random.several(3, 5, () => {
    const type: Type = random.chance(0.7) ? usualType : scope.anyType();
    const table = arrayNamed(scope.name("m"), type, random.chance(0.6) ? usualShape : random.pick(shapes));
    return define(table, random.chance(0.85) ? dataSource(random, type) : undefined);
  });
  if (random.chance(0.3)) {
    const indices = arrayNamed(scope.name("m"), "int", [length], false);
    arrays.push(define({ ...indices, range: [0, side - 1] }, () => random.between(0, side - 1)));
  }
  if (random.chance(0.08))
    arrays.push(
      define(
        arrayNamed(scope.name("m"), usualType, [
          side,
          random.pick([1024, 1024, 5001, 5001, Math.ceil(HUGE_ARRAY / side)]),
        ]),
      ),
    );
  if (random.chance(0.2)) arrays.push(define(arrayNamed(scope.name("c"), scope.anyType(), [side], false)));
  return arrays;
}

function mainBody(scope: Scope): Part {
  const { random } = scope;
  const locals = random.several(2, 3, () => {
    const type = scope.anyType();
    return declareScalar(scope, type, reading(READ_SCALAR[type], String(dataSource(random, type)())));
  });
  if (random.chance(0.3)) locals.push(declareArray(scope));
  const calls = scope.callees.map((callee) => {
    const repeated = random.chance(callee.effects === "none" ? 0.5 : 0.1) ? repeatedCall(scope, callee) : undefined;
    return repeated ?? callStatement(scope, callee) ?? NOTHING;
  });
  const work = random.several(2, 4, () => (random.chance(0.5) && kernel(scope)) || statement(scope));
  // What is not printed is dead, which some passes look for.
  const shown = <Item extends { writable: boolean }>(items: Item[]): Item[] =>
    items.filter(({ writable }) => writable && random.chance(0.92));
  const scalars = shown(scope.scalars).map((scalar) => output(scope, scalar));
  const tables = shown(scope.tables).map((table) => printTable(scope, table));
  return [
    locals,
    calls,
    work,
    random.chance(0.5) ? survey(scope) : NOTHING,
    scalars,
    tables,
    `return ${random.between(0, 255)};`,
  ];
}

function printTable(scope: Scope, { owner, type, extents }: Table): Code {
  const count = elementCount(extents);
  if (type === "int" && count < LARGE_ARRAY) return removable(`putarray(${count}, ${owner});`);
  const index = scope.name("i");
  const value = `${owner}${"[0]".repeat(extents.length - 1)}[${index}]`;
  const printed = type === "int" ? `putint(${value});` : `${scope.world.show}(${value});`;
  const show = count < LARGE_ARRAY ? printed : `if (${value} != 0) { putint(${index}); putch(58); ${printed} }`;
  return removable(`int ${index} = 0; while (${index} < ${count}) {${show}${index} = ${index} + 1;}`);
}
