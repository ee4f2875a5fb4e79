/** Checks statements. Each function tells whether control can reach the statement's end. */

import { Kind, NO_NODE, type Node } from "../syntax/tree";
import type { Checker } from "./checker";
import { checkDeclaration } from "./declarations";
import { checkAssignment, checkExpression, checkScalar, notScalar } from "./expressions";
import type { Signature } from "./signature";
import { checkTensorReturn } from "./tensors";
import { SourceType } from "./types";

/** The children of a Block, in the scope that is open. */
export function checkStatements(checker: Checker, block: Node): boolean {
  let completes = true;
  for (let child = checker.tree.first(block); child !== NO_NODE; child = checker.tree.next(child)) {
    if (!checkStatement(checker, child)) completes = false;
  }
  return completes;
}

function checkStatement(checker: Checker, node: Node): boolean {
  const kind = checker.tree.kind(node);
  checker.startStatement();
  switch (kind) {
    case Kind.Assign:
      checkAssignment(checker, node);
      return true;
    case Kind.Declaration:
      checkDeclaration(checker, node);
      return true;
    case Kind.Evaluate:
      checkDiscarded(checker, checker.tree.first(node));
      return true;
    case Kind.Return:
      checkReturn(checker, node);
      return false;
    case Kind.Break:
    case Kind.Continue:
      checkJump(checker, node, kind === Kind.Break);
      return false;
  }
  if (!checker.descend(node)) return false;
  const completes =
    kind === Kind.If
      ? checkIf(checker, node)
      : kind === Kind.Block
        ? checkBody(checker, node)
        : checkLoop(checker, node);
  checker.ascend();
  return completes;
}

/** The braces around the body of a branch or loop are no further level of nesting. */
function checkBody(checker: Checker, body: Node): boolean {
  if (checker.tree.kind(body) !== Kind.Block) return checkStatement(checker, body);
  const outer = checker.openScope(body);
  const completes = checkStatements(checker, body);
  checker.closeScope(outer);
  return completes;
}

function checkDiscarded(checker: Checker, expression: Node): void {
  if (expression !== NO_NODE && checkExpression(checker, expression) === SourceType.String)
    notScalar(checker, expression);
}

function checkJump(checker: Checker, node: Node, isBreak: boolean): void {
  if (checker.loopDepth === 0)
    checker.error(node, "outside-loop", `'${isBreak ? "break" : "continue"}' is not inside a loop`);
  if (isBreak) checker.loopBreaks = true;
  else checker.loopContinues = true;
}

/** Whether a checked condition always holds. A missing one does. */
function alwaysHolds({ facts }: Checker, condition: Node): boolean {
  return condition === NO_NODE || (facts.isConstant(condition) && facts.number(condition) !== 0);
}

/** Follows a chain of `else if` with a loop. */
function checkIf(checker: Checker, first: Node): boolean {
  const { tree } = checker;
  let completes = false;
  let isExhausted = false;
  let node = first;
  for (; tree.kind(node) === Kind.If; node = tree.next(tree.second(node))) {
    checker.startStatement();
    checkScalar(checker, tree.first(node));
    if (checkBody(checker, tree.second(node)) && !isExhausted) completes = true;
    isExhausted ||= alwaysHolds(checker, tree.first(node));
  }
  const restCompletes = node === NO_NODE || checkBody(checker, node);
  return completes || (restCompletes && !isExhausted);
}

function checkLoop(checker: Checker, loop: Node): boolean {
  const { tree, loopBreaks, loopContinues } = checker;
  const outer = checker.openScope(loop);
  const isDo = tree.kind(loop) === Kind.Do;
  const condition = tree.loopCondition(loop);
  if (tree.kind(loop) === Kind.For) checkStatement(checker, tree.first(loop));
  if (!isDo && condition !== NO_NODE) checkScalar(checker, condition);
  checkDiscarded(checker, tree.loopStep(loop));

  checker.loopDepth++;
  checker.loopBreaks = false;
  checker.loopContinues = false;
  const reachesTest = checkBody(checker, tree.loopBody(loop)) || checker.loopContinues || !isDo;
  if (isDo) checkScalar(checker, condition);
  const completes = checker.loopBreaks || (reachesTest && !alwaysHolds(checker, condition));
  checker.loopDepth--;
  checker.loopBreaks = loopBreaks;
  checker.loopContinues = loopContinues;
  checker.closeScope(outer);
  return completes;
}

function checkReturn(checker: Checker, node: Node): void {
  const signature = checker.current as Signature;
  const value = checker.tree.first(node);
  if (value === NO_NODE) {
    if (signature.result === SourceType.Void) return;
    checker.error(node, "missing-return-value", `${checker.quote(signature.name)} must return a value`);
  } else if (signature.result === SourceType.Void) {
    if (checkExpression(checker, value) === SourceType.Error) return;
    checker.error(value, "return-value-in-void", `${checker.quote(signature.name)} is void and cannot return a value`);
  } else if (signature.returnsTensor) {
    checkExpression(checker, value);
    checkTensorReturn(checker, signature, value);
  } else {
    checkScalar(checker, value);
  }
}
