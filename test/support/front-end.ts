/** What the front end's tests share. */

import { verifyModule } from "../../src/analysis/verifier";
import { checkProgram, lowerProgram, parseProgram } from "../../src/driver/front-end";

export function check(source, std = undefined) {
  return checkProgram(parseProgram(source, { std }));
}

/** The verified IR of a program that must be valid. */
export function lower(source, std = undefined, isPlain = true) {
  const checked = check(source, std);
  if (!checked.valid) throw new Error(checked.diagnostics[0].message);
  const module = lowerProgram(checked, isPlain);
  verifyModule(module);
  return module;
}

/** A program whose `main` runs `statements`, with an int `a`, a float `x` and an array `v` in scope. */
export function inMain(statements, above = "") {
  return `${above}\nint main() {\n  int a = getint(), v[3] = {};\n  float x = a;\n  ${statements}\n  return 0;\n}\n`;
}

/** Asserts that a program has one diagnostic for each `¦` in it, starting there, with the next of `messages`. */
export function assertDiagnostics(t, marked, messages, std = undefined) {
  const starts = [...marked.matchAll(/¦/g)].map((mark, earlier) => mark.index - earlier);
  const { diagnostics } = check(marked.replaceAll("¦", ""), std);
  t.deepEqual(
    diagnostics.map(({ start, message }) => ({ start, message })),
    messages.map((message, index) => ({ start: starts[index], message })),
  );
}
