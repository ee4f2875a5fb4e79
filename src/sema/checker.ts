/** The state of one semantic check: the tables it fills, the names in scope, and the problems found. */

import type { Dialect } from "../syntax/dialect";
import { Levels, MAX_ERRORS, MAX_NESTING } from "../syntax/limits";
import { nestingError } from "../syntax/parse";
import { errorAt, type Problem, quoted, type Remark } from "../syntax/problems";
import { NO_NODE, type Node, type Tree } from "../syntax/tree";
import { Facts, Flag } from "./facts";
import { type Parameter, Signature } from "./signature";
import { SourceType, TypeTable } from "./types";

/** The words of an array that are not zero: ascending `indices`, and the `bits` of each. */
export interface Contents {
  readonly indices: number[];
  readonly bits: number[];
}

export interface ConstArgument {
  readonly argument: Node;
  readonly parameter: Parameter;
  /** The top-level item that holds the call. */
  readonly item: Node;
}

/** What is known of a name, whatever it stands for at the moment. */
enum NameRow {
  /** The innermost variable. */
  Variable,
  /** One more than the id of the function. */
  Function,
  /** The Name in the first Function that defines it, wherever that is in the file. */
  Definition,
  Macro,
  /** The top-level item in which it was last reported as undeclared. */
  ReportedIn,
  Size,
}

export class Checker {
  readonly facts: Facts;
  readonly types = new TypeTable();
  readonly problems: Problem[] = [];
  /** Indexed by id. */
  readonly functions: Signature[] = [];
  /** For each array whose initializer list is all constants. */
  readonly contents = new Map<Node, Contents>();
  readonly constArguments: ConstArgument[] = [];
  /** Every variable in scope, the newest last. */
  readonly variables: Node[] = [];

  /** The top-level item being checked, and its function if it defines one. */
  item = NO_NODE;
  current: Signature | undefined = undefined;
  /** Whether a macro's value is being worked out. */
  isExpanding = false;
  /** The end of the last directive that had more on its line than the parser took for it. */
  badLineEnd = 0;
  loopDepth = 0;
  /** Whether the innermost loop has a `break`, and a `continue`. */
  loopBreaks = false;
  loopContinues = false;
  globalWords = 0;
  localWords = 0;
  errorCount = 0;

  private readonly names: Int32Array;
  /** Nodes are numbered in source order, so the variables of the innermost scope are those after this node. */
  private scopeStart = NO_NODE;
  private depth = 0;
  private deepest = 0;
  private tooDeepIn = NO_NODE;

  constructor(
    readonly tree: Tree,
    readonly dialect: Dialect,
  ) {
    this.facts = new Facts(tree.nodeLimit);
    this.names = new Int32Array(tree.nameLimit * NameRow.Size);
  }

  // Problems

  /** Whether further errors would be dropped, and so are not worth explaining. */
  get hasEnoughErrors(): boolean {
    return this.errorCount >= MAX_ERRORS;
  }

  error(node: Node, code: string, message: string, note?: Remark): SourceType {
    return this.report(errorAt(this.tree.start(node), this.tree.end(node), code, message, note));
  }

  /** An error that points at the operator of `node`. */
  operatorError(node: Node, code: string, message: string): SourceType {
    return this.report(errorAt(this.tree.position(node), this.tree.position(node) + 1, code, message));
  }

  report(error: Problem): SourceType {
    if (!this.hasEnoughErrors) this.problems.push(error);
    this.errorCount++;
    return SourceType.Error;
  }

  warn(start: number, end: number, code: string, message: string): void {
    this.problems.push({ severity: "warning", code, message, start, end });
  }

  remark(node: Node, message: string): Remark {
    return { message, start: this.tree.start(node), end: this.tree.end(node) };
  }

  quote(node: Node): string {
    return quoted(this.tree.bytes.toString("utf8", this.tree.start(node), this.tree.end(node)).replace(/\s+/g, " "));
  }

  quoteType(type: SourceType): string {
    return quoted(this.types.describe(type));
  }

  /** True once per name and top-level item, so that a missing declaration is not reported at every use. */
  isFirstComplaint(name: Node): boolean {
    const row = this.row(name) + NameRow.ReportedIn;
    const isFirst = this.names[row] !== this.item;
    this.names[row] = this.item;
    return isFirst;
  }

