/**
 * A rule that is wrong for one value hides among ordinary data. A survey runs a little code on a whole table of edge
 * values, or on most pairs from a small range, and prints every result.
 */

import { type Code, code, NOTHING, type Part, removable } from "./code";
import { condition, counterCondition, expression } from "./expressions";
import type { Scalar, Scope, Type } from "./scope";
import { output } from "./statements";

export const SURVEY_LENGTH = 48;

export function survey(outer: Scope): Code {
  const { random, world } = outer;
  const scope = outer.readOnly();
  const counter = scope.name("i");
  const kind = random.pick(["int", "float", "ranges"] as const);
  const type = kind === "float" ? "float" : "int";
  const operands = [counter, `${SURVEY_LENGTH - 1} - ${counter}`].map((at) => {
    const value = `${world.edges[type]}[${at}]`;
    return kind === "ranges"
      ? narrowed(scope, value)
      : { scalar: { text: scope.name("e"), type, writable: false } as const, value };
  });
  Object.assign(scope, { scalars: operands.map(({ scalar }) => scalar), tables: [], callees: [], plain: true });
  const body = random.several(2, 4, () => (kind === "ranges" ? nestedTests(scope, 3) : shown(scope, type)));
  const loads = operands.map(({ scalar, value }) => `${type} ${scalar.text} = ${value};`);
  return removable(
    code`int ${counter} = 0; while (${counter} < ${SURVEY_LENGTH}) {${loads}${body}${counter} = ${counter} + 1;}`,
  );
}

/** A variable with few values, whose range a compiler can know. */
function narrowed(scope: Scope, source: string): { scalar: Scalar; value: string } {
  const { random } = scope;
  const [modulus, base] = [random.pick([3, 3, 5]), random.between(-1, 3)];
  const range = [base - modulus + 1, base + modulus - 1] as const;
  const scalar = { text: scope.name("e"), type: "int", writable: false, role: "counter", range } as const;
  return { scalar, value: `${source} % ${modulus} + ${base}` };
}

function shown(scope: Scope, type: Type): Code {
  if (scope.random.chance(0.3)) return output(scope, { text: condition(scope, 1), type: "int" });
  return output(scope, { text: expression(scope, type, scope.random.between(1, 2)), type });
}

/** Each test may or may not follow from those around it. */
function nestedTests(scope: Scope, depth: number): Part {
  const { random } = scope;
  if (depth === 0) return random.chance(0.6) ? `putch(${random.between(65, 90)});` : shown(scope, "int");
  const inner = (): Part => nestedTests(scope, depth - 1);
  const otherwise = random.chance(0.5) ? removable(code` else {${inner()}}`) : NOTHING;
  return removable(code`if ${counterCondition(scope) ?? "(1)"} {${inner()}}${otherwise}`);
}
