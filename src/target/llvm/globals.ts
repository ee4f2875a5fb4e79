/** Global definitions. The text grows with the number of initialized words, not with the size of the array. */

import type { Global } from "../../ir/module";
import { Type } from "../../ir/types";
import { floatConstant, globalSymbol, typeName } from "./syntax";

/** A run of zeros at least this long becomes a field of its own. */
const LONG_GAP = 16;

export function printGlobal(global: Global): string {
  const kind = global.readOnly ? "constant" : "global";
  return `${globalSymbol(global)} = internal ${kind} ${initializer(global)}, align ${global.alignment}\n`;
}

function initializer(global: Global): string {
  if (global.text !== undefined) return `[${global.text.length + 1} x i8] c"${escapedBytes(global.text)}\\00"`;
  if (global.words === 1) return word(global, global.bits[0] ?? 0);
  const fields = fieldsOf(global);
  const typed = fields.map(([type, value]) => `${type} ${value}`);
  if (fields.length === 1) return typed[0];
  return `<{ ${fields.map(([type]) => type).join(", ")} }> <{ ${typed.join(", ")} }>`;
}

function word(global: Global, bits: number): string {
  return global.element === Type.F32 ? `float ${floatConstant(bits)}` : `i32 ${bits}`;
}

/** The array as alternating stretches of listed words and of zeros. */
function fieldsOf(global: Global): [type: string, value: string][] {
  const fields: [string, string][] = [];
  const arrayOf = (count: number): string => `[${count} x ${typeName(global.element)}]`;
  let listed: string[] = [];
  let done = 0;
  const endList = (): void => {
    if (listed.length > 0) fields.push([arrayOf(listed.length), `[${listed.join(", ")}]`]);
    listed = [];
  };
  const zerosUpTo = (index: number): void => {
    if (index - done < LONG_GAP) {
      for (; done < index; done++) listed.push(word(global, 0));
      return;
    }
    endList();
    fields.push([arrayOf(index - done), "zeroinitializer"]);
  };
  if (global.indices.length === 0) return [[arrayOf(global.words), "zeroinitializer"]];
  global.indices.forEach((index, at) => {
    zerosUpTo(index);
    listed.push(word(global, global.bits[at]));
    done = index + 1;
  });
  zerosUpTo(global.words);
  endList();
  return fields;
}

function escapedBytes(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString("latin1")
    .replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}
