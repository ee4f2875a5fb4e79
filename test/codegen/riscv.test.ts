/** What the RISC-V code looks like, and whether it keeps the C calling conventions. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { compile } from "../../src/driver/compile";
import { folderWith, testWithTools } from "../support/tools";
import { assemblyOf, numbersPrinted, selectedCode } from "./support";

const select = (signature: string, body: string) => selectedCode("riscv64", signature, body);
const mnemonics = (code: string[]) => code.map((line) => line.split(" ")[0]).join(" ");
const range = (count: number) => [...Array(count).keys()];
const INTS = "(%x: i32, %y: i32, %z: i32) -> i32";

test("sign extension is free, and truncation is unless the upper half is read", (t) => {
  const product = "%a = sext i64 %x; %b = sext i64 %y; %p = mul i64 %a, %b; %t = trunc i32 %p";
  t.is(mnemonics(select(INTS, `${product}; %r = add i32 %t, %z; return %r`)), "mul addw ret");
  t.is(mnemonics(select(INTS, `${product}; %r = xor i32 %t, %z; return %r`)), "mul sext.w xor ret");
});

test("RV32 has no W-forms, and calls libgcc for floats", (t) => {
  t.deepEqual(selectedCode("riscv32", INTS, "%r = mulhigh i32 %x, %y; return %r"), ["mulh a0, a0, a1", "ret"]);
  const sum = selectedCode("riscv32", "(%x: f32, %y: f32) -> f32", "%r = fadd f32 %x, %y; return %r");
  t.deepEqual(sum, ["addi sp, sp, -16", "sw ra, 12(sp)", "call __addsf3", "lw ra, 12(sp)", "addi sp, sp, 16", "ret"]);
});

test("constant steps fold into offsets", (t) => {
  const body = "%a = index ptr %p, 5 #4; %v = load i32 %a #8; store @table, %v #12; return";
  t.deepEqual(select("(%p: ptr) -> void", body), ["lw a0, 28(a0)", "sw a0, sy.table+12, t6", "ret"]);
});

test("accesses share a scaled index and the upper part of an offset", (t) => {
  const signature = "(%p: ptr, %q: ptr, %i: i32) -> void";
  const copy = "%a = index ptr %p, %i #4; %b = index ptr %q, %i #4; %v = load i32 %a; store %b, %v; return";
  t.is(mnemonics(select(signature, copy)), "slli add add lw sw ret");
  t.is(mnemonics(select(signature, "store %p, %i #8000; store %p, %i #8004; return")), "li add sw sw ret");
});

test("a branch compares, and with zero where it can", (t) => {
  const branchOn = (test: string) => select(INTS, `${test}; branch %c, b1, b2; b1:; return %y; b2:; return %z`)[0];
  t.regex(branchOn("%c = lt i1 %x, %y"), /^b(lt|ge) a0, a1,/);
  t.regex(branchOn("%c = lt i1 %x, 1"), /^b(le|gt) a0, zero,/);
});

test("a choice skips one move, or masks", (t) => {
  t.deepEqual(select(INTS, "%r = min i32 %x, %y; return %r"), ["ble a0, a1, 1f", "mv a0, a1", "ret"]);
  t.is(mnemonics(select(INTS, "%c = lt i1 %x, %y; %r = select i32 %c, %z, 0; return %r")), "slt sub and ret");
});

test("a loop's constants and addresses are set up before it", (t) => {
  const body = `jump b1; b1:; %i = phi i32 [b0: %x], [b1: %j]; store @table, %i; %j = add i32 %i, 100000
    %more = lt i1 %j, 777; branch %more, b1, b2; b2:; return %j`;
  t.is(mnemonics(select(INTS, body)).replace(/^((li|lla) )+/, ""), "sw addw blt ret");
});

test("an early exit skips the prologue", (t) => {
  const body = "%c = lt i1 %x, 0; branch %c, b1, b2; b1:; return %x; b2:; callextern @putint, %y; return %z";
  t.regex(select(INTS, body)[0], /^b(lt|ge) a0, zero/);
});

/** Enough to fill the float registers and then the integer ones, and to reach the stack with both. */
const TYPES = [...range(3).map(() => "i32"), ...range(15).map(() => "f32"), "i32", "f32", "i32"];
const LITERALS = TYPES.map((type, at) => (type === "f32" ? `${-at}.0f` : `${-at}`));
const IN_C = TYPES.map((type, at) => `${type === "f32" ? "float" : "int"} p${at}`);

for (const target of ["riscv64", "riscv32"]) {
  testWithTools(`${target}: arguments pass to and from code compiled by gcc`, target, async (t, toolchain) => {
    const parameters = TYPES.map((type, at) => `%p${at}: ${type}`);
    const text = `func @stub(${parameters}) -> void {; b0:; return; }
      func @relay(${parameters}) -> void {; b0:; 
      ${TYPES.map((type, at) => `%n${at} = ${type === "f32" ? "fneg f32" : "sub i32 0,"} %p${at}`).join("; ")}
      call @stub, ${TYPES.map((_, at) => `%n${at}`)}; return; }`;
    const ours = assemblyOf(text.replaceAll(";", "\n"), target);
    const folder = folderWith(t);
    writeFileSync(
      join(folder, "ours.s"),
      `.globl relay\n${ours.replace("\t.globl main\n", "").replace("call sy.stub", "call show").replaceAll("sy.relay", "relay")}`,
    );
    writeFileSync(
      join(folder, "theirs.c"),
      `void putint(int), putch(int), relay(${IN_C});
       void show(${IN_C}) { ${TYPES.map((_, at) => `putint(p${at}); putch(32);`).join(" ")} }
       int main() { relay(${LITERALS}); }`,
    );
    await toolchain.link([join(folder, "ours.s"), join(folder, "theirs.c")], join(folder, "program"), "-O2");
    const { stdout } = await toolchain.run(join(folder, "program"));
    t.is(`${stdout}`.trim(), range(TYPES.length).join(" "));
  });

  testWithTools(
    `${target}: putf takes doubles at odd and even places, and on the stack`,
    target,
    async (t, toolchain) => {
      const formats = [..."fdffddfdfffd"].map((letter) => (letter === "f" ? "%.0f" : "%d"));
      const values = formats.map((format, at) => (format === "%d" ? `${-1 - at}` : `${-1 - at}.0`));
      const { output } = compile(`int main() { putf("${formats.join(" ")}", ${values}); }`, {
        target,
        verifyEach: true,
      });
      t.deepEqual(await numbersPrinted(t, toolchain, output), values.map(Number));
    },
  );
}
