/**
 * The kernels' only allocator: a stack of 32-bit words. The host calls `reset`, reserves and fills the inputs of one
 * job, runs it and reads the results. Nothing outlives the next `reset`.
 */

/** An array of integers without a header or bounds checks: the reference is the address of element 0. */
@unmanaged
export class Ints {
  @inline
  @operator("[]")
  get(index: i32): i32 {
    return load<i32>(changetype<usize>(this) + ((index as usize) << 2));
  }

  @inline
  @operator("[]=")
  set(index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + ((index as usize) << 2), value);
  }

  /** The same memory, starting at `index`. */
  @inline
  from(index: i32): Ints {
    return changetype<Ints>(changetype<usize>(this) + ((index as usize) << 2));
  }
}

/** The first value of a reference that is set before any use. Declaring it with `!` would cost a check at each read. */
export function unset<Reference>(): Reference {
  return changetype<Reference>(0);
}

const PAGE_BITS = 16;
const BASE: usize = (__heap_base + 15) & ~15;

let top: usize = BASE;
let limit: usize = 0;

export function reset(): void {
  top = BASE;
}

/** Room for `count` words with any contents. Successive reservations are adjacent. */
export function reserve(count: i32): Ints {
  const start = top;
  top += (count as usize) << 2;
  if (top > limit) grow();
  return changetype<Ints>(start);
}

function grow(): void {
  const missing = ((top >> PAGE_BITS) as i32) + 1 - memory.size();
  if (missing > 0 && memory.grow(max(missing, memory.size() >> 1)) < 0) unreachable();
  limit = (memory.size() as usize) << PAGE_BITS;
}

export function filled(count: i32, value: i32): Ints {
  const array = reserve(count);
  for (let index = 0; index < count; index++) array[index] = value;
  return array;
}

export function zeros(count: i32): Ints {
  const array = reserve(count);
  memory.fill(changetype<usize>(array), 0, (count as usize) << 2);
  return array;
}

export function copyWords(to: Ints, from: Ints, count: i32): void {
  memory.copy(changetype<usize>(to), changetype<usize>(from), (count as usize) << 2);
}

/** Like `Ints`, for estimates. */
@unmanaged
export class Floats {
  static zeros(count: i32): Floats {
    return changetype<Floats>(zeros(count));
  }

  @inline
  @operator("[]")
  get(index: i32): f32 {
    return load<f32>(changetype<usize>(this) + ((index as usize) << 2));
  }

  @inline
  @operator("[]=")
  set(index: i32, value: f32): void {
    store<f32>(changetype<usize>(this) + ((index as usize) << 2), value);
  }
}

/** Like `Ints`, for sets of physical registers. */
@unmanaged
export class Masks {
  static zeros(count: i32): Masks {
    return changetype<Masks>(zeros(2 * count));
  }

  @inline
  @operator("[]")
  get(index: i32): u64 {
    return load<u64>(changetype<usize>(this) + ((index as usize) << 3));
  }

  @inline
  @operator("[]=")
  set(index: i32, value: u64): void {
    store<u64>(changetype<usize>(this) + ((index as usize) << 3), value);
  }
}
