/** The ordinary syntax errors: what the parser needed where it got stuck, in the terms of the construct it was in. */

import type { Piece } from "./addon";
import { type Mistake, mistake, type Repair, type Stretch } from "./mistake";
import { quoted, type Remark } from "./problems";
import { isType, type Opening, type Situation } from "./situation";
import { closestWord, didYouMean } from "./spelling";

const TYPE_WORDS = ["int", "float", "void", "const"];
const STATEMENT_WORDS = ["return", "while", "break", "continue", "if", "else"];

function isKeyword(here: Situation, piece: Piece): boolean {
  const word = here.text(piece);
  const isLoop = here.dialect === "c" && (word === "for" || word === "do");
  return isLoop || TYPE_WORDS.includes(word) || STATEMENT_WORDS.includes(word);
}

function found(here: Situation): string {
  const { token } = here;
  if (token.symbol === "end") return "the end of the file";
  if (token.symbol === "string") return "a string";
  return quoted(token.symbol === "ERROR" ? here.text(token)[0] : here.text(token));
}

/** What is missing at the end of a line belongs on that line, and not where the next token happens to be. */
function gap(here: Situation): Stretch {
  const { token, previous } = here;
  const isApart = token.symbol === "end" || (here.tokenStartsLine && here.statement.length > 0);
  if (isApart) return { start: previous.end, end: previous.end };
  return token.symbol === "ERROR" ? { start: token.start, end: token.start + 1 } : token;
}

function expected(here: Situation, what: string, repair: Repair = "skip", note?: Remark): Mistake {
  return mistake(gap(here), "expected-token", `expected ${what} before ${found(here)}`, repair, note);
}

function toMatch({ piece }: Opening): Remark {
  return { message: `to match this '${piece.symbol}'`, start: piece.start, end: piece.end };
}

function explainTopLevel(here: Situation): Mistake {
  const { token } = here;
  if (token.symbol === "}") return mistake(token, "unmatched-token", "this '}' has no matching '{'", "stop");
  const followsPrototype = here.previous.symbol === ";" && here.back(2).symbol === "parameter_list";
  if (token.symbol === "{" && followsPrototype) return semicolonBeforeBody(here.previous);
  if (STATEMENT_WORDS.includes(here.text(token))) return outsideFunction(token);
  return expected(here, "a declaration or a function");
}

function semicolonBeforeBody(semicolon: Piece): Mistake {
  return mistake(semicolon, "unexpected-token", "unexpected ';' before a function's body", {
    start: semicolon.start,
    text: " ",
  });
}

function outsideFunction(at: Piece): Mistake {
  const message = "a statement must be inside a function; is there a '}' too many above?";
  return mistake(at, "unmatched-token", message, "stop");
}

function explainStatementStart(here: Situation): Mistake {
  const { token, previous } = here;
  const opening = here.openings.at(-1);
  if (opening === undefined) return explainTopLevel(here);
  if (!here.expects("number")) return expected(here, "'while' to end the 'do' loop", "stop");
  if (opening.purpose === "header") return expected(here, "an expression");
  if (here.text(token) === "else") return mistake(token, "unmatched-token", "this 'else' has no matching 'if'");
  const isBody = here.item.length > 0;
  if (isBody && TYPE_WORDS.includes(here.text(token))) {
    return mistake(token, "unexpected-token", "a declaration cannot be the body of a branch or loop; put it in braces");
  }
  if (token.symbol !== "end" || isBody) return expected(here, "a statement");
  const at = { start: previous.end, end: previous.end };
  return mistake(at, "unmatched-token", "expected '}' at the end of the file", "stop", toMatch(opening));
}

