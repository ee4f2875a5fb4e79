/** A fault of the compiler's own, with the pass and the function where it showed. */

export class InternalError extends Error {
  constructor(
    readonly pass: string,
    readonly functionName: string | undefined,
    cause: unknown,
  ) {
    const place = functionName === undefined ? "" : ` on function '${functionName}'`;
    super(`internal error in pass '${pass}'${place}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    this.name = "InternalError";
  }
}
