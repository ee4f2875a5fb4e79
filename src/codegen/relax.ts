/**
 * Branch relaxation: a branch whose label may be out of its reach gets a longer form. Distances are upper bounds that
 * count every branch as long already, so one pass settles them all.
 */

import { Field } from "../../asm-core/machine-format";
import { ints } from "../ir/memory";
import type { Code } from "./code";
import { Generic, type OpcodeTable } from "./opcodes";

/** The most padding that an alignment directive may add. */
const DIRECTIVE_BYTES = 32;

/** Two opcodes that do the same with the same row, whose `Offset` is a label. */
export interface BranchForms {
  readonly near: number;
  /** `near` reaches any label that is less than this many bytes away. */
  readonly reach: number;
  readonly far: number;
}

export interface BranchLimits {
  /** The most bytes that one line of a template assembles to. */
  readonly lineBytes: number;
  readonly forms: readonly BranchForms[];
}

export class Relaxer {
  /** By opcode. */
  private readonly bytes: number[];
  private readonly forms: (BranchForms | undefined)[];
  /** No function with fewer rows than this has a label out of reach. */
  private readonly safeLength: number;

  constructor({ templates }: OpcodeTable, { lineBytes, forms }: BranchLimits) {
    this.bytes = templates.map((template) => lineBytes * template.split("\n").length);
    this.bytes[Generic.Label] = 0;
    this.bytes[Generic.StackDepth] = 0;
    this.bytes[Generic.Directive] = DIRECTIVE_BYTES;
    this.forms = new Array(templates.length).fill(undefined);
    for (const pair of forms) {
      this.forms[pair.near] = pair;
      this.bytes[pair.near] = this.bytes[pair.far];
    }
    this.safeLength = Math.min(...forms.map(({ reach }) => reach)) / Math.max(...this.bytes);
  }

  /** Takes a function's final order. All its labels are numbered from `firstLabel` up to `labelLimit`. */
  relax(code: Code, firstLabel: number, labelLimit: number): void {
    if (code.length < this.safeLength) return;
    const addresses = ints(labelLimit - firstLabel);
    for (let place = 0, address = 0; place < code.length; place++) {
      const row = code.order[place];
      if (code.opcode(row) === Generic.Label) addresses[code.get(row, Field.Offset) - firstLabel] = address;
      address += this.bytes[code.opcode(row)];
    }
    for (let place = 0, address = 0; place < code.length; place++) {
      const row = code.order[place];
      const forms = this.forms[code.opcode(row)];
      const end = address + this.bytes[code.opcode(row)];
      if (forms !== undefined) {
        const target = addresses[code.get(row, Field.Offset) - firstLabel];
        if (Math.max(target - address, end - target) >= forms.reach) code.set(row, Field.Opcode, forms.far);
      }
      address = end;
    }
  }
}
