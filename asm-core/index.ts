/** What the host may call. `src/wasm/core.ts` declares the same functions. */

export { allocate, interferenceGraph, liveSets } from "./allocator/allocate";
export { loadBlocks, loadCode, loadTarget } from "./allocator/code";
export { immediateDominators } from "./dominators";
export { iteratedFrontiers } from "./frontiers";
export { reserve, reset } from "./memory";
