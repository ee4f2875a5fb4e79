/**
 * Every opcode, described once. `imm` and `aux` are the two integer fields that each value has beside its operands.
 *
 * Integer arithmetic wraps. Float arithmetic is IEEE single precision, each operation rounded on its own. Arithmetic,
 * comparisons, conversions between int and float, `Select`, `Load` and `Store` also work lane by lane on vectors.
 */

export enum Op {
  /** A removed instruction. */
  Dead,

  // Leaves. They are in no block and are available everywhere.
  /** `imm`, sign-extended to the type: i1 (0 or 1), i32, i64, or ptr (only 0). */
  Int,
  /** The f32 whose bits are `imm`. */
  Float,
  /** The address of global number `imm`. */
  Global,
  /** The address of function number `imm`. */
  FuncAddress,
  /** Parameter number `imm`. */
  Param,

  /** The address of `imm` elements of type `aux` in the frame. Only in the entry block. */
  Slot,
  /** Operand i is the value that arrives on the block's incoming edge i. Phis come first in their block. */
  Phi,

  Add,
  Sub,
  Mul,
  /** The high 32 bits of the signed product of two i32s. */
  MulHigh,
  /** Signed, rounding toward zero. Undefined for x / 0 and the smallest int / -1; a vector's lanes do not trap. */
  Div,
  /** Like `Div`, but reaches a back end only as i32. For both, `imm` is a `Dividend`. */
  Rem,
  /** `And`, `Or` and `Xor` also take truth values. */
  And,
  Or,
  Xor,
  /** A shift count has the type of the value and is less than its width. */
  Shl,
  /** Shifts in copies of the sign. */
  Sar,
  /** Shifts in zeros. */
  Shr,
  /** Signed, on i32. */
  Min,
  Max,

  FAdd,
  FSub,
  FMul,
  FDiv,
  FNeg,

  // Comparisons give i1, or a mask for vectors. Pointers take `Eq`, `Ne` and the unsigned ones.
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  ULt,
  ULe,
  UGt,
  UGe,
  // As in C: with a NaN, only `FNe` holds. Greater-than is written with the operands swapped.
  FEq,
  FNe,
  FLt,
  FLe,

  /** i1 to i32, or i32 to i64. */
  ZeroExtend,
  /** i32 to i64. */
  SignExtend,
  /** i64 to i32. */
  Truncate,
  IntToFloat,
  /** Rounds toward zero. Out of range, the result is the target's; it does not trap. */
  FloatToInt,
  /** f32 to f64. */
  FloatToDouble,
  /** Between i32 and f32, or their vectors. */
  Bitcast,

  /** (condition, ifTrue, ifFalse). The condition of a vector select is a mask. */
  Select,
  /** (base, index): base + index × `imm` bytes, for any positive `imm`. An i32 index is sign-extended; i64 is allowed. */
  Index,

  /** (address): reads at address + `imm` bytes. Every access, vectors too, needs only 4-byte alignment. */
  Load,
  /** (address, value): writes at address + `imm` bytes. */
  Store,
  /** (address, words): zeroes an i32 count of words. Becomes a libc call before code generation. */
  Clear,
  /** (to, from, words): the ranges do not overlap. Becomes a libc call before code generation. */
  Copy,

  /** (arguments...): calls function number `imm` of the module. */
  Call,
  /** (arguments...): calls the `Extern` `imm`. */
  CallExtern,
  /** (address, arguments...): calls one of the module's functions through its `FuncAddress`. */
  CallIndirect,

  /** (scalar): the same value in every lane. */
  Splat,
  /** The vector 0, 1, 2, ... */
  LaneNumbers,
  /** (vector): lane `imm`. */
  Extract,
  /** (vector, scalar): the vector with lane `imm` replaced. */
  Insert,
  Reverse,
  /** (vi32): the i32 sum, minimum or maximum of all lanes. */
  ReduceAdd,
  ReduceMin,
  ReduceMax,
  /** (mask): whether any lane is set. */
  Any,
  // These three exist only on targets with `maskedMemory`. Lanes that are masked off touch no memory and read as 0.
  /** (address, mask): reads at address + `imm` bytes. */
  MaskedLoad,
  /** (address, value, mask): writes at address + `imm` bytes. */
  MaskedStore,
  /** (base, indices, mask): each lane reads the word at base + 4 × its signed index. */
  Gather,

  // Sequentially consistent accesses to an i32, only on targets that support threads.
  /** (address) */
  AtomicLoad,
  /** (address, value) */
  AtomicStore,
  /** (address, amount): gives the old value. */
  AtomicAdd,
  /** Tells the processor that this is a spin loop. */
  Pause,

