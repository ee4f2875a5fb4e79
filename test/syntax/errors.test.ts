/** Syntax errors: one for each mistake, in the user's terms. In each row, `¦` marks where a diagnostic starts. */

import test from "ava";
import { assertDiagnostics, check, inMain } from "../support/front-end";

const IN_FUNCTION = [
  ["a = 1¦", "expected ';' after expression"],
  [
    "a = 1¦\n  v[0] = 2¦\n  ¦zz = 3;",
    "expected ';' after expression",
    "expected ';' after expression",
    "'zz' is not declared",
  ],
  ["int c¦ d; c = d;", "expected ';' after declaration"],
  ["if (a) a = 1¦ else a = 2;", "expected ';' after expression"],
  ["if ¦a > 1 { a = 2; } else { a = 3; }", "expected '(' after 'if'"],
  ["if (a > 1 ¦{ a = 2; } else a = 3;", "expected ')' before '{'"],
  ["while (a > 1)¦) a = 1;", "expected a statement before ')'"],
  ["putint(a ¦x);", "expected ',' or ')' before 'x'"],
  ["putint(a¦;\n  putint(¦,);", "expected ')' before ';'", "the comma operator is not supported"],
  ["putint(¦int a);", "expected an expression before 'int'; arguments have no types"],
  ["v[1 ¦= 2;", "expected ']' before '='"],
  ["int c[2] = {1, 2¦;", "expected '}' before ';'"],
  ["int c[2][2] = {{1, 2} ¦{3, 4}};", "expected ',' or '}' before '{'"],
  ["int ¦while = 3;", "'while' is a keyword and cannot be used as a name"],
  ["int ¦const c = 1;", "'const' goes before the type"],
  ["¦itn c = 1; c = 2;", "unknown type name 'itn'; did you mean 'int'?"],
  ["¦retrun 0;", "'retrun' is not a keyword; did you mean 'return'?"],
  ["¦whiel (a) { break; }", "'whiel' is not a keyword; did you mean 'while'?"],
  ["¦else a = 1;", "this 'else' has no matching 'if'"],
  ["if (a) ¦int c;", "a declaration cannot be the body of a branch or loop; put it in braces"],
  ["a = 1 + ¦* 2;", "expected an expression after '+'"],
  ["v = ¦{1};", "a list in braces can only initialize a variable where it is declared"],
  ["a = 1 ¦$ 2;", "stray '$'"],
  ["a = 3 ¦@;", "stray '@'; it is only the matrix product of two tensors"],
  ['putf(¦"hi);', "this string has no closing '\"' on its line"],
  ["a = 1 ¦/* no end", "this comment has no closing '*/'"],
  ["a¦++;", "'++' is not supported; write 'x = x + 1'"],
  ["a ¦+= 2;", "'+=' is not supported; write 'x = x + y'"],
  ["a = a ¦<< 1;", "the bitwise operator '<<' is not supported"],
  ["a = ¦'x';", "character literals are not supported; write the character's code, such as 10 for '\\n'"],
  ["¦double c = 1;", "'double' is not supported; the only types are 'int' and 'float'"],
  ["int ¦*p;", "pointers are not supported; pass an array as 'int a[]'"],
  ["a = (¦int) x;", "casts are not supported; assign the value to a variable of that type"],
  ["v[1¦, 2] = 2;", "the comma operator is not supported; write 'a[i][j]'"],
  ["¦switch (a) { case 1: break; }", "'switch' is not supported"],
  ["¦for (a = 0; a < 3; a = a + 1) {}", "'for' loops are not SysY; use --std c"],
  ["¦do { a = 1; } while (a);", "'do' loops are not SysY; use --std c"],
  ["a = a ¦? 1 : 2;", "the '?:' operator is not SysY; use --std c"],
  ["a = ¦~a;", "the '~' operator is not SysY; use --std c"],
  ["if (a ¦= 1) {}", "assignment inside an expression is not SysY; use --std c, or '==' to compare"],
  [
    "putint¦（a¦）;\n  ¦zz = 1¦；",
    "full-width '（' (U+FF08); use the ASCII '('",
    "full-width '）' (U+FF09); use the ASCII ')'",
    "'zz' is not declared",
    "full-width '；' (U+FF1B); use the ASCII ';'",
  ],
  ["a = 1;¦　a = 2;", "full-width space (U+3000); use an ordinary space"],
  ["putf(¦“hi”);", "full-width or curly quote “; use the ASCII '\"'"],
  ["int ¦变量 = 1; a = 变量;", "'变量' cannot be part of a name; use only ASCII letters, digits and '_'"],
  ["a =¦​ 1;", "stray invisible character U+200B"],
];

