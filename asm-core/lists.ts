/** Containers on the word stack of `memory.ts`. */

import { copyWords, Ints, reserve, zeros } from "./memory";

/** A growable list. Growth abandons the old storage, which at most doubles the space used. */
@unmanaged
export class List {
  items!: Ints;
  length: i32 = 0;
  capacity: i32 = 0;

  static create(capacity: i32): List {
    const list = changetype<List>(zeros(offsetof<List>() >> 2));
    list.capacity = max(capacity, 4);
    list.items = reserve(list.capacity);
    return list;
  }

  @inline
  @operator("[]")
  get(index: i32): i32 {
    return this.items[index];
  }

  @inline
  @operator("[]=")
  set(index: i32, value: i32): void {
    this.items[index] = value;
  }

  @inline
  push(value: i32): void {
    if (this.length === this.capacity) this.grow();
    this.items[this.length++] = value;
  }

  @inline
  pop(): i32 {
    return this.items[--this.length];
  }

  grow(): void {
    this.capacity <<= 1;
    const items = reserve(this.capacity);
    copyWords(items, this.items, this.length);
    this.items = items;
  }
}

/** One list per key, packed: the list of `key` is `items[starts[key]]` up to `items[starts[key + 1]]`. */
@unmanaged
export class Groups {
  starts!: Ints;
  items!: Ints;

  static of(starts: Ints, items: Ints): Groups {
    const groups = changetype<Groups>(reserve(offsetof<Groups>() >> 2));
    groups.starts = starts;
    groups.items = items;
    return groups;
  }

  /** Groups a list of alternating keys and items by key, keeping their order. */
  static fromPairs(keyCount: i32, pairs: List): Groups {
    const starts = zeros(keyCount + 2);
    const items = reserve(pairs.length >> 1);
    for (let index = 0; index < pairs.length; index += 2) starts[pairs[index] + 2] += 1;
    for (let key = 2; key < keyCount + 2; key++) starts[key] += starts[key - 1];
    for (let index = 0; index < pairs.length; index += 2) {
      const place = starts[pairs[index] + 1];
      items[place] = pairs[index + 1];
      starts[pairs[index] + 1] = place + 1;
    }
    return Groups.of(starts, items);
  }

  /** The inverse relation: for each item below `itemCount`, the keys that list it, in increasing order. */
  inverted(keyCount: i32, itemCount: i32): Groups {
    const pairs = List.create(2 * this.starts[keyCount]);
    for (let key = 0; key < keyCount; key++) {
      for (let index = this.start(key); index < this.end(key); index++) {
        pairs.push(this.items[index]);
        pairs.push(key);
      }
    }
    return Groups.fromPairs(itemCount, pairs);
  }

  @inline
  start(key: i32): i32 {
    return this.starts[key];
  }

  @inline
  end(key: i32): i32 {
    return this.starts[key + 1];
  }
}
