import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import test from "ava";
import Parser from "tree-sitter";
import { checkProgram, lowerProgram, parseProgram, printAst } from "../../src/driver/front-end";
import { packagePath } from "../../src/paths";
import { parseInBackground } from "../../src/syntax/addon";
import grammars from "../../tree-sitter-sysy";
import { check } from "../support/front-end";

function captures(language, queryFiles, text) {
  const parser = new Parser();
  parser.setLanguage(language);
  const { rootNode } = parser.parse(text);
  const query = queryFiles
    .map((name) => readFileSync(packagePath("tree-sitter-sysy", "queries", name), "utf8"))
    .join("");
  const found = new Parser.Query(language, query).captures(rootNode);
  return { hasError: rootNode.hasError, ...Object.fromEntries(found.map(({ node, name }) => [node.text, name])) };
}

test("both grammars and their highlight queries load in the stock parser", (t) => {
  t.like(captures(grammars.sysy, ["highlights.scm"], "void f(tensor int n[]) { for = getint(); }"), {
    hasError: false,
    f: "function",
    tensor: "keyword",
    n: "variable.parameter",
    for: "variable",
    getint: "function.builtin",
  });
  t.like(captures(grammars.c, ["highlights.scm", "highlights-c.scm"], "#define N 1\nvoid f() { for (;;); }"), {
    hasError: false,
    N: "constant",
    for: "keyword",
  });
});

test("threads parse at the same time, each with its own arena", async (t) => {
  const script = `
    const { compile } = require(${JSON.stringify(packagePath("dist", "index.js"))});
    const { parentPort, workerData } = require("node:worker_threads");
    const outputs = Array.from({ length: 200 }, () => compile(workerData, { emit: "ast" }).output);
    parentPort.postMessage([...new Set(outputs)]);`;
  const sources = [1, 2].map((number) => `int main() { int a; ${`a = a + ${number};`.repeat(50 * number)} return a; }`);
  const replies = await Promise.all(
    sources.map((workerData) => once(new Worker(script, { eval: true, workerData }), "message")),
  );
  t.deepEqual(
    replies,
    sources.map((source) => [[printAst(check(source))]]),
  );
});

test("a parse in the background gives the tree of a plain one, once, and only for the same bytes", async (t) => {
  const [first, second] = ["int main() { return 1 + 2; }", "int main() { return 3 * 4; }"];
  const astBy = (parser, source) => printAst(checkProgram(parseProgram(source, {}, parser)));
  const parser = await parseInBackground(Buffer.from(first), "sysy");
  for (const source of [first, second, first]) t.is(astBy(parser, source), printAst(check(source)));
  t.is(astBy(await parseInBackground(Buffer.from(first), "sysy"), second), printAst(check(second)));
  const broken = Buffer.from("int main( {");
  t.like((await parseInBackground(broken, "sysy"))(broken), { token: { symbol: "{" } });
});

test("a tree that a later parse has overwritten is refused", (t) => {
  const checked = check("int main() { return 1; }");
  const parsed = parseProgram("int main() { return 2; }");
  parseProgram("int");
  t.throws(() => lowerProgram(checked), { message: /overwritten/ });
  t.throws(() => checkProgram(parsed), { message: /overwritten/ });
});

test("the printed tree has types, constants and lines", (t) => {
  t.is(
    printAst(check("const int N = 2;\nint main() {\n  return -N * (1.5 + getint());\n}")),
    `Program <line 1>
  Declaration const int <line 1>
    Declarator <line 1>
      Name N: int = 2 <line 1>
      Number 2: int <line 1>
  Function int <line 2>
    Name main <line 2>
    Parameters <line 2>
    Block <line 2>
      Return <line 3>
        Binary *: float <line 3>
          Unary -: int = -2 <line 3>
            Name N: int = 2 <line 3>
          Binary +: float <line 3>
            Number 1.5: float <line 3>
            Call: int <line 3>
              Name getint <line 3>
`,
  );
});
