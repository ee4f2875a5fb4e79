/** Syntax errors that are valid C: each is named, with the dialect or the spelling that does the job. */

import { foreignWord, needsC, noStepOperator } from "./dialect";
import { type Mistake, mistake, type Stretch } from "./mistake";
import { quoted } from "./problems";
import { isType, type Situation } from "./situation";
import { lineEnd } from "./source";

function unsupported(at: Stretch, message: string): Mistake {
  return mistake(at, "unsupported-feature", message);
}

/** A file with one C form is a C file, so there is no point in listing the others. */
function onlyInC(at: Stretch, subject: string, advice = ""): Mistake {
  return mistake(at, "needs-c-dialect", needsC(subject) + advice, "stop");
}

function explainDirective(here: Situation): Mistake | undefined {
  const { bytes, token, statement } = here;
  const inDirective = statement[0]?.symbol.endsWith("_keyword");
  const start = inDirective ? statement[0].start : token.start;
  const line = bytes.toString("latin1", start, lineEnd(bytes, start));
  const match = /^#[ \t]*(\w*)/.exec(line);
  if (match === null) return undefined;
  const at = { start, end: start + match[0].length };
  const name = quoted(`#${match[1]}`);
  const stop = (message: string): Mistake => mistake(at, "unsupported-feature", message, "stop");
  if (match[1] !== "define" && match[1] !== "include") return stop(`the directive ${name} is not supported`);
  if (here.dialect === "sysy") return onlyInC(at, `${name} is`);
  if (here.inFunction) return stop(`${name} is not supported inside a function; move it to the top level`);
  if (!inDirective && statement.length > 0) return undefined;
  if (match[1] === "include") return stop("expected <sysy/sylib.h> or \"sylib.h\" after '#include'");
  if (/^#\s*define\s+\w+\(/.test(line)) return stop("macros with parameters are not supported");
  return stop("only macros for constants are supported, such as '#define N 1024'");
}

function explainCForm(here: Situation): Mistake | undefined {
  const { token, previous, statement, bytes } = here;
  const firstWord = statement[0]?.symbol === "identifier" ? here.text(statement[0]) : "";
  if (firstWord === "for" && statement[1]?.symbol === "(") return onlyInC(statement[0], "'for' loops are");
  if (firstWord === "do" && statement.length === 1) return onlyInC(statement[0], "'do' loops are");
  const character = { start: token.start, end: token.start + 1 };
  if (bytes[token.start] === "?".charCodeAt(0)) return onlyInC(character, "the '?:' operator is");
  if (bytes[token.start] === "~".charCodeAt(0)) return onlyInC(character, "the '~' operator is");
  const afterVariable = ["identifier", "]", "subscript_expression"].includes(previous.symbol);
  if (token.symbol === "=" && afterVariable && here.expects("==") && !here.tokenStartsLine) {
    const advice = here.innermost === "header" ? ", or '==' to compare" : "";
    return onlyInC(token, "assignment inside an expression is", advice);
  }
  if (token.symbol === ")" && previous.symbol === "void") return onlyInC(previous, "'(void)' is", ", or write '()'");
  const endsSignature = previous.symbol === ")" && statement[0] !== undefined && here.expects("{");
  const isBodyNext = /^;\s*\{/.test(bytes.toString("latin1", token.start, token.start + 80));
  if (token.symbol === ";" && endsSignature && !here.inFunction && !isBodyNext) {
    return onlyInC(token, "function prototypes are");
  }
  return undefined;
}

function operatorMessage(operator: string): string {
  if (operator === "++" || operator === "--") return noStepOperator(operator[0]);
  if (/^[-+*/%]=$/.test(operator)) return `'${operator}' is not supported; write 'x = x ${operator[0]} y'`;
  if (operator === "'") return "character literals are not supported; write the character's code, such as 10 for '\\n'";
  if (operator === "...") return "variadic functions ('...') are not supported";
  if (operator === "." || operator === "->") return `member access with '${operator}' is not supported`;
  if (operator === "&") return "'&' is not supported, for bitwise and or for an address; the logical and is '&&'";
  return `the bitwise operator '${operator}' is not supported`;
}

/** The grammar reads `++` or `<<` as two operators, so the error shows a token or two later. */
function explainOperator(here: Situation): Mistake | undefined {
  const { token, previous, bytes } = here;
  const operatorAt = (start: number, pattern: RegExp): Mistake | undefined => {
    const operator = pattern.exec(bytes.toString("latin1", start, start + 3))?.[0];
    return operator ? unsupported({ start, end: start + operator.length }, operatorMessage(operator)) : undefined;
  };
  const isSign = (symbol: string): boolean => symbol === "+" || symbol === "-";
  const followsOperator = previous.end === token.start && previous.end - previous.start === 1;
  return (
    (isSign(previous.symbol) && isSign(here.back(2).symbol)
      ? operatorAt(here.back(2).start, /^(\+\+|--)/)
      : undefined) ??
    (followsOperator ? operatorAt(previous.start, /^([-+*/%]=|<<=?|>>=?|->)/) : undefined) ??
    (token.symbol === "ERROR" ? operatorAt(token.start, /^([&|^]=?|'|\.\.\.|\.)/) : undefined)
  );
}

function explainOtherC(here: Situation): Mistake | undefined {
  const { token, previous, statement, innermost } = here;
  for (const piece of [statement[0], here.back(2), previous, token]) {
    const isWord = piece?.symbol === "identifier";
    // Only where a name could not stand is the word surely meant as the keyword.
    const isMisplaced = piece === token || piece === previous || token.symbol === "{" || isType(token.symbol);
    const message = isWord && isMisplaced && !isOrdinaryUse(here) ? foreignWord(here.text(piece)) : undefined;
    if (message !== undefined) return unsupported(piece, message);
  }
  if (token.symbol === "*" && (isType(previous.symbol) || here.expects("number"))) {
    const afterOperator = here.back(2).symbol !== "" && /^[-+*/%@]$/.test(previous.symbol);
    if (!afterOperator) return unsupported(token, "pointers are not supported; pass an array as 'int a[]'");
  }
  if (isType(token.symbol) && previous.symbol === "(" && innermost === "group") {
    return unsupported(token, "casts are not supported; assign the value to a variable of that type");
  }
  const isCast = previous.symbol === ")" && here.back(3).symbol === "(" && token.symbol === "identifier";
  const castWord = isCast ? foreignWord(here.text(here.back(2))) : undefined;
  if (castWord !== undefined) return unsupported(here.back(2), castWord);
  const inDeclaration = statement.some((piece) => isType(piece.symbol));
  if (token.symbol === "," && here.expects("+") && !inDeclaration && here.inFunction && !endsLine(here)) {
    const advice = innermost === "index" ? "; write 'a[i][j]'" : "";
    return unsupported(token, `the comma operator is not supported${advice}`);
  }
  if (here.bytes[token.start] === ":".charCodeAt(0) && statement.length === 1 && !endsLine(here)) {
    return unsupported(previous, "labels are not supported");
  }
  return undefined;
}

/** A name that ends its line is more likely a variable before a missing ';'. */
function isOrdinaryUse(here: Situation): boolean {
  return here.tokenStartsLine && here.token.symbol !== "{";
}

function endsLine({ bytes, token }: Situation): boolean {
  return lineEnd(bytes, token.start) === token.start + 1;
}

export function explainForeignForm(here: Situation): Mistake | undefined {
  return (
    explainDirective(here) ??
    (here.dialect === "sysy" ? explainCForm(here) : undefined) ??
    explainOperator(here) ??
    explainOtherC(here)
  );
}
