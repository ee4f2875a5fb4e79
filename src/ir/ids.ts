/** The IR's entities are integers with distinct types. Row 0 of every arena is unused, so zeroed memory means "none". */

/** An instruction, constant or parameter of one function. */
export type Value = number & { readonly brand: "Value" };
/** One operand of one instruction. */
export type Use = number & { readonly brand: "Use" };
export type Block = number & { readonly brand: "Block" };
/** A control-flow edge. Two blocks may be joined by several, each with its own phi operands. */
export type Edge = number & { readonly brand: "Edge" };

export const NONE = 0 as Value;
export const NO_USE = 0 as Use;
export const NO_BLOCK = 0 as Block;
export const NO_EDGE = 0 as Edge;

/** A byte offset into the source, or `NO_POSITION` for code that the compiler made up. */
export const NO_POSITION = -1;
