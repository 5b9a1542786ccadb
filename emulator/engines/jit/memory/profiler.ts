import type { Check } from "../../../checks/check.js";
import type { LaneAccess, LaneAccesses } from "../../../code/lane-accesses.js";
import type { Site } from "../../../code/site.js";
import { type AccessStep, Pattern } from "../../../code/steps.js";
import { ACCESS_LANES, Field } from "../../../state/layout.js";
import type { Wave } from "../../../state/wave.js";
import { CHUNK_LANES } from "../../../state/wave-code.js";
import { plainLdsAddress } from "../access-plan.js";
import { dwordsToJoin } from "../joined-accesses.js";
import { ODD_BITS } from "./load-series.js";

/** Notes what the addresses of each access were like whenever the interpreter made it. */
export class AccessProfiler implements Check {
  /** Those in range for the first dword of the present instruction. */
  private lanesOfFirstDword = { low: 0, high: 0 };

  access(wave: Wave, site: Site, step: AccessStep, { lanes }: LaneAccesses): void {
    if (step.patterns !== 0) step.patterns &= patternsOf(wave, step, lanes);
    if (step.file === "scalar" && lanes.length > 0) {
      const [{ bytesInside }] = lanes;
      step.bytesInside = step.bytesInside === 0 || step.bytesInside === bytesInside ? bytesInside : step.bytes;
    }
    if (step.source.limit) this.watchDwords(wave, site, step, lanes);
  }

  private watchDwords(wave: Wave, site: Site, step: AccessStep, lanes: readonly LaneAccess[]): void {
    const dwords = dwordsToJoin(site);
    if (dwords.length === 0) return;
    const { low, high } = wave.mask(ACCESS_LANES);
    if (step === dwords[0]) this.lanesOfFirstDword = { low, high };
    const mayOverlap = ({ offset }: LaneAccess): boolean => (offset - lanes[0].offset) % (4 * dwords.length) !== 0;
    const isSplit = low !== this.lanesOfFirstDword.low || high !== this.lanesOfFirstDword.high;
    site.needsEachDword = isSplit || (step.kind === "store" && lanes.some(mayOverlap));
  }
}

function patternsOf(wave: Wave, step: AccessStep, lanes: readonly LaneAccess[]): number {
  const address = plainLdsAddress(step);
  if (!address || lanes.length < wave.size) return 0;
  const lastOffset = wave.scalar(Field.ldsBytes) - step.bytes;
  let patterns = (step.bytes >= 4 ? Pattern.oneAddress : 0) | (step.bytes <= 4 ? Pattern.neighbours : 0);
  for (const { lane, offset } of lanes) {
    const first = lanes[lane & -CHUNK_LANES].offset;
    if (offset !== first) patterns &= ~Pattern.oneAddress;
    if (offset !== first + step.bytes * (lane % CHUNK_LANES)) patterns &= ~Pattern.neighbours;
    if ((first - address.displacement) & ODD_BITS || offset > lastOffset) return 0;
  }
  return patterns;
}
