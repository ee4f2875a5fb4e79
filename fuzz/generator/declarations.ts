/** Variables and arrays, always with a value before they are read. */

import { type Code, code, commaSeparated, declaration, type Part, removable, replaceable } from "./code";
import { expression } from "./expressions";
import { arrayNamed, dimensionsText, type Scalar, type Scope, type Type } from "./scope";

export function declareScalar(scope: Scope, type: Type, value: Part = expression(scope, type)): Code {
  const name = scope.name(type === "int" ? "v" : "x");
  scope.scalars.push({ text: name, type, writable: true });
  return declaration(name, code`${type} ${name} = ${value};`);
}

/** Partly filled, with the inner braces written or left out. */
export function initializer(scope: Scope, extents: readonly number[], value: () => Part): Code {
  const { random } = scope;
  const nested = extents.length > 1 && random.chance(0.6);
  const items = random.several(0, Math.min(extents[0], nested ? 3 : 8), () =>
    nested ? initializer(scope, extents.slice(1), value) : value(),
  );
  return replaceable(code`«${commaSeparated(items)}»`, code`«»`);
}

export function declareArray(scope: Scope): Code {
  const { random, world } = scope;
  const type = scope.anyType();
  const large = scope.allowance > 500 ? [[world.length], [world.side, world.side]] : [];
  // A frame this large needs offsets that fit in no instruction.
  const huge = scope.allowance > 5000 && random.chance(0.15) && [random.pick([9000, 70000])];
  const extents = huge || random.pick([[random.between(1, 4)], [2, 3], [world.side], [world.side], ...large]);
  const name = scope.name("t");
  const values = initializer(scope, extents, () => expression(scope, type, 0));
  scope.tables.push(arrayNamed(name, type, extents));
  return declaration(name, code`${type} ${name}${dimensionsText(extents)} = ${values};`);
}

/** A sum that depends on each of `scalars` and on their order, to keep their values alive. */
export function digest(scope: Scope, scalars: readonly Scalar[], type: Type): Code {
  const terms = scalars.map(({ text, type: own }, index) => {
    const value = own === "float" && type === "int" ? `${scope.world.truncate}(${text} * 64)` : text;
    return removable(` + ${value} * ${2 * index + 1}`);
  });
  return code`${expression(scope, type, 1)}${terms}`;
}
