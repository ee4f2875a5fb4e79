/**
 * Whether the iterations of a counted loop can overlap in time without touching each other's memory. Subscripts may
 * run past a row, so addresses are compared as whole offsets. What depends on invariants becomes a run-time check.
 * Values that pass from one iteration to the next through phis are the caller's concern.
 */

import type { Func } from "../ir/func";
import type { Value } from "../ir/ids";
import { Op } from "../ir/opcodes";
import { mayWriteInputsOf } from "./alias";
import { Assumptions } from "./assumptions";
import { effectsOf, mayShareObject } from "./effects";
import type { CountedLoop } from "./inductions";
import { memoryInstructions } from "./loop-memory";
import type { Loop } from "./loops";
import { rootOf } from "./pointers";
import { Polynomial, type Term, ZERO } from "./polynomial";
import { type Interval, Subscripts } from "./subscripts";

const MOST_ACCESSES = 120;
const SHORTEST_ROW = 64;
const COSTLIEST_CHECKS = 40;

/** Why a loop cannot be transformed. Each `%s` in the reason stands for the source text of one of the instructions. */
export class Obstacle {
  constructor(
    readonly reason: string,
    readonly instructions: readonly Value[] = [],
  ) {}
}

export interface IndependenceOptions {
  /**
   * For a loop with no inner loops: only this many iterations overlap, and they run each instruction together before
   * the next. Without it, any iterations may overlap in any way.
   */
  readonly window?: number;
  /** A loop around this one. Iterations are then compared also between different iterations of that loop. */
  readonly across?: Loop;
  /** What is already assumed. The proof adds to it. */
  readonly assumptions?: Assumptions;
  /** Loads, stores, block operations and calls that the caller deals with. */
  readonly ignores?: (instruction: Value) => boolean;
}

/** One stretch of memory that an instruction reads or writes. */
export interface Access {
  readonly instruction: Value;
  readonly writes: boolean;
  readonly root: Value;
  /** Its first word, counted from the root; unset if unknown. */
  readonly words: Polynomial | undefined;
  /** How many words follow the first. */
  readonly extra: Polynomial;
  /** Its place in the body. */
  readonly order: number;
}

/** Accesses in one loop whose addresses differ by constants. */
interface Group {
  readonly members: Access[];
  /** The member with the lowest address, and how much higher the highest is. */
  lowest: Access;
  spread: number;
  writer: Access | undefined;
}

export function proveIndependent(
  func: Func,
  counted: CountedLoop,
  options: IndependenceOptions = {},
): Assumptions | Obstacle {
  const instructions = memoryInstructions(func, counted.body).filter((each) => !options.ignores?.(each));
  if (instructions.length > MOST_ACCESSES) return new Obstacle("it has too many memory accesses to compare");
  const subscripts = new Subscripts(func, options.across ?? counted.loop);
  const accesses = accessesOf(subscripts, instructions);
  return accesses instanceof Obstacle
    ? accesses
    : new Prover(subscripts, counted, options.window, options.assumptions).prove(accesses);
}

/** The accesses that may meet a write. Calls are allowed if they only read, and nothing that the loop writes. */
export function accessesOf(subscripts: Subscripts, instructions: readonly Value[]): Access[] | Obstacle {
  const { func } = subscripts;
  const writers = instructions.filter((each) => func.op(each) >= Op.Store && func.op(each) <= Op.Copy);
  const written = [...new Set(writers.map((each) => rootOf(func, func.lhs(each))))];
  const accesses: Access[] = [];
  const add = (instruction: Value, pointer: Value, writes: boolean, count?: Value): void => {
    const pointee = rootOf(func, pointer);
    if (!written.some((root) => mayShareObject(func, root, pointee))) return;
    const { root, words } = subscripts.addressOf(pointer, func.imm(instruction));
    const extra = count === undefined ? ZERO : subscripts.polynomialOf(count)?.shifted(-1);
    accesses.push({ instruction, writes, root, words: extra && words, extra: extra ?? ZERO, order: accesses.length });
  };
  for (const each of instructions) {
    const op = func.op(each);
    if (op === Op.Load || op === Op.Store) add(each, func.lhs(each), op === Op.Store);
    else if (op === Op.Clear) add(each, func.lhs(each), true, func.rhs(each));
    else if (op === Op.Copy) {
      add(each, func.rhs(each), false, func.operand(each, 2));
      add(each, func.lhs(each), true, func.operand(each, 2));
    } else if (op !== Op.Call || effectsOf(func.callee(each)).isObservable) {
      return new Obstacle("it does input or output");
    } else if (!effectsOf(func.callee(each)).isReadOnly) {
      return new Obstacle(`it calls '${func.callee(each).name}', which writes memory`);
    } else if (writers.some((writer) => mayWriteInputsOf(func, writer, each))) {
      return new Obstacle(`it calls '${func.callee(each).name}', which reads what the loop writes`);
    }
  }
  return accesses;
}

