import test from "ava";
import { compile } from "../../src";
import { PLAIN } from "../../src/cli/console";
import { exitCodeOf, formatFailure, formatMessages } from "../../src/cli/messages";
import { failureOf } from "../../src/driver/job";
import { InternalError } from "../../src/ir/internal-error";

function excerptOf(text) {
  const source = Buffer.from(text);
  const result = { ...compile(source, { emit: "none" }), input: "a.sy", ok: false, source };
  const [, line, caret] = formatMessages(result, PLAIN).split("\n");
  return [line.slice(8), caret.slice(8)];
}

test("the caret stands under its text after wide, combining and tab characters", (t) => {
  t.deepEqual(excerptOf("int main() {\n\t/* 中文😀e\u0301 */ return xy;\r\n}"), [
    "    /* 中文😀e\u0301 */ return xy;",
    `${" ".repeat(25)}^~`,
  ]);
});

test("a byte order mark takes no room", (t) => {
  t.deepEqual(excerptOf("\ufeffint main() { return x; }"), ["int main() { return x; }", `${" ".repeat(20)}^`]);
});

test("a very long line is cut down to the part around the mistake", (t) => {
  const [line, caret] = excerptOf(`int main() { return ${"1 + ".repeat(5000)}oops${" + 1".repeat(5000)}; }`);
  t.true(line.length < 200);
  t.is(caret.indexOf("^~~~"), line.indexOf("oops"));
});

test("control characters in the source do not reach the terminal", (t) => {
  t.false(excerptOf("int main() { /* \x1b[2J */ return x; }")[0].includes("\x1b"));
});

test("a bug in the compiler exits 70 and names the pass and the function", (t) => {
  const failure = failureOf(new InternalError("licm", "sum", new Error("lost a block")));
  t.is(exitCodeOf({ ok: false, failure }), 70);
  t.regex(
    formatFailure(failure, PLAIN, "a.sy"),
    /a\.sy: internal error in pass 'licm' on function 'sum': lost a block/,
  );
});
