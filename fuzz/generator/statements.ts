/** Statements in general: assignments, branches, jumps and calls. Loops are in loops.ts and kernels.ts. */

import { type Code, code, declaration, NOTHING, type Part, removable } from "./code";
import { declareArray, declareScalar, digest } from "./declarations";
import { call, comparisonOperator, condition, expression } from "./expressions";
import { kernel } from "./kernels";
import { loop } from "./loops";
import type { Callee, Scope, Type } from "./scope";
import { element } from "./subscripts";
import { integer, integerText, literal } from "./values";

interface Place {
  readonly text: Part;
  readonly type: Type;
}

/** The statements of a block, which may add declarations to `scope`. */
export function statements(scope: Scope, low: number, high: number): Code {
  return { parts: scope.random.several(low, high, () => statement(scope)) };
}

export function statement(scope: Scope): Code {
  const { random, frame } = scope;
  frame.cost += scope.runs;
  const compound = frame.fuel > 0 ? 1 : 0;
  const general = scope.plain ? 0.03 : 1;
  const spend = (make: (scope: Scope) => Code | undefined) => (): Code | undefined => {
    frame.fuel--;
    return make(scope);
  };
  return random.attempt<Code>([
    [10, () => assignment(scope)],
    [2, () => declareScalar(scope, scope.anyType())],
    [0.6 * general, () => declareArray(scope)],
    [1.5, () => extremum(scope)],
    [0.7 * general, () => swap(scope)],
    [0.7, () => guardedOperation(scope)],
    [4 * general, () => callStatement(scope, random.pickLate(scope.callees))],
    [scope.effectful && scope.runs < 50 ? 1 : 0, () => output(scope, anyValue(scope))],
    [1.5 * general, () => jump(scope)],
    [1 + 3 * compound, spend(branch)],
    [0.8 * compound, spend(flagged)],
    [0.8 * compound * general, spend(comparisonChain)],
    [0.7 * compound, spend(boundsCheck)],
    [0.3 * compound * general, spend(shiftLoop)],
    [0.4 * compound * general, spend(pressure)],
    [4 * compound * general, spend(loop)],
    [4 * compound * general, spend(kernel)],
  ]);
}

export function place(scope: Scope, type?: Type): Place | undefined {
  const fits = (each: { writable: boolean; type: Type }): boolean => each.writable && each.type === (type ?? each.type);
  const scalar = scope.scalar(fits);
  const table = scope.table(fits);
  return table && (!scalar || scope.random.chance(0.45)) ? { text: element(scope, table), type: table.type } : scalar;
}

function anyValue(scope: Scope): Place {
  const type = scope.anyType();
  return { text: expression(scope, type), type };
}

export function output(scope: Scope, { text, type }: Place): Code {
  return removable(type === "int" ? code`putint(${text}); putch(10);` : code`${scope.world.show}(${text});`);
}

export function assignment(scope: Scope, target = place(scope)): Code | undefined {
  if (!target) return undefined;
  const { random } = scope;
  const { text, type } = target;
  const value = random.attempt<Part>([
    [5, () => expression(scope, type)],
    [5, () => code`${text} ${random.pick(["+", "+", "+", "-", "*"])} ${expression(scope, type)}`],
    [1.5, () => code`${text} + ${literal(random, type)}`],
    [type === "int" ? 1 : 0, () => code`(${text} + ${expression(scope, type)}) % ${random.pick([7, 1000000007])}`],
    [0.7, () => (type === "int" ? code`${expression(scope, type)} % 1000 * 0.37` : expression(scope, "int"))],
  ]);
  return removable(code`${text} = ${value};`);
}

/** Minimum, maximum or absolute value, or nearly; now and then with the place where it was found. */
export function extremum(scope: Scope, target = place(scope)): Code | undefined {
  if (!target) return undefined;
  const { random } = scope;
  const operator = random.chance(0.8) ? random.pick(["<", ">", "<=", ">="]) : comparisonOperator(scope);
  if (random.chance(0.15)) return removable(code`if (${target.text} ${operator} 0) ${target.text} = -${target.text};`);
  const others = scope.inner();
  others.scalars = others.scalars.filter(({ text }) => text !== target.text);
  const table = random.chance(0.5) && others.table(({ type }) => type === target.type);
  const value = table ? element(others, table) : expression(others, target.type, random.between(0, 1));
  const position = random.chance(0.2) && others.scalar(({ writable, type }) => writable && type === "int");
  const counter = others.scalar(({ role }) => role === "counter");
  const noted = position && counter ? removable(`${position.text} = ${counter.text};`) : NOTHING;
  return removable(code`if (${value} ${operator} ${target.text}) {${target.text} = ${value};${noted}}`);
}

