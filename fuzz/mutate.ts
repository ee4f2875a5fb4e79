/**
 * Front-end fuzzing: damages valid programs, and requires output or diagnostics for each. Every text is also
 * applied as an edit to an open document, whose diagnostics must equal those of a fresh check.
 *
 *   npx tsx fuzz/mutate.ts [--count N] [--seed N] [FOLDER...]
 */

import { deepStrictEqual, ok } from "node:assert";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { verifyModule } from "../src/analysis/verifier";
import { Document } from "../src/driver/document";
import { checkProgram, lowerProgram, parseProgram, printAst } from "../src/driver/front-end";
import { packagePath } from "../src/paths";

export interface Sample {
  readonly fileName: string;
  readonly bytes: Buffer;
}

export interface Outcome {
  valid: number;
  invalid: number;
  /** How often each diagnostic code came up. */
  readonly codes: Map<string, number>;
  readonly failures: (Sample & { error: unknown })[];
}

/** A number from 0 up to `limit`. */
type Random = (limit: number) => number;

const LARGEST_SAMPLE = 8000;
const MUTANTS_PER_DOCUMENT = 20;

const INSERTIONS = [
  ..."int float void const tensor if else while for do break continue return main putf getarray starttime".split(" "),
  ..."( ) [ ] { } ; , = == + - * / % @ ! ~ && || < ? : [] [0] () {} ++ += & # . \\ ' \" /* */ //".split(" "),
  ..."0 1 08 0x 1e 1.5 0x1p-200 2147483648 4294967296 99999999999999999999 536870911 ； （ 变 🙂 “".split(" "),
  ...["\n", "\r", "\0", "\ufeff", '"%d"', "\n#define N ", "\n#include ", "int f(int a[]);", "(0 && main())"],
];

function seededRandom(seed: number): Random {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
}

export function loadSamples(folders: readonly string[]): Sample[] {
  const names = (folder: string): string[] => readdirSync(folder).filter((name) => /\.(sy|c)$/.test(name));
  return folders
    .flatMap((folder) => names(folder).map((fileName) => ({ fileName, bytes: readFileSync(join(folder, fileName)) })))
    .filter(({ bytes }) => bytes.length <= LARGEST_SAMPLE);
}

/** Texts hold one character per byte. Half of the changes keep the syntax right, so that they reach the checker. */
function mutate(text: string, random: Random): string {
  const pick = (choices: readonly string[]): string => choices[random(choices.length)] ?? "";
  const pieces: string[] = text.split(random(4) === 0 ? /(?<=\n)/ : /(?<=\S)(?:\b|(?=\W))(?<!\s)/);
  const at = random(pieces.length);
  const other = random(pieces.length);
  const replaceOne = (pattern: RegExp, choices: readonly string[]): string => {
    let countdown = random(text.match(pattern)?.length ?? 0);
    return text.replace(pattern, (found) => (countdown-- === 0 ? pick(choices) : found));
  };
  const operand = /\b(?!(?:int|float|void|const|tensor|if|else|while|for|do|return)\b)\w+/g;
  switch (random(12)) {
    case 0:
      return text.slice(0, random(text.length));
    case 1:
      return pieces.toSpliced(at, 1 + random(3)).join("");
    case 2:
      return pieces.with(at, pieces[other]).with(other, pieces[at]).join("");
    case 3:
      return pieces.toSpliced(at, 0, pieces[other]).join("");
    case 4:
    case 5:
      return pieces.toSpliced(at, random(2), ` ${Buffer.from(pick(INSERTIONS)).toString("latin1")}`).join("");
    case 6: {
      const noise = String.fromCharCode(...Array.from({ length: 1 + random(random(2) ? 3 : 200) }, () => random(256)));
      return random(8) === 0 ? noise : pieces.toSpliced(at, 0, noise).join("");
    }
    case 7:
      return replaceOne(/ [-+*/%@<>] | [=!<>]= | && | \|\| /g, [" + ", " / ", " % ", " @ ", " < ", " && ", " || "]);
    case 8:
      return replaceOne(/\b(?:tensor )?(?:int|float|void)\b/g, [
        "int",
        "float",
        "void",
        "const int",
        "tensor int",
        "tensor float",
      ]);
    case 9:
      return replaceOne(/\[\w*\]/g, ["", "[]", "[0]", "[1][2]", "[-1]", "[500000000]"]);
    default:
      return replaceOne(operand, text.match(operand) ?? []);
  }
}

function examine({ fileName, bytes }: Sample, document: Document, outcome: Outcome): void {
  const checked = checkProgram(parseProgram(bytes, { fileName }));
  for (const { code, message, line, column, start, end } of checked.diagnostics) {
    ok(line >= 1 && column >= 1 && start >= 0 && start <= end && end <= bytes.length, `misplaced: ${message}`);
    ok(!message.includes("<error>") && !message.includes("undefined"), `garbled: ${message}`);
    outcome.codes.set(code, (outcome.codes.get(code) ?? 0) + 1);
  }
  if (checked.valid) {
    printAst(checked);
    for (const isPlain of [true, false]) verifyModule(lowerProgram(checked, isPlain));
  }
  outcome[checked.valid ? "valid" : "invalid"]++;
  deepStrictEqual(document.diagnostics(), checked.diagnostics);
}

export function fuzzFrontEnd(samples: readonly Sample[], count: number, seed: number): Outcome {
  const random = seededRandom(seed);
  const outcome: Outcome = { valid: 0, invalid: 0, codes: new Map(), failures: [] };
  for (let done = 0; done < count; ) {
    const { fileName, bytes: original } = samples[random(samples.length)];
    const document = new Document(original, { fileName });
    let bytes = original;
    for (const end = Math.min(count, done + MUTANTS_PER_DOCUMENT); done < end; done++) {
      const mutant = Buffer.from(mutate((random(3) === 0 ? bytes : original).toString("latin1"), random), "latin1");
      document.edit(0, bytes.length, mutant);
      bytes = mutant;
      try {
        examine({ fileName, bytes }, document, outcome);
      } catch (error) {
        outcome.failures.push({ fileName, bytes, error });
      }
    }
    document.close();
  }
  return outcome;
}

function main(): void {
  const { values, positionals } = parseArgs({
    options: { count: { type: "string", default: "20000" }, seed: { type: "string", default: "1" } },
    allowPositionals: true,
  });
  const samples = loadSamples([packagePath("test", "lower", "programs"), ...positionals]);
  const { valid, invalid, codes, failures } = fuzzFrontEnd(samples, Number(values.count), Number(values.seed));
  console.log(
    `${valid} valid and ${invalid} invalid mutants, ${codes.size} kinds of diagnostic, ${failures.length} failures`,
  );
  if (failures.length === 0) return;
  const folder = mkdtempSync(join(tmpdir(), "sysyc-mutants-"));
  for (const [index, { fileName, bytes, error }] of failures.slice(0, 10).entries()) {
    const path = join(folder, `${index}-${fileName}`);
    writeFileSync(path, bytes);
    console.log(`${path}: ${error instanceof Error ? error.stack : error}`);
  }
  process.exitCode = 1;
}

if (require.main === module) main();
