/** The run-time checks of a proof about a loop, as code that goes ahead of it. */

import type { Assumptions, Extent } from "../../analysis/assumptions";
import type { Polynomial } from "../../analysis/polynomial";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { WORD_BYTES } from "../../ir/types";
import type { Folder } from "../fold/folder";
import type { TargetTraits } from "../traits";

const WORDS_IN_32_BITS = 2 ** 30;

export function emitPolynomial(folder: Folder, { terms, constant }: Polynomial): Value {
  let sum = folder.func.int(0);
  for (const { coefficient, factors } of terms) {
    const product = factors.reduce((lhs, rhs) => folder.binary(Op.Mul, lhs, rhs));
    sum = folder.binary(Op.Add, sum, folder.withInt(Op.Mul, product, coefficient));
  }
  return folder.withInt(Op.Add, sum, constant);
}

/** A truth value that says whether the assumptions hold. It is constant if there are none. */
export function emitChecks(
  folder: Folder,
  { checks, separations, magnitudes }: Assumptions,
  target: TargetTraits,
): Value {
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
  const endOf = ({ root }: Extent, words: Polynomial): Value =>
    folder.index(root, emitPolynomial(folder, words), WORD_BYTES);
  const isBelow = (first: Extent, second: Extent): Value =>
    folder.binary(Op.ULt, endOf(first, first.high), endOf(second, second.low));
  for (const [first, second] of separations) {
    holds = folder.binary(Op.And, holds, folder.binary(Op.Or, isBelow(first, second), isBelow(second, first)));
  }
  // An extent includes what skipped accesses would touch, so it may go around the end of a 32-bit memory.
  for (const extent of target.pointerBytes === 4 ? separations.flat() : []) {
    const { low, high } = extent;
    const isShort = folder.withInt(Op.ULt, emitPolynomial(folder, high.minus(low)), WORDS_IN_32_BITS);
    const isInOrder = folder.binary(Op.ULe, endOf(extent, low), endOf(extent, high));
    holds = folder.binary(Op.And, holds, folder.binary(Op.And, isShort, isInOrder));
  }
  return holds;
}
