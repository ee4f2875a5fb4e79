/** The one ordered list of passes. Loops keep their test at the top until `rotate`, because nests are plainest so. */

import { analyzeEffects } from "../analysis/effects";
import { normalizeLoops } from "./edit/loop-form";
import { lowerConstantDivisions, lowerInvariantDivisions, lowerVectorRemainders } from "./late/division";
import { expandShortClears, lowerBlockOperations } from "./late/lower-block-operations";
import { closeLoops } from "./loop/closed-forms";
import { countLoops } from "./loop/count-loops";
import { forwardStores } from "./loop/forward-stores";
import { hoistSubscripts } from "./loop/hoist-subscripts";
import { hoistInvariants } from "./loop/licm";
import { peelLoops } from "./loop/peel";
import { promoteMemory } from "./loop/promote";
import { skipRepeats } from "./loop/repeats";
import { rotateLoops } from "./loop/rotate";
import { replaceShiftLoops } from "./loop/shift-loops";
import { splitRanges } from "./loop/split";
import { reduceStrength } from "./loop/strength-reduce";
import { unrollLoops } from "./loop/unroll";
import { unrollFully } from "./loop/unroll-fully";
import { unswitchLoops } from "./loop/unswitch";
import { distributeLoops } from "./nest/distribute";
import { fuseLoops } from "./nest/fuse";
import { interchangeLoops } from "./nest/interchange";
import type { Context, FunctionPass, Pass } from "./pass";
import { trimSignatures } from "./program/arguments";
import { evaluateCalls } from "./program/evaluate-calls";
import { simplifyGlobals } from "./program/globals";
import { inlineCalls } from "./program/inline";
import { inlineRecursion } from "./program/inline-recursion";
import { layOutMemory } from "./program/layout";
import { simplifyLocalArrays } from "./program/local-arrays";
import { memoize } from "./program/memoize";
import { placePages } from "./program/pages";
import { makeArraysStatic } from "./program/static-arrays";
import { removeTailRecursion } from "./program/tail-recursion";
import { removeUnusedFunctions } from "./program/unused-functions";
import { removeDeadCode } from "./scalar/dce";
import { numberValues } from "./scalar/gvn";
import { convertUnpredictable, formSelects } from "./scalar/if-convert";
import { removeRedundantLoads } from "./scalar/loads";
import { promoteLocals } from "./scalar/mem2reg";
import { reassociate } from "./scalar/reassociate";
import { propagateRanges } from "./scalar/sccp";
import { simplifyFlow } from "./scalar/simplify-cfg";
import { sinkInstructions } from "./scalar/sink";
import { removeDeadStores } from "./scalar/stores";
import { formLookupTables, formSwitches } from "./scalar/switches";
import { threadJumps } from "./scalar/thread-jumps";
import { dispatchTasks } from "./thread/dispatch";
import { threadLoops } from "./thread/threads";
import { vectorizeLoops } from "./vector/vectorize";

const hasThreads = ({ threads }: Context): boolean => threads;
const isNative = ({ target }: Context): boolean => !target.portable;

// Passes that run more than once. The driver skips one on a function that has not changed since it last ran.
const GVN: Pass = { name: "gvn", run: numberValues };
const DCE: Pass = { name: "dce", run: removeDeadCode };
const SIMPLIFY_CFG: Pass = { name: "simplify-cfg", run: simplifyFlow };
const SCCP: FunctionPass = { name: "sccp", run: propagateRanges };
const LOADS: Pass = { name: "loads", run: removeRedundantLoads };
const SELECTS: Pass = { name: "selects", run: formSelects };
const REASSOCIATE: Pass = { name: "reassociate", run: reassociate };
const LICM: Pass = { name: "licm", run: hoistInvariants };
const PROMOTE: Pass = { name: "promote", run: promoteMemory };
const CLOSED_FORMS: Pass = { name: "closed-forms", run: closeLoops };
const GLOBALS: Pass = { name: "globals", runOnModule: simplifyGlobals };
const TIDY = [GVN, DCE, SIMPLIFY_CFG];

/** Each function alone, so that the whole-program passes see its real size. */
const EARLY_PASSES: readonly Pass[] = [
  { name: "unused-functions", runOnModule: removeUnusedFunctions },
  { name: "mem2reg", run: promoteLocals },
  GLOBALS,
  ...TIDY,
  // Every branch that goes here is one that no later pass has to visit.
  SELECTS,
];

