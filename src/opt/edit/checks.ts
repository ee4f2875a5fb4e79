/** Code that goes ahead of a counted loop: its trip count, and the run-time checks of a proof about it. */

import type { Assumptions, Extent } from "../../analysis/assumptions";
import type { CountedLoop } from "../../analysis/inductions";
import type { Polynomial } from "../../analysis/polynomial";
import type { Value } from "../../ir/ids";
import { Dividend, Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import type { Folder } from "../fold/folder";

/**
 * How many iterations the loop is sure to run before its counter fails the test or wraps. That is all of them, unless
 * the counter spans 2^31 or more, or has a variable step that is not positive; then it may be 0.
 */
export function emitTripCount(folder: Folder, { initial, limit, step, test }: CountedLoop): Value {
  const { func } = folder;
  const isFalling = func.isInt(step) && func.imm(step) < 0;
  const [low, high] = isFalling ? [limit, initial] : [initial, limit];
  const isInclusive = test === Op.Le || test === Op.Ge;
  const span = folder.withInt(Op.Add, folder.binary(Op.Sub, high, low), isInclusive ? 1 : 0);
  const clamped = folder.withInt(Op.Max, span, 0);
  // From a constant of the right sign, a span that is really negative cannot wrap and look positive.
  const cannotWrap = test === Op.Ne || func.isIntOf(low, 0) || (isInclusive && func.isIntOf(low, 1));
  const values = cannotWrap ? clamped : folder.select(folder.binary(Op.Le, low, high), clamped, func.int(0));
  const stride = func.isInt(step) ? func.int(Math.abs(func.imm(step))) : folder.withInt(Op.Max, step, 1);
  if (func.isIntOf(stride, 1)) return values;

  const whole = folder.emit(
    Op.Div,
    Type.I32,
    folder.withInt(Op.Max, folder.withInt(Op.Add, values, -1), 0),
    stride,
    undefined,
    Dividend.NonNegative,
  );
  const runs = folder.binary(
    Op.And,
    folder.withInt(Op.Gt, values, 0),
    folder.withInt(Op.Gt, func.isInt(step) ? stride : step, 0),
  );
  return folder.select(runs, folder.withInt(Op.Add, whole, 1), func.int(0));
}

export function emitPolynomial(folder: Folder, { terms, constant }: Polynomial): Value {
  let sum = folder.func.int(0);
  for (const { coefficient, factors } of terms) {
    const product = factors.reduce((lhs, rhs) => folder.binary(Op.Mul, lhs, rhs));
    sum = folder.binary(Op.Add, sum, folder.withInt(Op.Mul, product, coefficient));
  }
  return folder.withInt(Op.Add, sum, constant);
}

/** A truth value that says whether the assumptions hold. It is constant if there are none. */
export function emitChecks(folder: Folder, { checks, separations, magnitudes }: Assumptions): Value {
  const { func } = folder;
  const signs = (op: Op, values: Value[]): Value => values.reduce((lhs, rhs) => folder.binary(op, lhs, rhs));
  // A sign bit stands for failure, so `|` demands all of several conditions and `&` any of them.
  const failures = [func.int(0)];
  for (const [value, magnitude] of magnitudes) {
    failures.push(folder.withInt(Op.Add, value, magnitude), folder.binary(Op.Sub, func.int(magnitude), value));
  }
  for (const alternatives of checks) {
    failures.push(
      signs(
        Op.And,
        alternatives.map((all) =>
          signs(
            Op.Or,
            all.map((each) => emitPolynomial(folder, each)),
          ),
        ),
      ),
    );
  }
  let holds = folder.withInt(Op.Ge, signs(Op.Or, failures), 0);
  const isBelow = (first: Extent, second: Extent): Value => {
    const end = folder.index(first.root, emitPolynomial(folder, first.high), WORD_BYTES);
    return folder.binary(Op.ULt, end, folder.index(second.root, emitPolynomial(folder, second.low), WORD_BYTES));
  };
  for (const [first, second] of separations) {
    holds = folder.binary(Op.And, holds, folder.binary(Op.Or, isBelow(first, second), isBelow(second, first)));
  }
  return holds;
}
