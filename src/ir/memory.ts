/**
 * Cheap zeroed integer arrays. A typed array with its own buffer is slow to create, so small ones are cut from a
 * shared chunk. The garbage collector frees a chunk with the last array in it.
 */

const CHUNK_WORDS = 1 << 19;
const LARGEST_SHARED = CHUNK_WORDS / 8;

let chunk = new ArrayBuffer(0);
let used = CHUNK_WORDS;

/** The chunk that every compilation starts with, and how much of it the last one wrote to. */
const recycled = new ArrayBuffer(CHUNK_WORDS * 4);
let recycledWords = 0;

/**
 * Runs a compilation on the memory of the one before, which is still in the processor's cache.
 * The arrays that `work` gets are valid only until the next call.
 */
export function withRecycledMemory<Result>(work: () => Result): Result {
  new Int32Array(recycled, 0, recycledWords).fill(0);
  recycledWords = CHUNK_WORDS;
  chunk = recycled;
  used = 0;
  try {
    return work();
  } finally {
    if (chunk === recycled) recycledWords = used;
    used = CHUNK_WORDS;
  }
}

export function ints(length: number): Int32Array {
  if (length > LARGEST_SHARED) return new Int32Array(length);
  if (used + length >= CHUNK_WORDS) {
    chunk = new ArrayBuffer(CHUNK_WORDS * 4);
    used = 0;
  }
  used += length;
  return new Int32Array(chunk, (used - length) * 4, length);
}

/** A copy of `array` with room for at least `length` elements. */
export function grown(array: Int32Array, length: number): Int32Array {
  const larger = ints(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** A side table from ids to ids or integers. It reads 0 until written, also for ids made after the table. */
export class Table<Key extends number, Entry extends number = number> {
  private entries: Int32Array;

  constructor(expectedKeys: number) {
    this.entries = ints(expectedKeys);
  }

  get(key: Key): Entry {
    return (key < this.entries.length ? this.entries[key] : 0) as Entry;
  }

  set(key: Key, entry: Entry): void {
    if (key >= this.entries.length) this.entries = grown(this.entries, key + 1);
    this.entries[key] = entry;
  }
}