for (const [text, ...messages] of IN_FUNCTION) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, inMain(text), messages));
}

const AT_TOP_LEVEL = [
  ["int f¦ int a) { return a; }", "expected ';' after declaration"],
  ["void f() { }\n¦putint(1); putint(2); }", "a statement must be inside a function; is there a '}' too many above?"],
  ["int g¦", "expected ';' after declaration"],
  ["¦f() { return 1; }", "expected a type such as 'int' before 'f'"],
  ["int f(int a, ¦b) { return b; }", "expected a type such as 'int' before 'b'"],
  ["int f()¦; { return 1; }", "unexpected ';' before a function's body"],
  ["int f() { return 1; } ¦}", "this '}' has no matching '{'"],
  ["int g; ¦g = 1;", "a statement must be inside a function; is there a '}' too many above?"],
  ["int f(int a)¦;", "function prototypes are not SysY; use --std c"],
  ["int f(¦void) { return 1; }", "'(void)' is not SysY; use --std c, or write '()'"],
  ["¦#include <stdio.h>", "'#include' is not SysY; use --std c"],
  ["int g[2¦; int f() { return g[0] + zz; }", "expected ']' before ';'"],
  [
    "int f() { int c = ¦; return c; }\nint h() { return ¦zz; }",
    "expected an expression after '='",
    "'zz' is not declared",
  ],
];

for (const [text, ...messages] of AT_TOP_LEVEL) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, `${text}\nint main() { return 0; }\n`, messages));
}

const C_IN_FUNCTION = [
  ["for (int i = 0; i < 3¦) a = 1;", "expected ';' in the 'for' header before ')'"],
  ["for (int i = 0; i < 3; i¦++) { a = 1; }", "'++' is not supported; write 'x = x + 1'"],
  ["for (;; a = 1¦;) a = 1;", "expected ')' before ';'"],
  ["do a = 1; while (a)¦", "expected ';' after 'do' loop"],
  ["do {} ¦until (a);", "expected 'while' to end the 'do' loop before 'until'"],
  ["a = a ? 1¦;", "expected ':' before ';'"],
  ["int ¦for;", "'for' is a keyword and cannot be used as a name"],
  ["¦#define X 1", "'#define' is not supported inside a function; move it to the top level"],
];

for (const [text, ...messages] of C_IN_FUNCTION) {
  test(`C: ${JSON.stringify(text)}`, (t) => assertDiagnostics(t, inMain(text), messages, "c"));
}

const C_AT_TOP_LEVEL = [
  ["¦#pragma once", "the directive '#pragma' is not supported"],
  ["¦#define DEBUG", "only macros for constants are supported, such as '#define N 1024'"],
  ["int f(int a, ¦...);", "variadic functions ('...') are not supported"],
  ["¦struct point { int x; };", "'struct' is not supported"],
];

for (const [text, ...messages] of C_AT_TOP_LEVEL) {
  test(`C: ${JSON.stringify(text)}`, (t) => assertDiagnostics(t, `${text}\nint main() { return 0; }\n`, messages, "c"));
}

test("a missing '}' points back at the brace that is still open", (t) => {
  const [error, ...others] = check("int main() {\n  if (1) {\n  return 0;\n}\n").diagnostics;
  t.like(error, { message: "expected '}' at the end of the file", line: 4, notes: [{ line: 1, column: 12 }] });
  t.deepEqual(others, []);
  t.regex(check("int f() {\nint main() { return 0; }").diagnostics[0].message, /is a '}' missing above/);
});

test("syntax errors stop at twenty", (t) => {
  t.is(check(inMain("a = 1\n".repeat(50))).diagnostics.length, 20);
});
