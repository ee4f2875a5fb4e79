/** A whole program: its globals and functions. Ids stay valid when others are removed. */

import { Func } from "./func";
import { NO_POSITION } from "./ids";
import { Type, WORD_BYTES } from "./types";

export interface Global {
  /** What `Op.Global` holds in `imm`. */
  readonly id: number;
  /** The source name, or one with a dot in it if the compiler made the global. Unique among globals. */
  readonly name: string;
  /** i32 or f32. The compiler's own tables may be accessed as other types too. */
  readonly element: Type;
  /** The size in 4-byte words: 1 for a scalar. */
  readonly words: number;
  /** The words that do not start as zero: ascending `indices`, and the `bits` of each. */
  readonly indices: number[];
  readonly bits: number[];
  /** Nothing writes it. */
  readOnly: boolean;
  /** In bytes. */
  alignment: number;
  /** It starts this many bytes past an aligned address. */
  skew: number;
  /** If set, the global is this string and a closing NUL, and has no words. */
  text: Uint8Array | undefined;
}

export class Module {
  /** The globals and functions that are in the program, in the order they were added. */
  globals: Global[] = [];
  functions: Func[] = [];
  /** The size of the vector types. The optimizer sets it for its target. */
  vectorBytes = 0;
  /** Belongs to `analysis/effects.ts`. */
  effects: unknown = undefined;
  /** Whether the thread pool must be emitted with it. */
  callsPool = false;

  private readonly globalsById: Global[] = [];
  private readonly functionsById: Func[] = [];

  /** One more than the largest id. */
  get globalLimit(): number {
    return this.globalsById.length;
  }

  get functionLimit(): number {
    return this.functionsById.length;
  }

  global(id: number): Global {
    return this.globalsById[id];
  }

  func(id: number): Func {
    return this.functionsById[id];
  }

  /** A writable global that is all zeros until its `indices` and `bits` are filled. */
  addGlobal(name: string, element: Type, words: number): Global {
    const id = this.globalsById.length;
    const global: Global = {
      id,
      name,
      element,
      words,
      indices: [],
      bits: [],
      readOnly: false,
      alignment: WORD_BYTES,
      skew: 0,
      text: undefined,
    };
    this.globalsById.push(global);
    this.globals.push(global);
    return global;
  }

  addString(text: Uint8Array, name: string = `string.${this.globalLimit}`): Global {
    const global = this.addGlobal(name, Type.I32, 0);
    global.readOnly = true;
    global.text = text;
    return global;
  }

  /** A function with no parameters and no blocks yet. */
  addFunction(name: string, result: Type, definedAt: number = NO_POSITION): Func {
    const func = new Func(this, this.functionsById.length, name, result, definedAt);
    this.functionsById.push(func);
    this.functions.push(func);
    return func;
  }
}

/** The bits that word `index` of a global starts with. */
export function initialBits(global: Pick<Global, "indices" | "bits">, index: number): number {
  let low = 0;
  let high = global.indices.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (global.indices[middle] < index) low = middle + 1;
    else high = middle;
  }
  return low < global.indices.length && global.indices[low] === index ? global.bits[low] : 0;
}
