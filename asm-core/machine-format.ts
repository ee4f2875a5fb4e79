/**
 * The format of machine code as the register allocator sees it. This file is both AssemblyScript and TypeScript, so
 * the two sides share one definition.
 */

/** An instruction is a row of words. Only `Opcode` and the operands mean anything to the allocator, unless noted. */
export enum Field {
  Opcode = 0,
  /** The first of `OPERAND_COUNT` operands. */
  Operand = 1,
  /** The IR type that the instruction works on; for a `COPY`, a `Kind`. */
  Type = 5,
  /** For an instruction with `Trait.Call`, the index of its `CallField` record. */
  Immediate = 6,
  Offset = 7,
  /** What `Offset` is relative to: nothing if 0, a symbol if positive, an area of the stack frame if negative. */
  Symbol = 8,
  /** A condition, a scale or whatever else the target needs. Nonzero on a `COPY` forbids coalescing it. */
  Detail = 9,
  Position = 10,
  Count = 11,
}

export const OPERAND_COUNT = 4;

/**
 * An operand is a physical register (0 to 31 hold integers, 32 to 63 floats and vectors), a virtual register,
 * `NO_REGISTER`, or the spill slot `FIRST_SLOT - n`. In allocated code n is the slot's offset in bytes.
 */
export const FIRST_FLOAT = 32;
export const FIRST_VIRTUAL = 64;
export const NO_REGISTER = -1;
export const FIRST_SLOT = -2;

/** The one opcode that the allocator knows: operand 0 = operand 1. Either one may be a spill slot, but not both. */
export const COPY = 0;

/** What a register holds, which decides its class and the size of its spill slot. */
export enum Kind {
  Integer = 0,
  Float = 1,
  Vector = 2,
}

/** How an opcode treats one operand. An opcode's description has `ROLE_BITS` per operand, below its traits. */
export enum Role {
  Use = 1,
  Define = 2,
  /** Written before the uses are read, so it cannot share a register with them, nor be one of them. */
  Early = 4,
  /** A use that may be read straight from its spill slot, if no other operand is. */
  Foldable = 8,
}

export const ROLE_BITS = 4;

export enum Trait {
  /** Operand 0 should be in the register of operand 1, and may be even if it is `Early`. */
  Tied = 0x10000,
  /** With `Tied`: operand 2 does as well as operand 1. */
  Commutative = 0x20000,
  /** Defines operand 0 from no allocatable register and with no side effect, so it can be repeated anywhere. */
  Constant = 0x40000,
  /** Reads and overwrites the registers named by its `CallField` record. */
  Call = 0x80000,
  /** Ends its block. Every block has exactly one such instruction, and it defines no virtual register. */
  Terminator = 0x100000,
}

/** A set of physical registers is two words: the integer ones, then the float ones. */
export enum CallField {
  Arguments = 0,
  Clobbers = 2,
  Count = 4,
}

/** The description of a target's registers. Of those that are equally good, the lowest numbered is taken. */
export enum RegisterField {
  Allocatable = 0,
  CalleeSaved = 2,
  /** The size of a spill slot, for each `Kind`. */
  SlotBytes = 4,
  Count = 7,
}

/**
 * Blocks are in reverse postorder and no edge is critical. Regions form a tree: region 0 is the function, the others
 * are natural loops, and a parent is numbered before its children.
 */
export enum BlockField {
  /** Where the block's instructions end in the order; they start where the previous block's end. */
  End = 0,
  /** Estimated runs per call, as the bits of a 32-bit float. */
  Frequency = 1,
  /** The innermost region that holds the block. */
  Region = 2,
  Count = 3,
}

export enum RegionField {
  Parent = 0,
  Header = 1,
  Count = 2,
}

/** What allocation returns. The rows that it was given keep their indices; those that it adds follow them. */
export enum ResultField {
  Rows = 0,
  RowCount = 1,
  Order = 2,
  OrderLength = 3,
  Blocks = 4,
  /** Per block, 1 if it runs between a prologue and an epilogue. */
  Framed = 5,
  SpillBytes = 6,
  /** The set of allocatable registers that the function or its callees write. */
  Written = 7,
  /** How many values got a spill slot. */
  SlotCount = 9,
  Count = 10,
}