function swap(scope: Scope): Code | undefined {
  const first = place(scope);
  const second = first && place(scope, first.type);
  if (!first || !second) return undefined;
  const held = scope.name("v");
  return removable(
    code`${first.type} ${held} = ${first.text}; ${first.text} = ${second.text}; ${second.text} = ${held};`,
  );
}

/** A division or a conversion that is defined only under its test. */
function guardedOperation(scope: Scope): Code | undefined {
  const { random } = scope;
  const target = place(scope, "int");
  if (!target) return undefined;
  if (random.chance(0.3)) {
    const value = expression(scope, "float", 1);
    return removable(code`if (${value} > -2e9 && ${value} < 2e9) ${target.text} = ${value};`);
  }
  const by = code`(${expression(scope, "int", 0)}${random.pick(["", " % 2", " % 3"])})`;
  const guard = random.chance(0.5) ? code`${by} > 0` : code`${by} != 0 && ${by} != -1`;
  return removable(code`if (${guard}) ${target.text} = ${expression(scope, "int")} ${random.pick(["/", "%"])} ${by};`);
}

/** A call that may have effects stands alone, or where `&&` and `||` fix the order. */
export function callStatement(scope: Scope, callee: Callee | undefined): Code | undefined {
  if (!callee || (callee.effects === "any" && !scope.effectful)) return undefined;
  const { random } = scope;
  const made = call(scope, callee);
  if (!made) return undefined;
  const { result } = callee;
  if (result === "void" || random.chance(0.1)) return removable(code`${made};`);
  if (random.chance(0.15)) {
    const test = code`${condition(scope)} ${random.pick(["&&", "||"])} ${made}`;
    return removable(code`if (${test}) {${statements(scope.inner(), 1, 1)}}`);
  }
  const name = scope.name("r");
  const target = place(scope, result);
  const use = scope.effectful && scope.runs < 50 ? output(scope, { text: name, type: result }) : NOTHING;
  const kept = target ? removable(code`${target.text} = ${target.text} + ${name};`) : NOTHING;
  return removable(code`${result} ${name} = ${made};${use}${kept}`);
}

function jump(scope: Scope): Code | undefined {
  const { random, frame, loop: enclosing } = scope;
  let leave: Part;
  if (enclosing && random.chance(0.85)) {
    enclosing.hasJumps = true;
    leave = random.chance(0.5) ? "break;" : `${enclosing.advance} continue;`;
  } else if (frame.mayReturn) {
    leave = frame.result === "void" ? "return;" : code`return ${expression(scope, frame.result)};`;
  } else return undefined;
  return removable(code`if (${condition(scope)}) {${statements(scope.inner(), 0, 1)}${leave}}`);
}

function branch(scope: Scope): Code {
  const test = scope.random.chance(0.1) ? expression(scope, scope.anyType(), 1) : condition(scope);
  const taken = statements(scope.inner(), 1, 2);
  if (scope.random.chance(0.5)) return removable(code`if (${test}) {${taken}}`, taken);
  const other = statements(scope.inner(), 1, 2);
  return removable(code`if (${test}) {${taken}}${removable(code` else {${other}}`)}`, taken, other);
}

/** A branch that an earlier one has decided on some of its paths. */
function flagged(scope: Scope): Code {
  const { random } = scope;
  const flag = scope.name("v");
  const setting = (): Code => {
    const value = random.chance(0.8) ? random.between(0, 2) : expression(scope, "int", 0);
    return code`if (${condition(scope)}) {${statements(scope.inner(), 0, 1)}${flag} = ${value};}`;
  };
  const test = `${flag} ${comparisonOperator(scope)} ${random.between(0, 1)}`;
  const second = random.chance(0.5) ? removable(code` else ${setting()}`) : NOTHING;
  return removable(code`int ${flag} = 0;${setting()}${second}if (${test}) {${statements(scope.inner(), 1, 2)}}`);
}

