/** Reads off the parser's stack where in the program a syntax error lies: in which brackets and which statement. */

import type { Failure, Piece } from "./addon";
import type { Dialect } from "./dialect";
import { isLineEnd } from "./source";

export type Purpose = "block" | "list" | "header" | "parameters" | "arguments" | "group" | "index" | "conditional";

/** A bracket, or the `?` of a conditional, that still waits for its partner. */
export interface Opening {
  readonly piece: Piece;
  readonly purpose: Purpose;
  /** Only for the header of a `for`: how many of its clauses have yet to end. */
  missingSemicolons: number | undefined;
}

const NOTHING: Piece = { symbol: "", start: 0, end: 0 };

export function isType(symbol: string): boolean {
  return symbol === "int" || symbol === "float" || symbol === "void";
}

function endsStatement(symbol: string): boolean {
  return /^(;|block|declaration|(block|program)_repeat1|\w+_statement|function_\w+|include|define)$/.test(symbol);
}

export class Situation {
  readonly token: Piece;
  /** The piece before the token. */
  readonly previous: Piece;
  /** From the outermost to the innermost. */
  readonly openings: Opening[] = [];
  /** The pieces so far of the innermost statement or declaration; none if the token would start one. */
  readonly statement: readonly Piece[];
  /** The pieces so far of the outermost statement within the innermost block, such as a whole `else if` chain. */
  readonly item: readonly Piece[];

  private statementStart = 0;
  private itemStart = 0;

  constructor(
    private readonly failure: Failure,
    readonly bytes: Buffer,
    readonly dialect: Dialect,
  ) {
    const { token, stack } = failure;
    this.token = token;
    this.previous = stack.at(-1) ?? NOTHING;
    for (let index = 0; index < stack.length; index++) this.read(index);
    this.statement = stack.slice(this.statementStart);
    this.item = stack.slice(this.itemStart);
  }

  get innermost(): Purpose | undefined {
    return this.openings.at(-1)?.purpose;
  }

  get inFunction(): boolean {
    return this.openings[0]?.purpose === "block";
  }

  /** The piece that lies `distance` before the token. */
  back(distance: number): Piece {
    return this.failure.stack.at(-distance) ?? NOTHING;
  }

  expects(symbol: string): boolean {
    return this.failure.expected.has(symbol);
  }

  text(piece: Piece): string {
    return this.bytes.toString("utf8", piece.start, piece.end);
  }

  get tokenStartsLine(): boolean {
    return this.bytes.subarray(this.previous.end, this.token.start).some(isLineEnd);
  }

  private read(index: number): void {
    const { stack } = this.failure;
    const piece = stack[index];
    const purpose = this.purposeOf(index);
    const missingSemicolons = stack[index - 1]?.symbol === "for" ? 2 : undefined;
    if (purpose !== undefined) this.openings.push({ piece, purpose, missingSemicolons });
    const closed = ")]}:".includes(piece.symbol) ? this.openings.pop()?.purpose : undefined;
    const following = stack[index + 1]?.symbol;

    if (purpose === "block" || closed === "block" || endsStatement(piece.symbol)) {
      this.statementStart = index + 1;
      const continues = following === "else" || (purpose === undefined && stack[index - 1]?.symbol === "do");
      const opening = this.openings.at(-1);
      if (opening?.missingSemicolons !== undefined) opening.missingSemicolons--;
      else if (!continues) this.itemStart = index + 1;
    } else if (piece.symbol === "else" || piece.symbol === "do" || (closed === "header" && this.expectsBody(index))) {
      this.statementStart = index + 1;
    }
  }

  /** Only the condition that ends a `do` loop has no statement after it. */
  private expectsBody(closingIndex: number): boolean {
    return (
      this.failure.stack[closingIndex - 5]?.symbol !== "do" || this.failure.stack[closingIndex - 3].symbol !== "while"
    );
  }

  private purposeOf(index: number): Purpose | undefined {
    const { stack } = this.failure;
    const before = stack[index - 1]?.symbol;
    switch (stack[index].symbol) {
      case "{":
        return before === "=" || this.innermost === "list" ? "list" : "block";
      case "[":
        return "index";
      case "?":
        return "conditional";
      case "(":
        if (before === "if" || before === "while" || before === "for") return "header";
        if (before !== "identifier") return "group";
        return isType(stack[index - 2]?.symbol) ? "parameters" : "arguments";
      default:
        return undefined;
    }
  }
}
