/**
 * Parses a batch's large files on Node's thread pool, while the calling thread compiles the ones before them. The parser
 * is native code, so unlike a worker thread this has no JIT compiler to warm up. It starts as early as it can, because
 * V8's optimizer will soon want the spare cores.
 */

import { type Parser, parseInBackground } from "../syntax/addon";
import { compileRecorded } from "./compile";
import { readInput, STANDARD_INPUT } from "./files";
import { type FrontEndOptions, withDefaults } from "./front-end";
import type { Job, Translator } from "./job";
import type { PlannedJob } from "./plan";
import { Recorder } from "./recorder";

/** Below this, handing a file over costs about as much as parsing it. */
const LARGE_BYTES = 8_000;
/** A tree waits in memory until its turn, at several times the size of its source. */
const MOST_BYTES_AHEAD = 8_000_000;

/** The job reads its input again in its turn, and standard input can be read only once. */
function isWorthParsingAhead({ input, bytes }: PlannedJob): boolean {
  return bytes >= LARGE_BYTES && bytes <= MOST_BYTES_AHEAD && input !== STANDARD_INPUT;
}

export class ParseAhead {
  private readonly parsers = new Map<Job, Promise<Parser | undefined>>();
  private bytesAhead = 0;
  /** The large jobs that have not been started, the next one last. */
  private readonly waiting: PlannedJob[];

  /** `jobs` are in the order that they will be asked for. */
  constructor(
    jobs: readonly PlannedJob[],
    private readonly std: FrontEndOptions["std"],
  ) {
    this.waiting = jobs.filter(isWorthParsingAhead).reverse();
    this.startMore();
  }

  /** Something that compiles the job without parsing it again, if it is a large one. */
  async translatorFor(job: PlannedJob): Promise<Translator | undefined> {
    const pending = this.parsers.get(job);
    if (pending === undefined) return undefined;
    this.parsers.delete(job);
    this.bytesAhead -= job.bytes;
    this.startMore();
    const parser = await pending;
    return (source, options) => compileRecorded(source, options, new Recorder(options), parser);
  }

  private startMore(): void {
    for (let job = this.waiting.at(-1); job && this.bytesAhead < MOST_BYTES_AHEAD; job = this.waiting.at(-1)) {
      this.waiting.pop();
      this.bytesAhead += job.bytes;
      // Whatever goes wrong here will go wrong again in the job's turn, and is reported then.
      const parser = this.parse(job.input).catch(() => undefined);
      this.parsers.set(job, parser);
    }
  }

  private async parse(fileName: string): Promise<Parser> {
    return parseInBackground(readInput(fileName), withDefaults({ fileName, std: this.std }).std);
  }
}
