/** All that the optimizer knows of a target. */

export interface TargetTraits {
  readonly pointerBytes: 4 | 8;
  /** 0 if the target has no vector instructions. */
  readonly vectorBytes: number;
  /** Whether it has `MaskedLoad`, `MaskedStore` and `Gather`. */
  readonly maskedMemory: boolean;
  /** How many integer and float values fit in registers. */
  readonly intRegisters: number;
  readonly floatRegisters: number;
  /** Whether a scalar `Select`, `Min` or `Max` is about as cheap as an addition. */
  readonly cheapSelect: boolean;
  /** Whether one access can add a base, a scaled index and a constant. If not, loops step pointers. */
  readonly scaledAddressing: boolean;
  /** Whether `SignExtend` of an i32 is free and `ZeroExtend` takes two instructions, not the other way round. */
  readonly signExtendsWords?: boolean;
  /** Whether the output goes to another compiler, which picks its own addresses, divisions and unrolling. */
  readonly portable: boolean;
  /** Present if the target has the atomic instructions. */
  readonly threads?: {
    readonly byDefault: boolean;
    /** The number of Linux's `futex` system call. */
    readonly futexCall: number;
  };
}
