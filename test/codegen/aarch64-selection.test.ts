/** What the AArch64 code looks like. Whether it is right is for the tests that run programs. */

import test from "ava";
import { selectedCode } from "./support";

const select = (signature: string, body: string) => selectedCode("aarch64", signature, body);
const mnemonics = (code: string[]) => code.map((line) => line.split(" ")[0]).join(" ");
const INTS = "(%x: i32, %y: i32, %z: i32) -> i32";

test("an index is extended and scaled by its access", (t) => {
  const body = "%a = index ptr %p, %i #4; %v = load i32 %a; return %v";
  t.deepEqual(select("(%p: ptr, %i: i32) -> i32", body), ["ldr w0, [x0, w1, sxtw 2]", "ret"]);
  t.deepEqual(select("(%p: ptr, %i: i64) -> i32", body), ["ldr w0, [x0, x1, lsl 2]", "ret"]);
});

test("an offset beside an index goes into a sum that is at hand, or into a global's address", (t) => {
  const store = (base: string, before: string, result: string) =>
    select("(%p: ptr, %i: i32) -> i32", `${before}; %a = index ptr ${base}, %i #4; store %a, 0 #4; return ${result}`);
  t.regex(store("%p", "%n = add i32 %i, 1", "%n").join("; "), /^add (w\d), w1, 1; str wzr, \[x0, \1, sxtw 2\]/);
  t.regex(store("%p", "%n = add i32 %i, 2", "%n").join("; "), /str wzr, \[x\d, 4\]/);
  t.regex(store("@table", "", "0").join("; "), /:lo12:sy\.table\+4; str wzr, \[x\d, w1, sxtw 2\]/);
});

test("products and shifts fold into sums", (t) => {
  t.is(select(INTS, "%p = mul i32 %x, %y; %r = add i32 %p, %z; return %r")[0], "madd w0, w0, w1, w2");
  t.is(select(INTS, "%p = mul i32 %x, %y; %r = sub i32 %z, %p; return %r")[0], "msub w0, w0, w1, w2");
  t.is(select(INTS, "%p = sar i32 %x, 3; %r = xor i32 %p, %y; return %r")[0], "eor w0, w1, w0, asr 3");
});

test("a product of extensions is one widening multiplication", (t) => {
  const product = (op: string) =>
    select("(%x: i32, %y: i32) -> i64", `%a = ${op} i64 %x; %b = ${op} i64 %y; %r = mul i64 %a, %b; return %r`);
  t.deepEqual([product("sext")[0], product("zext")[0]], ["smull x0, w0, w1", "umull x0, w0, w1"]);
});

test("tests for zero, for a sign and for a bit need no comparison", (t) => {
  const branchOn = (test: string) => select(INTS, `${test}; branch %c, b1, b2; b1:; return %y; b2:; return %z`)[0];
  t.regex(branchOn("%c = eq i1 %x, 0"), /^cbn?z w0,/);
  t.regex(branchOn("%c = lt i1 %x, 0"), /^tbn?z w0, 31,/);
  t.regex(branchOn("%m = and i32 %x, 8; %c = ne i1 %m, 0"), /^tbn?z w0, 3,/);
});

test("two choices share a comparison, and two comparisons a choice", (t) => {
  const choices = "%a = select i32 %c, %y, %z; %b = select i32 %c, %z, 0; %r = mul i32 %a, %b; return %r";
  t.is(mnemonics(select(INTS, `%c = lt i1 %x, 5; ${choices}`)), "cmp csel csel mul ret");
  const both = "%a = lt i1 %x, %y; %b = gt i1 %z, 3; %c = and i1 %a, %b; %r = select i32 %c, %y, %z; return %r";
  t.is(mnemonics(select(INTS, both)), "cmp ccmp csel ret");
});

test("neighbouring accesses pair up, unless a store comes between", (t) => {
  const sum = (between: string) =>
    select(
      "(%p: ptr, %q: ptr) -> i32",
      `%a = load i32 %p #8; ${between}; %b = load i32 %p #12; %r = add i32 %a, %b; return %r`,
    );
  t.is(mnemonics(sum("")), "ldp add ret");
  t.is(mnemonics(sum("store %q, 0")), "ldr str ldr add ret");
});

test("a loop's accesses step their pointers", (t) => {
  const body = `jump b1; b1:; %a = phi ptr [b0: %p], [b1: %c]; %b = phi ptr [b0: %q], [b1: %d]; %v = load i32 %a
    store %b, %v; %c = index ptr %a, 1 #4; %d = index ptr %b, -1 #4; %more = ne i1 %c, %end; branch %more, b1, b2
    b2:; return`;
  t.deepEqual(select("(%p: ptr, %q: ptr, %end: ptr) -> void", body).slice(0, 3).sort(), [
    "cmp x0, x2",
    "ldr w3, [x0], 4",
    "str w3, [x1], -4",
  ]);
});

test("a slot is reached from the stack pointer", (t) => {
  const body = "%s = slot ptr i32 x 4; store %s, %x #8; %r = load i32 %s #8; return %r";
  t.deepEqual(select(INTS, body), ["sub sp, sp, 16", "str w0, [sp, 8]", "ldr w0, [sp, 8]", "add sp, sp, 16", "ret"]);
});

test("an early exit skips the prologue, whose saves move the stack pointer", (t) => {
  const body = `%c = lt i1 %n, 2; branch %c, b2, b1; b1:; %m = sub i32 %n, 1; %r = call i32 @f, %m; %s = mul i32 %r, %n
    jump b2; b2:; %t = phi i32 [b0: 1], [b1: %s]; return %t`;
  const code = select("(%n: i32) -> i32", body).join("; ");
  t.regex(code, /^cmp w0, 2;.* stp x19, x30, \[sp, -16\]!;.* ldp x19, x30, \[sp\], 16; ret/);
  t.true(code.includes("mov w0, 1; ret"));
});
