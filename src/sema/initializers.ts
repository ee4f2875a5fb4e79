/** Checks initializers, and works out which word each value of a list sets, following C's brace elision. */

import { Kind, NO_NODE, type Node } from "../syntax/tree";
import type { Checker, Contents } from "./checker";
import { convertedBits, requireConstant } from "./constants";
import { checkExpression, checkScalar } from "./expressions";
import { Flag } from "./facts";
import { checkTensorValue } from "./tensors";
import { isArray, SourceType } from "./types";

/** What a message calls this variable's initializer, if that must be constant. C lets a local const be computed. */
function constantSubject({ facts, dialect }: Checker, name: Node): string | undefined {
  if (facts.has(name, Flag.Global)) return "the initializer of a global";
  return facts.has(name, Flag.ReadOnly) && dialect === "sysy" ? "the initializer of a const" : undefined;
}

/** The state of one variable's list, across its inner lists. */
class ListChecker {
  readonly contents: Contents = { indices: [], bits: [] };
  isConstant = true;
  isValid = true;
  private hasWarned = false;
  private readonly scalar: SourceType;
  private readonly subject: string | undefined;

  constructor(
    private readonly checker: Checker,
    private readonly name: Node,
  ) {
    this.scalar = checker.types.scalar(checker.facts.type(name));
    this.subject = constantSubject(checker, name);
  }

  /** `list` initializes the `type` that starts at word `start`. */
  checkList(list: Node, type: SourceType, start: number): void {
    const { checker } = this;
    const { tree, types } = checker;
    if (!checker.descend(list)) {
      this.isValid = false;
      return;
    }
    const words = types.words(type);
    let offset = 0;
    for (let entry = tree.first(list); entry !== NO_NODE; entry = tree.next(entry)) {
      const isList = tree.kind(entry) === Kind.List;
      const part = isList ? this.partAt(type, offset) : this.scalar;
      if (offset + types.words(part) > words) {
        this.tooMany(entry, type);
        break;
      }
      if (isList) this.checkList(entry, part, start + offset);
      else this.checkValue(entry, start + offset);
      offset += types.words(part);
    }
    checker.ascend();
  }

  /** The largest part of `type`, other than the whole, that starts at `offset`. */
  private partAt(type: SourceType, offset: number): SourceType {
    const { types } = this.checker;
    let part = isArray(type) ? types.element(type) : type;
    while (isArray(part) && offset !== 0 && offset % types.words(part) !== 0) part = types.element(part);
    return part;
  }

  private tooMany(entry: Node, type: SourceType): void {
    const { checker, name } = this;
    const whole = checker.quote(name);
    const part = type === checker.facts.type(name) ? whole : `this ${isArray(type) ? "part" : "element"} of ${whole}`;
    const message = `too many initializers; ${part} holds ${checker.types.words(type)}`;
    if (this.isValid) checker.error(entry, "too-many-initializers", message);
    this.isValid = false;
  }

  private checkValue(value: Node, word: number): void {
    const { checker, scalar } = this;
    const { tree, facts } = checker;
    const type = checkScalar(checker, value);
    facts.setPlace(value, word);
    if (type === SourceType.Float && scalar === SourceType.Int && !this.hasWarned) {
      this.hasWarned = true;
      const message = `a float in the initializer of the int array ${checker.quote(this.name)} loses its fraction`;
      checker.warn(tree.start(value), tree.end(value), "float-in-int-array", message);
    }
    if (facts.isConstant(value)) {
      const bits = convertedBits(facts, value, scalar);
      if (bits === 0) return;
      this.contents.indices.push(word);
      this.contents.bits.push(bits);
    } else {
      this.isConstant = false;
      if (this.subject !== undefined && this.isValid) this.isValid = requireConstant(checker, value, this.subject);
    }
  }
}

function checkArrayInitializer(checker: Checker, name: Node, initializer: Node): boolean {
  const { tree, facts, types } = checker;
  const type = facts.type(name);
  if (tree.kind(initializer) !== Kind.List) {
    if (checkExpression(checker, initializer) === SourceType.Error) return false;
    if (types.isTensor(type) && !facts.has(name, Flag.Global | Flag.ReadOnly))
      return checkTensorValue(checker, name, initializer);
    const what = !types.isTensor(type)
      ? "an array"
      : facts.has(name, Flag.Global)
        ? "a global tensor"
        : "a const tensor";
    checker.error(
      initializer,
      "bad-initializer",
      `${checker.quote(name)} is ${what}, so its initializer must be a list in braces`,
    );
    return false;
  }
  const list = new ListChecker(checker, name);
  list.checkList(initializer, type, 0);
  if (list.isConstant) checker.contents.set(name, list.contents);
  if (list.isConstant && facts.has(name, Flag.ReadOnly)) facts.add(name, Flag.ConstantPart);
  return list.isValid;
}

function checkScalarInitializer(checker: Checker, name: Node, value: Node): boolean {
  const { facts } = checker;
  if (checker.tree.kind(value) === Kind.List) {
    checker.error(
      value,
      "bad-initializer",
      `${checker.quote(name)} is not an array, so its initializer takes no braces`,
    );
    return false;
  }
  const valueType = checkScalar(checker, value);
  if (!facts.has(name, Flag.Global | Flag.ReadOnly)) return true;
  if (!facts.isConstant(value)) {
    const subject = constantSubject(checker, name);
    return subject === undefined ? valueType !== SourceType.Error : requireConstant(checker, value, subject);
  }
  facts.setValue(name, convertedBits(facts, value, facts.type(name)));
  if (facts.has(name, Flag.ReadOnly)) facts.add(name, Flag.Constant);
  return true;
}

/** `name` is already in scope, with its type. */
export function checkInitializer(checker: Checker, name: Node, initializer: Node): void {
  const { facts } = checker;
  const type = facts.type(name);
  if (type === SourceType.Error) return;
  const isValid = (isArray(type) ? checkArrayInitializer : checkScalarInitializer)(checker, name, initializer);
  // A constant without a value would be reported again wherever its value is needed.
  if (!isValid && facts.has(name, Flag.ReadOnly)) facts.setType(name, SourceType.Error);
}
