/** The RISC-V targets, both position independent: RV64GC with LP64D, and RV32IM with ilp32 and no float hardware. */

import { Kind } from "../../../asm-core/machine-format";
import { machineTarget } from "../../codegen/emit";
import type { Convention, Machine } from "../../codegen/machine";
import { kindOf } from "../../codegen/registers";
import { Type } from "../../ir/types";
import type { TargetTraits } from "../../opt/traits";
import type { Target } from "../target";
import { epilogue, prologue } from "./frames";
import { legalize } from "./legalize";
import { BRANCH_LIMITS, CALL, CALL_INDIRECT, JUMP, LOAD, LOAD_ARGUMENT, MOVE, OPCODES, RETURN, STORE } from "./opcodes";
import { AddressSharing, splitDoubles } from "./prepare";
import { FLOAT_COUNT, ILP32, LP64D } from "./registers";
import { materialize, select } from "./select";
import { ISSUE_WIDTH } from "./sifive-u74";
import { riscvSyntax } from "./syntax";

function riscvMachine(convention: Convention): Machine {
  const isWide = convention === LP64D;
  return {
    opcodes: OPCODES,
    basic: {
      move: () => MOVE,
      load: () => LOAD,
      loadArgument: () => LOAD_ARGUMENT,
      store: () => STORE,
      jump: JUMP,
      call: CALL,
      callIndirect: CALL_INDIRECT,
      return: RETURN,
    },
    convention,
    syntax: riscvSyntax(isWide),
    vectorBytes: 0,
    issueWidth: ISSUE_WIDTH,
    branchLimits: BRANCH_LIMITS,
    kindOf: isWide ? kindOf : () => Kind.Integer,
    prepare(func, optimize) {
      if (!isWide) splitDoubles(func);
      if (optimize) new AddressSharing(func, isWide ? Type.I64 : Type.I32).run();
    },
    select,
    materialize,
    legalize,
    prologue,
    epilogue,
  };
}

function riscvTarget(convention: Convention, threads: TargetTraits["threads"]): Target {
  const traits: TargetTraits = {
    pointerBytes: convention.wordBytes,
    vectorBytes: 0,
    maskedMemory: false,
    intRegisters: ILP32.allocatable.length,
    floatRegisters: convention === LP64D ? FLOAT_COUNT : ILP32.calleeSaved.length,
    cheapSelect: false,
    scaledAddressing: false,
    signExtendsWords: true,
    portable: false,
    threads,
  };
  return machineTarget(traits, () => riscvMachine(convention));
}

export const RISCV64 = riscvTarget(LP64D, { byDefault: false, futexCall: 98 });
export const RISCV32 = riscvTarget(ILP32, undefined);
