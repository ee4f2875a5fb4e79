/** Adds code that runs once, ahead of everything in `main`, even if `main` calls itself. */

import { Builder } from "../../ir/builder";
import { NO_BLOCK, type Value } from "../../ir/ids";
import type { Global, Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type } from "../../ir/types";
import { splitAtStart } from "../edit/flow";
import { isCalled, mainOf } from "./references";

export class StartUp {
  /** Where `main`'s own code begins, once `builder` has been asked for. */
  rest = NO_BLOCK;
  private opened: Builder | undefined = undefined;

  constructor(private readonly module: Module) {}

  /** Stands at the end of the start-up code. `main` stays as it is unless this is asked for. */
  get builder(): Builder {
    this.opened ??= this.open();
    return this.opened;
  }

  addressOf(global: Global): Value {
    return this.builder.func.globalAddress(global.id);
  }

  finish(): void {
    this.opened?.jump(this.rest);
  }

  private open(): Builder {
    const { module } = this;
    const main = mainOf(module);
    if (main === undefined) throw new Error("the program has no main");
    this.rest = splitAtStart(main);
    const builder = new Builder(main).atEnd(main.entry);
    if (!isCalled(main)) return builder;
    const started = main.globalAddress(module.addGlobal(`main.started.${module.globalLimit}`, Type.I32, 1).id);
    const firstTime = main.addBlock();
    builder.branch(builder.withInt(Op.Eq, builder.load(Type.I32, started), 0), firstTime, this.rest);
    builder.atEnd(firstTime).store(started, main.int(1));
    return builder;
  }
}
