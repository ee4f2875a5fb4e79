/**
 * Expressions that are defined for all values of their variables. They have no side effects, so the order of
 * evaluation cannot matter. Each has exactly the type asked for, and is a single operand.
 */

import { type Code, code, commaSeparated, type Part, replaceable } from "./code";
import type { Callee, Parameter, Scope, Type } from "./scope";
import { element, subscript, wrapped } from "./subscripts";
import { divisor, integerText, literal } from "./values";

const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];
const SIMPLEST = { int: code`1`, float: code`1.0` };

export function expression(scope: Scope, type: Type, depth = scope.random.between(1, 3)): Code {
  const { random } = scope;
  if (depth <= 0) return replaceable(leaf(scope, type), SIMPLEST[type]);
  const earlier = random.pickLate(scope.recent);
  if (earlier?.type === type && random.chance(0.12)) return earlier.code;

  const operands: Code[] = [];
  const operand = (): Code => {
    operands.push(expression(scope, type, depth - random.between(1, 2)));
    return operands[operands.length - 1];
  };
  const made = (type === "int" ? integerOperation : floatOperation)(scope, operand, depth - 1);
  const result = replaceable(made, SIMPLEST[type], ...operands);
  if (depth <= 2) scope.recent.push({ type, code: result });
  return result;
}

function leaf(scope: Scope, type: Type): Part {
  const table = scope.table((each) => each.type === type);
  return scope.random.attempt<Part>([
    [5, () => scope.scalar((each) => each.type === type)?.text],
    [scope.runs > 1 ? 5 : 2, () => table && element(scope, table)],
    [2, () => literal(scope.random, type)],
  ]);
}

function integerOperation(scope: Scope, operand: () => Code, depth: number): Part {
  const { random } = scope;
  const rare = scope.plain ? 0.1 : 1;
  const constant = (): string => literal(random, "int");
  return random.attempt<Part>([
    [12, () => code`(${operand()} ${random.pick(["+", "+", "-", "*"])} ${operand()})`],
    [5, () => code`(${operand()} ${random.pick(["+", "-", "*", "*"])} ${constant()})`],
    [5, () => code`(${operand()} ${random.pick(["/", "%"])} ${safeDivisor(scope, depth)})`],
    [2, () => nearIdentity(scope, operand(), operand)],
    [1, () => code`(-${operand()})`],
    [1.5, () => condition(scope, depth)],
    [rare, () => code`${scope.world.truncate}(${expression(scope, "float", depth)})`],
    [4 * rare, () => pureCall(scope, "int")],
  ]);
}

/** Shapes that algebraic rules look for; whether the rule holds depends on the constants. */
function nearIdentity(scope: Scope, value: Code, operand: () => Code): Part {
  const { random } = scope;
  const first = integerText(divisor(random));
  const second = random.chance(0.6) ? first : integerText(divisor(random));
  const [inner, outer] = random.several(2, 2, () => random.pick(["*", "/", "%", "+", "-"]));
  return random.pick([
    () => code`((${value} ${inner} ${first}) ${outer} ${second})`,
    () => code`(${value} - ${value} / ${first} * ${second})`,
    () => code`((${value} % ${first} + ${first}) % ${second})`,
    () => code`(${value} ${inner} ${first} + ${operand()} ${inner} ${second})`,
    () => code`((${value} * ${first} + ${operand()}) ${outer} ${second})`,
    () => code`((${value} + ${operand()}) - ${value})`,
    () => code`((${value} * ${operand()}) % ${first})`,
    () => code`(${first} - (${second} - ${value}))`,
  ])();
}

function safeDivisor(scope: Scope, depth: number): Part {
  const { random } = scope;
  const modulus = random.pick([2, 7, 100, 65536]);
  const nonZero = scope.scalar((each) => each.role === "divisor" || (each.range && each.range[0] > 0));
  return random.attempt<Part>([
    [6, () => integerText(divisor(random))],
    [3, () => nonZero?.text],
    [1, () => code`(${expression(scope, "int", depth)} % ${modulus} ${random.pick(["+", "-"])} ${modulus + 1})`],
  ]);
}

function floatOperation(scope: Scope, operand: () => Code, depth: number): Part {
  const { random } = scope;
  const operator = random.pick(["+", "+", "-", "*", "*"]);
  return random.attempt<Part>([
    [10, () => code`(${operand()} ${operator} ${operand()})`],
    [2, () => code`(${operand()} ${operator} (${expression(scope, "int", depth)} % 100))`],
    [0.5, () => code`(${expression(scope, "int", depth)} * ${operand()})`],
    [2, () => code`(${operand()} / ${random.pick(["2.0", "3.0", "0.1", "(-4.0)", "7"])})`],
    [0.7, () => code`(${operand()} / ${operand()})`],
    [1, () => code`(-${operand()})`],
    [4, () => floatNearIdentity(scope, operand())],
    [scope.plain ? 0.2 : 2, () => pureCall(scope, "float")],
  ]);
}

