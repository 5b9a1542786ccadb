import { badInput } from "../../errors.js";
import type { Instruction, Operand } from "../../instruction.js";
import { EXEC, NULL_REGISTER } from "../../registers.js";
import { type Expr, OPS } from "../expr.js";
import { constantValue, zeroExtend } from "../logic.js";
import { registerOf, scalarWrites } from "../operands.js";
import type { VectorWrite, Write } from "../operation.js";
import { DESTINATION_OP_SEL, isHighHalf, type Site } from "./read.js";
import { type Placed, placeField, placeResult } from "./sdwa.js";

// From a result's dwords to writes.

/** From gfx10 a 16-bit result keeps the other half of its register. On gfx9 only these do; the rest zero it. */
const KEEPS_HIGH_HALF_ON_GFX9 =
  /^v_(((mac|mad|mad[am]k|fma|div_fixup|min3|max3|med3|bitop3)_.16|(add|sub)_i16|interp_p2_f16)$|(fma|mad)_mix|ashr_pk|cvt_(sr|scalef32|pk)_)/;

const HAS_NO_DST_SEL = /^v_cvt_f32_(fp8|bf8)$/;

function place({ instruction, context }: Site, destination: Operand, value: Expr, bits: number): Placed {
  const { extension, modifiers, mnemonic } = instruction;
  if (extension === "sdwa" && !HAS_NO_DST_SEL.test(mnemonic)) return placeResult(value, bits, modifiers);
  if (bits === 32) return { value };
  if (bits === 8) return placeField(value, 8 * (modifiers.byte_sel ?? (modifiers.op_sel ?? 0) >> 2), 8);
  if (isHighHalf(destination, DESTINATION_OP_SEL, instruction)) return placeField(value, 16, 16);
  const keepsHighHalf = context.target.keepsHighHalf || KEEPS_HIGH_HALF_ON_GFX9.test(mnemonic);
  return keepsHighHalf ? placeField(value, 0, 16) : { value: zeroExtend(value, 16) };
}

export function vectorWrite(register: number, { value, bits }: Placed, when?: Expr): VectorWrite {
  const isAlways = when === undefined || constantValue(when) === -1;
  return { kind: "vector", register, value, bits, when: isAlways ? undefined : when };
}

export function scalarResult(instruction: Instruction, value: Expr): Write[] {
  if (!value.uniform) throw badInput(`${instruction.mnemonic} has a scalar result, so a VGPR cannot decide it`);
  return scalarWrites(registerOf(instruction, "dst"), [value]);
}

/** A lane that DPP disables gives 0. */
function maskWrite({ fetch }: Site, register: number, flag: Expr): Write {
  return { kind: "mask", register, value: fetch ? OPS.and(flag, fetch.when) : flag };
}

export function maskWrites(site: Site, destination: Operand | undefined, flag: Expr): Write[] {
  if (destination?.kind !== "scalar" || destination.register === NULL_REGISTER) return [];
  return [maskWrite(site, destination.register, flag)];
}

/** `v_cmpx` writes EXEC, and on gfx9 its destination as well. */
function compareWrites(site: Site, flag: Expr): Write[] {
  const { mnemonic, operands } = site.instruction;
  if (!mnemonic.startsWith("v_cmpx_")) return maskWrites(site, operands.dst, flag);
  const toDestination = site.context.target.cmpxWritesMask ? maskWrites(site, operands.dst, flag) : [];
  return [...toDestination, maskWrite(site, EXEC, flag)];
}

export function resultWrites(site: Site, words: readonly Expr[], bits: number): Write[] {
  if (bits === 1) return compareWrites(site, words[0]);
  const destination = site.instruction.operands.dst;
  if (destination?.kind !== "vector") return scalarResult(site.instruction, zeroExtend(words[0], bits));
  const when = site.fetch?.when;
  if (bits <= 32) return [vectorWrite(destination.register, place(site, destination, words[0], bits), when)];
  return words.map((value, dword) => vectorWrite(destination.register + dword, { value }, when));
}
