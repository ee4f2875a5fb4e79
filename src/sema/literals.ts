/** The values of number and string literals. */

import { bitsOfFloat, floatOfBits } from "../ir/types";

export type NumberValue = { isFloat: boolean; value: number } | { error: string };

const INFINITY_BITS = 0x7f800000;

/** Compares `digits` × `radix` ^ `exponent` with a float, or with the midpoint of two, exactly. */
function compareExactly(digits: bigint, radix: bigint, exponent: number, point: number): number {
  const SCALE = 150; // Half the smallest float is 2 ^ -150.
  const power = radix ** BigInt(Math.abs(exponent));
  const left = (digits << BigInt(SCALE)) * (exponent > 0 ? power : 1n);
  const right = BigInt(point * 2 ** SCALE) * (exponent < 0 ? power : 1n);
  return left < right ? -1 : left > right ? 1 : 0;
}

/**
 * Rounds to single precision once, given the nearest double. Rounding that double again is wrong only if it lies
 * just halfway between two floats, and only then is the exact value needed.
 */
function roundToFloat(double: number, compareWith: (midpoint: number) => number): number {
  const rounded = Math.fround(double);
  if (rounded === double) return rounded;
  const belowBits = bitsOfFloat(rounded) - (rounded > double ? 1 : 0);
  const below = floatOfBits(belowBits);
  const above = floatOfBits(belowBits + 1);
  if (double !== (below + (belowBits + 1 === INFINITY_BITS ? 2 ** 128 : above)) / 2) return rounded;
  const order = compareWith(double);
  return order < 0 ? below : order > 0 ? above : rounded;
}

/** Cuts digits off the end, and leaves a 1 in the last place if that loses anything. This never changes rounding. */
function shortened(digits: string, length: number): string {
  if (digits.length <= length) return digits;
  return digits.slice(0, length - 1) + (/[^0]/.test(digits.slice(length - 1)) ? "1" : "0");
}

function decimalFloat(text: string): number {
  return roundToFloat(Number(text), (midpoint) => {
    const [mantissa, exponent = "0"] = text.toLowerCase().split("e");
    const [whole, fraction = ""] = mantissa.split(".");
    const digits = (whole + fraction).replace(/^0+/, "");
    // A midpoint has fewer than 120 significant digits.
    const kept = shortened(digits, 200);
    return compareExactly(
      BigInt(kept),
      10n,
      Number(exponent) - fraction.length + digits.length - kept.length,
      midpoint,
    );
  });
}

function hexadecimalFloat(whole: string, fraction: string, exponent: string): number {
  const digits = (whole + fraction).replace(/^0+/, "");
  if (digits === "") return 0;
  // Twelve digits fit a double exactly, so there is only the one rounding.
  const kept = shortened(digits, 12);
  const power = Number(exponent) + 4 * (digits.length - kept.length - fraction.length);
  const clamped = Math.max(-300, Math.min(300, power));
  const scale = Number(1n << BigInt(Math.abs(clamped)));
  const significand = Number.parseInt(kept, 16);
  return Math.fround(clamped < 0 ? significand / scale : significand * scale);
}

function isDigits(text: string, allowed: string): boolean {
  for (let index = 0; index < text.length; index++) if (!allowed.includes(text[index])) return false;
  return text.length > 0;
}

function malformed(text: string): string {
  if (/^0\d+$/.test(text))
    return `it starts with 0, so it is octal and cannot hold the digit ${/[89]/.exec(text)?.[0]}`;
  if (/^0x[\da-f]*\.[\da-f]*$/i.test(text)) return "a hexadecimal float needs an exponent, such as 'p0'";
  if (/^0b[01]+$/i.test(text)) return "binary literals are not supported";
  if (/^[\d.]+e[+-]?$/i.test(text)) return "its exponent has no digits";
  const suffix = /^(?:0x[\da-f]+|[\d.]+(?:e[+-]?\d+)?)(f|[ul]{1,3})$/i.exec(text)?.[1];
  if (suffix !== undefined) return `suffixes such as '${suffix}' are not supported`;
  return /^\d+[a-z_]/i.test(text) && !/^0x/i.test(text) ? "a name cannot start with a digit" : "it is malformed";
}

/** An integer's value is not yet wrapped to 32 bits. The error completes "... is not a valid number: ". */
export function numberValue(text: string): NumberValue {
  const isHexadecimal = text[0] === "0" && (text[1] === "x" || text[1] === "X");
  if (isHexadecimal) {
    if (isDigits(text.slice(2), "0123456789abcdefABCDEF")) return { isFloat: false, value: Number(text) };
    const parts = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(text);
    if (parts !== null) return { isFloat: true, value: hexadecimalFloat(parts[1], parts[2] ?? "", parts[3]) };
  } else if (isDigits(text, "0123456789")) {
    if (text[0] !== "0") return { isFloat: false, value: Number(text) };
    if (isDigits(text, "01234567")) return { isFloat: false, value: Number.parseInt(text, 8) };
  } else if (isDigits(text, "0123456789.eE+-") && !Number.isNaN(Number(text))) {
    return { isFloat: true, value: decimalFloat(text) };
  }
  return { error: malformed(text) };
}

const ESCAPE_LETTERS = "abfnrtv\\'\"?";
const ESCAPE_VALUES = "\x07\b\f\n\r\t\v\\'\"?";

/** `literal` has its quotes, and one character per byte as the result does. */
export function stringValue(literal: string, onBadEscape?: (offset: number, sequence: string) => void): string {
  return literal.slice(1, -1).replace(/\\(?:[0-7]{1,3}|x[\da-fA-F]+|.)/gs, (sequence: string, offset: number) => {
    const letter = ESCAPE_LETTERS.indexOf(sequence[1]);
    if (letter >= 0) return ESCAPE_VALUES[letter];
    const code = sequence[1] === "x" ? Number.parseInt(sequence.slice(2), 16) : Number.parseInt(sequence.slice(1), 8);
    if (code <= 0xff) return String.fromCharCode(code);
    // The second byte of a GBK character may be a backslash, which then escapes nothing.
    const followsWideByte = literal.charCodeAt(offset) >= 0x80;
    if (!followsWideByte) onBadEscape?.(offset + 1, sequence);
    return sequence;
  });
}