  // Terminators. Their targets are the block's outgoing edges.
  Jump,
  /** (condition): takes edge 0 if it holds, else edge 1. `imm` is a `Hint`. */
  Branch,
  /** (i32): takes edge value + 1 if there is one, else edge 0. */
  Switch,
  /** () or (value) */
  Return,
}

export const OP_COUNT = Op.Return + 1;

/** What is known of a branch's condition. */
export enum Hint {
  Unknown,
  Likely,
  Unlikely,
}

/**
 * What a division knows of its left operand, as a set of bits. Where that does not hold the result is unspecified, and
 * then nothing depends on it. Back ends may ignore it.
 */
export enum Dividend {
  Any = 0,
  NonNegative = 1,
  /** Its magnitude is below twice the divisor, which is a positive constant. */
  Small = 2,
}

enum Flag {
  /** The result depends on the operands alone, and computing it changes nothing. */
  Pure = 1,
  Commutative = 2,
  /** It must stay even if its result is unused. */
  Effect = 4,
  Terminator = 8,
  Comparison = 16,
  /** `imm` is part of the text form. */
  Immediate = 32,
}

const ANY_COUNT = -1;

type Row = readonly [op: Op, name: string, operands: number, flags: number];

const ROWS: readonly Row[] = [
  [Op.Dead, "dead", 0, 0],
  [Op.Int, "int", 0, 0],
  [Op.Float, "float", 0, 0],
  [Op.Global, "global", 0, 0],
  [Op.FuncAddress, "funcaddress", 0, 0],
  [Op.Param, "param", 0, 0],
  [Op.Slot, "slot", 0, 0],
  [Op.Phi, "phi", ANY_COUNT, 0],
  [Op.Add, "add", 2, Flag.Pure | Flag.Commutative],
  [Op.Sub, "sub", 2, Flag.Pure],
  [Op.Mul, "mul", 2, Flag.Pure | Flag.Commutative],
  [Op.MulHigh, "mulhigh", 2, Flag.Pure | Flag.Commutative],
  [Op.Div, "div", 2, Flag.Pure | Flag.Immediate],
  [Op.Rem, "rem", 2, Flag.Pure | Flag.Immediate],
  [Op.And, "and", 2, Flag.Pure | Flag.Commutative],
  [Op.Or, "or", 2, Flag.Pure | Flag.Commutative],
  [Op.Xor, "xor", 2, Flag.Pure | Flag.Commutative],
  [Op.Shl, "shl", 2, Flag.Pure],
  [Op.Sar, "sar", 2, Flag.Pure],
  [Op.Shr, "shr", 2, Flag.Pure],
  [Op.Min, "min", 2, Flag.Pure | Flag.Commutative],
  [Op.Max, "max", 2, Flag.Pure | Flag.Commutative],
  [Op.FAdd, "fadd", 2, Flag.Pure | Flag.Commutative],
  [Op.FSub, "fsub", 2, Flag.Pure],
  [Op.FMul, "fmul", 2, Flag.Pure | Flag.Commutative],
  [Op.FDiv, "fdiv", 2, Flag.Pure],
  [Op.FNeg, "fneg", 1, Flag.Pure],
  [Op.Eq, "eq", 2, Flag.Pure | Flag.Comparison | Flag.Commutative],
  [Op.Ne, "ne", 2, Flag.Pure | Flag.Comparison | Flag.Commutative],
  [Op.Lt, "lt", 2, Flag.Pure | Flag.Comparison],
  [Op.Le, "le", 2, Flag.Pure | Flag.Comparison],
  [Op.Gt, "gt", 2, Flag.Pure | Flag.Comparison],
  [Op.Ge, "ge", 2, Flag.Pure | Flag.Comparison],
  [Op.ULt, "ult", 2, Flag.Pure | Flag.Comparison],
  [Op.ULe, "ule", 2, Flag.Pure | Flag.Comparison],
  [Op.UGt, "ugt", 2, Flag.Pure | Flag.Comparison],
  [Op.UGe, "uge", 2, Flag.Pure | Flag.Comparison],
  [Op.FEq, "feq", 2, Flag.Pure | Flag.Comparison | Flag.Commutative],
  [Op.FNe, "fne", 2, Flag.Pure | Flag.Comparison | Flag.Commutative],
  [Op.FLt, "flt", 2, Flag.Pure | Flag.Comparison],
  [Op.FLe, "fle", 2, Flag.Pure | Flag.Comparison],
  [Op.ZeroExtend, "zext", 1, Flag.Pure],
  [Op.SignExtend, "sext", 1, Flag.Pure],
  [Op.Truncate, "trunc", 1, Flag.Pure],
  [Op.IntToFloat, "itof", 1, Flag.Pure],
  [Op.FloatToInt, "ftoi", 1, Flag.Pure],
  [Op.FloatToDouble, "ftod", 1, Flag.Pure],
  [Op.Bitcast, "bitcast", 1, Flag.Pure],
  [Op.Select, "select", 3, Flag.Pure],
  [Op.Index, "index", 2, Flag.Pure | Flag.Immediate],
  [Op.Load, "load", 1, Flag.Immediate],
  [Op.Store, "store", 2, Flag.Effect | Flag.Immediate],
  [Op.Clear, "clear", 2, Flag.Effect],
  [Op.Copy, "copy", 3, Flag.Effect],
  [Op.Call, "call", ANY_COUNT, Flag.Effect],
  [Op.CallExtern, "callextern", ANY_COUNT, Flag.Effect],
  [Op.CallIndirect, "callindirect", ANY_COUNT, Flag.Effect],
  [Op.Splat, "splat", 1, Flag.Pure],
  [Op.LaneNumbers, "lanenumbers", 0, Flag.Pure],
  [Op.Extract, "extract", 1, Flag.Pure | Flag.Immediate],
  [Op.Insert, "insert", 2, Flag.Pure | Flag.Immediate],
  [Op.Reverse, "reverse", 1, Flag.Pure],
  [Op.ReduceAdd, "reduceadd", 1, Flag.Pure],
  [Op.ReduceMin, "reducemin", 1, Flag.Pure],
  [Op.ReduceMax, "reducemax", 1, Flag.Pure],
  [Op.Any, "any", 1, Flag.Pure],
  [Op.MaskedLoad, "maskedload", 2, Flag.Immediate],
  [Op.MaskedStore, "maskedstore", 3, Flag.Effect | Flag.Immediate],
  [Op.Gather, "gather", 3, 0],
  [Op.AtomicLoad, "atomicload", 1, Flag.Effect],
  [Op.AtomicStore, "atomicstore", 2, Flag.Effect],
  [Op.AtomicAdd, "atomicadd", 2, Flag.Effect],
  [Op.Pause, "pause", 0, Flag.Effect],
  [Op.Jump, "jump", 0, Flag.Effect | Flag.Terminator],
  [Op.Branch, "branch", 1, Flag.Effect | Flag.Terminator | Flag.Immediate],
  [Op.Switch, "switch", 1, Flag.Effect | Flag.Terminator],
  [Op.Return, "return", ANY_COUNT, Flag.Effect | Flag.Terminator],
];

