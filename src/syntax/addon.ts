/**
 * The only code that calls the native addon. A parse gives a flat tree, or the point where the parser got stuck.
 * Trees share one array, so each is valid only until the next parse.
 */

import { UsageError } from "../driver/errors";
import { packagePath } from "../paths";
import type { Dialect } from "./dialect";
import { Header, Kind, Row, Tag, TOKEN_TEXTS, Token, Tree } from "./tree";

type Handle = { readonly brand: "Handle" };

/** `grammar` is 0 for SysY and 1 for C. Rows come back in `reusable`, or in a new array if that is too small. */
interface Addon {
  parse(grammar: number, bytes: Uint8Array, roles: Int32Array, reusable: Int32Array): Int32Array;
  /** Gives rows only on success. The caller must keep both arrays alive and unchanged until then. */
  parseInBackground(grammar: number, bytes: Uint8Array, roles: Int32Array): Promise<ArrayBuffer | undefined>;
  openTree(grammar: number): Handle;
  /** Gives rows only for a failure. */
  updateTree(tree: Handle, bytes: Uint8Array, reusable: Int32Array): Int32Array | undefined;
  flattenTree(tree: Handle, unfolded: Int32Array | undefined, roles: Int32Array, reusable: Int32Array): Int32Array;
  closeTree(tree: Handle): void;
  symbolNames(grammar: number): string[];
  expectedSymbols(grammar: number, state: number): string[];
}

/** As in addon/parse.c. */
enum Outcome {
  Parsed,
  UnexpectedToken,
  TooDeep,
}

/** As in addon/flatten.c. */
enum Role {
  Skip,
  Node,
  Name,
  Number,
  Tag,
  Wrapper,
  Foldable,
}

/** A token, or a finished part of the program. `symbol` is its name in the grammar. */
export interface Piece {
  readonly symbol: string;
  readonly start: number;
  readonly end: number;
}

export interface Failure {
  /** The parser's stack outgrew its limit at `token`, and the other fields are empty. */
  readonly tooDeep: boolean;
  /** The first token that does not fit. Its symbol is "end" at the end of the text, and "ERROR" if it is no token. */
  readonly token: Piece;
  /** What came before it, in order, without comments. */
  readonly stack: readonly Piece[];
  /** The symbols that the parser's state allows. States are shared, so an outer context may rule some out. */
  readonly expected: ReadonlySet<string>;
}

export type Parser = (bytes: Buffer) => Tree | Failure;

const NODE_KINDS: Readonly<Record<string, Kind | undefined>> = {
  program: Kind.Program,
  declaration: Kind.Declaration,
  declarator: Kind.Declarator,
  qualifier: Kind.Qualifier,
  dimension: Kind.Dimension,
  initializer_list: Kind.List,
  function_definition: Kind.Function,
  function_prototype: Kind.Prototype,
  parameter_list: Kind.Parameters,
  parameter: Kind.Parameter,
  include: Kind.Include,
  define: Kind.Define,
  block: Kind.Block,
  expression_statement: Kind.Evaluate,
  if_statement: Kind.If,
  while_statement: Kind.While,
  do_statement: Kind.Do,
  for_statement: Kind.For,
  break_statement: Kind.Break,
  continue_statement: Kind.Continue,
  return_statement: Kind.Return,
  assignment_statement: Kind.Assign,
  assignment_expression: Kind.Assign,
  string: Kind.String,
  system_path: Kind.String,
  subscript_expression: Kind.Subscript,
  call_expression: Kind.Call,
  unary_expression: Kind.Unary,
  binary_expression: Kind.Binary,
  conditional_expression: Kind.Conditional,
};

const FOLDABLE = [Kind.Declaration, Kind.Function, Kind.Prototype, Kind.Block];

function role(action: Role, value: number): number {
  return action | (value << 8);
}

function roleOf(symbol: string): number {
  switch (symbol) {
    case "identifier":
      return role(Role.Name, Kind.Name);
    case "number":
      return role(Role.Number, Kind.Number);
    case "parenthesized_expression":
      return role(Role.Wrapper, Tag.Parenthesized);
    case "const":
      return role(Role.Tag, Tag.Const);
    case "=":
    case "?":
      return role(Role.Tag, Token.None);
  }
  const kind = NODE_KINDS[symbol];
  if (kind !== undefined) return role(FOLDABLE.includes(kind) ? Role.Foldable : Role.Node, kind);
  const token = TOKEN_TEXTS.indexOf(symbol);
  return token > 0 ? role(Role.Tag, token) : Role.Skip;
}

interface Grammar {
  readonly addon: Addon;
  readonly id: number;
  readonly symbols: readonly string[];
  readonly roles: Int32Array;
}

