/** Watches one compilation, and collects what the options asked to be told: remarks, printed IR and time per pass. */

import type { Func } from "../ir/func";
import { NO_POSITION } from "../ir/ids";
import { InternalError } from "../ir/internal-error";
import type { Module } from "../ir/module";
import { printFunction } from "../ir/printer";
import type { PassObserver } from "../opt/driver";
import type { Remark } from "../opt/pass";
import { lineEnd, type Source } from "../syntax/source";
import type { AllocationReport } from "../target/target";
import type { CompileResult } from "./compile";
import { UsageError } from "./errors";
import type { CompileOptions } from "./options";

export class Recorder {
  private readonly remarks: Remark[] = [];
  private readonly times = new Map<string, number>();
  private trace = "";
  private passStart = 0;

  constructor(private readonly options: CompileOptions) {}

  /** Runs a phase outside the optimizer, timing it and naming it if it fails. */
  phase<Result>(name: string, run: () => Result): Result {
    const start = this.now();
    try {
      const result = run();
      this.charge(name, start);
      return result;
    } catch (error) {
      throw error instanceof InternalError || error instanceof UsageError
        ? error
        : new InternalError(name, undefined, error);
    }
  }

  /** Undefined if nothing is to be recorded, which lets the pass driver take its fast path. */
  passObserver(module: Module): PassObserver | undefined {
    if (!this.options.timePasses && this.options.printAfter === undefined) return undefined;
    return {
      before: () => {
        this.passStart = this.now();
      },
      after: (pass, func, changed) => {
        this.charge(pass, this.passStart);
        if (pass === this.options.printAfter) {
          for (const each of func ? [func] : module.functions)
            this.trace += `; after ${pass}\n${printFunction(each)}\n`;
        }
        this.passChanged(pass, changed);
      },
    };
  }

  /** For subclasses that follow the IR. */
  protected passChanged(_pass: string, _functions: readonly Func[]): void {}

  /** For subclasses that follow the back end. It is asked for just before that starts on `module`. */
  allocationListener(_module: Module): ((report: AllocationReport) => void) | undefined {
    return undefined;
  }

  remarkListener(): ((remark: Remark) => void) | undefined {
    return this.options.remarks ? (remark) => this.remarks.push(remark) : undefined;
  }

  /** Adds the records to a result. */
  complete(result: CompileResult, source: Source): CompileResult {
    const { remarks, printAfter, timePasses } = this.options;
    if (remarks) {
      // A loop that was inlined or cloned is reported once per distinct outcome.
      const distinct = new Map(this.remarks.map((remark) => [`${remark.position} ${remark.message}`, remark]));
      result.remarks = [...distinct.values()]
        .filter((remark) => remark.position !== NO_POSITION)
        .sort((first, second) => first.position - second.position)
        .map(({ position, pass, message, places }) => {
          const texts = places.map((place) => elementAt(source, place));
          return {
            file: source.fileName,
            ...source.locate(position),
            pass,
            message: message.replaceAll("%s", () => `${texts.shift()}`),
          };
        });
    }
    if (printAfter !== undefined) result.trace = this.trace;
    if (timePasses) result.timings = Array.from(this.times, ([name, milliseconds]) => ({ name, milliseconds }));
    return result;
  }

  private now(): number {
    return this.options.timePasses ? performance.now() : 0;
  }

  private charge(name: string, start: number): void {
    if (this.options.timePasses) this.times.set(name, (this.times.get(name) ?? 0) + this.now() - start);
  }
}

/** The variable that is named at a position, with the subscripts that follow it on its line. */
function elementAt(source: Source, position: number): string {
  const rest = position === NO_POSITION ? "" : source.bytes.toString("utf8", position, lineEnd(source.bytes, position));
  let end = /^[A-Za-z_]\w*/.exec(rest)?.[0].length ?? 0;
  if (end === 0) return "an element";
  for (let depth = 0; end < rest.length && (depth > 0 || "[ \t".includes(rest[end])); end++) {
    if (rest[end] === "[") depth++;
    if (rest[end] === "]") depth--;
  }
  return rest.slice(0, end).trimEnd();
}
