import { EXEC } from "../../isa/registers.js";
import type { Use } from "../../isa/semantics/footprint.js";
import { shadowOf, unsetLanesOf } from "./layout.js";
import type { Wave } from "./wave.js";

/** The lanes of a use in one word of a lane mask. */
function lanesIn(wave: Wave, { lanes }: Use, word: number): number {
  if (lanes === "active") return wave.scalar(EXEC + word);
  if (lanes === "any") return -1;
  return lanes >> 5 === word ? 1 << lanes : 0;
}

/** The scalar register that marks the unset lanes of a VGPR or a lane mask. */
export const laneMarksOf = ({ file, register }: Use): number =>
  file === "vector" ? unsetLanesOf(register) : shadowOf("scalar", register);

export const isPerLane = (use: Use): boolean => use.file === "vector" || use.isLaneMask === true;

/** Whether a use may meet an unset bit. It may say yes for the defined half of a VGPR. */
export function isUnset(wave: Wave, use: Use): boolean {
  const marks = laneMarksOf(use);
  if (!isPerLane(use)) return (wave.scalar(marks) & use.bits) !== 0;
  if ((wave.scalar(marks) & lanesIn(wave, use, 0)) !== 0) return true;
  return wave.size === 64 && (wave.scalar(marks + 1) & lanesIn(wave, use, 1)) !== 0;
}

export function markDefined(wave: Wave, use: Use): void {
  const marks = laneMarksOf(use);
  wave.setScalar(marks, wave.scalar(marks) & ~lanesIn(wave, use, 0));
  if (wave.size === 64 && isPerLane(use)) wave.setScalar(marks + 1, wave.scalar(marks + 1) & ~lanesIn(wave, use, 1));
}
