/** Syntax errors that lie in the characters themselves: wrong encodings, look-alikes, and unclosed comments. */

import { isUtf8 } from "node:buffer";
import { type Mistake, mistake } from "./mistake";
import { quoted } from "./problems";
import type { Situation } from "./situation";

/** What input methods and word processors put in place of ASCII, beyond what Unicode normalization undoes. */
const LOOK_ALIKES = "。.、,【[】]《<》>−-–-—-×*÷/";

function asciiFor(character: string): string | undefined {
  const index = LOOK_ALIKES.indexOf(character);
  const ascii = index >= 0 ? LOOK_ALIKES[index + 1] : character.normalize("NFKC");
  return /^[ -~]$/.test(ascii) ? ascii : undefined;
}

function codePointName(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** The character beyond ASCII that starts at `position`, if the bytes there are UTF-8. */
function characterAt(bytes: Buffer, position: number): string | undefined {
  const first = bytes[position];
  if (!(first >= 0x80)) return undefined;
  const encoded = bytes.subarray(position, position + (first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2));
  return isUtf8(encoded) ? encoded.toString() : undefined;
}

/** The characters from `start` on that pass `test`. */
function runOf(bytes: Buffer, start: number, test: (character: string) => boolean): { run: string; end: number } {
  let run = "";
  let end = start;
  for (let next = characterAt(bytes, end); next !== undefined && test(next); next = characterAt(bytes, end)) {
    run += next;
    end += Buffer.byteLength(next);
  }
  return { run, end };
}

function explainLookAlike(bytes: Buffer, start: number, character: string): Mistake {
  const { run, end } = runOf(bytes, start, (next) => asciiFor(next) !== undefined);
  const ascii = Array.from(run, asciiFor).join("");
  const repair = { start, text: ascii.padEnd(end - start) };
  const isWide = character >= "\u3000";
  const kind = isWide ? "full-width" : "non-ASCII";
  const message =
    ascii.trim() === ""
      ? `${kind} space (${codePointName(character)}); use an ordinary space`
      : `${kind} ${quoted(run.trim())} (${codePointName(run.trim())}); use the ASCII ${quoted(ascii.trim())}`;
  return mistake({ start, end }, "look-alike-character", message, repair);
}

function explainCharacter(bytes: Buffer, start: number, character: string): Mistake {
  const at = { start, end: start + Buffer.byteLength(character) };
  if (asciiFor(character) !== undefined) return explainLookAlike(bytes, start, character);
  if ("“”‘’".includes(character)) {
    return mistake(at, "look-alike-character", `full-width or curly quote ${character}; use the ASCII '"'`);
  }
  const { run, end } = runOf(bytes, start, (next) => /\p{L}/u.test(next));
  if (run !== "") {
    const message = `${quoted(run)} cannot be part of a name; use only ASCII letters, digits and '_'`;
    return mistake({ start, end }, "stray-character", message, {
      start,
      text: "_".repeat(end - start),
      everywhere: true,
    });
  }
  const name = codePointName(character);
  if (!/[\p{C}\p{Z}]/u.test(character)) return mistake(at, "stray-character", `stray '${character}' (${name})`);
  return mistake(at, "stray-character", `stray invisible character ${name}`, {
    start,
    text: " ".repeat(at.end - start),
  });
}

/** In GBK, each full-width form is the byte A3 and the ASCII character with its top bit set; A1 A1 is the space. */
function explainRawByte(bytes: Buffer, start: number): Mistake {
  const [first, second] = bytes.subarray(start, start + 2);
  if ((first === 0xa3 && second > 0xa0 && second < 0xff) || (first === 0xa1 && second === 0xa1)) {
    const ascii = first === 0xa1 ? " " : String.fromCharCode(second - 0x80);
    const message = `full-width '${ascii}' (in GBK); use the ASCII '${ascii}'`;
    return mistake({ start, end: start + 2 }, "look-alike-character", message, { start, text: ascii.padEnd(2) });
  }
  const hex = first.toString(16).toUpperCase().padStart(2, "0");
  const message = `stray byte 0x${hex}; outside comments and strings, a program is ASCII text`;
  return mistake({ start, end: start + 1 }, "stray-character", message, "stop");
}

function isUtf16(bytes: Buffer): boolean {
  const start = bytes.toString("hex", 0, 4);
  return /^(fffe|feff|(00(?!00)..){2}|((?!00)..00){2})/.test(start);
}

export function explainBadCharacter({ bytes, token, previous }: Situation): Mistake | undefined {
  if (isUtf16(bytes)) {
    return mistake({ start: 0, end: 0 }, "utf-16", "this file is saved as UTF-16; save it as UTF-8", "stop");
  }
  // Without its end, a comment's start reads as a division.
  const slash = previous.symbol === "/" && previous.end === token.start ? previous.start : token.start;
  if (bytes.toString("latin1", slash, slash + 2) === "/*") {
    return mistake(
      { start: slash, end: slash + 2 },
      "unterminated-comment",
      "this comment has no closing '*/'",
      "stop",
    );
  }
  if (token.symbol !== "ERROR") return undefined;

  const { start } = token;
  const character = characterAt(bytes, start);
  if (character !== undefined) return explainCharacter(bytes, start, character);
  if (bytes[start] < 0x20 || bytes[start] > 0x7e) return explainRawByte(bytes, start);
  const ascii = String.fromCharCode(bytes[start]);
  const at = { start, end: start + 1 };
  if (ascii === '"') return mistake(at, "unterminated-string", `this string has no closing '"' on its line`, "stop");
  return "$`\\".includes(ascii) ? mistake(at, "stray-character", `stray '${ascii}'`) : undefined;
}
