/** Failures that are neither the program's fault nor the compiler's. */

/** A wrong option, a file that cannot be read or written, or a missing tool. The message is ready for the user. */
export class UsageError extends Error {
  override name = "UsageError";
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** Words a failed system call as "cannot read 'a.sy': no such file or directory". */
export function fileError(action: string, path: string, error: unknown): UsageError {
  const { errno, message } = error as NodeJS.ErrnoException;
  const util: typeof import("node:util") = require("node:util");
  const reason = util.getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
  return new UsageError(`cannot ${action} '${path}': ${reason}`, { cause: error });
}
