/** Seeded random choices. The same seed gives the same sequence everywhere. */

export type Weighted<Item> = readonly [weight: number, item: Item];

export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d) ^ 0x5f356495;
  }

  /** Any 32-bit integer: a counter through MurmurHash3's finalizer. */
  bits(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return mixed ^ (mixed >>> 16);
  }

  fraction(): number {
    return (this.bits() >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  /** Favours the end of the list, where the innermost declarations are. Undefined if the list is empty. */
  pickLate<Item>(items: readonly Item[]): Item | undefined {
    return items[items.length - 1 - Math.floor(this.fraction() ** 2 * items.length)];
  }

  /** Between `low` and `high` items. */
  several<Item>(low: number, high: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }

  weighted<Item>(choices: readonly Weighted<Item>[]): Item {
    let rest = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, item] of choices) {
      rest -= weight;
      if (rest < 0) return item;
    }
    return choices[0][1];
  }

  /** Draws makers until one applies. At least one must always do so. */
  attempt<Result>(makers: readonly Weighted<() => Result | undefined>[]): Result {
    for (;;) {
      const result = this.weighted(makers)();
      if (result !== undefined) return result;
    }
  }
}
