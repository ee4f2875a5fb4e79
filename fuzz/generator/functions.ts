/** Function definitions: ordinary ones, ones with many parameters, and every kind of recursion. */

import { type Code, code, commaSeparated, declaration, NOTHING, type Part, removable } from "./code";
import { declareScalar, digest } from "./declarations";
import { call, condition, expression } from "./expressions";
import { kernel } from "./kernels";
import { arrayNamed, type Callee, dimensionsText, type Effects, type Parameter, type Scope } from "./scope";
import { statements } from "./statements";

type Signature = Omit<Callee, "cost">;

/** Defines a function and adds it to the callees of `globals`. */
export function defineFunction(globals: Scope): Code {
  const { random } = globals;
  const kind = random.weighted([
    [3, "small"],
    [3, "general"],
    [4, "kernel"],
    [1, "wide"],
    [2, "linear recursion"],
    [2, "tree recursion"],
  ] as const);
  const signature = chooseSignature(globals, kind);
  const { name, result, effects } = signature;
  const isRecursive = kind.endsWith("recursion");
  const maxRuns = isRecursive ? 4 : random.pick(kind === "kernel" ? [600, 8000, 8000] : [40, 600]);
  const fuel = kind === "general" ? 3 : 1;
  const frame = { result, maxRuns, mayReturn: true, writesGlobals: effects === "any", cost: 1, fuel };
  const scope = effects === "any" ? globals.inner(frame) : globals.readOnly(frame);
  const firstOwn = scope.scalars.length;
  const parameters = signature.parameters.map((parameter) => declareParameter(scope, parameter, effects));
  // With fewer globals in sight, the parameters get used.
  const ownsArrays = scope.tables.length > globals.tables.length;
  if (ownsArrays && random.chance(0.7)) scope.tables = scope.tables.slice(globals.tables.length);

  const body = isRecursive
    ? recursiveBody(scope, signature, kind === "tree recursion")
    : plainBody(scope, kind, firstOwn);
  globals.callees.push({ ...signature, cost: frame.cost });
  return declaration(name, code`${result} ${name}(${commaSeparated(parameters)}) {${body}}`);
}

function chooseSignature(scope: Scope, kind: string): Signature {
  const { random, world } = scope;
  const scalars = (low: number, high: number): Parameter[] =>
    random.several(low, high, () => ({ type: scope.anyType() }));
  const arrays = (low: number, high: number): Parameter[] => {
    const model = random.pick(scope.tables);
    const extents = random.pick([model.extents, model.extents, model.extents.slice(-1)]);
    return random.several(low, high, () => ({ type: model.type, extents }));
  };
  const size = (limit: number): Parameter => ({ type: "int", limit });
  const signature = (parameters: Parameter[], ...choices: Effects[]): Signature => {
    const effects = random.pick(choices);
    const result = effects !== "none" && random.chance(0.4) ? "void" : scope.anyType();
    return { name: scope.name("f"), result, parameters, effects };
  };
  switch (kind) {
    case "small":
      return signature(scalars(1, 3), "none", "none", "any");
    case "wide": {
      const mixed = random.several(7, 22, (): Parameter => ({ type: random.pick(["int", "float"]) }));
      return signature([...mixed, ...arrays(0, 2), ...scalars(0, 2)], "none", "any");
    }
    case "kernel": {
      const tables = arrays(1, 3);
      const limit = tables[0].extents?.[0] ?? world.side;
      return signature([size(limit), ...tables, ...scalars(0, 1)], "arguments", "arguments", "any", "none");
    }
    case "linear recursion":
      return signature([size(world.side), ...scalars(0, 3), ...arrays(0, 1)], "none", "none", "arguments", "any");
    case "tree recursion":
      return signature([size(9), ...scalars(0, 1), ...arrays(0, random.pick([0, 1]))], "none", "none", "none", "any");
    default:
      return signature([...scalars(0, 3), ...arrays(0, 2), size(world.side)], "none", "arguments", "any", "any");
  }
}