  // Nesting

  /** Goes down, to be undone by `ascend`. At the limit it reports that instead, and gives false. */
  descend(node: Node, levels = 1): boolean {
    if (!this.hasRoomFor(levels, node)) return false;
    this.depth += levels;
    if (this.depth > this.deepest) this.deepest = this.depth;
    return true;
  }

  ascend(levels = 1): void {
    this.depth -= levels;
  }

  /** Whether there is room for `levels` more. If not, that is reported. */
  hasRoomFor(levels: number, node: Node): boolean {
    return this.depth + levels <= MAX_NESTING || this.reportTooDeep(node);
  }

  startStatement(): void {
    this.deepest = this.depth;
  }

  /** Lowering recurses over tensor operations, even in a chain, so each adds to the depth of its whole statement. */
  countTensorOperation(node: Node): boolean {
    this.deepest += Levels.TensorOperation;
    return this.deepest <= MAX_NESTING || this.reportTooDeep(node);
  }

  private reportTooDeep(node: Node): false {
    const position = this.tree.position(node);
    if (this.tooDeepIn !== this.item) this.report(nestingError(position, position + 1));
    this.tooDeepIn = this.item;
    return false;
  }

  // Names

  private row(name: Node): number {
    return this.tree.nameId(name) * NameRow.Size;
  }

  variableNamed(name: Node): Node {
    return this.names[this.row(name) + NameRow.Variable] as Node;
  }

  functionNamed(name: Node): Signature | undefined {
    const entry = this.names[this.row(name) + NameRow.Function];
    return entry === 0 ? undefined : this.functions[entry - 1];
  }

  addFunction(name: Node, result: SourceType): Signature {
    const signature = new Signature(this.functions.length, name, result);
    this.names[this.row(name) + NameRow.Function] = this.functions.push(signature);
    return signature;
  }

  definitionOf(name: Node): Node {
    return this.names[this.row(name) + NameRow.Definition] as Node;
  }

  setDefinition(name: Node): void {
    this.names[this.row(name) + NameRow.Definition] ||= name;
  }

  /** The Define of this name, if it stands above. Within a macro's value, it may stand anywhere. */
  macroNamed(name: Node): Node {
    const define = this.names[this.row(name) + NameRow.Macro] as Node;
    return define < name || this.isExpanding ? define : NO_NODE;
  }

  addMacro(define: Node): void {
    this.names[this.row(this.tree.first(define)) + NameRow.Macro] ||= define;
  }

  /** Opens the scope of the variables that are declared within `node`. Its result is for `closeScope`. */
  openScope(node: Node): Node {
    const outer = this.scopeStart;
    this.scopeStart = node;
    return outer;
  }

  closeScope(outer: Node): void {
    const { variables } = this;
    while (variables.length > 0 && variables[variables.length - 1] > this.scopeStart) {
      const variable = variables.pop() as Node;
      this.names[this.row(variable) + NameRow.Variable] = this.facts.variable(variable);
    }
    this.scopeStart = outer;
  }

  declareVariable(name: Node, type: SourceType, flags: Flag): void {
    const row = this.row(name);
    const hidden = this.names[row + NameRow.Variable] as Node;
    const rival = (flags & Flag.Global) !== 0 ? this.functionNamed(name) : undefined;
    if (hidden > this.scopeStart) this.redefinition(name, hidden);
    else if (rival !== undefined && rival.extern === undefined) this.redefinition(name, rival.name);
    else this.checkNotMacro(name);
    this.facts.setType(name, type);
    this.facts.add(name, flags);
    this.facts.setVariable(name, hidden);
    this.names[row + NameRow.Variable] = name;
    this.variables.push(name);
  }

  redefinition(name: Node, earlier: Node): void {
    const as = this.facts.has(earlier, Flag.Parameter) ? " as a parameter" : "";
    this.error(
      name,
      "redefinition",
      `${this.quote(name)} is already defined${as}`,
      this.remark(earlier, "it is defined here"),
    );
  }

  checkNotMacro(name: Node): void {
    const macro = this.macroNamed(name);
    if (macro === NO_NODE) return;
    const message = `${this.quote(name)} is a macro and cannot be declared`;
    this.error(name, "redefinition", message, this.remark(this.tree.first(macro), "it is defined here"));
  }
}
