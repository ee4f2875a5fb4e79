/** The checker's state: a set of claims that a value of the original code is in a place of the allocated code. */

/** A register, a spill slot, or the description of a constant. */
export type Term = number | string;

type Relation = Map<Term, Set<Term>>;

function relate(relation: Relation, from: Term, to: Term): void {
  relation.set(from, (relation.get(from) ?? new Set<Term>()).add(to));
}

/** Removes every pair that starts with `from`, and returns the other ends. */
function take(relation: Relation, inverse: Relation, from: Term): Term[] {
  const ends = [...(relation.get(from) ?? [])];
  // The key stays: deleting and adding one key over and over is quadratic in a large Map.
  relation.get(from)?.clear();
  for (const end of ends) inverse.get(end)?.delete(from);
  return ends;
}

export class Equations {
  private readonly placesOf: Relation = new Map();
  private readonly valuesIn: Relation = new Map();

  /** Returns whether the equation is new. */
  add(value: Term, place: Term): boolean {
    if ((typeof value === "string" && value === place) || this.placesOf.get(value)?.has(place)) return false;
    relate(this.placesOf, value, place);
    relate(this.valuesIn, place, value);
    return true;
  }

  /** Returns whether any equation is new. */
  addAll(other: Equations): boolean {
    return other.list().filter(([value, place]) => this.add(value, place)).length > 0;
  }

  list(): [value: Term, place: Term][] {
    return [...this.placesOf].flatMap(([value, places]) => [...places].map((place): [Term, Term] => [value, place]));
  }

  /** Steps back over a copy in the original code. */
  replaceValue(to: Term, from: Term): void {
    for (const place of take(this.placesOf, this.valuesIn, to)) this.add(from, place);
  }

  /** Steps back over a copy in the allocated code. */
  replacePlace(to: Term, from: Term): void {
    for (const value of take(this.valuesIn, this.placesOf, to)) this.add(value, from);
  }

  /** Steps back over an instruction that computes `value` into `place`. */
  define(value: Term, place: Term): void {
    for (const other of take(this.placesOf, this.valuesIn, value)) {
      if (other !== place) throw new Error(`${value} is computed into ${place} but expected in ${other}`);
    }
    for (const other of take(this.valuesIn, this.placesOf, place)) {
      throw new Error(`${value} overwrites ${other} in ${place}`);
    }
  }
}
