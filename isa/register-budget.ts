// How many registers a kernel has declared. Metadata is exact and the descriptor rounds up, so both set a limit.

import type { Kernel } from "./code-object/types.js";
import type { Target } from "./targets.js";

export const BANKS = ["VGPR", "AGPR", "SGPR"] as const;
export type Bank = (typeof BANKS)[number];

export interface RegisterLimit {
  readonly bank: Bank;
  /** How many numbered registers the code may use. */
  readonly count: number;
  /** What sets it, as the subject of "allows". */
  readonly source: "the descriptor" | "accum_offset" | ".vgpr_count" | ".agpr_count" | ".sgpr_count";
  /** How many more the source counts, for the special registers that lie above the numbered SGPRs. */
  readonly special: number;
}

/** VCC, XNACK_MASK and FLAT_SCRATCH, which gfx942 always keeps. */
const ALL_SPECIAL_SGPRS = 6;
const VCC_SGPRS = 2;

function specialSgprs({ allocatesSgprs, scratch }: Target, usesVcc: boolean): number {
  if (!allocatesSgprs) return 0;
  if (scratch === "architected") return ALL_SPECIAL_SGPRS;
  return usesVcc ? VCC_SGPRS : 0;
}

function limit(
  bank: Bank,
  source: RegisterLimit["source"],
  declared: number | undefined,
  special = 0,
): RegisterLimit[] {
  return declared === undefined ? [] : [{ bank, source, count: Math.max(0, declared - special), special }];
}

/** The limits of all banks, the lowest first. A shader that allocates VGPRs as it runs has none for them. */
export function registerLimits(kernel: Kernel, target: Target, usesVcc: boolean): RegisterLimit[] {
  const { descriptor, metadata, shader } = kernel;
  const { vgprs, sgprs, accumOffset } = descriptor;
  const special = specialSgprs(target, usesVcc);
  const vectorLimits = [
    ...limit("VGPR", "the descriptor", vgprs),
    ...limit("VGPR", "accum_offset", accumOffset),
    ...limit("VGPR", ".vgpr_count", metadata?.vgprCount),
    ...limit("AGPR", "the descriptor", vgprs - (accumOffset ?? 0)),
    ...limit("AGPR", ".agpr_count", metadata?.agprCount),
  ];
  const scalarLimits = [
    ...limit("SGPR", "the descriptor", sgprs, special),
    ...limit("SGPR", ".sgpr_count", metadata?.sgprCount, special),
  ];
  const isDynamic = shader?.dynamicVgprBlock !== undefined;
  return [...(isDynamic ? [] : vectorLimits), ...scalarLimits].sort((a, b) => a.count - b.count);
}
