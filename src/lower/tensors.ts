/**
 * Lowers whole-tensor expressions to ordinary loops, in two steps. First everything that is not done element by
 * element is evaluated, from left to right: scalars, addresses, calls and matrix products. Then one loop does the rest.
 *
 * That loop may write a tensor that it reads. Two tensors of one shape are either the same or disjoint, since a
 * tensor only ever starts at a multiple of its size within another, so each element is read before it is written.
 */

import type { Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { Type, WORD_BYTES } from "../ir/types";
import { Flag } from "../sema/facts";
import { writesArray } from "../sema/runtime";
import { isArray, type SourceType } from "../sema/types";
import { Kind, NO_NODE, type Node, Token } from "../syntax/tree";
import { arithmetic, lowerAddress, lowerAs, lowerCall, unary } from "./expressions";
import { irType, type Lowering } from "./lowering";

/** Emits the code for the element at a flat index. */
type Element = (index: Value) => Value;

function repeat(lowering: Lowering, count: number, body: (index: Value) => void): void {
  if (count === 0) return;
  const { func, position } = lowering;
  const header = func.addBlock(position);
  const inside = func.addBlock(position);
  const exit = func.addBlock(position);
  lowering.jump(header);
  const index = lowering.atEnd(header).phi(header, Type.I32, [func.int(0)]);
  lowering.branch(lowering.withInt(Op.Lt, index, count), inside, exit);
  lowering.atEnd(inside);
  body(index);
  func.addOperand(index, lowering.withInt(Op.Add, index, 1));
  lowering.jump(header);
  lowering.atEnd(exit);
}

/** The last call or assignment within `node` that might change a tensor, or `NO_NODE`. */
function lastEffect({ tree, facts, program }: Lowering, node: Node): Node {
  let last = NO_NODE;
  for (let inner = node; inner < tree.nodeLimit && tree.start(inner) < tree.end(node); inner++) {
    const callee = tree.kind(inner) === Kind.Call ? program.analysis.functions[facts.value(inner)] : undefined;
    if (callee ? callee.extern === undefined || writesArray(callee) : tree.kind(inner) === Kind.Assign) last = inner;
  }
  return last;
}

function isProduct({ tree }: Lowering, node: Node): boolean {
  return tree.token(node) === Token.MatrixTimes;
}

/** One expression on its way to loops. */
class TensorExpression {
  /** Tensors that are named before this position are copied, because something later may change them. */
  private readonly unsettledUntil: number;

  /** `isFollowedByEffects` tells whether more is evaluated between the expression and its loop. */
  constructor(
    private readonly lowering: Lowering,
    root: Node,
    isFollowedByEffects: boolean,
  ) {
    const effect = lastEffect(lowering, root);
    this.unsettledUntil = isFollowedByEffects ? Infinity : effect === NO_NODE ? 0 : lowering.tree.end(effect);
  }

  /** The address of a tensor that holds the value of `node` until the loops have run. */
  private operand(node: Node): Value {
    const { lowering } = this;
    const variable = lowering.facts.variable(node);
    const address = lowerAddress(lowering, node);
    const mayChange = variable !== NO_NODE && !lowering.facts.has(variable, Flag.ConstantPart);
    if (!mayChange || lowering.tree.end(node) >= this.unsettledUntil) return address;
    const type = lowering.facts.type(node);
    const snapshot = lowering.slotFor(type);
    lowering.copy(snapshot, address, lowering.types.words(type));
    return snapshot;
  }

  /** `scalar` is what a broadcast number is converted to, once, before the loop. */
  elements(node: Node, scalar: SourceType): Element {
    const { lowering } = this;
    const { tree, facts, types } = lowering;
    if (!isArray(facts.type(node))) {
      const value = lowerAs(lowering, node, scalar);
      return () => value;
    }
    const own = types.scalar(facts.type(node));
    if (tree.kind(node) === Kind.Unary) {
      const operand = this.elements(tree.first(node), own);
      return (index) => unary(lowering, node, operand(index));
    }
    if (tree.kind(node) === Kind.Binary && !isProduct(lowering, node)) {
      const left = this.elements(tree.first(node), own);
      const right = this.elements(tree.second(node), own);
      return (index) => arithmetic(lowering, tree.token(node), irType(own), left(index), right(index));
    }
    const address = this.operand(node);
    return (index) => lowering.load(irType(own), lowering.index(address, index, WORD_BYTES));
  }

  /** Evaluates the operands of `@`, and gives the step that multiplies them into memory that neither occupies. */
  product(node: Node): (to: Value) => void {
    const { lowering } = this;
    const { tree, facts, types } = lowering;
    const left = this.operand(tree.first(node));
    const right = this.operand(tree.second(node));
    const [leftType, rightType] = [facts.type(tree.first(node)), facts.type(tree.second(node))];
    const [rows, depth] = types.shape(leftType);
    const columns = types.shape(rightType)[1];
    const type = irType(types.scalar(facts.type(node)));
    const load = (matrix: SourceType, row: Value, column: Value): Value =>
      lowering.convert(lowering.load(irType(types.scalar(matrix)), lowering.index(row, column, WORD_BYTES)), type);

    // The innermost loop runs along rows, and each sum still takes its terms in index order.
    return (to) => {
      lowering.at(node).clear(to, rows * columns);
      repeat(lowering, depth * columns === 0 ? 0 : rows, (row) => {
        const leftRow = lowering.index(left, row, depth * WORD_BYTES);
        const resultRow = lowering.index(to, row, columns * WORD_BYTES);
        repeat(lowering, depth, (term) => {
          const factor = load(leftType, leftRow, term);
          const rightRow = lowering.index(right, term, columns * WORD_BYTES);
          repeat(lowering, columns, (column) => {
            const product = arithmetic(lowering, Token.Times, type, factor, load(rightType, rightRow, column));
            const sum = lowering.index(resultRow, column, WORD_BYTES);
            lowering.store(sum, arithmetic(lowering, Token.Plus, type, lowering.load(type, sum), product));
          });
        });
      });
    };
  }
}

/**
 * Evaluates `node` up to its last loops, and gives the step that runs them to fill a tensor of `type`.
 * `isApart` promises that the target shares no memory with the operands of `node`.
 */
function prepare(
  lowering: Lowering,
  node: Node,
  type: SourceType,
  isApart: boolean,
  isFollowedByEffects: boolean,
): (to: Value) => void {
  const { types, facts } = lowering;
  const scalar = types.scalar(type);
  const expression = new TensorExpression(lowering, node, isFollowedByEffects);
  if (isApart && isProduct(lowering, node) && types.scalar(facts.type(node)) === scalar)
    return expression.product(node);
  const element = expression.elements(node, scalar);
  return (to) =>
    repeat(lowering.at(node), types.words(type), (index) => {
      const value = lowering.convert(element(index), irType(scalar));
      lowering.store(lowering.index(to, index, WORD_BYTES), value);
    });
}

/** Puts the value of `node` in a tensor of `type` that nothing else can see. */
export function lowerTensorInto(lowering: Lowering, node: Node, type: SourceType, to: Value): void {
  const { tree, facts, types } = lowering;
  const needsNoConversion = types.scalar(facts.type(node)) === types.scalar(type);
  if (tree.kind(node) === Kind.Call && needsNoConversion) lowerCall(lowering, node, to);
  else prepare(lowering, node, type, true, false)(to);
}

export function tensorInTemporary(lowering: Lowering, node: Node): Value {
  const type = lowering.facts.type(node);
  const temporary = lowering.at(node).slotFor(type);
  lowerTensorInto(lowering, node, type, temporary);
  return temporary;
}

/** A parameter may point into a global or into another parameter, but never into this call's own locals. */
function mayOverlap({ facts }: Lowering, target: Node, operand: Node): boolean {
  const other = facts.variable(operand);
  if (other === target) return true;
  const isShared = (variable: Node): boolean => facts.has(variable, Flag.Global | Flag.Parameter);
  return isShared(target) && isShared(other) && (facts.has(target, Flag.Parameter) || facts.has(other, Flag.Parameter));
}

/** Lowers an Assign, or a Declarator whose initializer is an expression. */
export function lowerTensorAssignment(lowering: Lowering, node: Node): void {
  const { tree, facts } = lowering;
  const target = tree.first(node);
  const value = tree.afterDimensions(tree.next(target));
  const isDeclared = tree.kind(node) === Kind.Declarator;
  const variable = isDeclared ? target : facts.variable(target);
  const isApart =
    isProduct(lowering, value) &&
    !mayOverlap(lowering, variable, tree.first(value)) &&
    !mayOverlap(lowering, variable, tree.second(value));
  const fill = prepare(lowering, value, facts.type(target), isApart, lastEffect(lowering, target) !== NO_NODE);
  fill(isDeclared ? lowering.addressOf(variable) : lowerAddress(lowering, target));
}
