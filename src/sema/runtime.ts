/** The functions that a program may call without declaring them. */

import { EXTERNS, Extern } from "../ir/externs";
import { Type } from "../ir/types";
import type { Node } from "../syntax/tree";
import type { Checker } from "./checker";
import { Parameter, type Signature } from "./signature";
import { SourceType, UNSIZED } from "./types";

/** Indexed by `Extern`. */
export const RUNTIME_NAMES: readonly string[] =
  "getint getch getfloat getarray getfarray putint putch putfloat putarray putfarray putf starttime stoptime".split(
    " ",
  );

function sourceType(checker: Checker, extern: Extern, type: Type): SourceType {
  if (type !== Type.Ptr)
    return type === Type.I32 ? SourceType.Int : type === Type.F32 ? SourceType.Float : SourceType.Void;
  if (extern === Extern.PutF) return SourceType.String;
  const holdsFloats = extern === Extern.GetFArray || extern === Extern.PutFArray;
  return checker.types.arrayOf(holdsFloats ? SourceType.Float : SourceType.Int, [UNSIZED], false);
}

/** Declares the runtime function of this name, if there is one. */
export function declareRuntimeFunction(checker: Checker, name: Node): Signature | undefined {
  const text = checker.tree.text(name);
  // In C, `starttime()` is a macro for `_sysy_starttime(line)`, and preprocessed programs call that.
  const takesLine = checker.dialect === "c" && (text === "_sysy_starttime" || text === "_sysy_stoptime");
  const extern: Extern = RUNTIME_NAMES.indexOf(takesLine ? text.slice("_sysy_".length) : text);
  if (extern < 0) return undefined;

  const { result, params } = EXTERNS[extern];
  const signature = checker.addFunction(name, sourceType(checker, extern, result));
  signature.extern = extern;
  if (isTimer(extern) && !takesLine) return signature;
  for (const type of params) signature.parameters.push(new Parameter(signature, sourceType(checker, extern, type)));
  return signature;
}

export function isTimer(extern: Extern | undefined): boolean {
  return extern === Extern.StartTime || extern === Extern.StopTime;
}

export function writesArray({ extern }: Signature): boolean {
  return extern !== undefined && EXTERNS[extern].writes;
}
