/** The AArch64 target: ARMv8.0-A with NEON, the AAPCS64 convention, position independent, tuned for the Cortex-A53. */

import { FIRST_FLOAT } from "../../../asm-core/machine-format";
import { machineTarget } from "../../codegen/emit";
import type { Convention, Machine } from "../../codegen/machine";
import { floatRegisters, kindOf } from "../../codegen/registers";
import { isFloat, isVector } from "../../ir/types";
import type { TargetTraits } from "../../opt/traits";
import { ISSUE_WIDTH } from "./cortex-a53";
import { epilogue, prologue } from "./frames";
import { VECTOR_BYTES } from "./immediates";
import { legalize } from "./legalize";
import {
  BRANCH_FORMS,
  CALL,
  CALL_INDIRECT,
  FLOAT_MOVE,
  JUMP,
  LOAD,
  LOAD_ARGUMENT,
  LOAD_VECTOR,
  MOVE,
  OPCODES,
  RETURN,
  STORE,
} from "./opcodes";
import { REGISTER_COUNT, Register, registerRange } from "./registers";
import { materialize, select } from "./select";
import { SYNTAX } from "./syntax";
import { VECTOR_MOVE } from "./vector-opcodes";

const INTEGER_REGISTERS = [...registerRange(0, 15), ...registerRange(18, 29)];

const AAPCS64: Convention = {
  wordBytes: 8,
  allocatable: [...INTEGER_REGISTERS, ...floatRegisters(REGISTER_COUNT)],
  calleeSaved: [...registerRange(19, 29), ...registerRange(FIRST_FLOAT + 8, FIRST_FLOAT + 15)],
  stackPointer: Register.Sp,
  linkRegister: Register.Link,
  pushesDeepestSave: true,
  integerArguments: registerRange(0, 7),
  floatArguments: floatRegisters(8),
  integerResult: 0,
  floatResult: FIRST_FLOAT,
};

const MACHINE: Machine = {
  opcodes: OPCODES,
  basic: {
    move: (type) => (isVector(type) ? VECTOR_MOVE : isFloat(type) ? FLOAT_MOVE : MOVE),
    load: (type) => (isVector(type) ? LOAD_VECTOR : LOAD),
    loadArgument: () => LOAD_ARGUMENT,
    store: () => STORE,
    jump: JUMP,
    call: CALL,
    callIndirect: CALL_INDIRECT,
    return: RETURN,
  },
  convention: AAPCS64,
  syntax: SYNTAX,
  vectorBytes: VECTOR_BYTES,
  branchLimits: { lineBytes: 4, forms: BRANCH_FORMS },
  issueWidth: ISSUE_WIDTH,
  pairsAccesses: true,
  kindOf,
  select,
  materialize,
  legalize,
  prologue,
  epilogue,
};

const TRAITS: TargetTraits = {
  pointerBytes: 8,
  vectorBytes: VECTOR_BYTES,
  maskedMemory: false,
  intRegisters: INTEGER_REGISTERS.length,
  floatRegisters: REGISTER_COUNT,
  cheapSelect: true,
  scaledAddressing: false,
  portable: false,
  threads: { byDefault: true, futexCall: 98 },
};

export const AARCH64 = machineTarget(TRAITS, () => MACHINE);
