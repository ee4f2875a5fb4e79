/** The shared back end's harder duties, run from IR text on every target. */

import { TARGET_NAMES } from "../../src/target/names";
import { testWithTools } from "../support/tools";
import { assemblyOf, numbersPrinted } from "./support";

const print = (value: string) => `callextern @putint, ${value}; callextern @putch, 32`;
const range = (count: number) => [...Array(count).keys()];

/** Three phis that rotate and one that reads one of them, for four trips. */
const PHI_CYCLE = `func @cycle() -> void {; b0:; jump b1; b1:
  %a = phi i32 [b0: 1], [b1: %b]; %b = phi i32 [b0: 2], [b1: %c]; %c = phi i32 [b0: 3], [b1: %a]
  %d = phi i32 [b0: 0], [b1: %a]; %i = phi i32 [b0: 0], [b1: %j]
  %j = add i32 %i, 1; %more = lt i1 %j, 5; branch %more, b1, b2
  b2:; ${["%a", "%b", "%c", "%d", "%i"].map(print).join("; ")}; return; }`;

const SWITCH = `func @pick(%x: i32) -> i32 {; b0:; switch %x, b4, b1, b3, b2, b1
  b1:; jump b3; b2:; jump b3; b3:; %r = phi i32 [b0: 20], [b1: 10], [b2: 30]; return %r; b4:; return -1; }`;
const PICKS = [-1, 0, 1, 2, 3, 4, -2147483648];

/** Ints and floats alternate, and outnumber every target's argument registers. */
const MANY_ARGUMENTS = `func @many(${range(12).map((at) => `%i${at}: i32, %f${at}: f32`)}) -> void {; b0:
  ${range(12)
    .map((at) => `${print(`%i${at}`)}; %t${at} = ftoi i32 %f${at}; ${print(`%t${at}`)}`)
    .join("; ")}; return; }`;

/** Both ends of 1.9 GB of frame, and an argument above it. */
const LARGE_FRAME = `func @large(${range(10).map((at) => `%p${at}: i32`)}) -> i32 {; b0:
  %s = slot ptr i32 x 475000000; store %s, %p0; store %s, %p9 #1899999996; ${print("0")}
  %a = load i32 %s; %b = load i32 %s #1899999996; %r = sub i32 %b, %a; return %r; }`;

function program(functions: string[], main: string) {
  return `${functions.join("; ")}; func @main() -> i32 {; b0:; ${main}; return 0; }`.replaceAll(";", "\n");
}

for (const target of TARGET_NAMES) {
  const run = (t, toolchain, functions, main) =>
    numbersPrinted(t, toolchain, assemblyOf(program(functions, main), target));

  testWithTools(`${target}: phi cycles, jump tables and stack arguments`, target, async (t, toolchain) => {
    const main = [
      "call @cycle",
      ...PICKS.map((value, at) => `%v${at} = call i32 @pick, ${value}; ${print(`%v${at}`)}`),
      `call @many, ${range(12).map((at) => `${2 * at}, ${2 * at + 1}.0f`)}`,
    ];
    t.deepEqual(await run(t, toolchain, [PHI_CYCLE, SWITCH, MANY_ARGUMENTS], main.join("; ")), [
      ...[2, 3, 1, 1, 4],
      ...[-1, 10, 20, 30, 10, -1, -1],
      ...range(24),
    ]);
  });

  if (!target.includes("64")) continue;
  testWithTools(`${target}: a frame of almost 2 GB`, target, async (t, toolchain) => {
    const main = `%r = call i32 @large, ${range(10).map((at) => at * at + 1)}; ${print("%r")}`;
    t.deepEqual(await run(t, toolchain, [LARGE_FRAME], main), [0, 81]);
  });
}
