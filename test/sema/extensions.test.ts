/** The rules for tensors and the C dialect. A row without a message is valid. In each row, `¦` marks where a diagnostic starts. */

import test from "ava";
import { assertDiagnostics, inMain } from "../support/front-end";

const ABOVE = "tensor int p[2][3], q[3][2], r[2]; tensor float w[2][3]; void takes(tensor int m[2][3]) {}";

const TENSOR_STATEMENTS = [
  ["p = -p * 2 + w / x; w = p @ q @ p; r = 0; takes(p % 2);"],
  ["p = p ¦+ q;", "'+' needs tensors of the same shape, not 'tensor int[2][3]' and 'tensor int[3][2]'"],
  ["p = ¦q;", "cannot assign 'tensor int[3][2]' to 'tensor int[2][3]'; the shapes differ"],
  [
    "p = p ¦@ p;",
    "'@' needs as many columns on the left as rows on the right, not 'tensor int[2][3]' and 'tensor int[2][3]'",
  ],
  ["a = a ¦@ a;", "'@' needs two tensors of two dimensions, not 'int' and 'int'"],
  ["w = w ¦% 2;", "'%' needs int operands, not float"],
  ["a = p ¦< p;", "'<' does not apply to tensors"],
  ["a = ¦r;", "'r' is a tensor (tensor int[2]), but a single number is needed here"],
  ["p[0] = ¦v;", "'v' is a plain array; declare it with 'tensor' to use it whole"],
  ["takes(¦q);", "argument 1 of 'takes' must be 'tensor int[2][3]', but 'q' is 'tensor int[3][2]'"],
  ["takes(¦w);", "argument 1 of 'takes' must be 'tensor int[2][3]', but 'w' is 'tensor float[2][3]'"],
  ["tensor int ¦s;", "a tensor needs at least one dimension"],
  ["const tensor int c[2] = ¦r;", "'c' is a const tensor, so its initializer must be a list in braces"],
];

for (const [text, ...messages] of TENSOR_STATEMENTS) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, inMain(text, ABOVE), messages));
}

const TENSOR_FUNCTIONS = [
  ["void f(tensor int t[][2]) { t[0] = t[1] + 1; }"],
  [
    "void f(tensor int t[]) { ¦t = 1; }",
    "'t' is a '[]' parameter, so it can be indexed but not used whole; give it a length",
  ],
  [
    "tensor int f(int n) { tensor int s[1], t[2]; if (n) return s; return ¦t; }",
    "this returns 'tensor int[2]', but an earlier 'return' gave 'tensor int[1]'",
  ],
  ["tensor int f() { return ¦1; }", "'f' returns a tensor, not a single number"],
  ["tensor int ¦f() {}", "'f' needs a 'return' to give the shape of its result"],
  [
    "tensor int f() { return ¦f(); }",
    "the shape that 'f' returns is not known here; it needs a 'return' above this call",
  ],
];

for (const [text, ...messages] of TENSOR_FUNCTIONS) {
  test(JSON.stringify(text), (t) => assertDiagnostics(t, `${text}\nint main() { return 0; }\n`, messages));
}

const C_STATEMENTS = [
  ["int getint = 1; ¦getint();", "'getint' is not a function"],
  ["a = ¦2147483648;", "'2147483648' is too large for an int"],
  ["a = -2147483648 + 0x80000000;"],
  ["int c[¦0];", "an array's length cannot be 0 in C"],
  ["+¦+a;", "'++' is not supported; write 'x = x + 1'"],
  ["a = - -a;"],
  ["a = ¦~x;", "'~' needs an int, not a float"],
  ["(¦a = 1) = 2;", "cannot assign to 'a = 1'; it is not a variable"],
  ["a = a ? ¦v : v;", "'v' is an array (int[3]), but a single number is needed here"],
  ["const int c = a; ¦c = 1;", "cannot assign to 'c', which is const"],
  ["for (int i = 0;;) { int i; break; } ¦i = 1;", "'i' is not declared"],
  ["_sysy_starttime(1);"],
];

for (const [text, ...messages] of C_STATEMENTS) {
  test(`C: ${JSON.stringify(text)}`, (t) => assertDiagnostics(t, inMain(text), messages, "c"));
}

const C_ITEMS = [
  ["int getint(void); void putarray(int, int[]); int unused(int);"],
  ["int ¦putint(int);", "'putint' is declared as 'int(int)' here, but as 'void(int)' in the runtime"],
  ["int f(int); int ¦f(float x) { return 0; }", "'f' is declared as 'int(float)' here, but as 'int(int)' before"],
  ["int f(int); int g() { return ¦f(1); }", "'f' is declared but never defined"],
  ["int f(¦int) { return 0; }", "a parameter needs a name where the function is defined"],
  ['#include "sylib.h"'],
  ["#include ¦<stdio.h>", "only the runtime's header 'sylib.h' can be included, not '<stdio.h>'"],
  ["#define A (B + 1)\n#define B 2\nint g[A * A];"],
  ["#define N 1 + 2\nint g[N + 1][1 + N][(N) * 2];"],
  [
    "#define N 1 + 2\n#define M N\nint g[¦M * 2][9 - ¦N];",
    "the operator next to 'M' would split its value; put the macro's value in parentheses",
    "the operator next to 'N' would split its value; put the macro's value in parentheses",
  ],
  ["#define A B\n#define B ¦A", "'A' is defined in terms of itself"],
  ["#define N 1\nint ¦N;", "'N' is a macro and cannot be declared"],
  ["¦#define F(x) x", "macros with parameters are not supported"],
  ["¦#define N 1;", "a directive does not end with ';'"],
  ["int n;\n#define N ¦n", "a macro can only be made of numbers and other macros, and 'n' is neither"],
];

for (const [text, ...messages] of C_ITEMS) {
  test(`C: ${JSON.stringify(text)}`, (t) => assertDiagnostics(t, `${text}\nint main() { return 0; }\n`, messages, "c"));
}