function declareParameter(scope: Scope, { type, extents, limit }: Parameter, effects: Effects): string {
  const name = scope.name(extents ? "p" : "a");
  if (extents) {
    scope.tables.push(arrayNamed(name, type, extents, effects !== "none"));
    return `${type} ${name}[]${dimensionsText(extents.slice(1))}`;
  }
  const bounded = limit === undefined ? {} : ({ role: "size", range: [0, limit] } as const);
  scope.scalars.push({ text: name, type, writable: limit === undefined, ...bounded });
  return `${type} ${name}`;
}

function plainBody(scope: Scope, kind: string, firstOwn: number): Part {
  const { result } = scope.frame;
  const locals = scope.random.several(kind === "small" ? 0 : 1, 2, () => declareScalar(scope, scope.anyType()));
  const loops = kind === "kernel" ? (kernel(scope) ?? NOTHING) : NOTHING;
  const rest = kind === "general" ? statements(scope, 2, 4) : statements(scope, 0, 2);
  const ending = result === "void" ? NOTHING : code`return ${digest(scope, scope.scalars.slice(firstOwn), result)};`;
  return [locals, loops, rest, ending];
}

/** The first parameter falls with each call, and is not negative past the base case. */
function recursiveBody(scope: Scope, signature: Signature, branches: boolean): Part {
  const { random, frame } = scope;
  const { result, effects, parameters } = signature;
  const scalarCount = parameters.filter(({ extents }) => !extents).length;
  const position = scope.scalars.length - scalarCount;
  const depth = scope.scalars[position].text;
  scope.scalars[position] = { ...scope.scalars[position], role: "counter" };
  const leave = (value: Part): Code => (result === "void" ? code`return;` : code`return ${value};`);
  const value = (): Code => expression(scope, result === "void" ? "int" : result, random.between(0, 2));
  const baseCase = code`if (${depth} ${branches ? "< 2" : random.pick(["== 0", "<= 0", "< 2"])}) {${leave(value())}}`;
  const before = statements(scope, 0, effects === "none" ? 1 : 2);
  // The arrays that this call was given always fit.
  const recurse = (smaller: string): Part => call(scope, { ...signature, cost: 0 }, `${depth} ${smaller}`) ?? "0";
  const first = recurse(random.pick(["- 1", "- 1", "- 1", "/ 2"]));
  const second = (): Part => recurse(branches ? random.pick(["- 2", "- 2", "- 1"]) : "- 1");

  let ending: Part;
  if (result === "void") {
    ending = [code`${first};`, statements(scope, 0, random.pick([0, 1])), branches ? code`${second()};` : NOTHING];
  } else {
    const operator = random.pick(["+", "+", "+", "*", "-"]);
    const [left, right] = [scope.name("r"), scope.name("r")];
    const other = branches ? second() : value();
    const stepwise = code`${result} ${left} = ${first}; ${result} ${right} = ${other};`;
    const ordered = effects === "none" ? 1 : 0;
    const alternative = random.chance(0.3) ? removable(code`if (${condition(scope)}) return ${second()};`) : NOTHING;
    ending = [
      alternative,
      random.weighted<Part>([
        [branches ? 0 : 3, leave(first)],
        [2 * ordered, leave(code`${first} ${operator} ${other}`)],
        [2 * ordered, leave(code`${other} ${operator} ${first}`)],
        [ordered, leave(code`${first} + ${other} ${operator} ${value()}`)],
        [1, [stepwise, leave(`${left} ${operator} ${right}`)]],
        [0.7, [stepwise, `if (${left} > ${right}) return ${left};`, leave(code`${right} + ${value()}`)]],
      ]),
    ];
  }
  frame.cost *= branches ? 200 : scope.world.side;
  return [baseCase, before, ending];
}
