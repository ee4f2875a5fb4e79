/** What the branches above a block have settled, for walks in dominator preorder. */

import type { Func } from "../ir/func";
import { type Block, NONE, type Value } from "../ir/ids";
import { Op, swapped } from "../ir/opcodes";
import { Type } from "../ir/types";
import type { Dominators } from "./dominators";
import { Scoped } from "./scoped";

/** How two integers can stand to each other. A set of these describes a comparison. */
enum Order {
  Less = 1,
  Equal = 2,
  Greater = 4,
  Any = 7,
}

/** By opcode, from `Eq` to `Ge`. */
const ORDERS = [
  Order.Equal,
  Order.Less | Order.Greater,
  Order.Less,
  Order.Less | Order.Equal,
  Order.Greater,
  Order.Greater | Order.Equal,
];

interface Fact {
  readonly subject: Value;
  readonly other: Value;
  orders: number;
  /** The next older fact on the same subject. */
  older: number;
}

/** How far a look-up goes back, and how deep a condition is taken apart. */
const MOST_FACTS = 8;
const DEEPEST = 4;

/** Calls `assume` with each comparison or other truth value that is known because `condition` is `holds`. */
function forEachImplied(
  func: Func,
  condition: Value,
  holds: boolean,
  assume: (condition: Value, holds: boolean) => void,
  depth = 0,
): void {
  assume(condition, holds);
  if (func.op(condition) !== (holds ? Op.And : Op.Or) || depth === DEEPEST) return;
  forEachImplied(func, func.lhs(condition), holds, assume, depth + 1);
  forEachImplied(func, func.rhs(condition), holds, assume, depth + 1);
}

/** The same for the branch that is the only way into a block, if there is one. */
export function forEachEntryCondition(
  func: Func,
  block: Block,
  assume: (condition: Value, holds: boolean) => void,
): void {
  if (func.predecessorCount(block) !== 1) return;
  const from = func.predecessor(block, 0);
  if (func.op(func.last(from)) !== Op.Branch) return;
  forEachImplied(func, func.lhs(func.last(from)), func.successor(from, 0) === block, assume);
}

export class KnownConditions {
  /** Each fact is filed under the younger of its two values. Fact 0 ends every list. */
  private readonly newest: Scoped<Value>;
  private readonly facts: Fact[] = [{ subject: NONE, other: NONE, orders: Order.Any, older: 0 }];

  constructor(
    private readonly func: Func,
    dominators: Dominators,
  ) {
    this.newest = new Scoped(dominators, func.valueLimit);
  }

  enter(block: Block): void {
    this.newest.enter(block);
    forEachEntryCondition(this.func, block, this.assume);
  }

  /** Whether a truth value holds in the current block, if that is known. */
  outcomeOf(condition: Value): boolean | undefined {
    const { subject, other, orders } = this.describe(condition);
    let possible: number = Order.Any;
    for (
      let at = this.newest.get(subject), left = MOST_FACTS;
      at !== 0 && left > 0;
      at = this.facts[at].older, left--
    ) {
      if (this.facts[at].other === other) possible &= this.facts[at].orders;
    }
    if ((possible & orders) === 0) return false;
    return (possible & ~orders) === 0 ? true : undefined;
  }

  private readonly assume = (condition: Value, holds: boolean): void => {
    const fact = this.describe(condition);
    if (!holds) fact.orders ^= Order.Any;
    fact.older = this.newest.get(fact.subject);
    this.newest.set(fact.subject, this.facts.push(fact) - 1);
  };

  /** A truth value that is no signed comparison counts as being equal to nothing, or not. */
  private describe(condition: Value): Fact {
    const { func } = this;
    const op = func.op(condition);
    if (op < Op.Eq || op > Op.Ge || func.type(condition) !== Type.I1) {
      return { subject: condition, other: NONE, orders: Order.Equal, older: 0 };
    }
    const lhs = func.lhs(condition);
    const rhs = func.rhs(condition);
    if (lhs > rhs || func.isInt(rhs)) return { subject: lhs, other: rhs, orders: ORDERS[op - Op.Eq], older: 0 };
    return { subject: rhs, other: lhs, orders: ORDERS[swapped(op) - Op.Eq], older: 0 };
  }
}
