/**
 * The thread pool that a program with threaded loops carries. It is a module of its own, the same for every program.
 *
 * A job's iterations are cut into chunks, and each thread gets a queue of neighbouring chunks, so that a loop that runs
 * again finds its data in the same cache. A queue is one counter of tickets. Whoever draws a positive ticket owns that
 * chunk, and the job cannot end before it reports back; so a thread that is late or asleep holds nobody up, and one
 * that has a ticket may read the job without a lock. Threads go through their own queue first and then the others.
 *
 * A worker that waits gives up its processor between looks, which keeps it out of the way on a busy machine.
 * Workers come from `clone`, which every glibc has. They share the main thread's thread-local storage, so they may
 * call only functions that keep no state there.
 */

import { EXTERNS, Extern } from "../../ir/externs";
import type { Func } from "../../ir/func";
import type { Value } from "../../ir/ids";
import { Module } from "../../ir/module";
import { Op } from "../../ir/opcodes";
import { Type, WORD_BYTES } from "../../ir/types";
import { Structured } from "./structured";

const MOST_THREADS = 16;
const CHUNKS_PER_THREAD = 8;
export const MOST_CHUNKS = MOST_THREADS * CHUNKS_PER_THREAD;

/** How often a thread looks before it sleeps: about 0.1 ms. */
const LOOKS = 400;
/** Before that, the main thread looks this often without yielding, which on a busy machine would cost it its turn. */
const SPINS = 1000;
/** Only the pages that a worker touches cost memory. */
const STACK_BYTES = 0x7fff0000;
const CACHE_LINE = 64;

const PROT_READ_WRITE = 3;
/** MAP_PRIVATE, MAP_ANONYMOUS, MAP_NORESERVE, and MAP_GROWSDOWN for the guard gap that it leaves below the stack. */
const STACK_MAPPING = 0x4122;
/** CLONE_VM, CLONE_FS, CLONE_FILES, CLONE_SIGHAND, CLONE_THREAD and CLONE_SYSVSEM. */
const THREAD_FLAGS = 0x50f00;
const FUTEX_WAIT_PRIVATE = 128;
const FUTEX_WAKE_PRIVATE = 129;

/** Byte offsets in the pool's state. */
enum Field {
  /** Counts the jobs. Workers wait for it to change. Like `Pending`, it is followed by the number of its sleepers. */
  Epoch = 0,
  Task = 8,
  Arguments = 16,
  Trips = 24,
  ChunkSize = 28,
  QueueLength = 32,
  /** 0 until the pool has started. */
  Threads = 36,
  IsAbandoned = 40,
  /** How many tickets have not been reported back. The main thread waits for it to be 0. */
  Pending = 64,
  IsBusy = 128,
  Affinity = 192,
  /** A cache line for each thread: its tickets, then its number. */
  Queues = 320,
}

const AFFINITY_BYTES = Field.Queues - Field.Affinity;

/**
 * The entry is `Extern.RunTask`, or `run(task, arguments, trips, mask)`. It calls `task(arguments, skipped, dropped, chunk)`
 * for each chunk, where `skipped` and `dropped` count the iterations before and after it, and returns the number of
 * chunks. Their size is a multiple of `mask` + 1, a power of two.
 *
 * The whole loop is one chunk if `trips` is 0, if there is one thread, or inside another job. A task that returns
 * other than 0 abandons the job, which is then done again as one chunk.
 */
export function buildPool(futexCall: number): Module {
  const module = new Module();
  const state = module.addGlobal("pool.state", Type.I32, (Field.Queues + MOST_THREADS * CACHE_LINE) / WORD_BYTES);
  const writerOf = (name: string, result: Type): PoolWriter =>
    new PoolWriter(module.addFunction(name, result), state.id, futexCall);
  const serve = writerOf("pool.serve", Type.Void).writeServe();
  const split = writerOf("pool.split", Type.I32).writeSplit(serve);
  writerOf("pool.run", Type.I32).writeRun(split);
  return module;
}

class PoolWriter extends Structured {
  private readonly state: Value;
  private readonly zero: Value;

  constructor(
    func: Func,
    stateId: number,
    private readonly futexCall: number,
  ) {
    super(func);
    this.state = func.globalAddress(stateId);
    this.zero = func.int(0);
    this.begin();
  }

