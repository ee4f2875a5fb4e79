/** A target's machine opcodes: how each treats its operands and how it is printed, described once. */

import { ROLE_BITS, Role, Trait } from "../../asm-core/machine-format";
import type { Timing } from "./timing";

/** The opcodes that every table starts with. */
export enum Generic {
  /** The allocator's `COPY`. */
  Copy,
  /** Goes to the block's only successor. Becomes the target's `jump`, or nothing. */
  Jump,
  /** Operand 0 is the result's register, if there is one. Becomes an epilogue and the target's `return`. */
  Return,
  // The rest appear only after allocation.
  /** Defines label number `Offset`. */
  Label,
  /** A directive: the text of `Symbol`. */
  Directive,
  /** Says that the caller's stack pointer is now `Immediate` bytes above ours. Printed only for debuggers. */
  StackDepth,
}

/** Traits beyond the allocator's. Bits 23 to 30 mean whatever the target likes. */
export enum CodeTrait {
  /** A terminator with a table: see `Machine.select`. */
  Switch = 0x200000,
}

/**
 * One letter per operand, definitions first: `d`efined, defined `e`arly (before the uses are read), `m`odified, modified
 * and e`x`clusive (early), `u`sed, used and `f`oldable (may be a spill slot), or `-` for none. Any operand may be `NO_REGISTER`.
 */
const ROLES: Record<string, number> = {
  "-": 0,
  d: Role.Define,
  e: Role.Define | Role.Early,
  m: Role.Define | Role.Use,
  x: Role.Define | Role.Use | Role.Early,
  u: Role.Use,
  f: Role.Use | Role.Foldable,
};

export class OpcodeTable {
  readonly templates: string[] = [];
  /** Nothing is moved across an opcode that has none. */
  readonly timings: (Timing | undefined)[] = [];
  private readonly descriptions: number[] = [];
  private packed = new Int32Array(0);

  constructor() {
    this.define("", "du");
    this.define("", "", Trait.Terminator);
    this.define("", "u", Trait.Terminator);
    this.define("", "");
    this.define("{symbol}", "");
    this.define(".cfi_def_cfa_offset {immediate}", "");
  }

  /** `printer.ts` explains templates. */
  define(template: string, roles: string, traits = 0, timing?: Timing): number {
    let description = traits;
    for (let index = 0; index < roles.length; index++) description |= ROLES[roles[index]] << (index * ROLE_BITS);
    this.templates.push(template);
    this.timings.push(timing);
    return this.descriptions.push(description) - 1;
  }

  /** Whether the opcode has any of the traits. */
  has(opcode: number, traits: number): boolean {
    return (this.descriptions[opcode] & traits) !== 0;
  }

  hasRole(opcode: number, operand: number, role: Role): boolean {
    return this.has(opcode, role << (operand * ROLE_BITS));
  }

  /** As the allocator takes them. */
  get words(): Int32Array {
    if (this.packed.length !== this.descriptions.length) this.packed = Int32Array.from(this.descriptions);
    return this.packed;
  }
}
