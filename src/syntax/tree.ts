/**
 * The syntax tree as the addon returns it: one row of integers per node, in source order with parents first.
 * So a node's first child is the next row, and the left-leaning chain of `a + b + c` is a run of rows that a loop
 * can walk in either direction. Punctuation and parentheses leave no rows.
 */

export type Node = number & { readonly brand: "Node" };
export const NO_NODE = 0 as Node;
export const ROOT = 1 as Node;

/** Each kind with its children. Those in brackets may be absent. */
export enum Kind {
  None,
  /** A top-level item or a function's body whose children were not asked for. */
  Folded,
  /** Declaration, Function, Prototype, Include or Define... */
  Program,
  /** [Qualifier] Declarator... */
  Declaration,
  /** Name Dimension... [expression or List] */
  Declarator,
  /** Name */
  Qualifier,
  /** [expression] */
  Dimension,
  /** expression or List... */
  List,
  /** [Qualifier] Name Parameters Block */
  Function,
  /** [Qualifier] Name Parameters */
  Prototype,
  /** Parameter... */
  Parameters,
  /** [Qualifier] [Name] Dimension... */
  Parameter,
  /** String */
  Include,
  /** Name expression */
  Define,

  /** Declaration or statement... */
  Block,
  /** [expression] */
  Evaluate,
  /** condition statement [statement] */
  If,
  /** condition statement */
  While,
  /** statement condition */
  Do,
  /** (Declaration or Evaluate) Evaluate [expression] statement */
  For,
  Break,
  Continue,
  /** [expression] */
  Return,
  /** target value. A statement in SysY and an expression in C. */
  Assign,

  Name,
  Number,
  String,
  /** array index */
  Subscript,
  /** Name argument... */
  Call,
  Unary,
  Binary,
  /** condition ifTrue ifFalse */
  Conditional,
}

/** The operator of a Unary or Binary, or the type keyword of a Declaration, Function, Prototype or Parameter. */
export enum Token {
  None,
  Plus,
  Minus,
  Times,
  Divide,
  Remainder,
  MatrixTimes,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  And,
  Or,
  Not,
  Complement,
  Int,
  Float,
  Void,
}

/** Indexed by `Token`. */
export const TOKEN_TEXTS: readonly string[] = " + - * / % @ == != < <= > >= && || ! ~ int float void".split(" ");

/** The bits of a row's tag. */
export enum Tag {
  Token = 31,
  Const = 32,
  Parenthesized = 64,
}

/** The layout of `Row` and `Header` in addon/flatten.c. */
export enum Row {
  KindAndTag,
  Start,
  End,
  Payload,
  Next,
  Mark,
  Size,
}

export enum Header {
  Outcome,
  RowCount,
  NameCount,
  State,
}

enum Packing {
  KindMask = 255,
  TagShift = 8,
}

export function isComparison(token: Token): boolean {
  return token >= Token.Equal && token <= Token.GreaterOrEqual;
}

export function isLogical(token: Token): boolean {
  return token === Token.And || token === Token.Or;
}

export class Tree {
  /** One more than the largest node and the largest name id: the sizes of side tables. */
  readonly nodeLimit: number;
  readonly nameLimit: number;

  constructor(
    private readonly rows: Int32Array,
    readonly bytes: Buffer,
  ) {
    this.nodeLimit = rows[Header.RowCount];
    this.nameLimit = rows[Header.NameCount];
  }

  /** `Kind.None` for `NO_NODE`. */
  kind(node: Node): Kind {
    return this.rows[node * Row.Size] & Packing.KindMask;
  }

  token(node: Node): Token {
    return (this.rows[node * Row.Size] >> Packing.TagShift) & Tag.Token;
  }

  has(node: Node, tag: Tag): boolean {
    return ((this.rows[node * Row.Size] >> Packing.TagShift) & tag) !== 0;
  }

  start(node: Node): number {
    return this.rows[node * Row.Size + Row.Start];
  }

  end(node: Node): number {
    return this.rows[node * Row.Size + Row.End];
  }

  /** The position of the node's operator or type keyword, or else its start. */
  position(node: Node): number {
    return this.rows[node * Row.Size + Row.Mark];
  }

  /** The first child. Not for a Name or Number. */
  first(node: Node): Node {
    return this.rows[node * Row.Size + Row.Payload] as Node;
  }

  second(node: Node): Node {
    return this.rows[(node + 1) * Row.Size + Row.Next] as Node;
  }

  /** The next sibling. */
  next(node: Node): Node {
    return this.rows[node * Row.Size + Row.Next] as Node;
  }

  /** The first child that is not a Qualifier. */
  afterQualifier(node: Node): Node {
    const first = this.first(node);
    return this.kind(first) === Kind.Qualifier ? this.next(first) : first;
  }

  /** The first of `node` and its later siblings that is not a Dimension. */
  afterDimensions(node: Node): Node {
    let child = node;
    while (this.kind(child) === Kind.Dimension) child = this.next(child);
    return child;
  }

  /** The first top-level item that ends after `position`. */
  itemAt(position: number): Node {
    let item = this.first(ROOT);
    while (item !== NO_NODE && this.end(item) <= position) item = this.next(item);
    return item;
  }

  /** A Function's Block. */
  body(definition: Node): Node {
    return this.next(this.next(this.afterQualifier(definition)));
  }

  /** Of a While, Do or For. A For may have none. */
  loopCondition(loop: Node): Node {
    const kind = this.kind(loop);
    return kind === Kind.While
      ? this.first(loop)
      : kind === Kind.Do
        ? this.second(loop)
        : this.first(this.second(loop));
  }

  /** The third clause, if the loop is a For and has one. */
  loopStep(loop: Node): Node {
    const third = this.kind(loop) === Kind.For ? this.next(this.second(loop)) : NO_NODE;
    return third !== NO_NODE && this.next(third) !== NO_NODE ? third : NO_NODE;
  }

  loopBody(loop: Node): Node {
    const kind = this.kind(loop);
    if (kind !== Kind.For) return kind === Kind.While ? this.second(loop) : this.first(loop);
    return this.next(this.loopStep(loop) || this.second(loop));
  }

  /** Equal for Names that are spelt the same. */
  nameId(name: Node): number {
    return this.rows[name * Row.Size + Row.Payload];
  }

  /** The value of a Number that is a short decimal integer, otherwise -1. */
  shortValue(number: Node): number {
    return this.rows[number * Row.Size + Row.Payload];
  }

  /** One character per byte, which is exact for everything but strings and comments. */
  text(node: Node): string {
    return this.bytes.toString("latin1", this.start(node), this.end(node));
  }
}
