/** Lowers conditions to branches, so that `&&`, `||` and `!` need no truth values. */

import { type Block, NONE, type Value } from "../ir/ids";
import { Type } from "../ir/types";
import { SourceType } from "../sema/types";
import { isComparison, isLogical, type Node, Token } from "../syntax/tree";
import { compare, lowerAs, lowerValue, operandType } from "./expressions";
import { irType, type Lowering } from "./lowering";

/** Ends the current block with a way to each target that the condition can choose. */
export function lowerCondition(lowering: Lowering, node: Node, ifTrue: Block, ifFalse: Block): void {
  const { tree, facts, func } = lowering;
  const operator = tree.token(node);
  if (facts.isConstant(node)) {
    lowering.at(node).leaveFor(facts.number(node) !== 0 ? ifTrue : ifFalse);
  } else if (isLogical(operator)) {
    lowerLogicalChain(lowering, node, ifTrue, ifFalse);
  } else if (operator === Token.Not) {
    lowerCondition(lowering, tree.first(node), ifFalse, ifTrue);
  } else if (isComparison(operator)) {
    const type = operandType(lowering, node);
    const left = lowerAs(lowering, tree.first(node), type);
    const right = lowerAs(lowering, tree.second(node), type);
    lowering.branch(compare(lowering.at(node), operator, left, right), ifTrue, ifFalse);
  } else {
    const value = lowerValue(lowering, node);
    lowering.branch(
      compare(lowering.at(node), Token.NotEqual, value, func.fromBits(func.type(value), 0)),
      ifTrue,
      ifFalse,
    );
  }
}

/** Goes down the left side to hand out targets, then back up to lower each right operand in its own block. */
function lowerLogicalChain(lowering: Lowering, last: Node, ifTrue: Block, ifFalse: Block): void {
  const { tree, facts, func } = lowering;
  const pending: Block[] = [];
  let node = last;
  let whenTrue = ifTrue;
  let whenFalse = ifFalse;
  for (; isLogical(tree.token(node)) && !facts.isConstant(node); node = tree.first(node)) {
    const right = func.addBlock(tree.start(tree.second(node)));
    pending.push(whenFalse, whenTrue, right);
    if (tree.token(node) === Token.And) whenTrue = right;
    else whenFalse = right;
  }
  lowerCondition(lowering, node, whenTrue, whenFalse);
  for (node--; node >= last; node--) {
    const isReached = lowering.enter(pending.pop() as Block);
    whenTrue = pending.pop() as Block;
    whenFalse = pending.pop() as Block;
    if (isReached) lowerCondition(lowering, tree.second(node), whenTrue, whenFalse);
  }
}

/** Branches on `condition` and merges what `arm` gives on each side. */
function choose(lowering: Lowering, node: Node, condition: Node, type: Type, arm: (holds: boolean) => Value): Value {
  const { func } = lowering;
  const position = lowering.tree.position(node);
  const sides = [func.addBlock(position), func.addBlock(position)];
  const join = func.addBlock(position);
  lowerCondition(lowering, condition, sides[0], sides[1]);
  const values: Value[] = [];
  for (const side of sides) {
    if (!lowering.enter(side)) continue;
    values.push(arm(side === sides[0]));
    lowering.leaveFor(join);
  }
  lowering.at(node).enter(join);
  return type === Type.Void ? NONE : lowering.phi(join, type, values);
}

export function lowerLogicalValue(lowering: Lowering, node: Node): Value {
  return choose(lowering, node, node, Type.I32, (holds) => lowering.func.int(Number(holds)));
}

export function lowerConditional(lowering: Lowering, node: Node): Value {
  const { tree } = lowering;
  const type = lowering.facts.type(node);
  return choose(lowering, node, tree.first(node), irType(type), (holds) => {
    const arm = holds ? tree.second(node) : tree.next(tree.second(node));
    return type === SourceType.Void ? lowerValue(lowering, arm) : lowerAs(lowering, arm, type);
  });
}
