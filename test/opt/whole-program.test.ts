/** Runs programs that reach the corners of the whole-program passes, with and without optimization. */

import { compile } from "../../src";
import { numbersPrinted } from "../codegen/support";
import { testWithTools } from "../support/tools";

function prints(title, source, expected, levels = [true, false]) {
  testWithTools(title, "x86_64", async (t, toolchain) => {
    for (const optimize of levels) {
      const show = "void show(int x) { putint(x); putch(32); }";
      const { output } = compile(show + source, { target: "x86_64", optimize });
      t.deepEqual(await numbersPrinted(t, toolchain, output), expected);
    }
  });
}

prints(
  "globals beyond 2 GiB keep their initializers, even if main calls itself",
  `int a[400000000] = {1, 2}, b[300000000] = {3}, depth;
   int last() { return a[399999999] + b[299999999]; }
   int main() {
     show(a[depth] + b[0] + last());
     a[399999999] = 10; b[299999999] = 20; b[0] = 100; depth = depth + 1;
     if (depth < 2) main();
     return 0;
   }`,
  [4, 132],
);

prints(
  "a frame of gigabytes works in recursion",
  `int f(int n) { int a[400000000]; a[n * 100000000] = n; if (n > 0) show(f(n - 1)); return a[n * 100000000]; }
   int main() { show(f(2)); return 0; }`,
  [0, 1, 2],
);

prints(
  "a sparse initializer with long runs is stored at start-up",
  `const int a[100][10000] = {{5}, {${Array.from({ length: 40 }, (_, index) => index + 1)}}};
   int main() { int i = 0, sum = 0; while (i < 20000) { sum = sum + a[i / 10000][i % 10000]; i = i + 1; } show(sum); return 0; }`,
  [825],
);

// Without a table, these calls would take years.
prints(
  "a memoized function sees changes to the globals and arrays that it reads",
  `int unit;
   int f(int n, int a[]) { if (n < 1) return unit + a[0]; return f(n - 1, a) * 2 - f(n - 1 - n % 2, a); }
   int main() {
     int a[1] = {10}, b[1] = {20};
     show(f(200, a)); unit = 1; show(f(200, a)); a[0] = 30; show(f(200, a)); show(f(200, b));
     return 0;
   }`,
  [10, 11, 31, 21],
  [true],
);

prints(
  "a memoized function tells 0.0 from -0.0",
  `float f(float x, int n) { if (n < 1) return 1 / x; f(x, n - 1); return f(x, n - 1) + f(x, n - 1); }
   int main() { float zero = 0; show(f(zero, 8) > 0); show(f(-zero, 8) > 0); return 0; }`,
  [1, 0],
);

prints(
  "a memoized function stays right when it gives its table up",
  `int count(int low, int high) { if (low == high) return 1; int m = (low + high) / 2; return count(low, m) + count(m + 1, high); }
   int main() { show(count(1, 1000000)); show(count(5, 500000)); return 0; }`,
  [1000000, 499996],
);

const SHIFTED = [-0x80000000, -17, -1, 0, 17, 0x7fffffff];
const TRIPS = [-1, 0, 1, 15, 16, 30, 31, 32, 33, 1000];

prints(
  "repeated doubling and halving is exact at the edges",
  `int xs[6] = {${SHIFTED}}, ns[10] = {${TRIPS}};
   int main() {
     int at = 0;
     while (at < 60) {
       int x = xs[at / 10], half = x, quarter = x, twice = x, i = 0;
       while (i < ns[at % 10]) { half = half / 2; quarter = quarter / 4; twice = twice * 2; i = i + 1; }
       show(half); show(quarter); show(twice);
       at = at + 1;
     }
     return 0;
   }`,
  SHIFTED.flatMap((x) =>
    TRIPS.map((trips) => Math.max(trips, 0)).flatMap((n) => [(x / 2 ** n) | 0, (x / 4 ** n) | 0, n < 32 ? x << n : 0]),
  ),
);

const KEYS = [-3, -2, 0, 1, 2, 4, 5, 6, 9, 10, 11, 12];
const PROBES = [-0x80000000, ...Array.from({ length: 20 }, (_, index) => index - 5), 0x7fffffff];

prints(
  "lookup tables and switches take the default in gaps and out of range",
  `int probes[${PROBES.length}] = {${PROBES}};
   int look(int x) { ${KEYS.map((key) => `if (x == ${key}) return ${key * 7};`).join("")} return 99; }
   void jump(int x) { ${KEYS.map((key) => `if (x == ${key}) show(x * ${key}); else`).join(" ")} show(98); }
   int main() { int i = 0; while (i < ${PROBES.length}) { show(look(probes[i])); jump(probes[i]); i = i + 1; } return 0; }`,
  PROBES.flatMap((x) => (KEYS.includes(x) ? [x * 7, x * x] : [99, 98])),
);
