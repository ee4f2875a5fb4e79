/** Turns a loop that only zeroes or copies a run of words into `Clear` or `Copy`, which libc does with wider stores. */

import { mayShareObject } from "../../analysis/effects";
import { asCounted, type CountedLoop, constantTrips } from "../../analysis/inductions";
import { memoryInstructions } from "../../analysis/loop-memory";
import { rootOf, wordsOf } from "../../analysis/pointers";
import type { Polynomial } from "../../analysis/polynomial";
import { Subscripts } from "../../analysis/subscripts";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { emitPolynomial } from "../edit/checks";
import { keepOnlyEdge } from "../edit/flow";
import type { Context } from "../pass";
import { aheadOf, buildTrips, counterAfter, setInitial } from "./counted";
import { type Edit, editLoops, isRarelyRun } from "./rounds";

/** The fewest words for which the call beats a scalar loop, and a vector loop. */
const SCALAR_RUN = 24;
const VECTOR_RUN = 2048;

export function useBlockOperations(func: Func, context: Context): void {
  editLoops(func, 1, (loop) => {
    const isCandidate =
      loop.blockCount === 2 && func.next(func.first(loop.header)) === func.firstAfterPhis(loop.header);
    const counted = isCandidate && !isRarelyRun(func, loop) ? asCounted(func, loop) : undefined;
    const stepsByOne = counted !== undefined && func.isInt(counted.step) && Math.abs(func.imm(counted.step)) === 1;
    return stepsByOne ? plan(func, counted, context) : undefined;
  });
}

function plan(func: Func, counted: CountedLoop, context: Context): Edit | undefined {
  const accesses = memoryInstructions(func, counted.body).reverse();
  if (!isFillOrCopy(func, accesses)) return undefined;
  const shortest = context.eager ? 0 : context.target.vectorBytes > 0 ? VECTOR_RUN : SCALAR_RUN;
  if ((constantTrips(func, counted) ?? longestRun(func, accesses[0])) < shortest) return undefined;
  const subscripts = new Subscripts(func, counted.loop);
  const starts: Polynomial[] = [];
  for (const access of accesses) {
    const { words } = subscripts.addressOf(func.lhs(access), func.imm(access));
    const slope = words?.coefficientOf(counted.counter);
    if (words === undefined || !slope?.isConstant || slope.constant !== 1) return undefined;
    starts.push(words.without(counted.counter));
  }
  return () => {
    const op = accesses.length === 1 ? Op.Clear : Op.Copy;
    context.remark?.(func.blockPosition(counted.loop.header), `replaced by ${op === Op.Clear ? "memset" : "memcpy"}`);
    const builder = aheadOf(func, counted.loop);
    // The counter cannot wrap around: the stores would leave their array first.
    const trips = buildTrips(builder, counted);
    const final = counterAfter(builder, counted, trips);
    const lowest = func.imm(counted.step) > 0 ? counted.initial : builder.withInt(Op.Add, final, 1);
    const pointers = accesses.map((access, at) =>
      builder.index(
        rootOf(func, func.lhs(access)),
        builder.binary(Op.Add, emitPolynomial(builder, starts[at]), lowest),
        WORD_BYTES,
      ),
    );
    builder.emitList(op, Type.Void, [...pointers, trips]);
    setInitial(func, counted.loop, counted.counter, final);
    keepOnlyEdge(func, counted.exit);
  };
}

/** A store of zero; or a store, and the load from another array that gives its value. */
function isFillOrCopy(func: Func, accesses: readonly Value[]): boolean {
  const [store, load] = accesses;
  if (accesses.length === 0 || accesses.length > 2 || func.op(store) !== Op.Store) return false;
  const stored = func.rhs(store);
  if (func.type(stored) !== Type.I32 && func.type(stored) !== Type.F32) return false;
  if (accesses.length === 1) return stored === func.fromBits(func.type(stored), 0);
  if (stored !== load || func.op(load) !== Op.Load) return false;
  return !mayShareObject(func, rootOf(func, func.lhs(store)), rootOf(func, func.lhs(load)));
}

/** A guess from the shape of the array: a row, or all of it. */
function longestRun(func: Func, store: Value): number {
  const row = func.op(func.lhs(store)) === Op.Index ? func.lhs(func.lhs(store)) : func.lhs(store);
  return func.op(row) === Op.Index ? func.imm(row) / WORD_BYTES : wordsOf(func, row) || SCALAR_RUN;
}
