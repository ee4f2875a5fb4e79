/** The two languages that the front end reads: SysY, and SysY with the C forms that MiniDecaf and YatCC use. */

export type Dialect = "sysy" | "c";

export function dialectOfFile(fileName: string): Dialect {
  return fileName.endsWith(".c") ? "c" : "sysy";
}

/** The message for a form that only the C dialect has. `subject` ends with its verb: "'for' loops are". */
export function needsC(subject: string): string {
  return `${subject} not SysY; use --std c`;
}

const ONLY_INT_AND_FLOAT = "; the only types are 'int' and 'float'";

/** C's keywords that neither dialect has. They are ordinary names, until one turns up where only the keyword fits. */
const FOREIGN_WORDS = new Map<string, string>([
  ..."bool char double long short signed unsigned".split(" ").map((word) => [word, ONLY_INT_AND_FLOAT] as const),
  ..."auto case default enum extern goto inline register sizeof static struct switch typedef union volatile"
    .split(" ")
    .map((word) => [word, ""] as const),
]);

/** The message for a C keyword that is not supported, if `word` is one. */
export function foreignWord(word: string): string | undefined {
  const advice = FOREIGN_WORDS.get(word);
  return advice === undefined ? undefined : `'${word}' is not supported${advice}`;
}

/** The message for `++` or `--`, given its sign. */
export function noStepOperator(sign: string): string {
  return `'${sign}${sign}' is not supported; write 'x = x ${sign} 1'`;
}