/** One value against many constants, as a `switch` would be written: dense or sparse, now and then with a repeat. */
function comparisonChain(scope: Scope): Code | undefined {
  const { random } = scope;
  const target = place(scope);
  if (!target) return undefined;
  const name = scope.name("k");
  const base = random.chance(0.7) ? random.between(-2, 2) : integer(random);
  const selector = code`${expression(scope, "int", 1)} % ${random.between(5, 14)} + ${integerText(base)}`;
  const constantsOnly = random.chance(0.5);
  const chosen = scope.name("k");
  const arm = (): Part =>
    constantsOnly ? code`${chosen} = ${literal(random, target.type)};` : statements(scope.inner(), 1, 1);
  const link = random.chance(0.8) ? " else " : "";
  let key = base - random.between(0, 3);
  const arms = random.several(3, 10, (index) => {
    key = (key + random.pick([1, 1, 1, 1, 1, 1, 1, 2, 3, 0])) | 0;
    const test = code`if (${name} == ${integerText(key)}) {${arm()}}`;
    return index === 0 ? test : removable([link, test]);
  });
  const otherwise = random.chance(0.6) ? removable(code` else {${arm()}}`) : NOTHING;
  const chain = code`int ${name} = ${selector};${arms}${otherwise}`;
  if (!constantsOnly) return removable(chain);
  return removable(code`${target.type} ${chosen} = ${target.text};${chain}${target.text} = ${chosen};`);
}

/** A shift as SysY must write it, now and then by more bits than an int has. */
function shiftLoop(scope: Scope): Code | undefined {
  const { random } = scope;
  const target = place(scope, "int");
  if (!target) return undefined;
  const [value, left] = [scope.name("k"), scope.name("k")];
  const step = `${value} = ${value} ${random.pick(["*", "/", "/"])} ${random.pick([2, 2, 4, 16, 256])};`;
  const start = code`int ${value} = ${expression(scope, "int", 1)}; int ${left} = ${expression(scope, "int", 1)} % 36;`;
  scope.frame.cost += scope.runs * 10;
  return removable(code`${start} while (${left} > 0) {${step} ${left} = ${left} - 1;} ${target.text} = ${value};`);
}

/** An index that is wild outside its test, as at the border of a convolution. */
function boundsCheck(scope: Scope): Code {
  const { random, world } = scope;
  const name = scope.name("k");
  const extent = random.pick([world.side, world.length]);
  const counter = scope.scalar((each) => each.role === "counter");
  const near = counter && random.chance(0.7);
  const value = near ? `${counter.text} + ${integerText(random.between(-4, 4))}` : expression(scope, "int", 1);
  const inner = scope.inner();
  inner.scalars.push({ text: name, type: "int", writable: false, role: "counter", range: [0, extent - 1] });
  const test = random.pick([`${name} >= 0 && ${name} < ${extent}`, `!(${name} < 0 || ${name} > ${extent - 1})`]);
  return removable(code`int ${name} = ${value}; if (${test}) {${statements(inner, 1, 2)}}`);
}

/** More values live across some statements than any target has registers. */
function pressure(scope: Scope): Code | undefined {
  const target = place(scope);
  if (!target) return undefined;
  const inner = scope.inner();
  const values = scope.random.several(8, 34, () => {
    const type = scope.random.chance(0.8) ? target.type : scope.anyType();
    return declareScalar(inner, type, expression(inner, type, 1));
  });
  const live = inner.scalars.slice(scope.scalars.length);
  const between = statements(inner, 1, 3);
  return removable(code`{${values}${between}${target.text} = ${digest(scope, live, target.type)};}`);
}

/** The same call before and after a change to what it may read: a stale shared or memoized result shows. */
export function repeatedCall(scope: Scope, callee: Callee): Code | undefined {
  const made = call(scope, callee);
  if (!made || callee.result === "void") return undefined;
  const shown = output(scope, { text: made, type: callee.result });
  const changes = scope.scalars
    .filter(({ writable }) => writable && scope.random.chance(0.6))
    .map(({ text }) => removable(`${text} = ${text} + 1;`));
  const elements = scope.tables
    .filter(({ writable }) => writable && scope.random.chance(0.5))
    .map(({ extents, element: at }) => at(extents.map((extent) => scope.random.between(0, Math.min(2, extent - 1)))))
    .map((cell) => removable(code`${cell} = ${cell} + 1;`));
  const between = [changes, elements, statements(scope.inner(), 0, 1)];
  if (scope.random.chance(0.6)) return code`${shown}${between}${removable(shown)}`;
  const round = scope.name("i");
  return removable(code`int ${round} = 0; while (${round} < 3) {${shown}${between}${round} = ${round} + 1;}`);
}

/** A value that stays the same for the rest of the scope. */
export function fixed(scope: Scope, value: Part, high: number): Code {
  const name = scope.name("n");
  scope.scalars.push({ text: name, type: "int", writable: false, role: "size", range: [0, high] });
  return declaration(name, code`int ${name} = ${value};`);
}
