/** The options of the library, which the command line's flags mirror. */

/** Outside tools to use in place of those that are found on PATH. */
export interface ToolOptions {
  /** The C compiler that assembles and links for the target. */
  cc?: string;
  /** The emulator that runs the target's programs. */
  qemu?: string;
  llc?: string;
  /** The root of the target's libraries, for the C compiler and the emulator. */
  sysroot?: string;
}
