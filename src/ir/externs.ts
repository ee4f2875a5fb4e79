/** The functions outside the program that compiled code may call: the SysY runtime, a few from libc, and the pool. */

import { Type } from "./types";

export enum Extern {
  GetInt,
  GetCh,
  GetFloat,
  GetArray,
  GetFArray,
  PutInt,
  PutCh,
  PutFloat,
  PutArray,
  PutFArray,
  PutF,
  StartTime,
  StopTime,
  Memset,
  Memcpy,
  Calloc,
  Free,
  Madvise,
  Mmap,
  Clone,
  Syscall,
  GetAffinity,
  Yield,
  Getenv,
  Atoi,
  Abort,
  RunTask,
}

export interface ExternInfo {
  readonly symbol: string;
  readonly result: Type;
  /** `i64` stands for C's `size_t` and `long`: targets with 32-bit pointers pass an i32 there. */
  readonly params: readonly Type[];
  readonly variadic: boolean;
  /** Whether it may write through its pointer arguments. None keeps a pointer or touches a global of the program. */
  readonly writes: boolean;
}

function extern(symbol: string, result: Type, params: Type[], kind?: "writes" | "variadic"): ExternInfo {
  return { symbol, result, params, variadic: kind === "variadic", writes: kind === "writes" };
}

/** Indexed by `Extern`. */
export const EXTERNS: readonly ExternInfo[] = [
  extern("getint", Type.I32, []),
  extern("getch", Type.I32, []),
  extern("getfloat", Type.F32, []),
  extern("getarray", Type.I32, [Type.Ptr], "writes"),
  extern("getfarray", Type.I32, [Type.Ptr], "writes"),
  extern("putint", Type.Void, [Type.I32]),
  extern("putch", Type.Void, [Type.I32]),
  extern("putfloat", Type.Void, [Type.F32]),
  extern("putarray", Type.Void, [Type.I32, Type.Ptr]),
  extern("putfarray", Type.Void, [Type.I32, Type.Ptr]),
  extern("putf", Type.Void, [Type.Ptr], "variadic"),
  extern("_sysy_starttime", Type.Void, [Type.I32]),
  extern("_sysy_stoptime", Type.Void, [Type.I32]),
  extern("memset", Type.Ptr, [Type.Ptr, Type.I32, Type.I64], "writes"),
  extern("memcpy", Type.Ptr, [Type.Ptr, Type.Ptr, Type.I64], "writes"),
  extern("calloc", Type.Ptr, [Type.I64, Type.I64]),
  extern("free", Type.Void, [Type.Ptr], "writes"),
  extern("madvise", Type.I32, [Type.Ptr, Type.I64, Type.I32]),
  extern("mmap", Type.Ptr, [Type.Ptr, Type.I64, Type.I32, Type.I32, Type.I32, Type.I64]),
  extern("clone", Type.I32, [Type.Ptr, Type.Ptr, Type.I32, Type.Ptr], "variadic"),
  extern("syscall", Type.I64, [Type.I64], "variadic"),
  extern("sched_getaffinity", Type.I32, [Type.I32, Type.I64, Type.Ptr], "writes"),
  extern("sched_yield", Type.I32, []),
  extern("getenv", Type.Ptr, [Type.Ptr]),
  extern("atoi", Type.I32, [Type.Ptr]),
  extern("abort", Type.Void, []),
  // The thread pool's entry. It is called only once no pass asks about effects any more.
  extern("sy.pool.run", Type.I32, [Type.Ptr, Type.Ptr, Type.I32, Type.I32], "writes"),
];
