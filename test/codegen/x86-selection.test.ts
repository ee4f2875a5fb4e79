/** What the x86-64 code looks like. Whether it is right is for the tests that run programs. */

import test from "ava";
import { assemblyOf, selectedCode } from "./support";

const select = (signature: string, body: string, before = "") => selectedCode("x86_64", signature, body, before);

const loopOf = (code: string[]) =>
  code.slice(
    code.findIndex((line) => line.startsWith("addl (")),
    -1,
  );

test("an address and a load fold into their user", (t) => {
  const body = "%a = index ptr %p, %i #4; %v = load i32 %a #8; %s = mul i32 %v, 7; return %s";
  t.deepEqual(select("(%p: ptr, %i: i64) -> i32", body), ["imull $7, 8(%rdi,%rsi,4), %eax", "ret"]);
});

test("a load does not fold past a store", (t) => {
  const body = "%v = load i32 %p; store %q, 1; %s = mul i32 %v, 7; return %s";
  t.deepEqual(select("(%p: ptr, %q: ptr) -> i32", body).slice(0, 2), ["movl (%rdi), %eax", "movl $1, (%rsi)"]);
});

test("an update of memory is one instruction", (t) => {
  const body = "%v = load i32 @table #4; %s = add i32 %x, %v; store @table, %s #4; return";
  t.deepEqual(select("(%x: i32) -> void", body), ["addl %edi, sy.table+4(%rip)", "ret"]);
});

test("an index is sign-extended unless it starts at its array", (t) => {
  const extends_ = (base: string, offset: number) =>
    select("(%p: ptr, %i: i32) -> i32", `%a = index ptr ${base}, %i #4; %v = load i32 %a #${offset}; return %v`).some(
      (line) => line.startsWith("movslq"),
    );
  t.deepEqual([extends_("@table", 0), extends_("@table", 4), extends_("%p", 0)], [false, true, true]);
});

test("neighbouring accesses share one sign extension", (t) => {
  const body = "%a = index ptr %p, %i #4; %b = index ptr %q, %i #4; %v = load i32 %a; store %b, %v; return";
  t.is(select("(%p: ptr, %q: ptr, %i: i32) -> void", body).filter((line) => line.startsWith("movslq")).length, 1);
});

test("a scaled sum is a lea, and a choice a cmov", (t) => {
  const body = "%t = shl i32 %y, 2; %s = add i32 %x, %t; %c = lt i1 %x, 5; %r = select i32 %c, %y, %s; return %r";
  t.deepEqual(select("(%x: i32, %y: i32) -> i32", body), [
    "leal (%rdi,%rsi,4), %eax",
    "cmpl $5, %edi",
    "cmovl %esi, %eax",
    "ret",
  ]);
});

test("a loop has no copies, no constants and no test that its step makes needless", (t) => {
  const body = `jump b1; b1:; %i = phi i64 [b0: %n], [b1: %j]; %s = phi i32 [b0: 0], [b1: %t]; %j = add i64 %i, -1L;
    %a = index ptr @table, %i #4; %v = load i32 %a; %t = add i32 %s, %v; %c = ne i1 %j, 0L; branch %c, b1, b2;
    b2:; return %t`;
  const loop = loopOf(select("(%n: i64) -> i32", body));
  t.deepEqual(
    loop.map((line) => line.split(" ")[0]),
    ["addl", "addq", "jne"],
  );
});

test("an early exit skips the prologue", (t) => {
  const body = `%c = lt i1 %n, 2; branch %c, b2, b1; b1:; %m = sub i32 %n, 1; %r = call i32 @f, %m; %s = mul i32 %r, %n;
    jump b2; b2:; %t = phi i32 [b0: 1], [b1: %s]; return %t`;
  const code = select("(%n: i32) -> i32", body);
  t.is(code[0], "cmpl $2, %edi");
  t.true(code.join("; ").includes("movl $1, %eax; ret"));
});

test("a value stays in a register that the callee leaves alone", (t) => {
  const callee = "func @g() -> void {; b0:; store @table, 1; return; }";
  t.false(select("(%x: i32) -> i32", "call @g; return %x", callee).some((line) => /push|\(%rsp\)/.test(line)));
});

test("an unlikely block is moved to the end", (t) => {
  const body = `%c = eq i1 %x, 0; branch %c, b1, b2 #2; b1:; store @table, 7; jump b2; b2:; store @table, %x #4; return`;
  const code = select("(%x: i32) -> void", body);
  t.true(code.indexOf("movl $7, sy.table(%rip)") > code.indexOf("ret"));
});

test("an allocation report counts values, edges and registers", (t) => {
  const reports = [];
  const text = "func @f(%x: i32, %y: i32) -> i32 {\nb0:\n%s = mul i32 %x, %y\nreturn %s\n}";
  assemblyOf(text, "x86_64", { onAllocation: (report) => reports.push(report) });
  t.like(reports, [{ func: "f", values: 3, interferenceEdges: 1, copies: 3, coalesced: 3, spilled: 0, frameBytes: 0 }]);
  t.is(
    reports[0].registers.reduce((total, { values }) => total + values, 0),
    3,
  );
});