/** A lone name stands where a type or keyword should. */
function explainFirstWord(here: Situation): Mistake | undefined {
  const { token, previous, statement } = here;
  const word = here.text(previous);
  const needsType = previous.symbol === "identifier" && here.expects("int") && !isType(here.back(2).symbol);
  const mustBeType =
    needsType && (here.innermost === "parameters" || !here.inFunction || statement[0].symbol === "const");
  const isAlone = previous.symbol === "identifier" && statement.length === 1;
  if (!mustBeType && !isAlone) return undefined;
  if (word === "tensor" && token.symbol === "identifier") return expected(here, "'int' or 'float'");

  const keyword = isAlone && here.inFunction ? closestWord(word, STATEMENT_WORDS) : undefined;
  if (keyword !== undefined) return misspelt(previous, word, keyword);
  if (token.symbol === "identifier" && !here.tokenStartsLine) {
    return mistake(previous, "unknown-type", `unknown type name ${quoted(word)}${didYouMean(word, TYPE_WORDS)}`);
  }
  if (!mustBeType) return undefined;
  const isStatement = /^([=[]|\([^{;]*;)/.test(here.bytes.toString("latin1", token.start, token.start + 200));
  if (isAlone && isStatement) return outsideFunction(previous);
  return mistake(previous, "expected-token", `expected a type such as 'int' before ${quoted(word)}`);
}

function misspelt(at: Piece, word: string, keyword: string): Mistake {
  return mistake(at, "unexpected-token", `${quoted(word)} is not a keyword; did you mean '${keyword}'?`);
}

function explainMissingName(here: Situation): Mistake {
  const { token, previous } = here;
  if (here.expects("int")) return expected(here, here.innermost === "parameters" ? "a parameter" : "a type");
  const word = here.text(token);
  if (word === "const") return mistake(token, "unexpected-token", "'const' goes before the type");
  if (previous.symbol === "," && isType(word)) {
    return mistake(token, "unexpected-token", `expected a name after ','; start a new declaration with ';' instead`);
  }
  if (!isKeyword(here, token) || here.tokenStartsLine) return expected(here, "a name");
  return mistake(token, "keyword-as-name", `'${word}' is a keyword and cannot be used as a name`);
}

function explainMissingOperand(here: Situation): Mistake {
  const { token, previous } = here;
  if (previous.symbol === "return" && (token.symbol === "}" || (here.tokenStartsLine && isKeyword(here, token))))
    return explainMissingSemicolon(here);
  if (previous.symbol === "@" && !here.tokenStartsLine)
    return mistake(previous, "stray-character", "stray '@'; it is only the matrix product of two tensors");
  if (token.symbol === "{" && previous.symbol === "=") {
    return mistake(token, "unexpected-token", "a list in braces can only initialize a variable where it is declared");
  }
  if (here.innermost === "arguments" && isType(token.symbol)) {
    return mistake(
      token,
      "unexpected-token",
      `expected an expression before '${token.symbol}'; arguments have no types`,
    );
  }
  if (/^[([{,]$/.test(previous.symbol) && !here.tokenStartsLine) return expected(here, "an expression");
  return mistake(gap(here), "expected-expression", `expected an expression after ${quoted(here.text(previous))}`);
}

function startsOperand({ symbol }: Piece): boolean {
  return symbol === "identifier" || symbol === "number" || symbol === "string" || symbol === "(" || symbol === "!";
}

function explainUnclosed(here: Situation, opening: Opening): Mistake {
  const { purpose } = opening;
  if (opening.missingSemicolons) return expected(here, "';' in the 'for' header");
  const closer = purpose === "list" ? "}" : purpose === "index" ? "]" : purpose === "conditional" ? ":" : ")";
  const hasCommas = purpose === "list" || purpose === "arguments" || purpose === "parameters";
  const couldGoOn =
    startsOperand(here.token) || isKeyword(here, here.token) || (purpose === "list" && here.token.symbol === "{");
  return expected(here, hasCommas && couldGoOn ? `',' or '${closer}'` : `'${closer}'`, "skip", toMatch(opening));
}

function statementName(here: Situation): string {
  const first = here.statement[0].symbol;
  if (first === "return") return "return statement";
  if (first === "break" || first === "continue") return `'${first}'`;
  if (first === "while") return "'do' loop";
  return here.statement.some((piece) => isType(piece.symbol)) ? "declaration" : "expression";
}

function explainMissingSemicolon(here: Situation): Mistake {
  const { token, previous, bytes } = here;
  // Where the next statement plainly starts, the ';' can take the place of white space and nothing is lost.
  const isPlain =
    here.tokenStartsLine ||
    token.symbol === "}" ||
    token.symbol === "end" ||
    (here.inFunction && isKeyword(here, token));
  const repair = isPlain && bytes[previous.end] <= 0x20 ? { start: previous.end, text: ";" } : "skip";
  const at = { start: previous.end, end: previous.end };
  return mistake(at, "expected-semicolon", `expected ';' after ${statementName(here)}`, repair);
}

function explainStatementEnd(here: Situation): Mistake {
  const { token, previous, statement } = here;
  const isSignature = statement.some((piece) => piece.symbol === "(" || piece.symbol === "parameter_list");
  if (!here.inFunction && isSignature && here.expects("{")) {
    if (token.symbol === ";") return semicolonBeforeBody(token);
    if (here.dialect === "sysy") return expected(here, "'{' to start the function's body", "stop");
    return expected(here, "';' or a function's body", "stop");
  }
  if (token.symbol === "(" && previous.symbol === "identifier" && isType(here.back(2).symbol)) {
    const message = `${quoted(here.text(previous))} cannot be declared inside a function; is a '}' missing above?`;
    return mistake(previous, "unmatched-token", message, "stop", toMatch(here.openings[0]));
  }
  if (token.symbol === ")" || token.symbol === "]") {
    return mistake(
      token,
      "unmatched-token",
      `this '${token.symbol}' has no matching '${token.symbol === ")" ? "(" : "["}'`,
    );
  }
  const word = statement[0].symbol === "identifier" && statement[1]?.symbol === "(" ? here.text(statement[0]) : "";
  const keyword = token.symbol === "{" ? closestWord(word, ["while", "if"]) : undefined;
  return keyword === undefined ? explainMissingSemicolon(here) : misspelt(statement[0], word, keyword);
}

export function explainExpectation(here: Situation): Mistake {
  const { previous } = here;
  if (here.statement.length === 0) return explainStatementStart(here);
  if (previous.symbol === "if" || previous.symbol === "while" || previous.symbol === "for") {
    return mistake(gap(here), "expected-token", `expected '(' after '${previous.symbol}'`);
  }
  const aboutWord = explainFirstWord(here);
  if (aboutWord !== undefined) return aboutWord;
  if (here.expects("number")) return explainMissingOperand(here);
  if (here.expects("identifier")) return explainMissingName(here);
  const opening = here.openings.at(-1);
  return opening === undefined || opening.purpose === "block"
    ? explainStatementEnd(here)
    : explainUnclosed(here, opening);
}
