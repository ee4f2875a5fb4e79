/**
 * What the checker learns about each node, in a table beside the tree. A variable needs no record of its own:
 * it is the Name node that declares it.
 */

import { bitsOfFloat, floatOfBits } from "../ir/types";
import type { Node } from "../syntax/tree";
import { SourceType } from "./types";

export enum Flag {
  /** A scalar expression or `const` variable whose value is known. */
  Constant = 1,
  /** Part of a const array, at a known offset. */
  ConstantPart = 2,

  // Of declared names:
  ReadOnly = 4,
  Global = 8,
  Parameter = 16,
  /** The target of some assignment. */
  Assigned = 32,
  /** Lowering gave this scalar no storage: it stands for its first value. */
  Fixed = 64,

  /** A Define whose value has been looked at. */
  Expanded = 128,
}

enum Row {
  Type,
  Flags,
  Value,
  Link,
  Place,
  Size,
}

/** The table of an exceptionally large program is not kept for the next. */
const LARGEST_REUSED = 1 << 23;
let reusable = new Int32Array(0);

export class Facts {
  private readonly rows: Int32Array;

  /** Takes over the memory of the previous table. */
  constructor(nodeLimit: number) {
    const size = nodeLimit * Row.Size;
    this.rows = size <= reusable.length ? reusable.fill(0, 0, size) : new Int32Array(size + (size >> 1));
    if (this.rows.length <= LARGEST_REUSED) reusable = this.rows as Int32Array<ArrayBuffer>;
  }

  /** Of an expression, before any conversion, or of a declared name. */
  type(node: Node): SourceType {
    return this.rows[node * Row.Size + Row.Type];
  }

  setType(node: Node, type: SourceType): SourceType {
    this.rows[node * Row.Size + Row.Type] = type;
    return type;
  }

  /** Whether any of the flags is set. */
  has(node: Node, flags: Flag): boolean {
    return (this.rows[node * Row.Size + Row.Flags] & flags) !== 0;
  }

  add(node: Node, flags: Flag): void {
    this.rows[node * Row.Size + Row.Flags] |= flags;
  }

  isConstant(node: Node): boolean {
    return (this.rows[node * Row.Size + Row.Flags] & Flag.Constant) !== 0;
  }

  /**
   * The bits of a constant or of a global scalar's first value; the word offset of a `ConstantPart`; a parameter's
   * number; or the id of the function that a Call calls.
   */
  value(node: Node): number {
    return this.rows[node * Row.Size + Row.Value];
  }

  setValue(node: Node, value: number): void {
    this.rows[node * Row.Size + Row.Value] = value;
  }

  /** A constant's value. */
  number(node: Node): number {
    return this.type(node) === SourceType.Float ? floatOfBits(this.value(node)) : this.value(node);
  }

  setConstantBits(node: Node, type: SourceType, bits: number): SourceType {
    this.add(node, Flag.Constant);
    this.setValue(node, bits);
    return this.setType(node, type);
  }

  /** Rounds a float to single precision. */
  setConstant(node: Node, type: SourceType, value: number): SourceType {
    return this.setConstantBits(node, type, type === SourceType.Float ? bitsOfFloat(value) : value);
  }

  /** The variable that a Name or Subscript is part of, if any. For a declared name, the variable that it hides. */
  variable(node: Node): Node {
    return this.rows[node * Row.Size + Row.Link] as Node;
  }

  setVariable(node: Node, variable: Node): void {
    this.rows[node * Row.Size + Row.Link] = variable;
  }

  /**
   * For a value in an initializer list, the word that it sets; for a Define, how tightly its value binds; and for a
   * declared name, the storage that lowering gives it.
   */
  place(node: Node): number {
    return this.rows[node * Row.Size + Row.Place];
  }

  setPlace(node: Node, place: number): void {
    this.rows[node * Row.Size + Row.Place] = place;
  }
}
