/**
 * Five small kernels, and the finding of their hot loop in AArch64 or RISC-V assembly. Each source iteration stores
 * one element, so the bytes that a compiled loop stores tell how far it was unrolled or vectorized.
 */

export const KERNELS: Record<string, string> = {
  "scaled sum": "y[i] = scale * x[i] + y[i];",
  "three-point stencil": "y[i] = 0.25 * (x[i] + x[i + 2]) + 0.5 * x[i + 1];",
  "prefix sums": "state = state + a[i]; b[i] = state;",
  "modular hash": "state = (state * 31 + a[i]) % 1000003; b[i] = state;",
  "table look-up": "b[i] = a[b[i]] * 3 + i;",
};

export function kernelProgram(name: string): string {
  return `
    int a[4096], b[4096];
    float x[4096], y[4096];
    int main() {
      int n = getarray(a), state = getarray(b), i = 0;
      float scale = getfloat();
      getfarray(x);
      getfarray(y);
      while (i < n) { ${KERNELS[name]} i = i + 1; }
      putarray(n, b);
      putfarray(n, y);
      return 0;
    }`;
}

export interface HotLoop {
  readonly text: string;
  readonly elements: number;
}

/** By the letter of an AArch64 register. */
const ELEMENTS_IN: Record<string, number> = { w: 1, s: 1, x: 2, d: 2, q: 4 };

function elementsStored(instruction: string): number {
  if (/\bsp\b/.test(instruction)) return 0;
  if (/^f?sw\s/.test(instruction)) return 1;
  const [, mnemonic, letter] = instruction.match(/^(str|stur|stp)\s+([wsxdq])/) ?? [];
  return mnemonic === undefined ? 0 : ELEMENTS_IN[letter] * (mnemonic === "stp" ? 2 : 1);
}

/** Of the loops that are one basic block, the one that stores most. */
export function hotLoop(assembly: string): HotLoop | undefined {
  let best: HotLoop | undefined;
  let labels: string[] = [];
  let body: string[] = [];
  for (const line of assembly.split("\n").map((each) => each.trim())) {
    if (line.endsWith(":")) {
      labels = [...(body.length === 0 ? labels : []), line.slice(0, -1)];
      body = [];
    } else if (/^[a-z]/.test(line)) {
      body.push(line);
      const head = labels.find((label) => line.split(/[\s,]+/).at(-1) === label);
      const elements = body.reduce((sum, instruction) => sum + elementsStored(instruction), 0);
      if (head && elements > (best?.elements ?? 0)) best = { text: `${head}:\n${body.join("\n")}\n`, elements };
    }
  }
  return best;
}
