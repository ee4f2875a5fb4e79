/** Finds the word that a misspelt one was meant to be. */

import { quoted } from "./problems";

/** Whether `edits` insertions, deletions, replacements or swaps of neighbours turn one word into the other. */
function isWithin(edits: number, left: string, right: string): boolean {
  if (left === right) return true;
  if (edits === 0 || Math.abs(left.length - right.length) > edits) return false;
  let same = 0;
  while (left[same] === right[same]) same++;
  const after = (inLeft: number, inRight: number): boolean =>
    isWithin(edits - 1, left.slice(same + inLeft), right.slice(same + inRight));
  const swapped = left[same] === right[same + 1] && left[same + 1] === right[same];
  return after(1, 1) || after(1, 0) || after(0, 1) || (swapped && after(2, 2));
}

/** The first of the closest candidates, if any is close enough to be more than a guess. Case is free. */
export function closestWord(word: string, candidates: readonly string[]): string | undefined {
  const lowerCase = word.toLowerCase();
  const allowed = Math.min(2, Math.floor(word.length / 3));
  for (let edits = 0; edits <= allowed; edits++) {
    const found = candidates.find((other) => other !== word && isWithin(edits, lowerCase, other.toLowerCase()));
    if (found !== undefined) return found;
  }
  return undefined;
}

/** The end of a message about `word`; empty if nothing is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const closest = closestWord(word, candidates);
  return closest === undefined ? "" : `; did you mean ${quoted(closest)}?`;
}
