/**
 * The front end's phases: source text to a tree, to diagnostics, to the IR. They reuse their tables, so finish with
 * one program before parsing the next.
 */

import type { Module } from "../ir/module";
import { lower } from "../lower/lower";
import { type Analysis, analyze } from "../sema/check";
import { SourceType } from "../sema/types";
import { isLatest, type Parser, parseBytes } from "../syntax/addon";
import type { Diagnostic } from "../syntax/diagnostic";
import { type Dialect, dialectOfFile } from "../syntax/dialect";
import { parse, type Syntax, withSemanticProblems } from "../syntax/parse";
import { printTree } from "../syntax/print-tree";
import { toDiagnostics } from "../syntax/problems";
import { Source } from "../syntax/source";
import { Kind, type Node, type Tree } from "../syntax/tree";

export type { Dialect };

export interface FrontEndOptions {
  /** The name that diagnostics give. */
  fileName?: string;
  /** By default "c" for a name that ends in `.c`, and otherwise "sysy". */
  std?: Dialect;
}

export interface ParsedProgram {
  readonly source: Source;
  readonly dialect: Dialect;
  readonly syntax: Syntax;
}

export interface CheckedProgram {
  readonly source: Source;
  /** In source order. */
  readonly diagnostics: Diagnostic[];
  /** Whether none of them is an error. */
  readonly valid: boolean;
  readonly analysis: Analysis | undefined;
}

export function withDefaults({ fileName = "<input>", std }: FrontEndOptions): Required<FrontEndOptions> {
  return { fileName, std: std ?? dialectOfFile(fileName) };
}

function requireLatest(tree: Tree): Tree {
  if (!isLatest(tree)) throw new Error("this program's tree has been overwritten by a later parse");
  return tree;
}

export function parseProgram(
  input: string | Uint8Array,
  options: FrontEndOptions = {},
  parser?: Parser,
): ParsedProgram {
  const { fileName, std: dialect } = withDefaults(options);
  const source = new Source(input, fileName);
  return { source, dialect, syntax: parse(source.bytes, dialect, parser ?? ((bytes) => parseBytes(bytes, dialect))) };
}

export function checkProgram({ source, dialect, syntax }: ParsedProgram): CheckedProgram {
  const analysis = syntax.tree && analyze(requireLatest(syntax.tree), dialect);
  const problems = analysis ? withSemanticProblems(syntax, analysis.tree, analysis.problems) : syntax.problems;
  const valid = problems.every((problem) => problem.severity !== "error");
  return { source, diagnostics: toDiagnostics(problems, source), valid, analysis };
}

function analysisOf({ valid, analysis }: CheckedProgram): Analysis {
  if (!valid || analysis === undefined) throw new Error("the program has errors");
  requireLatest(analysis.tree);
  return analysis;
}

/** Only for a valid program. In the plain form every scalar variable has a slot. */
export function lowerProgram(checked: CheckedProgram, isPlain = true): Module {
  return lower(analysisOf(checked), checked.source, isPlain);
}

/** The tree of a valid program, with the type of each expression and the value of each constant. */
export function printAst(checked: CheckedProgram): string {
  const { tree, facts, types } = analysisOf(checked);
  const annotate = (node: Node): string => {
    if (facts.type(node) === SourceType.Error) return "";
    const showsValue = facts.isConstant(node) && tree.kind(node) !== Kind.Number;
    return `: ${types.describe(facts.type(node))}${showsValue ? ` = ${facts.number(node)}` : ""}`;
  };
  return printTree(tree, checked.source, annotate);
}
