/** All that the entry points in this folder take from the cached bundle. */

export { keepJitDefaults } from "../cli/jit";
export { main } from "../cli/main";

export async function serveBatch(): Promise<void> {
  return (await import("../driver/batch")).serveBatch();
}
