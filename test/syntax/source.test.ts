/** Files as people save them, and positions as callers count them. */

import test from "ava";
import { printModule } from "../../src/ir/printer";
import { Source } from "../../src/syntax/source";
import { check, lower } from "../support/front-end";

const CLEAN = "int main() {\n  // note\n  starttime();\n  return 1 /* note */ + getint();\n}\n";
const latin1 = (text) => Buffer.from(text, "latin1");

const SAVED_AS = {
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  "lone CR": CLEAN.replaceAll("\n", "\r"),
  "a byte order mark": Buffer.from(`\ufeff${CLEAN}`),
  "a byte order mark in a string": `\ufeff${CLEAN}`,
  "tabs and no final newline": CLEAN.replaceAll("  ", "\t").trimEnd(),
  "UTF-8 comments": CLEAN.replaceAll("note", "注释 🙂"),
  "GBK comments that end in a backslash": latin1(CLEAN.replaceAll("note", "\xd7\xa2\xd5\x5c")),
  "NUL in comments": CLEAN.replaceAll("note", "\0"),
  "a view into a larger buffer": new Uint8Array(latin1(`}}${CLEAN}{{`)).subarray(2, -2),
};

for (const [name, source] of Object.entries(SAVED_AS)) {
  test(`${name} changes nothing`, (t) => t.is(printModule(lower(source)), printModule(lower(CLEAN))));
}

test("UTF-16 is named, with or without a byte order mark", (t) => {
  for (const text of [CLEAN, `\ufeff${CLEAN}`]) {
    for (const bytes of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
      t.deepEqual(
        check(bytes).diagnostics.map(({ code }) => code),
        ["utf-16"],
      );
    }
  }
});

test("full-width punctuation is named in GBK too", (t) => {
  const { diagnostics } = check(latin1("int main() { return 0\xa3\xbb }"));
  t.deepEqual(
    diagnostics.map(({ message }) => message),
    ["full-width ';' (in GBK); use the ASCII ';'"],
  );
});

test("offsets index what the caller passed, and columns count characters", (t) => {
  const text = "\ufeffint twice; /* é🙂 */ int twice;\r\nint main() { /* 宽 */ return zz; }";
  for (const source of [text, Buffer.from(text)]) {
    const [twice, undeclared] = check(source).diagnostics;
    const slice = ({ start, end }) => source.slice(start, end).toString();
    t.deepEqual([twice, twice.notes[0], undeclared].map(slice), ["twice", "twice", "zz"]);
    t.like(twice, { line: 1, column: 25, notes: [{ line: 1, column: 5 }] });
    t.like(undeclared, { line: 2, column: 29 });
  }
});

test("a line's text has no line break or byte order mark", (t) => {
  const source = new Source("\ufeffone\r\n\r\n三\rfour", "name");
  t.deepEqual(
    [1, 2, 3, 4].map((line) => source.lineText(line)),
    ["one", "", "三", "four"],
  );
});
