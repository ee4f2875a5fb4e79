/** Every algebraic rule, range fact and cheap division is compared with the plain meaning of its code on edge values. */

import test from "ava";
import { Builder } from "../../src/ir/builder";
import { evaluate } from "../../src/ir/evaluate";
import { NONE } from "../../src/ir/ids";
import { Module } from "../../src/ir/module";
import { isComparison, Op } from "../../src/ir/opcodes";
import { printFunction } from "../../src/ir/printer";
import { bitsOfFloat, Type } from "../../src/ir/types";
import { lowerConstantDivisions, lowerInvariantDivisions } from "../../src/opt/late/division";
import { numberValues } from "../../src/opt/scalar/gvn";
import { reassociate } from "../../src/opt/scalar/reassociate";
import { propagateRanges } from "../../src/opt/scalar/sccp";
import { interpret, UNDEFINED } from "./interpreter";
import { TRAITS } from "./traits";

const INTS = [
  0,
  1,
  -1,
  2,
  -2,
  3,
  -3,
  4,
  7,
  -7,
  8,
  31,
  641,
  65536,
  2 ** 30,
  2 ** 31 - 2,
  2 ** 31 - 1,
  -(2 ** 31),
  1 - 2 ** 31,
];
const FLOATS = [0, -0, 1, -1, 2, 0.5, 0.1, 3, 2 ** -126, 2 ** -149, 2 ** 127, 3.4e38, Infinity, -Infinity, NaN].map(
  bitsOfFloat,
);
const COMPARISONS = [Op.Eq, Op.Ne, Op.Lt, Op.Le, Op.Gt, Op.Ge, Op.ULt, Op.ULe, Op.UGt, Op.UGe];
const ARITHMETIC = [Op.Add, Op.Sub, Op.Mul, Op.Div, Op.Rem, Op.And, Op.Or, Op.Xor, Op.Min, Op.Max, Op.MulHigh];

