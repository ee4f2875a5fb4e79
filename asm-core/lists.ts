/** Containers on the word stack of `memory.ts`. */

import { copyWords, filled, Ints, reserve, unset, zeros } from "./memory";

/** A growable list. Growth abandons the old storage, which at most doubles the space used. */
@unmanaged
export class List {
  items: Ints = unset<Ints>();
  length: i32 = 0;
  capacity: i32 = 0;

  static create(capacity: i32): List {
    const list = changetype<List>(zeros(offsetof<List>() >> 2));
    list.capacity = max(capacity, 4);
    list.items = reserve(list.capacity);
    return list;
  }

  /** A list that takes over an array. */
  static of(items: Ints, length: i32): List {
    const list = List.create(0);
    if (length === 0) return list;
    list.items = items;
    list.length = length;
    list.capacity = length;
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
  pushPair(first: i32, second: i32): void {
    const length = this.length;
    if (length + 2 > this.capacity) this.grow();
    const free = this.items.from(length);
    free[0] = first;
    free[1] = second;
    this.length = length + 2;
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

  /** A stable merge sort by increasing `keys[item]`. */
  sortBy(keys: Ints): void {
    const count = this.length;
    let from = this.items;
    let to = reserve(this.capacity);
    for (let width = 1; width < count; width <<= 1) {
      for (let start = 0; start < count; start += 2 * width) {
        const middle = min(start + width, count);
        const end = min(middle + width, count);
        for (let place = start, left = start, right = middle; place < end; place++) {
          const takesLeft = right === end || (left < middle && keys[from[left]] <= keys[from[right]]);
          to[place] = takesLeft ? from[left++] : from[right++];
        }
      }
      const sorted = to;
      to = from;
      from = sorted;
    }
    this.items = from;
  }
}

/** A set of small integers that is cleared in constant time and listed in time proportional to its size. */
@unmanaged
export class SparseSet {
  members: Ints = unset<Ints>();
  places: Ints = unset<Ints>();
  size: i32 = 0;

  static create(universe: i32): SparseSet {
    const set = changetype<SparseSet>(zeros(offsetof<SparseSet>() >> 2));
    set.members = reserve(universe);
    set.places = zeros(universe);
    return set;
  }

  @inline
  has(member: i32): bool {
    const place = this.places[member];
    return place < this.size && this.members[place] === member;
  }

  @inline
  add(member: i32): void {
    if (this.has(member)) return;
    this.places[member] = this.size;
    this.members[this.size++] = member;
  }

  @inline
  remove(member: i32): void {
    if (!this.has(member)) return;
    const last = this.members[--this.size];
    this.members[this.places[member]] = last;
    this.places[last] = this.places[member];
  }
}

/** One list per key, packed: the list of `key` is `items[starts[key]]` up to `items[starts[key + 1]]`. */
@unmanaged
export class Groups {
  starts: Ints = unset<Ints>();
  items: Ints = unset<Ints>();

  static of(starts: Ints, items: Ints): Groups {
    const groups = changetype<Groups>(reserve(offsetof<Groups>() >> 2));
    groups.starts = starts;
    groups.items = items;
    return groups;
  }

  /** Groups a list of alternating keys and items by key, keeping their order. */
  static fromPairs(keyCount: i32, pairs: List): Groups {
    const starts = zeros(keyCount + 2);
    const words = pairs.items;
    const length = pairs.length;
    const items = reserve(length >> 1);
    for (let index = 0; index < length; index += 2) starts[words[index] + 2] += 1;
    for (let key = 2, total = 0; key < keyCount + 2; key++) {
      total += starts[key];
      starts[key] = total;
    }
    for (let index = 0; index < length; index += 2) {
      const key = words[index];
      const place = starts[key + 1];
      items[place] = words[index + 1];
      starts[key + 1] = place + 1;
    }
    return Groups.of(starts, items);
  }

  /** The inverse relation: for each item below `itemCount`, the keys that list it, in increasing order. */
  inverted(keyCount: i32, itemCount: i32): Groups {
    const pairs = List.create(2 * this.starts[keyCount]);
    for (let key = 0; key < keyCount; key++) {
      for (let index = this.start(key); index < this.end(key); index++) {
        pairs.pushPair(this.items[index], key);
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

/** A tree numbered in preorder: the subtree of a node is the `size[node]` numbers from `preorder[node]`. */
@unmanaged
export class Tree {
  depth: Ints = unset<Ints>();
  size: Ints = unset<Ints>();
  preorder: Ints = unset<Ints>();
  /** The inverse of `preorder`. */
  nodeAt: Ints = unset<Ints>();

  /** The root is node 0, and every parent is less than its children. */
  static fromParents(nodeCount: i32, parents: Ints): Tree {
    const tree = changetype<Tree>(reserve(offsetof<Tree>() >> 2));
    tree.depth = zeros(nodeCount);
    tree.size = filled(nodeCount, 1);
    tree.preorder = zeros(nodeCount);
    tree.nodeAt = zeros(nodeCount);
    for (let node = nodeCount - 1; node > 0; node--) tree.size[parents[node]] += tree.size[node];
    const nextFree = filled(nodeCount, 1);
    for (let node = 1; node < nodeCount; node++) {
      const parent = parents[node];
      const number = nextFree[parent];
      tree.depth[node] = tree.depth[parent] + 1;
      tree.preorder[node] = number;
      tree.nodeAt[number] = node;
      nextFree[parent] += tree.size[node];
      nextFree[node] = number + 1;
    }
    return tree;
  }

  /** Whether `node` is `ancestor` or lies below it. */
  @inline
  contains(ancestor: i32, node: i32): bool {
    return ((this.preorder[node] - this.preorder[ancestor]) as u32) < (this.size[ancestor] as u32);
  }
}