/** True of real numbers, but not all of them of NaN, the infinities or -0.0. */
function floatNearIdentity({ random }: Scope, value: Code): Part {
  const operator = random.pick(["+", "-", "*"]);
  const constant = random.pick(["0.0", "0.0", "(-0.0)", "1.0", "(-1.0)", "2.0"]);
  return random.weighted([
    [4, code`(${value} ${operator} ${constant})`],
    [2, code`(${constant} ${operator} ${value})`],
    [1, code`(${value} ${random.pick(["-", "/"])} ${value})`],
    [1, code`(-(${value} ${operator} ${constant}))`],
  ]);
}

export function comparisonOperator(scope: Scope): string {
  return scope.random.pick(COMPARISONS);
}

/** An int that is 0 or 1. */
export function condition(scope: Scope, depth = scope.random.between(0, 2)): Code {
  const { random } = scope;
  const operator = comparisonOperator(scope);
  const value = (type: Type): Code => expression(scope, type, depth);
  const logical = (): Code => {
    const [left, right] = [condition(scope, depth - 1), condition(scope, depth - 1)];
    return replaceable(code`(${left} ${random.pick(["&&", "||"])} ${right})`, left, right);
  };
  const made = random.attempt<Part>([
    [4, () => code`(${value("int")} ${operator} ${value("int")})`],
    [3, () => code`(${value("int")} ${operator} ${literal(random, "int")})`],
    [2, () => code`(${value("float")} ${operator} ${value(scope.anyType())})`],
    [2, () => code`(${value("int")} % ${random.pick([2, 2, 3, 4, 8])} ${operator} ${random.between(-1, 1)})`],
    [4, () => counterCondition(scope)],
    [1, () => code`(!${random.chance(0.5) ? condition(scope, depth - 1) : value(scope.anyType())})`],
    [depth > 0 ? 4 : 0, logical],
  ]);
  return replaceable(made, SIMPLEST.int, code`0`);
}

/** Compares a counter with something near its range, which is where splitting and range analysis can be off by one. */
export function counterCondition(scope: Scope): Part | undefined {
  const { random } = scope;
  const counter = scope.scalar((each) => each.role === "counter");
  if (!counter?.range) return undefined;
  const [low, high] = counter.range;
  const other = scope.scalar((each) => each.range && each !== counter)?.text ?? high;
  const limit = random.pick([low, high, low + 1, random.between(low - 1, high + 1), other, other, `${other} - 1`]);
  const shift = random.chance(0.2) ? ` + ${literal(random, "int")}` : "";
  return `(${counter.text}${shift} ${comparisonOperator(scope)} ${limit})`;
}

function pureCall(scope: Scope, type: Type): Part | undefined {
  const callee = scope.random.pickLate(scope.callees.filter((each) => each.effects === "none" && each.result === type));
  return callee && call(scope, callee);
}

/** Undefined if the call would take too long here, or if there is no array to pass. */
export function call(scope: Scope, callee: Callee, firstArgument?: Part): Part | undefined {
  if (callee.cost > 8 * scope.allowance) return undefined;
  // Calls among the arguments of calls would multiply the program's size.
  const inner = scope.inner();
  inner.callees = scope.callees.filter(() => scope.random.chance(0.2));
  const values: Part[] = [];
  for (const parameter of callee.parameters) {
    const value = (values.length === 0 && firstArgument) || argument(inner, parameter, callee);
    if (value === undefined) return undefined;
    values.push(value);
  }
  scope.frame.cost += callee.cost * scope.runs;
  return code`${callee.name}(${commaSeparated(values)})`;
}

function argument(scope: Scope, { type, extents, limit }: Parameter, callee: Callee): Part | undefined {
  const { random } = scope;
  if (extents) return arrayArgument(scope, type, extents, callee.effects !== "none");
  if (limit === undefined) return expression(scope, type === "float" ? scope.anyType() : type, random.between(0, 1));
  return random.attempt<Part>([
    [4, () => scope.scalar(({ range }) => range && range[0] >= 0 && range[1] <= limit)?.text],
    [2, () => random.between(limit >> 1, limit)],
    [1, () => wrapped(expression(scope, "int", 0), limit + 1)],
  ]);
}

/** A whole array or a part of one. Nothing keeps two arguments apart. */
function arrayArgument(scope: Scope, type: Type, wanted: readonly number[], written: boolean): Part | undefined {
  const table = scope.table(({ type: elementType, extents, writable, argument }) => {
    const tail = extents.slice(-wanted.length);
    const fits = wanted.every((extent, index) => (index === 0 ? tail[0] >= extent : tail[index] === extent));
    return argument && elementType === type && fits && (writable || !written);
  });
  const leading = table?.extents.slice(0, -wanted.length).map((extent) => code`[${subscript(scope, extent)}]`);
  return table?.argument && [table.argument, leading ?? []];
}