const FLAGS = ROWS.map((row) => row[3]);

export function opName(op: Op): string {
  return ROWS[op][1];
}

export function opNamed(name: string): Op | undefined {
  return ROWS.find((row) => row[1] === name)?.[0];
}

export function takesOperandCount(op: Op, count: number): boolean {
  return ROWS[op][2] === ANY_COUNT || ROWS[op][2] === count;
}

/** Pure instructions may be shared and deleted. All but `Div` and `Rem` may also run where they did not before. */
export function isPure(op: Op): boolean {
  return (FLAGS[op] & Flag.Pure) !== 0;
}

export function isCommutative(op: Op): boolean {
  return (FLAGS[op] & Flag.Commutative) !== 0;
}

export function hasEffect(op: Op): boolean {
  return (FLAGS[op] & Flag.Effect) !== 0;
}

export function isTerminator(op: Op): boolean {
  return (FLAGS[op] & Flag.Terminator) !== 0;
}

export function isComparison(op: Op): boolean {
  return (FLAGS[op] & Flag.Comparison) !== 0;
}

export function hasImmediate(op: Op): boolean {
  return (FLAGS[op] & Flag.Immediate) !== 0;
}

export function isIntComparison(op: Op): boolean {
  return op >= Op.Eq && op <= Op.UGe;
}

const NEGATED = [Op.Ne, Op.Eq, Op.Ge, Op.Gt, Op.Le, Op.Lt, Op.UGe, Op.UGt, Op.ULe, Op.ULt];
const SWAPPED = [Op.Eq, Op.Ne, Op.Gt, Op.Ge, Op.Lt, Op.Le, Op.UGt, Op.UGe, Op.ULt, Op.ULe];

/** The integer comparison that holds exactly when `op` does not. */
export function negated(op: Op): Op {
  return NEGATED[op - Op.Eq];
}

/** The integer comparison that says the same as `op` with the operands exchanged. */
export function swapped(op: Op): Op {
  return SWAPPED[op - Op.Eq];
}
