/** What long commands share: a progress bar on a terminal, results in input order, and a clean stop on Ctrl-C. */

import type { SingleBar } from "cli-progress";
import type { Console } from "./console";

/** Takes results in any order, and shows each as soon as all before it have been shown. */
export class OrderedProgress<Result> {
  private readonly waiting = new Map<number, Result>();
  private shown = 0;
  private bar: SingleBar | undefined;
  private readonly onTerminal: boolean;

  constructor(
    private readonly console: Console,
    private readonly show: (result: Result, console: Console) => void,
  ) {
    this.onTerminal = console.isTerminal("error");
  }

  add(index: number, total: number, result: Result): void {
    this.waiting.set(index, result);
    const { console } = this;
    const withoutBar = (write: (text: string) => void) => (text: string) => {
      this.close();
      write(text);
    };
    const above: Console = { ...console, out: withoutBar(console.out), error: withoutBar(console.error) };
    for (; this.waiting.has(this.shown); this.waiting.delete(this.shown++)) {
      this.show(this.waiting.get(this.shown) as Result, above);
    }
    if (this.onTerminal) this.draw(this.shown + this.waiting.size, total);
  }

  /** Takes the bar off the screen. */
  close(): void {
    this.bar?.stop();
    this.bar = undefined;
  }

  private draw(done: number, total: number): void {
    if (this.bar === undefined) {
      const { SingleBar }: typeof import("cli-progress") = require("cli-progress");
      this.bar = new SingleBar({ format: "[{bar}] {value}/{total}", clearOnComplete: true, linewrap: true });
      this.bar.start(total, done);
    }
    this.bar.update(done);
  }
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** On a signal, aborts `work`, lets it clean up, and then dies of that signal. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => controller.abort(signal);
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}
