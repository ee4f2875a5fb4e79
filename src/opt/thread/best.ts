/**
 * Recognises `if (x > best) { best = x; where = i; }`, with any number of followers like `where`, anywhere in a nest.
 * Each chunk searches from the initial values, and a later chunk wins only if it is strictly better. That keeps the
 * first of equals, as the loop does, and is exact for floats too.
 */

import { nextOf } from "../../analysis/inductions";
import type { Loop } from "../../analysis/loops";
import { dependentsOf } from "../../analysis/reductions";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import type { Carried } from "./carried";
import { Merge } from "./task";

/** `leader` and its followers, or nothing if it is not the best value of such a search. */
export function asBest(func: Func, loop: Loop, leader: Value): Carried[] {
  const dependents = dependentsOf(func, loop, leader);
  if (dependents === undefined) return [];
  const phis = func.phis(loop.header).filter((phi) => dependents.has(phi));
  const search = new Search(func, loop, leader, dependents);
  if (!phis.every((phi) => search.admits(phi)) || search.direction === Op.Dead) return [];
  // Nothing else may look at a value that differs between a chunk and the whole loop.
  const isPrivate = (value: Value): boolean =>
    func.users(value).every((user) => search.members.has(user) || !loop.contains(func.block(user)));
  if (![...search.members].every(isPrivate) || search.terms.some((term) => search.members.has(term))) return [];
  return phis.map((phi) => ({ phi, merge: Merge.IfBetter, op: search.direction, partner: leader }));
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
    if (op === Op.Select && this.dependents.has(func.lhs(follower))) return this.isUpdate(best, follower);
    if (op === Op.Min || op === Op.Max) return best === follower && this.isOwnUpdate(best);

    const isChoice = op === Op.Phi ? func.block(follower) !== this.loop.header : op === Op.Select;
    if (!isChoice || func.op(best) !== op) return false;
    if (op === Op.Phi ? func.block(best) !== func.block(follower) : func.lhs(best) !== func.lhs(follower)) return false;
    if (op === Op.Select) this.terms.push(func.lhs(follower));
    for (let index = op === Op.Phi ? 0 : 1; index < func.operandCount(follower); index++) {
      if (!this.keepsStep(func.operand(best, index), func.operand(follower, index))) return false;
    }
    return true;
  }

  /** `follower = x beats old ? term : follower`, where `best` is the better of `x` and `old`. */
  private isUpdate(best: Value, follower: Value): boolean {
    const { func } = this;
    const condition = func.lhs(follower);
    const op = func.op(condition);
    if (op !== Op.Lt && op !== Op.Gt && op !== Op.FLt) return false;
    const [old, candidate] = this.oldAndCandidate(condition);
    const direction = (op === Op.Gt) === (candidate === func.lhs(condition)) ? Op.Gt : Op.Lt;
    const operands = func.operands(best);
    const isBetterOfBoth =
      func.op(best) === Op.Select
        ? operands[0] === condition && operands[1] === candidate && operands[2] === old
        : func.op(best) === (direction === Op.Gt ? Op.Max : Op.Min) &&
          operands.includes(old) &&
          operands.includes(candidate);
    this.members.add(condition);
    this.terms.push(candidate, func.rhs(follower));
    return isBetterOfBoth && this.agreesOn(direction) && this.keepsStep(old, func.operand(follower, 2));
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