const PROGRAM_PASSES: readonly Pass[] = [
  { name: "evaluate-calls", runOnModule: evaluateCalls },
  { name: "arguments", runOnModule: trimSignatures },
  // Memoization needs the recursive calls that the next pass turns into loops.
  { name: "memoize", runOnModule: memoize },
  { name: "tail-recursion", run: removeTailRecursion },
  { name: "inline", runOnModule: inlineCalls },
  { name: "inline-recursion", run: inlineRecursion },
  GLOBALS,
  // Telling whether a loop ends needs its normal form.
  { name: "loop-form", run: normalizeLoops },
  { name: "effects", runOnModule: analyzeEffects },
];

const SCALAR_PASSES: readonly Pass[] = [
  GVN,
  LOADS,
  SCCP,
  SIMPLIFY_CFG,
  { name: "thread-jumps", run: threadJumps },
  { name: "lookup-tables", run: formLookupTables },
  SELECTS,
  LICM,
  PROMOTE,
  { name: "unroll-fully", run: unrollFully },
  SIMPLIFY_CFG,
  LOADS,
  REASSOCIATE,
  GVN,
  { name: "local-arrays", run: simplifyLocalArrays },
  { name: "stores", run: removeDeadStores },
  DCE,
  // A second look pays where constants have been uncovered since the first.
  { ...SCCP, onlyAfter: ["unroll-fully", "local-arrays", "reassociate"] },
  SIMPLIFY_CFG,
  LICM,
];

/** These work on counted loops. */
const LOOP_PASSES: readonly Pass[] = [
  { name: "count-loops", run: countLoops },
  { name: "shift-loops", run: replaceShiftLoops },
  CLOSED_FORMS,
  { name: "repeats", run: skipRepeats },
  { name: "peel", run: peelLoops },
  { name: "interchange", run: interchangeLoops },
  { name: "fuse", run: fuseLoops },
  { name: "hoist-subscripts", run: hoistSubscripts },
  // Nests are still whole here. Until `thread-pool`, no pass may inline a function or change a signature.
  { name: "threads", runOnModule: threadLoops, when: hasThreads },
  { name: "split", run: splitRanges },
  { name: "unswitch", run: unswitchLoops },
  { name: "distribute", run: distributeLoops, when: ({ target }) => target.vectorBytes > 0 },
  CLOSED_FORMS,
];

/** These put faster loops ahead of counted ones. */
const WIDENING_PASSES: readonly Pass[] = [
  { name: "vectorize", run: vectorizeLoops, when: isNative },
  { name: "forward-stores", run: forwardStores },
  { name: "if-convert", run: convertUnpredictable },
  SIMPLIFY_CFG,
  { name: "unroll", run: unrollLoops, when: isNative },
];

const LATE_PASSES: readonly Pass[] = [
  { name: "divide-by-constant", run: lowerConstantDivisions, when: isNative },
  // Rotation comes before hoisting, which is safe once the body is known to run.
  { name: "rotate", run: rotateLoops },
  GVN,
  SIMPLIFY_CFG,
  LICM,
  PROMOTE,
  {
    name: "divide-by-invariant",
    run: lowerInvariantDivisions,
    when: (context) => isNative(context) && context.target.pointerBytes === 8,
  },
  { name: "strength-reduce", run: reduceStrength, when: isNative },
  { name: "switches", run: formSwitches, when: isNative },
  DCE,
  { name: "sink", run: sinkInstructions },
  { name: "short-clears", run: expandShortClears, when: isNative },
  SIMPLIFY_CFG,
  {
    name: "lower-remainders",
    run: lowerVectorRemainders,
    required: true,
    when: ({ target }) => target.vectorBytes > 0,
  },
  // Ahead of `static-arrays`, which must see what the workers can reach.
  { name: "thread-pool", runOnModule: dispatchTasks, when: hasThreads },
  // These change where data lives behind the back of `effects`, so no pass that asks about memory may follow.
  { name: "static-arrays", runOnModule: makeArraysStatic },
  { name: "memory-layout", runOnModule: layOutMemory, required: true },
  { name: "pages", runOnModule: placePages, when: (context) => isNative(context) && context.target.pointerBytes === 8 },
  { name: "lower-block-operations", run: lowerBlockOperations, required: true },
];

export const PIPELINE: readonly Pass[] = [
  ...EARLY_PASSES,
  ...PROGRAM_PASSES,
  ...SCALAR_PASSES,
  ...LOOP_PASSES,
  ...WIDENING_PASSES,
  ...LATE_PASSES,
];

/** The names that `--disable-pass` and `--print-after` take, in the order they first run. */
export function passNames(): string[] {
  return [...new Set(PIPELINE.map((pass) => pass.name))];
}
