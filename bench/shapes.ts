/** Programs that are large in one way each, at any size. Their values come from input, so that little folds away. */

export interface Shape {
  /** The smaller of the two sizes that are compared. */
  readonly size: number;
  readonly program: (count: number) => string;
}

function repeat(count: number, item: (index: number) => string, separator = "\n"): string {
  return Array.from({ length: count }, (_, index) => item(index)).join(separator);
}

function main(body: string, before = ""): string {
  return `int a[1000];\n${before}\nint main() {\nint n = getarray(a), s = getint();\n${body}\nputint(s);\nreturn 0;\n}\n`;
}

export const SHAPES: Record<string, Shape> = {
  "many-functions": {
    size: 500,
    program: (count) =>
      main(
        repeat(count, (k) => `s = f${k}(s, n);`),
        repeat(
          count,
          (k) =>
            `int f${k}(int x, int n) {\n  while (n > ${k % 7}) {\n    x = x * 3 + a[n] / ${k + 2};\n    n = n - 1;\n  }\n  return x;\n}`,
        ),
      ),
  },
  "call-chain": {
    size: 1000,
    program: (count) =>
      main(
        `s = f${count}(s);`,
        `int f0(int x) { return x; }\n${repeat(count, (k) => `int f${k + 1}(int x) { return f${k}(x + a[${k % 1000}]) * 3 + 1; }`)}`,
      ),
  },
  "one-block": {
    size: 2000,
    program: (count) => main(repeat(count, (k) => `s = s * 3 + a[${(k * 7) % 1000}]; a[${(k * 13) % 1000}] = s - n;`)),
  },
  "live-locals": {
    size: 2000,
    program: (count) =>
      main(
        `${repeat(count, (k) => `int v${k} = getch();`)}\n${repeat(count, (k) => `s = s * 3 + v${count - 1 - k};`)}`,
      ),
  },
  branches: {
    size: 1000,
    program: (count) =>
      main(repeat(count, (k) => `if (s % 5 < a[${k % 1000}]) s = s + ${k}; else a[${(k * 7) % 1000}] = s;`)),
  },
  "else-if-chain": {
    size: 1000,
    program: (count) =>
      main(repeat(count, (k) => `if (s ${k % 50 === 49 ? "<" : "=="} ${3 * k}) s = a[${k % 1000}] + ${k};`, "\nelse ")),
  },
  loops: {
    size: 200,
    program: (count) =>
      main(
        `int i;\n${repeat(count, (k) => `i = ${k % 3};\nwhile (i < n) { s = s + a[i]; a[i] = a[i] * ${k + 2} + 1; i = i + 1; }`)}`,
      ),
  },
  nesting: {
    size: 100,
    program: (count) => {
      const open = (k: number): string =>
        k % 2 ? `if (s > ${k}) {` : `int i${k} = 0; while (i${k} < n) { i${k} = i${k} + 1;`;
      return main(`${repeat(count, (k) => `${open(k)} s = s - a[${k}];`)}\n${"}".repeat(count)}`);
    },
  },
  sum: { size: 5000, program: (count) => main(`s = ${repeat(count, (k) => `a[${k % 1000}] * (n + ${k})`, "\n+ ")};`) },
  "and-chain": {
    size: 2000,
    program: (count) => main(`if (${repeat(count, (k) => `a[${k % 1000}] != s + ${k}`, "\n&& ")}) s = 0;`),
  },
  initializer: {
    size: 10000,
    program: (count) => {
      const values = repeat(count, (k) => `${(k * 7919) % 10007}`, ", ");
      return main(
        `int local[${count}] = {${values}};\nlocal[n] = s;\ns = table[n] + local[s];`,
        `int table[${count}] = {${values}};`,
      );
    },
  },
  globals: {
    size: 1000,
    program: (count) =>
      main(
        `while (n > 0) { n = n - 1; step(); }\n${repeat(count, (k) => `s = s * 3 + g${k};`)}`,
        `${repeat(count, (k) => `int g${k} = ${k};`)}\nvoid step() {\n${repeat(count, (k) => `g${k} = g${k} + g${(k + 1) % count};`)}\n}`,
      ),
  },
  arguments: {
    size: 1000,
    program: (count) =>
      main(
        repeat(2, (call) => `s = f(${repeat(count, (k) => `s + a[${(k + call) % 1000}]`, ", ")});`),
        `int f(${repeat(count, (k) => `int p${k}`, ", ")}) {\nint s = 0;\n${repeat(count, (k) => `s = s * 3 + p${k};`)}\nreturn s;\n}`,
      ),
  },
};
