import { alignUp } from "../../isa/code-object/byte-reader.js";
import type { Target, WaveSize } from "../../isa/targets.js";
import { waveBytes } from "./layout.js";

/** Scratch that a lane has beyond what it declared, so that a run can go on after an overflow. */
const SPARE_SCRATCH = 2048;
/** Keeps planes from competing with their data for the same cache sets. */
const PLANE_SKEW = 1088;

/** LDS is followed by planes of its own size. Their numbers count from LDS itself. */
export const LdsPlane = { written: 1, writers: 2, readers: 3 } as const;
export const LDS_PLANES = 4;

/** Where things are in the slot of one work-group, from its start. It holds for any grid, group size and use of LDS. */
export interface SlotPlan {
  readonly ldsPlane: number;
  readonly firstWave: number;
  readonly waveStride: number;
  /** For each lane: what the kernel declared, and what it has. */
  readonly scratchBytes: number;
  readonly scratchCapacity: number;
  /** A wave's registers are followed by its scratch, and then by a plane of written bits. */
  readonly scratchPlane: number;
}

export function planSlot(target: Target, waveSize: WaveSize, scratchBytes: number): SlotPlan {
  const ldsPlane = target.ldsBytes + PLANE_SKEW;
  const scratchCapacity = alignUp(scratchBytes, 16) + SPARE_SCRATCH;
  const scratchPlane = scratchCapacity * waveSize + PLANE_SKEW;
  const waveStride = waveBytes(waveSize) + 2 * scratchPlane;
  return { ldsPlane, firstWave: LDS_PLANES * ldsPlane, waveStride, scratchBytes, scratchCapacity, scratchPlane };
}
