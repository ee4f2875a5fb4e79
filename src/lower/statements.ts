/** Lowers statements. A `while` or `for` loop tests in its header; the optimizer rotates it. */

import { NO_BLOCK, NONE } from "../ir/ids";
import { Kind, NO_NODE, type Node } from "../syntax/tree";
import { lowerCondition } from "./conditions";
import { lowerAs, lowerAssignment, lowerDiscarded } from "./expressions";
import type { Lowering } from "./lowering";
import { lowerTensorInto } from "./tensors";
import { lowerLocals } from "./variables";

export function lowerStatement(lowering: Lowering, node: Node): void {
  const { tree } = lowering;
  switch (tree.kind(node)) {
    case Kind.Block:
      for (let child = tree.first(node); child !== NO_NODE && lowering.isReachable; child = tree.next(child)) {
        lowerStatement(lowering, child);
      }
      break;
    case Kind.Assign:
      lowerAssignment(lowering, node);
      break;
    case Kind.Declaration:
      lowerLocals(lowering, node);
      break;
    case Kind.Evaluate:
      lowerDiscarded(lowering, tree.first(node));
      break;
    case Kind.If:
      lowerIf(lowering, node);
      break;
    case Kind.Break:
      lowering.at(node).leaveFor(lowering.breakTarget);
      break;
    case Kind.Continue:
      lowering.at(node).leaveFor(lowering.continueTarget);
      break;
    case Kind.Return:
      lowerReturn(lowering, node);
      break;
    default:
      lowerLoop(lowering, node);
  }
}

/** All the arms of an `else if` chain meet in one block. */
function lowerIf(lowering: Lowering, first: Node): void {
  const { tree, func } = lowering;
  const join = func.addBlock(tree.end(first) - 1);
  let node = first;
  while (tree.kind(node) === Kind.If && lowering.isReachable) {
    const consequence = tree.second(node);
    const alternative = tree.next(consequence);
    const ifTrue = func.addBlock(tree.start(consequence));
    const ifFalse = alternative === NO_NODE ? join : func.addBlock(tree.start(alternative));
    lowerCondition(lowering, tree.first(node), ifTrue, ifFalse);
    if (lowering.enter(ifTrue)) lowerStatement(lowering, consequence);
    lowering.leaveFor(join);
    if (alternative !== NO_NODE) lowering.enter(ifFalse);
    node = alternative;
  }
  if (lowering.isReachable) lowerStatement(lowering, node);
  lowering.leaveFor(join);
  lowering.enter(join);
}

function lowerLoop(lowering: Lowering, loop: Node): void {
  const { tree, func, breakTarget, continueTarget } = lowering;
  const isDo = tree.kind(loop) === Kind.Do;
  const condition = tree.loopCondition(loop);
  const step = tree.loopStep(loop);
  if (tree.kind(loop) === Kind.For) lowerStatement(lowering, tree.first(loop));
  const header = func.addBlock(tree.start(loop));
  const body = isDo || condition === NO_NODE ? header : func.addBlock(tree.start(tree.loopBody(loop)));
  const latch = isDo || step !== NO_NODE ? func.addBlock(tree.start(step || condition)) : header;
  const exit = func.addBlock(tree.end(loop) - 1);
  lowering.at(loop).leaveFor(header);
  lowering.enter(header);
  if (body !== header) lowerCondition(lowering, condition, body, exit);

  lowering.breakTarget = exit;
  lowering.continueTarget = latch;
  if (lowering.enter(body)) lowerStatement(lowering, tree.loopBody(loop));
  lowering.at(loop).leaveFor(latch);
  lowering.breakTarget = breakTarget;
  lowering.continueTarget = continueTarget;

  if (latch !== header && lowering.enter(latch)) {
    if (isDo) {
      lowerCondition(lowering, condition, header, exit);
    } else {
      lowerDiscarded(lowering, step);
      lowering.at(loop).leaveFor(header);
    }
  }
  lowering.enter(exit);
}

function lowerReturn(lowering: Lowering, node: Node): void {
  const { result, returnsTensor } = lowering.signature;
  const expression = lowering.tree.first(node);
  let value = NONE;
  if (returnsTensor) lowerTensorInto(lowering, expression, result, lowering.resultAddress);
  else if (expression !== NO_NODE) value = lowerAs(lowering, expression, result);
  lowering.at(node).return(value);
  lowering.block = NO_BLOCK;
}
