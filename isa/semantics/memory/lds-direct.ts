// Reads of the one LDS value whose address and type are in M0: an instruction on gfx11, and a VALU operand before that.

import { unsupported } from "../../errors.js";
import type { Instruction } from "../../instruction.js";
import { M0 } from "../../registers.js";
import { type Expr, laneId, OPS, vectorAt } from "../expr.js";
import { signExtend } from "../logic.js";
import { type Access, LOADED_VECTOR, type LoweringContext, type Operation } from "../operation.js";
import { rewrite } from "../rewrite.js";
import { firstActiveLane } from "../sources.js";
import { inLds, ldsAddressInM0, loads } from "./addressing.js";
import { TRANSFERS } from "./transfers.js";

/** By M0[18:16]. */
const DIRECT_TYPES = ["u8", "u16", "b32", "", "i8", "i16"];

interface DirectRead {
  readonly accesses: readonly Access[];
  /** The value as a dword, from a lane that is active. */
  readonly valueFrom: (lane: Expr) => Expr;
}

export function directRead({ mnemonic }: Instruction, context: LoweringContext): DirectRead {
  const type = context.assume(M0, 0b111 << 16) >>> 16;
  const transfer = TRANSFERS.get(`load_${DIRECT_TYPES[type]}`);
  if (!transfer) throw unsupported(`${mnemonic} is not implemented for the reserved data type ${type} in m0`);
  const { bytes, signed } = transfer;
  return {
    accesses: loads(inLds(ldsAddressInM0(context), 0), bytes, LOADED_VECTOR),
    valueFrom: (lane) => signExtend(vectorAt(LOADED_VECTOR, lane), signed ? 8 * bytes : 32),
  };
}

export const hasLdsSource = ({ operands: { src0 } }: Instruction): boolean =>
  src0?.kind === "special" && src0.name === "src_lds_direct";

const readsLoaded = (expr: Expr): boolean =>
  (expr.kind === "vector" || expr.kind === "vectorAt") && expr.register === LOADED_VECTOR;

/** The instruction works as on a VGPR that has the value in all lanes. No counter sees the read. */
export function lowerWithLdsSource(
  instruction: Instruction,
  context: LoweringContext,
  lower: (instruction: Instruction, context: LoweringContext) => Operation | undefined,
): Operation | undefined {
  const { operands } = instruction;
  const src0 = { ...operands.src0, kind: "vector", register: LOADED_VECTOR, count: 1 } as const;
  const operation = lower({ ...instruction, operands: { ...operands, src0 } }, context);
  if (!operation) return undefined;
  const { accesses, valueFrom } = directRead(instruction, context);
  const lane = firstActiveLane(context);
  const loaded = valueFrom(lane);
  const replace = (value: Expr): Expr => rewrite(value, (part) => (readsLoaded(part) ? loaded : undefined));
  return {
    accesses: accesses.map((access) => ({ ...access, when: OPS.eq(laneId, lane) })),
    writes: operation.writes.map((write) => ({ ...write, value: replace(write.value) })),
  };
}