  /** `serve(queue)` takes part in jobs: a worker in all of them, the main thread in the current one until it is done. */
  writeServe(): Func {
    const { func, zero } = this;
    const me = this.load(Type.I32, func.addParam(Type.Ptr), WORD_BYTES);
    const [top, look, done] = [func.addBlock(), func.addBlock(), func.addBlock()];
    this.jump(top);
    const epoch = this.atEnd(top).emit(Op.AtomicLoad, Type.I32, this.addressOf(Field.Epoch));
    const threads = this.withInt(Op.Max, this.get(Field.Threads), 1);
    const drain = (turn: Value, held: Value): Value =>
      this.drain(this.binary(Op.Rem, this.binary(Op.Add, me, turn), threads), held);
    this.signal(Field.Pending, this.count(zero, threads, drain, zero));
    const isMain = this.withInt(Op.Eq, me, 0);
    const firstLook = this.select(isMain, func.int(-SPINS), zero);
    const offset = this.select(isMain, func.int(Field.Pending), func.int(Field.Epoch));
    const watched = this.index(this.state, offset, 1);
    this.jump(look);

    const looks = this.atEnd(look).phi(look, Type.I32, [firstLook]);
    const seen = this.emit(Op.AtomicLoad, Type.I32, watched);
    this.require(this.withInt(Op.Ne, this.binary(Op.Or, me, seen), 0), done);
    this.when(this.withInt(Op.Ne, me, 0), () => this.require(this.binary(Op.Eq, seen, epoch), top));
    this.emit(Op.Pause, Type.Void);
    this.when(this.withInt(Op.Ge, looks, 0), () => this.callExtern(Extern.Yield, []));
    this.when(this.withInt(Op.Gt, looks, LOOKS), () => {
      const sleepers = this.index(watched, func.int(1), WORD_BYTES);
      this.add(sleepers, func.int(1));
      this.futex(watched, FUTEX_WAIT_PRIVATE, seen);
      this.add(sleepers, func.int(-1));
    });
    func.addOperand(looks, this.withInt(Op.Add, looks, 1));
    this.jump(look);
    this.atEnd(done).return();
    return func;
  }

  /** Runs chunks from a thread's queue until it is empty. Counts `held` down for each. */
  private drain(owner: Value, held: Value): Value {
    const { func } = this;
    const [draw, empty] = [func.addBlock(), func.addBlock()];
    this.jump(draw);
    const drawn = this.atEnd(draw).phi(draw, Type.I32, [held]);
    const ticket = this.add(this.queueOf(owner), func.int(-1));
    this.require(this.withInt(Op.Gt, ticket, 0), empty);

    // The main thread has the last stretch, so that even alone it runs chunks out of order, and tests can see a fault.
    const end = this.binary(Op.Mul, this.binary(Op.Sub, this.get(Field.Threads), owner), this.get(Field.QueueLength));
    const chunk = this.binary(Op.Sub, end, ticket);
    const [trips, size] = [this.get(Field.Trips), this.get(Field.ChunkSize)];
    const skipped = this.binary(Op.Mul, chunk, size);
    // The last stretch may reach past the end of the loop.
    this.when(this.binary(Op.ULt, skipped, this.select(this.isSet(Field.IsAbandoned), this.zero, trips)), () => {
      const dropped = this.withInt(Op.Max, this.binary(Op.Sub, this.binary(Op.Sub, trips, skipped), size), 0);
      const call = [this.get(Field.Task, Type.Ptr), this.get(Field.Arguments, Type.Ptr), skipped, dropped, chunk];
      const verdict = this.emitList(Op.CallIndirect, Type.I32, call);
      this.when(this.withInt(Op.Ne, verdict, 0), () => this.set(Field.IsAbandoned, verdict));
    });
    func.addOperand(drawn, this.withInt(Op.Add, drawn, -1));
    this.jump(draw);
    this.atEnd(empty);
    return drawn;
  }

  /** A short loop passes only through here, so this saves no registers. */
  writeRun(split: Func): void {
    const { func } = this;
    const params = EXTERNS[Extern.RunTask].params.map((type) => func.addParam(type));
    const [task, args, trips, mask] = params;
    const hasChunks = this.binary(Op.Gt, this.withInt(Op.Add, trips, -1), mask);
    this.when(hasChunks, () => this.return(this.call(split, params)));
    this.runSerially(task, args);
  }

  private runSerially(task: Value, args: Value): void {
    this.emitList(Op.CallIndirect, Type.I32, [task, args, this.zero, this.zero, this.zero]);
    this.return(this.func.int(1));
  }

  writeSplit(serve: Func): Func {
    const { func, zero } = this;
    const [task, args, trips, mask] = EXTERNS[Extern.RunTask].params.map((type) => func.addParam(type));
    const serially = func.addBlock();
    this.require(this.withInt(Op.Eq, this.get(Field.IsBusy), 0), serially);
    this.when(this.withInt(Op.Eq, this.get(Field.Threads), 0), () => this.startWorkers(serve));
    const threads = this.get(Field.Threads);
    this.require(this.withInt(Op.Gt, threads, 1), serially);

    const last = this.withInt(Op.Add, trips, -1);
    const share = this.binary(Op.Div, last, this.withInt(Op.Mul, threads, CHUNKS_PER_THREAD));
    const size = this.withInt(Op.Add, this.binary(Op.Or, share, mask), 1);
    const lastChunk = this.binary(Op.Div, last, size);
    const queueLength = this.withInt(Op.Add, this.binary(Op.Div, lastChunk, threads), 1);
    this.set(Field.Task, task);
    this.set(Field.Arguments, args);
    this.set(Field.Trips, trips);
    this.set(Field.ChunkSize, size);
    this.set(Field.QueueLength, queueLength);
    this.set(Field.IsAbandoned, zero);
    this.set(Field.Pending, this.binary(Op.Mul, queueLength, threads));
    this.set(Field.IsBusy, threads);
    this.count(zero, threads, (owner) => void this.emit(Op.AtomicStore, Type.Void, this.queueOf(owner), queueLength));
    this.signal(Field.Epoch, func.int(1));
    this.call(serve, [this.addressOf(Field.Queues)]);
    this.set(Field.IsBusy, zero);
    this.require(this.withInt(Op.Eq, this.get(Field.IsAbandoned), 0), serially);
    this.return(this.withInt(Op.Add, lastChunk, 1));
    this.atEnd(serially).runSerially(task, args);
    return func;
  }