function randomSource(seed) {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

/** A function of two parameters whose few instructions share operands and opcodes often, as the rules' patterns do. */
function randomFunction(pick, type) {
  const func = new Module().addFunction("f", type);
  const values = [func.addParam(type), func.addParam(type)];
  const builder = new Builder(func).atEnd(func.addBlock());
  const isInt = type === Type.I32;
  const constants = [0, 1].map(() => func.fromBits(type, pick(isInt ? INTS : FLOATS)));
  if (isInt) constants.push(func.int(func.imm(constants[0]) + pick([1, -1])), func.int(pick([0, 1])));
  const ops = [0, 1, 2].map(() => pick(isInt ? ARITHMETIC : [Op.FAdd, Op.FSub, Op.FMul, Op.FDiv]));
  const operand = () => pick([values.at(-1), values.at(-1), pick(values), pick(constants)]);
  const right = () => pick([pick(values), pick(constants)]);
  const compare = () =>
    builder.binary(pick(isInt ? COMPARISONS : [Op.FEq, Op.FNe, Op.FLt, Op.FLe]), operand(), right());
  const condition = () =>
    pick([
      compare,
      compare,
      () => builder.not(compare()),
      () => builder.select(compare(), compare(), func.bool(pick([true, false]))),
    ])();
  const makers = [
    () => builder.binary(pick(ops), operand(), right()),
    () => builder.binary(pick(ops), operand(), right()),
    () => builder.select(condition(), operand(), right()),
    isInt
      ? () => builder.withInt(pick([Op.Shl, Op.Sar, Op.Shr]), operand(), pick([0, 1, 5, 31]))
      : () => builder.emit(Op.FNeg, type, operand()),
    isInt ? () => pick([() => builder.emit(Op.ZeroExtend, type, condition()), makers[0]])() : () => makers[0](),
  ];
  for (let count = pick([1, 2, 2, 3, 4]); count > 0; count--) values.push(pick(makers)());
  builder.return(values.at(-1));
  return func;
}

/** The first pair of arguments on which an edit changes a defined result. */
function counterexample(func, edit, firsts, seconds) {
  const text = printFunction(func);
  const pairs = firsts.flatMap((first) => seconds.map((second) => [first, second]));
  const expected = pairs.map((pair) => interpret(func, pair));
  const { revision } = func;
  edit(func);
  if (func.revision === revision) return undefined;
  const at = pairs.findIndex(
    (pair, index) => expected[index] !== UNDEFINED && interpret(func, pair) !== expected[index],
  );
  return at < 0 ? undefined : `on ${pairs[at]}\n${text}became\n${printFunction(func)}`;
}

for (const [name, type, count, edit] of [
  ["integer rules", Type.I32, 12000, numberValues],
  ["float rules", Type.F32, 2000, numberValues],
  ["reassociation", Type.I32, 3000, reassociate],
  [
    "ranges, and the divisions that rely on them",
    Type.I32,
    8000,
    (func) => {
      propagateRanges(func);
      lowerConstantDivisions(func, { target: TRAITS.i386 });
    },
  ],
]) {
  test(`${name} keep the meaning of random expressions`, (t) => {
    const pick = randomSource(count);
    const edges = type === Type.I32 ? INTS : FLOATS;
    for (let left = count; left > 0; left--) {
      const found = counterexample(randomFunction(pick, type), edit, edges, [pick(edges), pick(edges), pick(edges)]);
      if (found !== undefined) return t.fail(found);
    }
    t.pass();
  });
}

const DIVISORS = [...INTS, 5, 6, 10, 1000, 65535, 2 ** 24 + 1, 2 ** 25 - 1, 2 ** 30 + 1, 998244353, 1000000007];

/** Quotients change next to the multiples of the divisor, and errors grow toward the ends of the range. */
function dividendsFor(divisor) {
  const multiples = [1, -1, Math.trunc((2 ** 31 - 1) / divisor), Math.trunc(-(2 ** 31) / divisor)];
  return [...INTS, ...multiples.flatMap((multiple) => [-1, 0, 1].map((offset) => (multiple * divisor + offset) | 0))];
}

function dividing(op, divisor) {
  const func = new Module().addFunction("f", Type.I32);
  const [dividend, variable] = [func.addParam(Type.I32), func.addParam(Type.I32)];
  const [entry, loop, done] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new Builder(func).atEnd(entry);
  builder.jump(loop);
  const result = builder.atEnd(loop).binary(op, dividend, divisor === undefined ? variable : func.int(divisor));
  builder.branch(func.bool(false), loop, done);
  builder.atEnd(done).return(result);
  return func;
}

test("divisions by constants and invariants are exact", (t) => {
  for (const op of [Op.Div, Op.Rem]) {
    for (const divisor of DIVISORS) {
      for (const target of [TRAITS.x86_64, TRAITS.i386]) {
        const lower = (func) => lowerConstantDivisions(func, { target });
        t.is(counterexample(dividing(op, divisor), lower, dividendsFor(divisor), [0]), undefined);
      }
      t.is(
        counterexample(
          dividing(op),
          (func) => lowerInvariantDivisions(func, { target: TRAITS.x86_64 }),
          dividendsFor(divisor),
          [divisor],
        ),
        undefined,
      );
    }
  }
});

test("the constant folder agrees with exact arithmetic", (t) => {
  for (const op of [...ARITHMETIC, ...COMPARISONS]) {
    const func = new Module().addFunction("f", isComparison(op) ? Type.I1 : Type.I32);
    const builder = new Builder(func).atEnd(func.addBlock());
    builder.return(builder.emit(op, func.result, func.addParam(Type.I32), func.addParam(Type.I32), NONE));
    const pairs = INTS.flatMap((lhs) => INTS.map((rhs) => [lhs, rhs]));
    t.deepEqual(
      pairs.map(([lhs, rhs]) => evaluate(op, lhs, rhs) ?? UNDEFINED),
      pairs.map((pair) => interpret(func, pair)),
    );
  }
});
