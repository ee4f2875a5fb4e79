/**
 * Loads `asm-core` on first use and owns the view of its memory, which goes empty whenever that memory grows.
 * A job is: `beginJob`, `upload` each input, call one kernel, read the results through `words`.
 */

import { readFileSync } from "node:fs";
import { packagePath } from "../paths";

/** The byte address of an array of 32-bit words in the kernels' memory. */
export type Address = number;

interface Kernels {
  memory: { buffer: ArrayBuffer };
  reset(): void;
  reserve(count: number): Address;
  immediateDominators(nodeCount: number, starts: Address, predecessors: Address): Address;
  iteratedFrontiers(
    nodeCount: number,
    starts: Address,
    predecessors: Address,
    idom: Address,
    setCount: number,
    setStarts: Address,
    setNodes: Address,
    scopes: Address,
  ): Address;
  loadTarget(registers: Address, opcodes: Address): void;
  loadBlocks(
    count: number,
    blocks: Address,
    successorStarts: Address,
    successors: Address,
    regionCount: number,
    regions: Address,
  ): void;
  loadCode(
    rowCount: number,
    rows: Address,
    order: Address,
    registerCount: number,
    kinds: Address,
    calls: Address,
  ): void;
  allocate(): Address;
  liveSets(): Address;
  interferenceGraph(): Address;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

/** A memory never shrinks, so one that a huge function has grown past this is given up. */
const MOST_BYTES_KEPT = 32 << 20;

let compiled: object | undefined;
let loaded: Kernels | undefined;
let view = new Int32Array(0);

function kernels(): Kernels {
  compiled ??= new WebAssembly.Module(readFileSync(packagePath("dist", "asm-core.wasm")));
  loaded ??= new WebAssembly.Instance(compiled).exports;
  return loaded;
}

/** For the end of a compilation. */
export function releaseLargeMemory(): void {
  if (view.byteLength <= MOST_BYTES_KEPT) return;
  loaded = undefined;
  view = new Int32Array(0);
}

/** Frees everything that the previous job left. */
export function beginJob(): Kernels {
  const core = kernels();
  core.reset();
  return core;
}

/** All of the memory, indexed by address / 4. Valid until the next `upload` or kernel call. */
export function words(): Int32Array {
  if (view.length === 0) view = new Int32Array(kernels().memory.buffer);
  return view;
}

/** Below this length a loop is faster than making a subarray to copy from. */
const SHORT = 32;

export function upload(source: Int32Array, count: number): Address {
  const address = kernels().reserve(count);
  const memory = words();
  const first = address >>> 2;
  if (count > SHORT) memory.set(source.subarray(0, count), first);
  else for (let index = 0; index < count; index++) memory[first + index] = source[index];
  return address;
}

export function download(address: Address, count: number, destination: Int32Array): void {
  const memory = words();
  const first = address >>> 2;
  if (count > SHORT) destination.set(memory.subarray(first, first + count));
  else for (let index = 0; index < count; index++) destination[index] = memory[first + index];
}
