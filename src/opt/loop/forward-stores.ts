/**
 * Hands a value that one iteration stores to the next few in a register, so that a recurrence such as
 * `d[j] = min(d[j - 1], x)` does not wait for memory. It runs after threading and vectorization, whose proofs want to
 * see every access.
 */

import { mayTouchObject } from "../../analysis/alias";
import { dominatorsOf } from "../../analysis/dominators";
import { asCounted, backEdge, type CountedLoop, latchOf } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import { accessedType, rootOf, wordsOf } from "../../analysis/pointers";
import type { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import type { Block, Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { type Type, WORD_BYTES } from "../../ir/types";
import { emitPolynomial } from "../edit/checks";
import { Mark, normalLoops } from "../edit/loop-form";
import { promoteSlots } from "../edit/ssa";
import { Folder } from "../fold/folder";
import type { Context } from "../pass";
import { aheadOf, openEntry } from "./counted";

const MOST_ACCESSES = 40;
const LONGEST_LAG = 3;

interface Recurrence {
  readonly counted: CountedLoop;
  readonly root: Value;
  readonly type: Type;
  /** Where an iteration stores, in words from the root, and how far that moves each time. */
  readonly place: Polynomial;
  readonly stride: number;
  readonly stores: readonly Value[];
  /** Entry k has the loads of what was stored k + 1 iterations before. */
  readonly loads: readonly Value[][];
}

export function forwardStores(func: Func, context: Context): void {
  const recurrences: Recurrence[] = [];
  for (const loop of normalLoops(func)) {
    if (loop.height > 1 || (func.marks(loop.header) & (Mark.Remainder | Mark.Widened)) !== 0) continue;
    const memory = memoryInstructions(func, loop.blocks());
    if (memory.length > MOST_ACCESSES || memory.some((value) => func.op(value) > Op.Store)) continue;
    const store = memory.find((value) => func.op(value) === Op.Store && isReadNearby(func, value, memory));
    const counted = store && asCounted(func, loop);
    const recurrence = store && counted && findRecurrence(func, counted, store, memory);
    if (!recurrence) continue;
    context.remark?.(func.blockPosition(loop.header), "keeps what it stores in a register for the next iteration");
    recurrences.push(recurrence);
  }
  promoteSlots(
    func,
    recurrences.map((recurrence) => forward(func, recurrence)),
  );
}

/** A quick look that spares most loops the analysis. */
function isReadNearby(func: Func, store: Value, memory: readonly Value[]): boolean {
  const root = rootOf(func, func.lhs(store));
  return memory.some(
    (load) => func.op(load) === Op.Load && func.imm(load) !== func.imm(store) && rootOf(func, func.lhs(load)) === root,
  );
}

function findRecurrence(
  func: Func,
  counted: CountedLoop,
  store: Value,
  memory: readonly Value[],
): Recurrence | undefined {
  const subscripts = new Subscripts(func, counted.loop);
  const { root, words: place } = subscripts.addressOf(func.lhs(store), func.imm(store));
  const slope = place?.coefficientOf(counted.counter);
  if (place === undefined || !slope?.isConstant || !func.isInt(counted.step)) return undefined;
  const stride = slope.constant * func.imm(counted.step);
  if (stride === 0 || Math.abs(stride) > 2 ** 24) return undefined;
  const type = accessedType(func, store);
  const lagOf = (access: Value): number => {
    const { root: other, words } = subscripts.addressOf(func.lhs(access), func.imm(access));
    const isInStep = other === root && words?.hasTermsOf(place) && accessedType(func, access) === type;
    return isInStep && words ? (place.constant - words.constant) / stride : Number.NaN;
  };
  const stores = memory.filter((value) => mayTouchObject(func, value, root, true));
  if (stores.some((each) => lagOf(each) !== 0) || !isOnEveryPath(func, counted, stores)) return undefined;

  const loads: Value[][] = [];
  for (const load of memory) {
    const lag = func.op(load) === Op.Load ? lagOf(load) : 0;
    if (!Number.isInteger(lag) || lag < 1 || lag > LONGEST_LAG) continue;
    while (loads.length < lag) loads.push([]);
    loads[lag - 1].push(load);
  }
  // The first values are loaded ahead of the loop. In an array of unknown size, they must lie between sure accesses.
  const isSure = (load: Value): boolean => dominatorsOf(func).dominates(func.block(load), latchOf(func, counted.loop));
  const canPreload = loads.length > 0 && (wordsOf(func, root) > 0 || loads[loads.length - 1].some(isSure));
  return canPreload ? { counted, root, type, place, stride, stores, loads } : undefined;
}

function isOnEveryPath(func: Func, { loop, body }: CountedLoop, stores: readonly Value[]): boolean {
  const covered = new Set<Block>(stores.map((store) => func.block(store)));
  for (const block of body) {
    let open = func.predecessorCount(block);
    while (open > 0 && covered.has(func.predecessor(block, open - 1))) open--;
    if (open === 0) covered.add(block);
  }
  return covered.has(latchOf(func, loop));
}

/** Returns the slot through which the stored value reaches the latch. */
function forward(func: Func, recurrence: Recurrence): Value {
  const { counted, type, stores, loads } = recurrence;
  const { loop } = counted;
  const initials = preload(func, recurrence);
  const builder = new Folder(func);
  const slot = builder.slot(type, 1);
  for (const store of stores) builder.before(store).store(slot, func.rhs(store));
  let next = builder.before(func.last(latchOf(func, loop))).load(type, slot);
  for (const [at, initial] of initials.entries()) {
    const held = builder.phi(loop.header, type, [initial, initial]);
    func.setOperand(held, func.edgeIndex(backEdge(func, loop)), next);
    for (const load of loads[at]) func.replace(load, held);
    next = held;
  }
  return slot;
}

/** What the cells behind the first store hold. A cell that the loop would not read may be replaced by any other. */
function preload(func: Func, { counted, root, type, place, stride, loads }: Recurrence): Value[] {
  const builder = aheadOf(func, counted.loop);
  const first = builder.binary(
    Op.Add,
    emitPolynomial(builder, place.without(counted.counter)),
    builder.withInt(Op.Mul, counted.initial, place.coefficientOf(counted.counter).constant),
  );
  const indices = loads.map((_, at) => builder.withInt(Op.Sub, first, (at + 1) * stride));
  const loadAt = (index: Value): Value => builder.load(type, builder.index(root, index, WORD_BYTES));
  const words = wordsOf(func, root);
  if (words > 0)
    return indices.map((index) => loadAt(builder.select(builder.withInt(Op.ULt, index, words), index, func.int(0))));

  const entrance = openEntry(builder, counted.loop);
  const ifRuns = func.addBlock();
  builder.branch(builder.binary(counted.test, counted.initial, counted.limit), ifRuns, entrance);
  builder.atEnd(ifRuns);
  const values = indices.map(loadAt);
  builder.jump(entrance);
  return values.map((value) => builder.phi(entrance, type, [func.fromBits(type, 0), value]));
}
