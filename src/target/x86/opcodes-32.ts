/**
 * Instructions that only 32-bit code needs. It has no addressing relative to the instruction pointer, so to stay
 * position independent it finds its own address by calling the next instruction.
 */

import { Trait } from "../../../asm-core/machine-format";
import { CodeTrait } from "../../codegen/opcodes";
import { define } from "./opcodes";

function ownAddress(register: string): string {
  return `call 1f\n1: popl ${register}`;
}

export const ADDRESS_OF_SYMBOL = define(
  `${ownAddress("{0}")}\nleal {symbol}+{offset}-1b({0}), {0}`,
  "d",
  Trait.Constant,
);

/** Goes through the stack, which needs no address and leaves the flags alone. */
export const FLOAT_IMMEDIATE = define("pushl {$}\nmovss (%esp), {0}\nleal 4(%esp), %esp", "d", Trait.Constant);

/** A call through the procedure linkage table would need ebx. */
export const CALL_FOREIGN = define(
  `${ownAddress("%eax")}\naddl $_GLOBAL_OFFSET_TABLE_+(.-1b), %eax\ncall *{symbol}@GOT(%eax)`,
  "",
  Trait.Call,
);

/** Foreign code returns a float on the x87 stack. */
export const POP_FLOAT_RESULT = define("pushl %eax\nfstps (%esp)\nmovss (%esp), {0}\nleal 4(%esp), %esp", "d");

/** Operand 0 is a scratch register. */
export const SWITCH_32 = define(
  `cmpl {$}, {2}\njae {label}\n${ownAddress("{0}")}\nleal {symbol}-1b({0}), {0}\naddl ({0},{2},4), {0}\njmp *{0}`,
  "e-u",
  Trait.Terminator | CodeTrait.Switch,
);

/** Operands 0 and 1 are ax, which holds one factor, and dx, which gets the upper half of the product. */
export const MULTIPLY_WIDE = define("imull {2}", "mdf");
