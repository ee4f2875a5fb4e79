/** The bounds on what the front end accepts. docs/limits.md states them for users. */

export const MAX_SOURCE_BYTES = 16 * 2 ** 20;

/** Checking and lowering recurse once per level, within Node's default stack. A long sum is one level. */
export const MAX_NESTING = 1024;

/** The constructs that take more stack than the rest count as several levels. */
export enum Levels {
  /** `?:`, a chain of `&&` and `||`, or a macro within a macro. */
  Heavy = 2,
  TensorOperation = 3,
}

/** Every offset into an array, and into a frame, must fit in 32 signed bits. */
export const MAX_ARRAY_BYTES = 2 ** 31 - 4;
/** The rest of a frame's 2 GiB is for spilled values, arguments and the arrays of inlined functions. */
export const MAX_BYTES_PER_FUNCTION = 2000 * 2 ** 20;
export const MAX_GLOBAL_BYTES = 8 * 2 ** 30;

/** Each syntax error costs a parse, so there are fewer of them. */
export const MAX_SYNTAX_ERRORS = 20;
export const MAX_ERRORS = 100;
export const MAX_WARNINGS = 100;
