/** The shared back end from top to bottom: a finished module in, assembly out. */

import type { Func } from "../ir/func";
import { InternalError } from "../ir/internal-error";
import type { Module } from "../ir/module";
import type { TargetTraits } from "../opt/traits";
import type { EmitOptions, Target } from "../target/target";
import { type AllocationProblem, allocateRegisters } from "../wasm/allocator";
import { releaseLargeMemory } from "../wasm/core";
import { MachineBlocks } from "./blocks";
import { checkAllocation } from "./checker";
import { printData } from "./data";
import { endLabel, printDebugSections, printFileName } from "./debug";
import { Frame } from "./frame";
import { linearize } from "./linearize";
import type { Machine } from "./machine";
import { describeAllocation } from "./observer";
import { Printer } from "./printer";
import { Program } from "./program";
import { without } from "./registers";
import { Relaxer } from "./relax";
import { schedule } from "./schedule";
import { selectInstructions } from "./select";
import { Selector } from "./selector";
import { sinkSteps } from "./steps";

function allocationProblem(program: Program, { blocks, calls, code }: Selector): AllocationProblem {
  return {
    registers: program.registers,
    opcodes: program.machine.opcodes.words,
    blockCount: blocks.count,
    blocks: blocks.records,
    successorStarts: blocks.successorStarts,
    successors: blocks.successors,
    regionCount: blocks.regionCount,
    regions: blocks.regions,
    rowCount: code.rowCount,
    rows: code.rows,
    order: code.order,
    kinds: code.kinds,
    registerCount: code.registerCount,
    calls: calls.records,
    callCount: calls.count,
  };
}

class BackEnd {
  private readonly printer: Printer;
  private readonly relaxer: Relaxer | undefined;
  /** The step that is running, for the report of a fault. */
  private step = "";

  constructor(private readonly machine: Machine) {
    this.printer = new Printer(machine);
    this.relaxer = machine.branchLimits && new Relaxer(machine.opcodes, machine.branchLimits);
  }

  /** Functions are done in the order of their definitions, so a call usually knows what its callee overwrites. */
  emit(module: Module, options: EmitOptions): string {
    const program = new Program(this.machine, module);
    const { debug } = options;
    let text = `${debug ? printFileName(debug.fileName) : ""}\t.text\n\t.globl main\n`;
    for (const func of module.functions) {
      try {
        text += this.emitFunction(program, func, options);
      } catch (error) {
        throw new InternalError(this.step, func.name, error);
      }
    }
    releaseLargeMemory();
    text += printData(module, program.symbols);
    if (debug) text += printDebugSections(module, program.symbols, debug.fileName, this.machine.convention.wordBytes);
    return `${text}\t.section .note.GNU-stack, "", %progbits\n`;
  }

  private emitFunction(program: Program, func: Func, options: EmitOptions): string {
    const { code } = program;
    this.step = "select";
    code.clear();
    this.machine.prepare?.(func, options.optimize);
    if (options.optimize) sinkSteps(func);
    const selector = new Selector(program, func, new MachineBlocks(func));
    selectInstructions(selector);
    if (code.hasVectors) selector.calls.clobberAllFloats();

    this.step = "schedule";
    if (options.optimize && this.machine.issueWidth) schedule(selector, this.machine.issueWidth);

    this.step = "allocate";
    const problem = allocationProblem(program, selector);
    const original = options.verifyEach || options.onAllocation ? { ...problem, rows: problem.rows.slice() } : problem;
    const allocation = allocateRegisters(problem);
    const frame = new Frame(selector, allocation);
    if (options.verifyEach) checkAllocation(original, allocation);
    options.onAllocation?.(describeAllocation(selector, original, allocation, frame));
    code.rows = allocation.rows;
    code.rowCount = allocation.rowCount;
    const written = { integers: allocation.writtenIntegers, floats: code.hasVectors ? -1 : allocation.writtenFloats };
    program.clobbers[func.id] = without(written, program.calleeSaved);

    this.step = "linearize";
    const firstLabel = program.symbols.labelCount;
    linearize(selector, allocation, frame, options.debug !== undefined);
    this.relaxer?.relax(code, firstLabel, program.symbols.labelCount);

    this.step = "print";
    return this.printFunction(program, func, options);
  }

  private printFunction({ code, symbols }: Program, func: Func, { debug }: EmitOptions): string {
    const name = symbols.name(symbols.func(func.id));
    const instructions = this.printer.print(code, symbols, func.definedAt, debug?.lineOf);
    const body = debug ? `\t.cfi_startproc\n${instructions}\t.cfi_endproc\n${endLabel(func.id)}:\n` : instructions;
    const head = `\t${this.machine.syntax.functionAlignment}\n\t.type ${name}, %function\n${name}:\n`;
    return `${head}${body}\t.size ${name}, .-${name}\n`;
  }
}

/** A target that this back end serves. Its machine is made when it first emits. */
export function machineTarget(traits: TargetTraits, makeMachine: () => Machine): Target {
  let backEnd: BackEnd | undefined;
  return {
    traits,
    emit(module, options) {
      backEnd ??= new BackEnd(makeMachine());
      return backEnd.emit(module, options);
    },
  };
}