function loadAddon(): Addon {
  const module = { exports: {} };
  try {
    process.dlopen(module, packagePath("build", "Release", "sysy.node"));
  } catch (error) {
    const remedy = "run 'npm rebuild sysyc', or 'npm run build' in a clone";
    throw new UsageError(`cannot load the parser addon (${(error as Error).message}); ${remedy}`);
  }
  return module.exports as Addon;
}

let loaded: Addon | undefined;
const grammars: Grammar[] = [];

function grammarOf(dialect: Dialect): Grammar {
  const id = dialect === "c" ? 1 : 0;
  if (grammars[id] !== undefined) return grammars[id];
  loaded ??= loadAddon();
  const symbols = loaded.symbolNames(id);
  grammars[id] = { addon: loaded, id, symbols, roles: new Int32Array(symbols.map(roleOf)) };
  return grammars[id];
}

/** The array of an exceptionally large program is not kept for the next. */
const LARGEST_REUSED = 1 << 23;

let reusable: Int32Array = new Int32Array(0);
let latest: Tree | undefined;

/** Whether no later parse has overwritten `tree`. */
export function isLatest(tree: Tree): boolean {
  return tree === latest;
}

function treeIn(rows: Int32Array, bytes: Buffer): Tree {
  if (rows.length <= LARGEST_REUSED) reusable = rows;
  latest = new Tree(rows, bytes);
  return latest;
}

function failureIn(rows: Int32Array, { addon, id, symbols }: Grammar): Failure {
  latest = undefined;
  const piece = (row: number): Piece => ({
    symbol: symbols[rows[row * Row.Size]] ?? "ERROR",
    start: rows[row * Row.Size + Row.Start],
    end: rows[row * Row.Size + Row.End],
  });
  const stack: Piece[] = [];
  for (let row = rows[Header.RowCount] - 1; row > 1; row--) stack.push(piece(row));
  const tooDeep = rows[Header.Outcome] === Outcome.TooDeep;
  const expected = new Set(tooDeep ? [] : addon.expectedSymbols(id, rows[Header.State]));
  return { tooDeep, token: piece(1), stack, expected };
}

export function parseBytes(bytes: Buffer, dialect: Dialect): Tree | Failure {
  const grammar = grammarOf(dialect);
  const rows = grammar.addon.parse(grammar.id, bytes, grammar.roles, reusable);
  return rows[Header.Outcome] === Outcome.Parsed ? treeIn(rows, bytes) : failureIn(rows, grammar);
}

/** Parses on another thread. The result is like `parseBytes`, but has no work left when it first meets these bytes. */
export async function parseInBackground(ahead: Buffer, dialect: Dialect): Promise<Parser> {
  const { addon, id, roles } = grammarOf(dialect);
  let rows = await addon.parseInBackground(id, ahead, roles);
  return (bytes) => {
    const result = rows && bytes.equals(ahead) ? treeIn(new Int32Array(rows), bytes) : parseBytes(bytes, dialect);
    rows = undefined;
    return result;
  };
}

/** Keeps tree-sitter's tree of the last text that parsed, and reuses what the next text has in common with it. */
export class IncrementalParser {
  private readonly grammar: Grammar;
  private readonly handle: Handle;
  private bytes: Buffer = Buffer.alloc(0);

  constructor(private readonly dialect: Dialect) {
    this.grammar = grammarOf(dialect);
    this.handle = this.grammar.addon.openTree(this.grammar.id);
  }

  /** On success the tree is an outline: its declarations and functions are folded. */
  parse(bytes: Buffer): Tree | Failure {
    const failure = this.grammar.addon.updateTree(this.handle, bytes, reusable);
    if (failure !== undefined) return this.freshFailure(bytes, failureIn(failure, this.grammar));
    this.bytes = bytes;
    return this.flatten([]);
  }

  /** The last good text's tree, folded outside `ranges` if there are any: ascending pairs of start and end. */
  flatten(ranges?: readonly number[]): Tree {
    const { addon, roles } = this.grammar;
    return treeIn(addon.flattenTree(this.handle, ranges && new Int32Array(ranges), roles, reusable), this.bytes);
  }

  /**
   * Reused subtrees stand where a fresh parse has single tokens, and messages must not depend on earlier edits.
   * So the failing item is parsed again, after a ';' that stands in for all the items before it.
   */
  private freshFailure(bytes: Buffer, failure: Failure): Failure {
    const finished = failure.stack.findLast((piece) => piece.symbol === "program_repeat1");
    const offset = finished === undefined ? 0 : finished.end - 1;
    const rest = Buffer.from(bytes.subarray(offset));
    if (finished !== undefined) rest.write(";");
    const fresh = parseBytes(rest, this.dialect);
    if (fresh instanceof Tree) return failure;
    const shift = ({ symbol, start, end }: Piece): Piece => ({ symbol, start: start + offset, end: end + offset });
    return { ...fresh, token: shift(fresh.token), stack: fresh.stack.map(shift) };
  }

  close(): void {
    this.grammar.addon.closeTree(this.handle);
  }
}
