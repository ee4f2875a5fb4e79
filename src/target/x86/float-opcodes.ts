/** The scalar float instructions, for AVX (where many serve vectors too) and for SSE2. */

import { Trait } from "../../../asm-core/machine-format";
import type { Machine } from "../../codegen/machine";
import { define, type Forms, IN_PLACE, X86Trait } from "./opcodes";

/** Operand 0 = operand 1 op (operand 2 or memory). */
export function avx(name: string): Forms {
  return {
    register: define(`v${name} {2}, {1}, {0}`, "duf"),
    memory: define(`v${name} {address}, {1}, {0}`, "duuu"),
  };
}

/** `{input}` in the template stands for operand 2 or memory. */
export function unary(template: string, input = "{2}"): Forms {
  return {
    register: define(template.replace("{input}", input), "d-f"),
    memory: define(template.replace("{input}", "{address}"), "d-uu"),
  };
}

function comparison(name: string): Forms {
  return {
    register: define(`${name} {2}, {1}`, "-uf", X86Trait.Compares),
    memory: define(`${name} {address}, {1}`, "-uuu", X86Trait.Compares),
  };
}

export interface FloatOpcodes {
  readonly move: number;
  readonly zero: number;
  readonly load: number;
  readonly loadConstant: number;
  readonly store: number;
  readonly add: Forms;
  readonly subtract: Forms;
  readonly multiply: Forms;
  readonly divide: Forms;
  /** Operand 1 if it is less (or greater) than the other input; otherwise, as with a NaN, that input. */
  readonly minimum: Forms;
  readonly maximum: Forms;
  /** All ones if the comparison numbered `Immediate` holds, else zero. */
  readonly compareToMask: Forms;
  readonly compare: Forms;
  /** These read a whole register, so they take no scalar from memory. */
  readonly xor: number;
  readonly fromInteger: Forms;
  readonly toInteger: Forms;
  readonly toDouble: number;
  /** Between an integer and a float register, either way. */
  readonly moveBits: number;
}

export const AVX: FloatOpcodes = {
  move: define("vmovaps {1}, {0}", "du"),
  zero: define("vxorps {0:x}, {0:x}, {0:x}", "d", Trait.Constant),
  load: define("vmov{unaligned} {address}, {0}", "d-uu"),
  loadConstant: define("vmov{unaligned} {address}, {0}", "d-u", Trait.Constant),
  store: define("vmov{unaligned} {1}, {address}", "-uuu"),
  add: avx("add{s}"),
  subtract: avx("sub{s}"),
  multiply: avx("mul{s}"),
  divide: avx("div{s}"),
  minimum: avx("min{s}"),
  maximum: avx("max{s}"),
  compareToMask: avx("cmp{s} {$},"),
  compare: comparison("vucomiss"),
  xor: define("vxorps {2}, {1}, {0}", "duu"),
  // The conversion keeps the other lanes. Clearing them first cuts the dependence on whatever was there.
  fromInteger: unary("vxorps {0}, {0}, {0}\nvcvtsi2ssl {input}, {0}, {0}"),
  toInteger: unary("vcvttss2si {input}, {0}"),
  toDouble: define("vcvtss2sd {1}, {1}, {0}", "du"),
  moveBits: define("vmovd {1:x}, {0:x}", "du"),
};

/** Operand 2 where the sign bit of operand 3 is set, else operand 1. */
export const BLEND = define("vblendvps {3}, {2}, {1}, {0}", "duuu");
export const TEST_LANES = define("vtestps {1}, {1}", "-u", X86Trait.Compares);
export const CLEAR_UPPER_LANES = define("vzeroupper", "");

function sse(name: string, commutes = false): Forms {
  return {
    register: define(`${name} {2}, {0}`, commutes ? "duf" : "euf", IN_PLACE | (commutes ? Trait.Commutative : 0)),
    memory: define(`${name} {address}, {0}`, "duuu", IN_PLACE),
  };
}

export const SSE: FloatOpcodes = {
  move: define("movaps {1}, {0}", "du"),
  zero: define("xorps {0}, {0}", "d", Trait.Constant),
  load: define("mov{s} {address}, {0}", "d-uu"),
  loadConstant: define("mov{s} {address}, {0}", "d-u", Trait.Constant),
  store: define("mov{s} {1}, {address}", "-uuu"),
  add: sse("addss", true),
  subtract: sse("subss"),
  multiply: sse("mulss", true),
  divide: sse("divss"),
  minimum: sse("minss"),
  maximum: sse("maxss"),
  compareToMask: sse("cmpss {$},"),
  compare: comparison("ucomiss"),
  xor: define("xorps {2}, {0}", "duu", IN_PLACE | Trait.Commutative),
  fromInteger: unary("xorps {0}, {0}\ncvtsi2ssl {input}, {0}"),
  toInteger: unary("cvttss2si {input}, {0}"),
  toDouble: define("cvtss2sd {1}, {0}", "du"),
  moveBits: define("movd {1}, {0}", "du"),
};

export function floatOpcodes(machine: Machine): FloatOpcodes {
  return machine.vectorBytes > 0 ? AVX : SSE;
}
