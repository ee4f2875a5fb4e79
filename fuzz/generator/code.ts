/**
 * A generated program is a tree of text. A node lists what may stand in its place without making the program
 * undefined or endless; whatever safety rests on (a subscript's bounds, a loop's step) lists nothing. So the shrinker
 * needs to know no SysY.
 */

export type Part = Code | string | number | readonly Part[];

export interface Code {
  readonly parts: readonly Part[];
  readonly simpler?: readonly Code[];
  /** The node is left out unless later text uses this name. */
  readonly declares?: string;
  /** What the node reads from standard input. Such nodes run once, in the order of the text. */
  readonly input?: string;
}

/** Replacements to make while printing. */
export type Edits = ReadonlyMap<Code, Code>;

export interface Program {
  readonly source: string;
  readonly input: string;
}

export const NOTHING: Code = { parts: [] };

/** A template tag for text that must stay as it is, apart from the nodes inside it. */
export function code(texts: TemplateStringsArray, ...holes: Part[]): Code {
  return { parts: texts.flatMap((text, index) => (index < holes.length ? [text, holes[index]] : [text])) };
}

export function replaceable(part: Part, ...simpler: Code[]): Code {
  return { parts: [part], simpler };
}

export function removable(part: Part, ...simpler: Code[]): Code {
  return replaceable(part, NOTHING, ...simpler);
}

export function declaration(name: string, part: Part): Code {
  return { parts: [part], declares: name };
}

export function reading(call: string, input: string): Code {
  return { parts: [call], input };
}

export function commaSeparated(items: readonly Part[]): Part {
  return items.flatMap((item, index) => (index === 0 ? [item] : [", ", item]));
}

/** Every generated name is letters and then a number that is unique in the program. */
export const GENERATED_NAME = /(?<![\w.])[a-z]+\d+\b/g;

export interface Printed extends Program {
  /** The nodes in the text that have simpler forms, each with the length of its text. */
  readonly sizes: ReadonlyMap<Code, number>;
}

/** Goes backwards, so that a declaration is reached after all its uses. */
export function print(root: Code, edits: Edits = new Map()): Printed {
  const texts: string[] = [];
  const inputs: string[] = [];
  const used = new Set<string>();
  const sizes = new Map<Code, number>();
  let length = 0;

  const visit = (part: Part): void => {
    if (typeof part !== "object") {
      const text = String(part);
      for (const name of text.match(GENERATED_NAME) ?? []) used.add(name);
      texts.push(text);
      length += text.length;
    } else if (!("parts" in part)) {
      for (let index = part.length - 1; index >= 0; index--) visit(part[index]);
    } else if (edits.has(part)) {
      visit(edits.get(part) ?? NOTHING);
    } else if (part.declares === undefined || used.has(part.declares)) {
      const before = length;
      if (part.input !== undefined) inputs.push(part.input);
      visit(part.parts);
      if (part.simpler) sizes.set(part, length - before);
    }
  };
  visit(root);
  return { source: layOut(texts.reverse().join("")), input: `${inputs.reverse().join("\n")}\n`, sizes };
}

/** One statement a line. Initializers are written `«1, 2»` in the tree, to tell their braces from a block's. */
function layOut(text: string): string {
  let depth = 0;
  const lines = text.split(/(?<=[;{]|\}(?! else))/).map((piece) => {
    const line = piece.trim();
    if (line.startsWith("}")) depth--;
    const indented = `${"  ".repeat(depth)}${line}\n`;
    if (line.endsWith("{")) depth++;
    return indented;
  });
  return lines.join("").replaceAll("«", "{").replaceAll("»", "}");
}
