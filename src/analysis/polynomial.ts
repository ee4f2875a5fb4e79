/** Polynomials with integer coefficients over IR values, in exact arithmetic. They never change once made. */

import type { Value } from "../ir/ids";

export interface Term {
  readonly coefficient: number;
  /** In ascending order, and never empty. */
  readonly factors: readonly Value[];
}

function compareFactors(first: readonly Value[], second: readonly Value[]): number {
  if (first.length !== second.length) return first.length - second.length;
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return first[at] - second[at];
  return 0;
}

const NO_TERMS: readonly Term[] = [];

export class Polynomial {
  private constructor(
    readonly constant: number,
    /** Sorted by their factors. No coefficient is 0. */
    readonly terms: readonly Term[],
  ) {}

  static of(constant: number): Polynomial {
    return new Polynomial(constant, NO_TERMS);
  }

  static atom(value: Value): Polynomial {
    return new Polynomial(0, [{ coefficient: 1, factors: [value] }]);
  }

  get isConstant(): boolean {
    return this.terms.length === 0;
  }

  get isZero(): boolean {
    return this.terms.length === 0 && this.constant === 0;
  }

  get degree(): number {
    return this.terms.length === 0 ? 0 : this.terms[this.terms.length - 1].factors.length;
  }

  /** this + scale × other */
  plus(other: Polynomial, scale = 1): Polynomial {
    const constant = this.constant + scale * other.constant;
    if (other.terms.length === 0 || scale === 0) return new Polynomial(constant, this.terms);
    if (this.terms.length === 0 && scale === 1) return new Polynomial(constant, other.terms);
    const terms: Term[] = [];
    let at = 0;
    for (const { coefficient, factors } of other.terms) {
      while (at < this.terms.length && compareFactors(this.terms[at].factors, factors) < 0)
        terms.push(this.terms[at++]);
      const isShared = at < this.terms.length && compareFactors(this.terms[at].factors, factors) === 0;
      const sum = scale * coefficient + (isShared ? this.terms[at++].coefficient : 0);
      if (sum !== 0) terms.push({ coefficient: sum, factors });
    }
    while (at < this.terms.length) terms.push(this.terms[at++]);
    return new Polynomial(constant, terms);
  }

  minus(other: Polynomial): Polynomial {
    return this.plus(other, -1);
  }

  shifted(amount: number): Polynomial {
    return new Polynomial(this.constant + amount, this.terms);
  }

  scaled(scale: number): Polynomial {
    return ZERO.plus(this, scale);
  }

  times(other: Polynomial): Polynomial {
    if (this.terms.length === 0) return other.scaled(this.constant);
    if (other.terms.length === 0) return this.scaled(other.constant);
    let product = this.scaled(other.constant).plus(other.shifted(-other.constant), this.constant);
    for (const left of this.terms) {
      for (const right of other.terms) {
        const factors = [...left.factors, ...right.factors].sort((first, second) => first - second);
        product = product.plus(new Polynomial(0, [{ coefficient: left.coefficient * right.coefficient, factors }]));
      }
    }
    return product;
  }

  /** The terms that `keeps` accepts, without the constant. */
  filter(keeps: (term: Term) => boolean): Polynomial {
    return new Polynomial(0, this.terms.filter(keeps));
  }

  /** What is left when `atom` is 0. */
  without(atom: Value): Polynomial {
    return this.filter((term) => !term.factors.includes(atom)).shifted(this.constant);
  }

  /** The polynomial c for which this is c × atom + `without(atom)`. */
  coefficientOf(atom: Value): Polynomial {
    let result = ZERO;
    for (const { coefficient, factors } of this.terms) {
      const at = factors.indexOf(atom);
      if (at < 0) continue;
      if (factors.length === 1) result = result.shifted(coefficient);
      else result = result.plus(new Polynomial(0, [{ coefficient, factors: factors.toSpliced(at, 1) }]));
    }
    return result;
  }

  /** Whether some factor passes the test. */
  mentions(test: (atom: Value) => boolean): boolean {
    for (const { factors } of this.terms) for (const factor of factors) if (test(factor)) return true;
    return false;
  }

  /** Whether the two differ by a constant at most. */
  hasTermsOf(other: Polynomial): boolean {
    const isShared = (term: Term, at: number): boolean =>
      term.coefficient === other.terms[at].coefficient && compareFactors(term.factors, other.terms[at].factors) === 0;
    return this.terms.length === other.terms.length && this.terms.every(isShared);
  }

  equals(other: Polynomial): boolean {
    return this.constant === other.constant && this.hasTermsOf(other);
  }
}

export const ZERO = Polynomial.of(0);
