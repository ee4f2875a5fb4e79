/** What a pass changed, as rows of HTML. */

import { diffArrays } from "diff";
import { escapeMarkup } from "./markup";

const CONTEXT_LINES = 3;
/** Comparing takes time in the square of the number of changed lines. */
const MAX_CHANGED_LINES = 1000;
const MAX_ROWS = 2000;

export interface Rendered {
  html: string;
  /** A few words for the heading. */
  summary: string;
}

function row(style: string, text: string): string {
  return `<div class="${style}">${escapeMarkup(text)}</div>`;
}

function capped(rows: string[]): string {
  const more = rows.length > MAX_ROWS ? row("gap", `${rows.length - MAX_ROWS} more lines`) : "";
  return rows.slice(0, MAX_ROWS).join("") + more;
}

/** Values and blocks are renumbered after every pass, which is no change. */
function shapeOf(line: string): string {
  return line.replace(/(%|\bb)\d+/g, "$1");
}

export function renderListing(text: string): Rendered {
  const lines = text.trimEnd().split("\n");
  return { html: capped(lines.map((line) => row("", line))), summary: `${lines.length} lines` };
}

export function renderDiff(beforeText: string, afterText: string): Rendered {
  const [before, after] = [beforeText, afterText].map((text) => text.trimEnd().split("\n"));
  const limit = { maxEditLength: MAX_CHANGED_LINES };
  let changes = diffArrays(before.map(shapeOf), after.map(shapeOf), limit);
  // A pass that only rewires operands shows in the numbers alone.
  if (changes?.length === 1) changes = diffArrays(before, after, limit);
  if (changes === undefined) {
    return {
      html: renderListing(afterText).html,
      summary: `rewritten, from ${before.length} to ${after.length} lines`,
    };
  }

  let [beforeAt, afterAt, added, removed] = [0, 0, 0, 0];
  const rows = changes.flatMap((change, index) => {
    const { count } = change;
    const lines = change.removed ? before.slice(beforeAt, beforeAt + count) : after.slice(afterAt, afterAt + count);
    if (!change.added) beforeAt += count;
    if (!change.removed) afterAt += count;
    if (change.added) added += count;
    if (change.removed) removed += count;
    if (change.added) return lines.map((line) => row("added", `+ ${line}`));
    if (change.removed) return lines.map((line) => row("removed", `- ${line}`));
    return context(lines, index === 0 ? 0 : CONTEXT_LINES, index === changes.length - 1 ? 0 : CONTEXT_LINES);
  });
  return { html: capped(rows), summary: `+${added} -${removed}` };
}

function context(lines: string[], head: number, tail: number): string[] {
  const rows = lines.map((line) => row("", `  ${line}`));
  const hidden = lines.length - head - tail;
  if (hidden > 1) rows.splice(head, hidden, row("gap", `  ${hidden} lines as before`));
  return rows;
}