class Prover {
  private readonly func: Func;

  constructor(
    private readonly subscripts: Subscripts,
    private readonly counted: CountedLoop,
    private readonly window: number | undefined,
    private readonly assumptions = new Assumptions(),
  ) {
    this.func = subscripts.func;
  }

  prove(accesses: readonly Access[]): Assumptions | Obstacle {
    const groups = this.group(accesses);
    for (let at = 0; at < groups.length; at++) {
      for (const other of groups.slice(at)) {
        const [first, second] = groups[at].writer === undefined ? [other, groups[at]] : [groups[at], other];
        if (first.writer === undefined || !mayShareObject(this.func, first.writer.root, second.lowest.root)) continue;
        const conflict = this.conflictOf(first, first.writer, second);
        if (conflict === undefined) continue;
        const places = conflict.map((access) => access.instruction);
        if (places[0] === places[1]) return new Obstacle("several iterations may write %s", places.slice(1));
        return new Obstacle(first === second ? "%s depends on %s" : "%s may depend on %s", places);
      }
    }
    const isPractical = this.assumptions.isPossible && this.assumptions.cost <= COSTLIEST_CHECKS;
    return isPractical ? this.assumptions : new Obstacle("telling its accesses apart would take too many checks");
  }

  private group(accesses: readonly Access[]): Group[] {
    const groups: Group[] = [];
    for (const access of accesses) {
      const { words } = access;
      const group = groups.find(
        ({ lowest }) =>
          words !== undefined &&
          lowest.root === access.root &&
          lowest.words?.hasTermsOf(words) &&
          lowest.extra.equals(access.extra) &&
          this.subscripts.areInSameLoop(lowest.instruction, access.instruction),
      );
      if (group === undefined) {
        groups.push({ members: [access], lowest: access, spread: 0, writer: access.writes ? access : undefined });
        continue;
      }
      const distance = wordsOf(access).constant - wordsOf(group.lowest).constant;
      group.members.push(access);
      group.spread = distance < 0 ? group.spread - distance : Math.max(group.spread, distance);
      if (distance < 0) group.lowest = access;
      if (access.writes) group.writer ??= access;
    }
    return groups;
  }

  /** Two accesses that may meet in different iterations. */
  private conflictOf(first: Group, writer: Access, second: Group): [Access, Access] | undefined {
    const conflict: [Access, Access] = [writer, second.members.find((each) => each !== writer) ?? writer];
    if (writer.words === undefined || second.lowest.words === undefined) return conflict;
    if (writer.root !== second.lowest.root) return this.separate(first, second) ? undefined : conflict;

    const { counter, step } = this.counted;
    const slope = writer.words.coefficientOf(counter);
    const isParallel = !slope.isZero && !slope.mentions(this.subscripts.isCounter);
    const alternatives: Polynomial[][] = [];
    if (isParallel && slope.equals(second.lowest.words.coefficientOf(counter))) {
      const stride = slope.times(this.subscripts.polynomialOf(step) ?? ZERO);
      const isFlat = this.isFlat(first) && this.isFlat(second) && !stride.isZero;
      if (isFlat && first === second && stride.isConstant) return this.conflictWithin(first, stride.constant);
      if (isFlat && this.window !== undefined)
        return this.keepApart(first, second, stride, this.window) ? undefined : conflict;
      alternatives.push(...this.inOwnRows(first, second, stride), ...this.inOwnColumns(first, second, slope));
    }
    // The bounds of the whole ranges are also what keeps the tests above from being fooled by wrapping.
    const one = this.intervalOf(first, wordsOf(first.lowest));
    const other = this.intervalOf(second, wordsOf(second.lowest));
    if (one === undefined || other === undefined) return conflict;
    if (first !== second)
      alternatives.push([other.low.minus(one.high).shifted(-1)], [one.low.minus(other.high).shifted(-1)]);
    return this.assumptions.requireAny(alternatives) ? undefined : conflict;
  }