  /** Stops at the first thread that cannot start. */
  private startWorkers(serve: Func): void {
    const { func } = this;
    const wanted = this.withInt(Op.Min, this.threadsWanted(), MOST_THREADS);
    const [next, done] = [func.addBlock(), func.addBlock()];
    this.jump(next);
    const threads = this.atEnd(next).phi(next, Type.I32, [func.int(1)]);
    this.require(this.binary(Op.Lt, threads, wanted), done);
    const mapping = [func.int(PROT_READ_WRITE), func.int(STACK_MAPPING), func.int(-1), this.long(0)];
    const stack = this.callExtern(Extern.Mmap, [func.int(0, Type.Ptr), this.long(STACK_BYTES), ...mapping]);
    // MAP_FAILED is -1, the one address that wraps when it is stepped.
    const top = this.index(stack, func.int(STACK_BYTES / WORD_BYTES), WORD_BYTES);
    this.require(this.binary(Op.UGt, top, stack), done);
    const queue = this.queueOf(threads);
    this.store(queue, threads, WORD_BYTES);
    const entry = func.constant(Op.FuncAddress, Type.Ptr, serve.id);
    const id = this.callExtern(Extern.Clone, [entry, top, func.int(THREAD_FLAGS), queue]);
    func.addOperand(threads, this.withInt(Op.Add, threads, 1));
    this.branch(this.withInt(Op.Gt, id, 0), next, done);
    this.atEnd(done).set(Field.Threads, threads);
  }

  /** `SYSY_THREADS` if that is a positive number, or else the number of processors that the program may use. */
  private threadsWanted(): Value {
    const { func, zero } = this;
    const affinity = this.addressOf(Field.Affinity);
    this.callExtern(Extern.GetAffinity, [zero, this.long(AFFINITY_BYTES), affinity]);
    const addBit = (bit: Value, sum: Value): Value => {
      const word = this.load(Type.I32, this.index(affinity, this.withInt(Op.Shr, bit, 5), WORD_BYTES));
      const shifted = this.binary(Op.Shr, word, this.withInt(Op.And, bit, 31));
      return this.binary(Op.Add, sum, this.withInt(Op.And, shifted, 1));
    };
    const processors = this.count(zero, func.int(AFFINITY_BYTES * 8), addBit, zero);
    const name = func.globalAddress(func.module.addString(Buffer.from("SYSY_THREADS"), "pool.variable").id);
    const text = this.callExtern(Extern.Getenv, [name]);
    // The variable's name reads as 0.
    const asked = this.callExtern(Extern.Atoi, [this.select(this.withInt(Op.Eq, text, 0), name, text)]);
    return this.select(this.withInt(Op.Gt, asked, 0), asked, processors);
  }

  /** Changes a word that threads wait on, and wakes those that sleep. */
  private signal(field: Field, amount: Value): void {
    const address = this.addressOf(field);
    this.add(address, amount);
    const sleepers = this.emit(Op.AtomicLoad, Type.I32, this.addressOf(field + WORD_BYTES));
    this.when(this.withInt(Op.Ne, sleepers, 0), () =>
      this.futex(address, FUTEX_WAKE_PRIVATE, this.func.int(MOST_THREADS)),
    );
  }

  private futex(address: Value, operation: number, value: Value): void {
    this.callExtern(Extern.Syscall, [this.long(this.futexCall), address, this.long(operation), value, this.long(0)]);
  }

  private add(address: Value, amount: Value): Value {
    return this.emit(Op.AtomicAdd, Type.I32, address, amount);
  }

  private get(field: Field, type: Type = Type.I32): Value {
    return this.load(type, this.state, field);
  }

  private isSet(field: Field): Value {
    return this.withInt(Op.Ne, this.get(field), 0);
  }

  private set(field: Field, value: Value): void {
    this.store(this.state, value, field);
  }

  private addressOf(offset: number): Value {
    return offset === 0 ? this.state : this.index(this.state, this.func.int(offset / WORD_BYTES), WORD_BYTES);
  }

  private queueOf(thread: Value): Value {
    return this.index(this.addressOf(Field.Queues), thread, CACHE_LINE);
  }

  /** Every target with threads has 64-bit pointers. */
  private long(value: number): Value {
    return this.func.int(value, Type.I64);
  }
}
