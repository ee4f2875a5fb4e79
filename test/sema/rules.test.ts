/** The language's rules. A row without a message is valid. In each row, `¦` marks where a diagnostic starts. */

import test from "ava";
import { assertDiagnostics, inMain } from "../support/front-end";

const ABOVE = "const int N = 2, T[2] = {4, 5}; int totals; void rest() {} int first(int m[][3]) { return m[0][0]; }";

const IN_FUNCTION = [
  ["a = ¦total + total;", "'total' is not declared; did you mean 'totals'?"],
  ["{ int c; } ¦c = 1;", "'c' is not declared"],
  ["¦getnit();", "function 'getnit' is not declared; did you mean 'getint'?"],
  ["a = ¦rest;", "'rest' is a function; to call it, add '(...)'"],
  ["¦a(1);", "'a' is not a function"],
  ["int rest = 1; rest();"],
  ["int ¦a;", "'a' is already defined"],
  ["{ int a[¦a]; }", "an array's length must be constant, but 'a' is a variable"],
  ["{ int N[N] = {N[0]}; }"],
  ["¦N = 1;", "cannot assign to 'N', which is const"],
  ["¦T[0] = 1;", "cannot assign to 'T', which is const"],
  ["¦v = 1;", "cannot assign to 'v', which is an array (int[3]); assign to its elements"],
  ["¦a + 1 = 2;", "cannot assign to 'a + 1'; it is not a variable"],
  ["a = ¦v;", "'v' is an array (int[3]), but a single number is needed here"],
  ["a = ¦a[0];", "'a' is not an array"],
  ["a = v[¦x];", "a subscript must be an int, not a float"],
  ["a = ¦rest() + 1;", "'rest' returns void, so it has no value to use"],
  ["rest(); v;"],
  ["a = x ¦% 2;", "'%' needs int operands, not float"],
  ['a = ¦"text";', "a string can only be the format of 'putf'"],
  ["¦putint(1, 2);", "'putint' takes 1 argument, but 2 are given"],
  ["putint(¦v);", "argument 1 of 'putint' must be 'int', but 'v' is 'int[3]'"],
  ["int m[2][4]; first(¦m);", "argument 1 of 'first' must be 'int[][3]', but 'm' is 'int[2][4]'"],
  ["int m[2][2][3]; first(m[1]); putarray(1, m);"],
  ["putfarray(1, ¦v);", "argument 2 of 'putfarray' must be 'float[]', but 'v' is 'int[3]'"],
  ["getarray(¦T);", "'T' is const, but 'getarray' can write to this argument"],
  ["putarray(2, T);"],
  ["¦break;", "'break' is not inside a loop"],
  ["¦return;", "'main' must return a value"],
  ["void ¦c;", "a variable cannot be void"],
  ["const int ¦c;", "the constant 'c' needs a value"],
  ["const int c = ¦a; int d[c];", "the initializer of a const must be constant, but 'a' is a variable"],
  ["const int c = ¦c;", "the initializer of a const must be constant, but the value of 'c' is not known here"],
  ["int c[¦1.5];", "an array's length must be an int, not a float"],
  ["int c[¦-1];", "an array's length cannot be negative (-1)"],
  ["int c¦[];", "this dimension needs a length; only a parameter's first may be empty"],
  ["int c[0] = {};"],
  ["int c[¦T[2]];", "an array's length must be constant, but 'T[2]' is outside the array"],
  ["int c[4 ¦/ (N - 2)];", "division by zero in a constant expression"],
  ["a = a ¦/ 0;", "division by zero"],
  ["int c[0 && 1 ¦/ 0];", "division by zero"],
  ["int c[2] = ¦1;", "'c' is an array, so its initializer must be a list in braces"],
  ["int c = ¦{1};", "'c' is not an array, so its initializer takes no braces"],
  ["int c[2] = {1, 2, ¦3};", "too many initializers; 'c' holds 2"],
  ["int c[2][2] = {1, {2, ¦3}};", "too many initializers; this element of 'c' holds 1"],
  ["int c[2] = {¦0.5, 1.5};", "a float in the initializer of the int array 'c' loses its fraction"],
  ["a = ¦08;", "'08' is not a valid number: it starts with 0, so it is octal and cannot hold the digit 8"],
  ["a = ¦1.5f;", "'1.5f' is not a valid number: suffixes such as 'f' are not supported"],
  ["a = ¦0x1.8;", "'0x1.8' is not a valid number: a hexadecimal float needs an exponent, such as 'p0'"],
  ["a = 4294967295 + -2147483648;"],
  ["a = ¦4294967296;", "'4294967296' is too large for an int"],
  ["x = ¦1e39;", "'1e39' is too large for a float and becomes infinity"],
  ["¦++a;", "this statement does nothing: '++' is not supported; write 'x = x + 1'"],
  ["a = --a;"],
  ["¦static int c;", "'static' is not supported"],
  ["putf(¦a);", "the first argument of 'putf' must be a string literal"],
  ['putf(¦"%d %f", ¦x);', "'%f' has no argument", "'%d' needs 'int', but this is 'float'"],
  ['putf("¦\\q");', "invalid escape sequence '\\q'"],
  ['putf("%5.1f%%%c\\n", x, a);'],
  ["int __proto__, constructor, delete, tensor; tensor = delete;"],
];

for (const [text, ...messages] of IN_FUNCTION) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, inMain(text, ABOVE), messages));
}

const AT_TOP_LEVEL = [
  ["int g = ¦getint();", "the initializer of a global must be constant, but it calls 'getint'"],
  ["int f; int ¦f() { return 0; }", "'f' is already defined"],
  ["int f(int n) { int ¦n; return n; }", "'n' is already defined as a parameter"],
  ["void f() { return ¦1; }", "'f' is void and cannot return a value"],
  [
    "int f() { return ¦h(); } int h() { return 0; }",
    "'h' is defined further down; move its definition above this call",
  ],
  ["int f(int n) { if (n) return 1; ¦}", "'f' can reach its end without a 'return', and then gives 0"],
  ["int f(int n) { while (1) { if (n) return 1; } }"],
  ["int f(int n) { if (n) return 1; else if (!n) return 2; else return 3; }"],
  [
    "int f(int m¦[3]) { return 0; }",
    "a length in a parameter's first dimension is not SysY; use --std c, or write '[]'",
  ],
  ["int putint(float x, float y) { return x; } int f() { return putint(1, 2); }"],
  [
    "const int T[1] = {1}; void w(int m[]) { m[0] = 1; } void p(int m[]) { w(m); } void f() { p(¦T); }",
    "'T' is const, but 'p' can write to this argument",
  ],
  ["const int T[1] = {1}; int r(int m[], int o[]) { o[0] = m[0]; return r(m, o); } void f(int o[]) { r(T, o); }"],
  [
    "const int T[1] = {1}; void s(int m[], int o[]) { o[0] = 1; s(o, m); } void f(int o[]) { s(¦T, o); }",
    "'T' is const, but 's' can write to this argument",
  ],
];

for (const [text, ...messages] of AT_TOP_LEVEL) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, `${text}\nint main() { return 0; }\n`, messages));
}

test("main is required, as 'int main()'", (t) => {
  assertDiagnostics(t, "int mian() { return 0; }¦", ["the program has no 'int main()'; is 'mian' meant to be it?"]);
  assertDiagnostics(t, "void ¦main() {}", ["'main' must be declared as 'int main()'"]);
  assertDiagnostics(t, "¦", ["the program has no 'int main()'"]);
});