  /** Whether each member touches one word in an iteration. */
  private isFlat({ lowest }: Group): boolean {
    return lowest.extra.isZero && !wordsOf(lowest).without(this.counted.counter).mentions(this.subscripts.isCounter);
  }

  private intervalOf({ lowest, spread }: Group, start: Polynomial): Interval | undefined {
    const block = this.func.block(lowest.instruction);
    const starts = this.subscripts.intervalOf(start, block, this.assumptions);
    if (spread === 0 && lowest.extra.isZero) return starts;
    const ends = this.subscripts.intervalOf(start.plus(lowest.extra).shifted(spread), block, this.assumptions);
    return starts && ends && { low: starts.low, high: ends.high };
  }

  /** The members are constant distances apart, so it is known exactly which iterations meet. */
  private conflictWithin(group: Group, stride: number): [Access, Access] | undefined {
    const { window } = this;
    // With a stride of 1 no two iterations can wrap to one address, nor can the few of a window with a small stride.
    const cannotWrap = Math.abs(stride) === 1 || Math.abs(stride) * (window ?? Number.POSITIVE_INFINITY) < 2 ** 30;
    if (!(cannotWrap && group.spread < 2 ** 30) && this.intervalOf(group, wordsOf(group.lowest)) === undefined) {
      return [group.lowest, group.lowest];
    }
    for (const earlier of group.members) {
      for (const later of group.members) {
        if (earlier.order >= later.order || !(earlier.writes || later.writes)) continue;
        // `earlier` touches what `later` touched this many iterations before.
        const lag = (wordsOf(later).constant - wordsOf(earlier).constant) / stride;
        if (!Number.isInteger(lag) || lag === 0) continue;
        if (window === undefined ? !this.endsWithin(group, lag * stride) : lag > 0 && lag < window)
          return later.writes ? [later, earlier] : [earlier, later];
      }
    }
    return undefined;
  }

  /** Assumes that the loop moves by less than a long distance, as it does along one row when the other is next to it. */
  private endsWithin(group: Group, distance: number): boolean {
    const { counter } = this.counted;
    const moved = wordsOf(group.lowest).filter((term) => term.factors.includes(counter));
    const block = this.func.block(group.lowest.instruction);
    const span =
      Math.abs(distance) < SHORTEST_ROW ? undefined : this.subscripts.intervalOf(moved, block, this.assumptions);
    return span !== undefined && this.assumptions.require(span.low.minus(span.high).shifted(Math.abs(distance) - 1));
  }

  /** Two groups that move in step either coincide or stay a whole window apart. */
  private keepApart(first: Group, second: Group, stride: Polynomial, window: number): boolean {
    const size = stride.scaled(this.assumptions.signOf(stride));
    const reach = size.scaled(window - 1).shifted(1);
    const distance = wordsOf(second.lowest).minus(wordsOf(first.lowest));
    const alternatives = [
      [distance.minus(reach).shifted(-first.spread)],
      [ZERO.minus(distance).minus(reach).shifted(-second.spread)],
    ];
    const moves = size.shifted(-1);
    if (first.spread === 0 && second.spread === 0) alternatives.push([distance, ZERO.minus(distance), moves]);
    else if (first === second) alternatives.push([moves.shifted(-first.spread)]);
    // Groups that do meet are a short distance apart, also modulo 2^32.
    const isShort = reach.isConstant && reach.constant + first.spread + second.spread < 2 ** 30;
    if (isShort && this.areRowsApart(first, second, distance, reach.constant)) return true;
    return this.assumptions.requireAny(alternatives, isShort);
  }

