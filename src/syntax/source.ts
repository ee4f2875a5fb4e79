/**
 * A program's text. Inside the compiler a position is an offset into its bytes (UTF-8, if it came as a string);
 * this class turns positions into what people and callers count. It does no work until it is asked.
 */

import { isAscii } from "node:buffer";
import type { SourceSpan } from "./diagnostic";

const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;

export function toBytes(input: string | Uint8Array): Buffer {
  return typeof input === "string" ? Buffer.from(input) : Buffer.from(input.buffer, input.byteOffset, input.length);
}

export function isLineEnd(byte: number): boolean {
  return byte === LINE_FEED || byte === CARRIAGE_RETURN;
}

/** Where the line that holds `position` ends, before its line break. */
export function lineEnd(bytes: Buffer, position: number): number {
  let end = position;
  while (end < bytes.length && !isLineEnd(bytes[end])) end++;
  return end;
}

export class Source {
  readonly bytes: Buffer;
  private readonly isString: boolean;
  private ascii: boolean | undefined;
  /** The starts of the lines found so far, and how far the search has come. */
  private readonly lineStarts: number[];
  private searched = 0;
  /** The last position that was turned into a string offset. Diagnostics come in order, so the next is close by. */
  private knownPosition = 0;
  private knownOffset = 0;

  constructor(
    input: string | Uint8Array,
    readonly fileName: string,
  ) {
    const bytes = toBytes(input);
    this.bytes = bytes;
    this.isString = typeof input === "string";
    this.lineStarts = [bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0];
  }

  lineAt(position: number): number {
    this.findLines(position);
    let low = 1;
    let high = this.lineStarts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.lineStarts[middle] <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Both count from 1; the column counts characters. */
  locate(position: number): { line: number; column: number } {
    const line = this.lineAt(position);
    const start = Math.min(this.lineStarts[line - 1], position);
    if (this.isAscii()) return { line, column: position - start + 1 };
    let column = 1;
    for (const _character of this.bytes.toString("utf8", start, position)) column++;
    return { line, column };
  }

  /** A line without its line break or byte order mark. */
  lineText(line: number): string {
    this.findLines(this.bytes.length);
    const start = this.lineStarts[line - 1] ?? this.bytes.length;
    return this.bytes.toString("utf8", start, lineEnd(this.bytes, start));
  }

  span(start: number, end: number): SourceSpan {
    return { file: this.fileName, ...this.locate(start), start: this.callerOffset(start), end: this.callerOffset(end) };
  }

  private isAscii(): boolean {
    this.ascii ??= isAscii(this.bytes);
    return this.ascii;
  }

  private findLines(position: number): void {
    const { bytes, lineStarts } = this;
    for (let index = this.searched; index < position; index++) {
      const byte = bytes[index];
      if (byte > CARRIAGE_RETURN) continue;
      if (byte === LINE_FEED || (byte === CARRIAGE_RETURN && bytes[index + 1] !== LINE_FEED))
        lineStarts.push(index + 1);
    }
    this.searched = Math.max(this.searched, position);
  }

  private callerOffset(position: number): number {
    if (!this.isString || this.isAscii()) return position;
    const direction = Math.sign(position - this.knownPosition);
    const end = Math.max(position, this.knownPosition);
    for (let index = Math.min(position, this.knownPosition); index < end; index++) {
      // A character's first byte tells its length: four bytes are two UTF-16 units, and fewer are one.
      const byte = this.bytes[index];
      if ((byte & 0xc0) !== 0x80) this.knownOffset += direction * (byte >= 0xf0 ? 2 : 1);
    }
    this.knownPosition = position;
    return this.knownOffset;
  }
}
