/** The types of the source language. Scalars are constants; each array or tensor type is a row of a table. */

export enum SourceType {
  /** Of something already reported. It fits everywhere, so that one mistake gives one error. */
  Error,
  Void,
  Int,
  Float,
  String,
  FirstArray,
}

/** The length of a parameter's empty first dimension. */
export const UNSIZED = -1;

export function isScalar(type: SourceType): boolean {
  return type === SourceType.Int || type === SourceType.Float;
}

/** Tensors are arrays too. */
export function isArray(type: SourceType): boolean {
  return type >= SourceType.FirstArray;
}

/** The type in which arithmetic on two scalars is done. */
export function commonType(left: SourceType, right: SourceType): SourceType {
  return left === SourceType.Float || right === SourceType.Float ? SourceType.Float : SourceType.Int;
}

interface ArrayType {
  readonly element: SourceType;
  readonly length: number;
  readonly scalar: SourceType;
  readonly words: number;
  readonly isTensor: boolean;
}

const SCALAR_NAMES = ["<error>", "void", "int", "float", "string"];

export class TypeTable {
  private readonly arrays: ArrayType[] = [];

  /** `lengths` go from the outermost dimension inwards. Without any, the result is `scalar`. */
  arrayOf(scalar: SourceType, lengths: readonly number[], isTensor: boolean): SourceType {
    let element = scalar;
    for (let index = lengths.length - 1; index >= 0; index--) {
      const length = lengths[index];
      const words = Math.max(length, 0) * this.words(element);
      element = SourceType.FirstArray + this.arrays.push({ element, length, scalar, words, isTensor }) - 1;
    }
    return element;
  }

  /** The type that one subscript gives. */
  element(array: SourceType): SourceType {
    return this.arrays[array - SourceType.FirstArray].element;
  }

  length(array: SourceType): number {
    return this.arrays[array - SourceType.FirstArray].length;
  }

  scalar(type: SourceType): SourceType {
    return isArray(type) ? this.arrays[type - SourceType.FirstArray].scalar : type;
  }

  /** The number of scalars. */
  words(type: SourceType): number {
    return isArray(type) ? this.arrays[type - SourceType.FirstArray].words : 1;
  }

  isTensor(type: SourceType): boolean {
    return isArray(type) && this.arrays[type - SourceType.FirstArray].isTensor;
  }

  shape(type: SourceType): number[] {
    const lengths: number[] = [];
    for (let inner = type; isArray(inner); inner = this.element(inner)) lengths.push(this.length(inner));
    return lengths;
  }

  sameShape(left: SourceType, right: SourceType): boolean {
    if (!isArray(left) || !isArray(right)) return isArray(left) === isArray(right);
    return this.length(left) === this.length(right) && this.sameShape(this.element(left), this.element(right));
  }

  /** As it would be declared, without a name: `tensor int[2][3]`. */
  describe(type: SourceType): string {
    const dimensions = this.shape(type).map((length) => (length === UNSIZED ? "[]" : `[${length}]`));
    return (this.isTensor(type) ? "tensor " : "") + SCALAR_NAMES[this.scalar(type)] + dimensions.join("");
  }
}