  /** Whether two single accesses, such as `a[i][k]` and `a[j][k]`, are a multiple of `reach` words or more apart. */
  private areRowsApart(first: Group, second: Group, distance: Polynomial, reach: number): boolean {
    const row = distance.terms.reduce(
      (common, term) => greatestCommonDivisor(common, Math.abs(term.coefficient)),
      Math.abs(distance.constant),
    );
    const isExact = ({ lowest, spread }: Group): boolean =>
      spread === 0 && this.subscripts.isExact(this.func.lhs(lowest.instruction));
    return row >= reach && isExact(first) && isExact(second);
  }

  /** All that one iteration touches spans less than the step to the next. */
  private inOwnRows(first: Group, second: Group, stride: Polynomial): Polynomial[][] {
    const { counter } = this.counted;
    const one = this.intervalOf(first, wordsOf(first.lowest).without(counter));
    const other = this.intervalOf(second, wordsOf(second.lowest).without(counter));
    if (one === undefined || other === undefined) return [];
    const room = stride.scaled(this.assumptions.signOf(stride)).shifted(-1);
    return [[room.minus(one.high).plus(other.low), room.minus(other.high).plus(one.low)]];
  }

  /** The inner loops move by whole rows, and all iterations together stay within the length of one. */
  private inOwnColumns(first: Group, second: Group, slope: Polynomial): Polynomial[][] {
    const { counter } = this.counted;
    const [one, other] = [first, second].map((group) => wordsOf(group.lowest).without(counter));
    const inner = [...one.terms, ...other.terms].filter((term) => term.factors.some(this.subscripts.isCounter));
    if (inner.length === 0 || !first.lowest.extra.isZero || !second.lowest.extra.isZero) return [];
    const factors = inner[0].factors.filter((factor) => !this.subscripts.isCounter(factor));
    const words = inner.reduce((common, term) => greatestCommonDivisor(common, Math.abs(term.coefficient)), 0);
    const isWholeRows = (term: Term): boolean =>
      term.coefficient % words === 0 && factors.every((factor) => term.factors.includes(factor));
    if (factors.length > 1 || !inner.every(isWholeRows)) return [];

    // Whole rows aside, every member of both groups must be at the same place in its row.
    const residueOf = (access: Access): Polynomial => {
      const { constant } = wordsOf(access);
      const partial = wordsOf(access).filter((term) => !isWholeRows(term) || term.factors.includes(counter));
      return partial.shifted(factors.length === 0 ? ((constant % words) + words) % words : constant);
    };
    const residue = residueOf(first.lowest);
    if (![...first.members, ...second.members].every((member) => residueOf(member).equals(residue))) return [];
    const block = this.func.block(first.lowest.instruction);
    const places = this.subscripts.intervalOf(slope.times(Polynomial.atom(counter)), block, this.assumptions);
    if (places === undefined) return [];
    const row = factors.length === 0 ? Polynomial.of(words) : Polynomial.atom(factors[0]).scaled(words);
    return [
      [row.minus(places.high).plus(places.low).shifted(-1), slope.scaled(this.assumptions.signOf(slope)).shifted(-1)],
    ];
  }

  /** Different roots that may point into one object are compared as pointers. */
  private separate(first: Group, second: Group): boolean {
    const one = this.intervalOf(first, wordsOf(first.lowest));
    const other = this.intervalOf(second, wordsOf(second.lowest));
    if (one === undefined || other === undefined) return false;
    this.assumptions.separations.push([
      { root: first.lowest.root, ...one },
      { root: second.lowest.root, ...other },
    ]);
    return true;
  }
}

/** The address of an access that is known to have one. */
function wordsOf(access: Access): Polynomial {
  return access.words as Polynomial;
}

function greatestCommonDivisor(first: number, second: number): number {
  return second === 0 ? first : greatestCommonDivisor(second, first % second);
}
