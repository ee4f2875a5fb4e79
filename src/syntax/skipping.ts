/** Finds where a statement or declaration with a syntax error ends, going by its braces and semicolons alone. */

import type { Situation } from "./situation";

/** Enough of the lexical grammar to tell real braces from those in comments, strings and character literals. */
const LANDMARKS = /\/\/[^\r\n]*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\r\n]*"|'[^\r\n]{1,2}'|\w+|\S/g;

/** The position after the broken item. It lies beyond the start of the failing token, unless that closes a block. */
export function endOfBrokenItem(here: Situation): number {
  const { bytes, token, openings } = here;
  let openLists = openings.filter((opening) => opening.purpose === "list").length;
  // The semicolons in a `for` header end nothing, so its parentheses have to be counted too.
  const header = openings.findLastIndex((opening) => opening.missingSemicolons !== undefined);
  let headerDepth = header < 0 ? 0 : openings.slice(header).filter((opening) => opening.piece.symbol === "(").length;
  let previous = "";
  let depth = 0;
  /** Where the item ends, unless the next word carries it on. */
  let end: number | undefined;

  for (const { 0: text, index } of bytes.toString("latin1", token.start).matchAll(LANDMARKS)) {
    if (text.length > 1 && text[0] === "/") continue;
    const start = token.start + index;
    if (end !== undefined && text !== "else" && text !== ";" && text !== ",") return end;
    end = undefined;
    if (text === "(" && (headerDepth > 0 || previous === "for")) {
      headerDepth++;
    } else if (text === ")" && headerDepth > 0) {
      headerDepth--;
    } else if (text === "{") {
      depth++;
    } else if (text === "}") {
      if (depth > 0) end = --depth === 0 && openLists === 0 ? start + 1 : undefined;
      else if (openLists > 0) openLists--;
      else return here.inFunction ? start : start + 1;
    } else if (text === ";" && depth === 0 && headerDepth === 0) {
      end = start + 1;
    }
    previous = text;
  }
  return end ?? bytes.length;
}
