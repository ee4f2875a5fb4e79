/** The list scheduler, seen through the AArch64 code that it orders. */

import test from "ava";
import { selectedCode } from "./support";

const range = (count: number) => [...Array(count).keys()];

/** The mnemonics of a loop with this body. %p and %q may point anywhere, and %s is a slot. */
function loopOf(body: string) {
  const text = `%s = slot ptr i32 x 100; jump b1; b1:; %i = phi i32 [b0: %n], [b1: %j]; ${body}
    %j = add i32 %i, -1; %more = ne i1 %j, 0; branch %more, b1, b2; b2:; return`;
  return selectedCode("aarch64", "(%p: ptr, %q: ptr, %n: i32) -> void", text);
}

/** Squares a word at each of the offsets, from one array into another. */
const squares = (from: string, to: string, offsets: number[]) =>
  offsets
    .map((at) => `%v${at} = load i32 ${from} #${at}; %w${at} = mul i32 %v${at}, %v${at}; store ${to}, %w${at} #${at}`)
    .join("; ");
const accessesOf = (code: string[]) => code.flatMap((line) => line.match(/^(ldr|str)/g) ?? []).join(" ");

test("a load rises above a store to another object or another offset", (t) => {
  t.is(accessesOf(loopOf(squares("%p", "%s", [0, 16]))), "ldr ldr str str");
  t.is(accessesOf(loopOf(squares("%p", "%p", [0, 16]))), "ldr ldr str str");
});

test("a load stays below a store that may overlap it", (t) => {
  t.is(accessesOf(loopOf(squares("%p", "%q", [0, 16]))), "ldr str ldr str");
});

test("nothing crosses an atomic access", (t) => {
  const code = loopOf(`${squares("%p", "%s", [0])}; atomicstore %q, 1; ${squares("%p", "%s", [16])}`);
  t.is(accessesOf(code), "ldr str ldr str");
});

test("a counter's step waits for the readers of its old value, so that the loop needs no copy", (t) => {
  const code = loopOf("%v = load i32 %p; %w = mul i32 %v, %v; %u = xor i32 %w, %i; store %q, %u");
  t.false(code.some((line) => line.startsWith("mov")));
});

test("loads are not hoisted until they spill", (t) => {
  const terms = range(200).map(
    (at) => `%v${at} = load i32 %p #${16 * at}; %t${at + 1} = div i32 ${at === 0 ? "%i" : `%t${at}`}, %v${at}`,
  );
  const code = loopOf(`${terms.join("; ")}; store %q, %t200`);
  t.false(code.some((line) => /\bsp\b|w(19|2\d)/.test(line)));
});
