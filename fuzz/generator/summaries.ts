/** What a nest can find out beside its outputs, in variables that nothing else sees: the forms that threads can merge. */

import { type Code, code } from "./code";
import { condition, expression } from "./expressions";
import type { Scope } from "./scope";

export interface Summary {
  readonly declare: string;
  readonly update: (scope: Scope) => Code;
  readonly show: string;
}

export function summary(scope: Scope): Summary {
  return scope.random.pick([search, modularSum, flag, tally])(scope);
}

function search(scope: Scope): Summary {
  const { random } = scope;
  const [best, where, term] = ["best", "where", "term"].map((stem) => scope.name(stem));
  const type = scope.anyType();
  const operator = random.pick(["<", ">", "<", ">", "<=", ">="]);
  const update = (inner: Scope): Code => {
    const counter = inner.scalar(({ role }) => role === "counter")?.text ?? 1;
    const guard = random.chance(0.3) ? code`if (${condition(inner)})` : "";
    const step = `if (${term} ${operator} ${best}) {${best} = ${term}; ${where} = ${counter};}`;
    return code`{${type} ${term} = ${expression(inner, type)};${guard}${step}}`;
  };
  return {
    declare: `${type} ${best} = ${random.between(-9, 9)}; int ${where} = -1;`,
    update,
    show: `putint(${where});`,
  };
}

function modularSum(scope: Scope): Summary {
  const { random } = scope;
  const sum = scope.name("sum");
  const modulus = random.pick([7, 256, 10007, 1000000007, 2147483647]);
  const tamed = random.pick(["", " % 1000 + 1000", " % 1000 + 990"]);
  return {
    declare: `int ${sum} = ${random.pick([0, 0, 5, 300, -1])};`,
    update: (inner) => code`${sum} = (${sum} + ((${expression(inner, "int")})${tamed})) % ${modulus};`,
    show: `putint(${sum});`,
  };
}

function flag(scope: Scope): Summary {
  const { random } = scope;
  const name = scope.name("flag");
  return {
    declare: `int ${name} = ${random.between(0, 1)};`,
    update: (inner) => code`if (${condition(inner)}) ${name} = ${random.between(-1, 1)};`,
    show: `putint(${name});`,
  };
}

function tally(scope: Scope): Summary {
  const [counts, bin] = ["counts", "bin"].map((stem) => scope.name(stem));
  const step = `${counts}[${bin}] = ${counts}[${bin}] ${scope.random.pick(["+ 1", "+ 1", "- 3", "* 3"])};`;
  return {
    declare: `int ${counts}[9] = {1, 2};`,
    update: (inner) => code`{int ${bin} = (${expression(inner, "int")}) % 5 + 4;${step}}`,
    show: `putarray(9, ${counts});`,
  };
}
