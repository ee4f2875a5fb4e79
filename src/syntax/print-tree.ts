/** The tree as indented text, one node a line, for `--emit-ast`. */

import type { Source } from "./source";
import { Kind, NO_NODE, type Node, ROOT, Tag, TOKEN_TEXTS, type Tree } from "./tree";

/** Indexed by `Kind`. */
const KIND_NAMES = `None Folded Program Declaration Declarator Qualifier Dimension List Function Prototype Parameters
Parameter Include Define Block Evaluate If While Do For Break Continue Return Assign Name Number String Subscript Call
Unary Binary Conditional`;

/** A long sum is as deep as it has terms. Below this depth, lines give their depth as a number to stay short. */
const DEEPEST_INDENT = 40;

function detail(tree: Tree, node: Node): string {
  const kind = tree.kind(node);
  if (isLeaf(kind)) return ` ${tree.bytes.toString("utf8", tree.start(node), tree.end(node))}`;
  const token = TOKEN_TEXTS[tree.token(node)];
  return (tree.has(node, Tag.Const) ? " const" : "") + (token === "" ? "" : ` ${token}`);
}

function isLeaf(kind: Kind): boolean {
  return kind === Kind.Name || kind === Kind.Number || kind === Kind.String;
}

/** `annotate` adds what the checker knows of a node. */
export function printTree(tree: Tree, source: Source, annotate: (node: Node) => string): string {
  const kindNames = KIND_NAMES.split(/\s/);
  const depths = new Int32Array(tree.nodeLimit);
  const lines: string[] = [];
  for (let node = ROOT; node < tree.nodeLimit; node++) {
    const depth = depths[node];
    const kind = tree.kind(node);
    if (!isLeaf(kind) && tree.first(node) !== NO_NODE) depths[tree.first(node)] = depth + 1;
    if (tree.next(node) !== NO_NODE) depths[tree.next(node)] = depth;
    const indent = "  ".repeat(Math.min(depth, DEEPEST_INDENT)) + (depth > DEEPEST_INDENT ? `[${depth}] ` : "");
    const line = source.lineAt(tree.position(node));
    lines.push(`${indent}${kindNames[kind]}${detail(tree, node)}${annotate(node)} <line ${line}>\n`);
  }
  return lines.join("");
}
