/**
 * What a proof about a loop takes for granted of its invariants. Whatever cannot be decided now is kept as a check,
 * for `emitChecks` to put ahead of the loop.
 */

import { INT_MAX } from "../ir/evaluate";
import type { Value } from "../ir/ids";
import type { Polynomial } from "./polynomial";
import type { Interval } from "./subscripts";

/** Holds if, for some alternative, none of its polynomials is negative. */
export type Check = readonly (readonly Polynomial[])[];

/** The words of an object, counted from a root. */
export interface Extent extends Interval {
  readonly root: Value;
}

const SMALL_INVARIANT = 4;

/** Twice this still fits an i32. */
const LARGEST_MAGNITUDE = 2 ** 30 - 1;

export class Assumptions {
  readonly checks: Check[] = [];
  /** Pairs of extents that must not overlap. */
  readonly separations: [Extent, Extent][] = [];
  /** How far from 0 each invariant may be, so that no polynomial wraps. */
  readonly magnitudes = new Map<Value, number>();
  /** False once something was assumed that is known not to hold. */
  isPossible = true;

  /** Roughly how many comparisons the checks take. 0 if the proof holds unconditionally. */
  get cost(): number {
    return this.checks.reduce((sum, check) => sum + check.length, this.magnitudes.size + 2 * this.separations.length);
  }

  /** False if some check can hold only while its invariants are tiny or negative, as when an inner loop is empty. */
  get isPlausible(): boolean {
    const mayHold = ({ terms, constant }: Polynomial): boolean =>
      terms.some((term) => term.coefficient > 0) ||
      terms.reduce((sum, term) => sum + term.coefficient * SMALL_INVARIANT, constant) >= 0;
    return this.isPossible && this.checks.every((check) => check.some((all) => all.every(mayHold)));
  }

  /** Assumes that a polynomial is not negative. */
  require(polynomial: Polynomial): boolean {
    return polynomial.isConstant ? polynomial.constant >= 0 : this.requireAny([[polynomial]]);
  }

  /**
   * False if no alternative can hold, and then nothing is assumed. With `mayWrap`, the check is right whatever its
   * polynomials come to when they wrap.
   */
  requireAny(alternatives: Check, mayWrap = false): boolean {
    const open = alternatives
      .filter((all) => !all.some((each) => each.isConstant && each.constant < 0))
      .map((all) => all.filter((each) => !each.isConstant));
    if (open.length === 0) return false;
    if (open.some((all) => all.length === 0)) return true;
    if (!mayWrap) for (const all of open) for (const each of all) this.keepFromWrapping(each);
    if (!this.checks.some((check) => implies(check, open))) this.checks.push(open);
    return true;
  }

  /** 1 if a polynomial is assumed not to be negative, -1 if not to be positive. Invariants are usually positive. */
  signOf(polynomial: Polynomial): number {
    if (polynomial.isConstant) return polynomial.constant < 0 ? -1 : 1;
    const sign = polynomial.terms.some((term) => term.coefficient > 0) ? 1 : -1;
    this.require(polynomial.scaled(sign));
    return sign;
  }

  /** Assumes that the invariants are small enough for the polynomial to fit an i32. */
  keepFromWrapping({ terms, constant }: Polynomial): void {
    if (Math.abs(constant) > INT_MAX) this.isPossible = false;
    if (constant === 0 && terms.length === 1 && terms[0].coefficient === 1 && terms[0].factors.length === 1) return;
    const share = Math.max(0, INT_MAX - Math.abs(constant)) / terms.length;
    for (const { coefficient, factors } of terms) {
      const magnitude = integerRoot(share / Math.abs(coefficient), factors.length);
      if (magnitude < 1) this.isPossible = false;
      for (const factor of factors)
        this.magnitudes.set(factor, Math.min(magnitude, this.magnitudes.get(factor) ?? LARGEST_MAGNITUDE));
    }
  }
}

function integerRoot(value: number, degree: number): number {
  const root = Math.round(value ** (1 / degree));
  return root ** degree > value ? root - 1 : root;
}

/** Whether the two are the same check, but for constants that make the second easier to meet. */
function implies(first: Check, second: Check): boolean {
  const isWeaker = (all: readonly Polynomial[], at: number): boolean =>
    all.length === first[at].length &&
    all.every((each, index) => each.hasTermsOf(first[at][index]) && each.constant >= first[at][index].constant);
  return first.length === second.length && second.every(isWeaker);
}
