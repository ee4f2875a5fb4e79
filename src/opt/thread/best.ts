/**
 * Recognises `if (x > best) { best = x; where = i; }`, with any number of followers like `where`, anywhere in a nest.
 * Each chunk searches from the initial values, and a later chunk wins only if it is strictly better. That keeps the
 * first of equals, as the loop does, and is exact for floats too.
 */

import { nextOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import type { Func } from "../../ir/func";
import type { Block, Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import type { Carried } from "./carried";
import { Merge } from "./task";

const MOST_DEPENDENTS = 100;

/** `leader` and its followers, or nothing if it is not the best value of such a search. */
export function asBest(func: Func, loop: Loop, leader: Value): Carried[] {
  const dependents = new Set([leader]);
  for (const value of dependents) {
    for (const user of usersIn(func, loop, value)) dependents.add(user);
    if (dependents.size > MOST_DEPENDENTS) return [];
  }
  const phis = func.phis(loop.header).filter((phi) => dependents.has(phi));
  const search = new Search(func, loop, leader, dependents);
  if (!phis.every((phi) => search.admits(phi)) || search.direction === Op.Dead) return [];
  // Nothing else may look at a value that differs between a chunk and the whole loop.
  const isPrivate = [...dependents].every((value) => search.members.has(value));
  if (!isPrivate || search.terms.some((term) => dependents.has(term))) return [];
  return phis.map((phi) => ({ phi, merge: Merge.IfBetter, op: search.direction, partner: leader }));
}

/** Whether a block ends in a branch that does nothing but pick the inputs of the phis after it. */
function onlyPicks(func: Func, block: Block): boolean {
  if (func.op(func.last(block)) !== Op.Branch) return false;
  const join = func.successor(block, 0);
  return join === func.successor(block, 1) && func.predecessorCount(join) === 2;
}

/** Such phis count as users of the branch's condition. */
function usersIn(func: Func, loop: Loop, value: Value): Value[] {
  return func.users(value).flatMap((user) => {
    const block = func.block(user);
    if (!loop.contains(block)) return [];
    return user === func.last(block) && onlyPicks(func, block) ? func.phis(func.successor(block, 0)) : [user];
  });
}

/** The condition, the value if it holds and the value if not, for a select or such a phi. */
function armsOf(func: Func, value: Value): Value[] | undefined {
  if (func.op(value) === Op.Select) return func.operands(value);
  if (func.op(value) !== Op.Phi) return undefined;
  const from = func.predecessor(func.block(value), 0);
  if (!onlyPicks(func, from)) return undefined;
  return [func.lhs(func.last(from)), ...[0, 1].map((index) => func.phiInput(value, func.outgoing(from, index)))];
}

class Search {
  /** `Gt` for a maximum and `Lt` for a minimum. */
  direction = Op.Dead;
  /** The versions of the leader and the followers, and the comparisons with the leader. */
  readonly members = new Set<Value>();
  /** What the members take from the rest of the loop. */
  readonly terms: Value[] = [];
  /** The version of the leader that goes with each version of the current follower. */
  private readonly leaders = new Map<Value, Value>();

  constructor(
    private readonly func: Func,
    private readonly loop: Loop,
    private readonly leader: Value,
    private readonly dependents: Set<Value>,
  ) {}

  /** Whether a phi changes exactly when the leader does. The leader counts as its own follower. */
  admits(phi: Value): boolean {
    const { func, loop, leader } = this;
    this.leaders.clear();
    this.leaders.set(phi, leader);
    this.members.add(phi);
    return this.keepsStep(nextOf(func, loop, leader), nextOf(func, loop, phi));
  }

  /** The depth is limited by the size of `dependents`. */
  private keepsStep(best: Value, follower: Value): boolean {
    const { func } = this;
    if (this.leaders.has(follower)) return this.leaders.get(follower) === best;
    if (!this.dependents.has(best) || !this.dependents.has(follower)) return false;
    this.leaders.set(follower, best);
    this.members.add(follower);
    const op = func.op(follower);
    if (op === Op.Min || op === Op.Max) return best === follower && this.isOwnUpdate(best);
    const [bestArms, arms] = [armsOf(func, best), armsOf(func, follower)];
    if (arms === undefined) {
      const block = func.block(follower);
      const isJoin = op === Op.Phi && func.op(best) === op && func.block(best) === block && block !== this.loop.header;
      return isJoin && func.operands(follower).every((input, at) => this.keepsStep(func.operand(best, at), input));
    }
    if (this.dependents.has(arms[0])) return this.isUpdate(best, bestArms, arms);
    return bestArms?.[0] === arms[0] && this.keepsStep(bestArms[1], arms[1]) && this.keepsStep(bestArms[2], arms[2]);
  }

  /** `follower = x beats old ? term : kept`, where `best` is the better of `x` and `old`. */
  private isUpdate(best: Value, bestArms: Value[] | undefined, [condition, term, kept]: Value[]): boolean {
    const { func } = this;
    const op = func.op(condition);
    if (op !== Op.Lt && op !== Op.Gt && op !== Op.FLt) return false;
    const [old, candidate] = this.oldAndCandidate(condition);
    const direction = (op === Op.Gt) === (candidate === func.lhs(condition)) ? Op.Gt : Op.Lt;
    const isBetterOfBoth =
      func.op(best) === (direction === Op.Gt ? Op.Max : Op.Min)
        ? func.operands(best).includes(old) && func.operands(best).includes(candidate)
        : bestArms?.[0] === condition && bestArms[1] === candidate && bestArms[2] === old;
    this.members.add(condition);
    this.terms.push(candidate, term);
    return isBetterOfBoth && this.agreesOn(direction) && this.keepsStep(old, kept);
  }

  private isOwnUpdate(best: Value): boolean {
    const [old, candidate] = this.oldAndCandidate(best);
    this.terms.push(candidate);
    return this.agreesOn(this.func.op(best) === Op.Max ? Op.Gt : Op.Lt) && this.keepsStep(old, old);
  }

  private oldAndCandidate(value: Value): [Value, Value] {
    const [lhs, rhs] = [this.func.lhs(value), this.func.rhs(value)];
    return this.dependents.has(lhs) ? [lhs, rhs] : [rhs, lhs];
  }

  private agreesOn(direction: Op): boolean {
    if (this.direction === Op.Dead) this.direction = direction;
    return this.direction === direction;
  }
}
