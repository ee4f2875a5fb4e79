/** Read-only arrays that the optimizer makes. */

import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import type { Type } from "../../ir/types";

/** Adds a read-only global whose words have these bits, and gives its address in `func`. */
export function addTable(func: Func, element: Type, contents: ArrayLike<number>): Value {
  const { module } = func;
  const table = module.addGlobal(`${func.name}.table.${module.globalLimit}`, element, contents.length);
  table.readOnly = true;
  for (let word = 0; word < contents.length; word++) {
    if (contents[word] === 0) continue;
    table.indices.push(word);
    table.bits.push(contents[word]);
  }
  return func.globalAddress(table.id);
}
