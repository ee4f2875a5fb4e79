/**
 * Source text to a tree. A valid program is parsed once. After a syntax error, a copy of the text is repaired in
 * place and parsed again, so that each further error is found by a parser in a sound state and none is an echo.
 */

import type { Failure, Parser } from "./addon";
import { explainBadCharacter } from "./bad-characters";
import type { Dialect } from "./dialect";
import { explainExpectation } from "./expectations";
import { explainForeignForm } from "./foreign-forms";
import { MAX_NESTING, MAX_SOURCE_BYTES, MAX_SYNTAX_ERRORS } from "./limits";
import type { Patch } from "./mistake";
import { errorAt, type Problem } from "./problems";
import { Situation } from "./situation";
import { endOfBrokenItem } from "./skipping";
import { Tree } from "./tree";

export interface Syntax {
  /** The tree of the text as repaired; none if it could not be. */
  readonly tree: Tree | undefined;
  readonly problems: Problem[];
  /** The positions where a repair changed the program's meaning, in and outside functions. */
  readonly gapsInFunctions: number[];
  readonly gapsAtTopLevel: number[];
}

/** No further errors are sought once the attempts have read this much. */
const MAX_REPARSED_BYTES = 4 << 20;

export function nestingError(start: number, end: number): Problem {
  return errorAt(start, end, "nesting-limit", `nested too deeply; the limit is ${MAX_NESTING} levels`);
}

function applyPatch(bytes: Buffer, { start, text, everywhere }: Patch): void {
  const old = Buffer.from(bytes.subarray(start, start + text.length));
  for (let at = start; at >= 0; at = everywhere ? bytes.indexOf(old, at + text.length) : -1)
    bytes.write(text, at, "latin1");
}

function recover(original: Buffer, dialect: Dialect, parser: Parser, firstFailure: Failure): Syntax {
  const syntax: Syntax = { tree: undefined, problems: [], gapsInFunctions: [], gapsAtTopLevel: [] };
  const bytes = Buffer.from(original);
  let reparsed = 0;
  /** An error before this position shows that the last inserted token was a wrong guess. */
  let guessedUntil = 0;
  for (let result: Tree | Failure = firstFailure; ; result = parser(bytes)) {
    if (result instanceof Tree) return { ...syntax, tree: result };
    const { token } = result;
    if (result.tooDeep) return { ...syntax, problems: [...syntax.problems, nestingError(token.start, token.end)] };

    const here = new Situation(result, bytes, dialect);
    const { problem, repair } = explainBadCharacter(here) ?? explainForeignForm(here) ?? explainExpectation(here);
    const hasGaps = syntax.gapsInFunctions.length + syntax.gapsAtTopLevel.length > 0;
    const wasWrongGuess = token.start < guessedUntil;
    // The partner of a bracket or an `else` may have been lost to an earlier mistake.
    const mayHaveLostPartner = repair === "stop" ? hasGaps : syntax.problems.length > 0;
    const isEcho = wasWrongGuess || (problem.code === "unmatched-token" && mayHaveLostPartner);
    if (!isEcho) syntax.problems.push(problem);
    reparsed += token.start;
    const isEnough = syntax.problems.length >= MAX_SYNTAX_ERRORS || reparsed > MAX_REPARSED_BYTES;
    if (repair === "stop" || isEnough || (token.symbol === "end" && (repair === "skip" || wasWrongGuess)))
      return syntax;

    if (repair === "skip" || wasWrongGuess) {
      const start = here.item[0]?.start ?? token.start;
      bytes.fill(" ", start, endOfBrokenItem(here));
      (here.inFunction ? syntax.gapsInFunctions : syntax.gapsAtTopLevel).push(start);
      guessedUntil = 0;
    } else {
      if (repair.everywhere) syntax.gapsAtTopLevel.push(repair.start);
      if (problem.code === "expected-semicolon") guessedUntil = token.start + 1;
      applyPatch(bytes, repair);
    }
  }
}

export function parse(bytes: Buffer, dialect: Dialect, parser: Parser): Syntax {
  if (bytes.length > MAX_SOURCE_BYTES) {
    const message = `the source is too large: ${bytes.length} bytes, and the limit is ${MAX_SOURCE_BYTES / 2 ** 20} MiB`;
    return {
      tree: undefined,
      problems: [errorAt(0, 0, "size-limit", message)],
      gapsInFunctions: [],
      gapsAtTopLevel: [],
    };
  }
  const result = parser(bytes);
  if (result instanceof Tree) return { tree: result, problems: [], gapsInFunctions: [], gapsAtTopLevel: [] };
  return recover(bytes, dialect, parser, result);
}

/** The syntax errors, and those of the checker's errors that cannot be due to something that a repair left out. */
export function withSemanticProblems(syntax: Syntax, tree: Tree, semantic: Problem[]): Problem[] {
  if (syntax.problems.length === 0) return semantic;
  const trustedUntil = Math.min(...syntax.gapsAtTopLevel);
  const doubted = syntax.gapsInFunctions.map((start) => ({ start, end: tree.end(tree.itemAt(start)) }));
  const isTrusted = ({ severity, code, start }: Problem): boolean =>
    severity === "error" &&
    (trustedUntil === Infinity || (start < trustedUntil && code !== "missing-main" && code !== "undefined-function")) &&
    !doubted.some((gap) => start >= gap.start && start < gap.end);
  return [...syntax.problems, ...semantic.filter(isTrusted)];
}
