/** Cuts the range of a loop that counts up by one into pieces, each run by a copy that knows more than the original. */

import type { CountedLoop } from "../../analysis/inductions";
import type { Func } from "../../ir/func";
import { NONE, type Value } from "../../ir/ids";
import { Op } from "../../ir/opcodes";
import { Copier } from "../edit/copier";
import type { Folder } from "../fold/folder";

/** What some of a loop's instructions are in one piece. */
export type Replacements = Map<Value, (copier: Copier) => Value>;

class Specializer extends Copier {
  constructor(
    func: Func,
    private readonly replacements: Replacements,
  ) {
    super(func);
  }

  override copyInstruction(value: Value): Value {
    const replacement = this.replacements.get(value)?.(this) ?? NONE;
    if (replacement === NONE) return super.copyInstruction(value);
    this.bind(value, replacement);
    return replacement;
  }
}

export interface Piece {
  /** The piece runs while `counter test limit`. */
  readonly test: Op;
  readonly limit: Value;
  readonly replacements?: Replacements;
  readonly marks?: number;
}

export function risesByOne(func: Func, { step, test }: CountedLoop): boolean {
  return func.isIntOf(step, 1) && test !== Op.Ne;
}

/**
 * Puts a copy of the loop where the builder is, and goes on after it. `state` has the values that the header's phis
 * start with; the result has those that they end with.
 */
export function buildPiece(builder: Folder, counted: CountedLoop, state: readonly Value[], piece: Piece): Value[] {
  const { func } = builder;
  const { header } = counted.loop;
  const replacements: Replacements = new Map(piece.replacements);
  replacements.set(func.lhs(func.last(header)), (copier) => {
    const stays = copier.builder.binary(piece.test, copier.map(counted.counter), piece.limit);
    return func.outgoing(header, 0) === counted.onward ? stays : copier.builder.not(stays);
  });
  const copier = new Specializer(func, replacements);
  const { entry, departures } = copier.copyLoop(counted.loop.blocks(), builder.block, state);
  func.addMarks(entry, piece.marks ?? 0);
  builder.atEnd(departures[0].from);
  return func.phis(header).map((phi) => copier.map(phi));
}
