// How much of what a unit reads is fetched for it by other units.
import type { Parameters } from "../../engines/cycle/parameters.js";
import type { Region } from "../../memory/address-space.js";
import { type Footprint, stretchesOf } from "../../memory/ranges.js";
import type { Survey } from "./surveyor.js";

/** A buffer that takes no more of the second-level cache stays there while others stream through. */
const LASTING_SHARE = 1 / 2;

function linesIn({ size }: Region, footprint: Footprint, lineBytes: number): number {
  const isTouched = new Uint8Array(Math.ceil(size / lineBytes));
  for (const ranges of Object.values(footprint)) {
    for (const [start, end] of stretchesOf(ranges))
      isTouched.fill(1, Math.floor(start / lineBytes), Math.ceil(end / lineBytes));
  }
  return isTouched.reduce((lines, flag) => lines + flag, 0);
}

/**
 * By region: the share of a unit's lines that it must fetch itself. Teams that are resident together fetch each line
 * once between them, so it is the lines that they touch over the sum of what each unit asks for.
 * `unit` stands for one unit's part of `resident`, and `teams` counts the whole grid's.
 */
export function missSharesOf(
  unit: Survey,
  resident: Survey,
  teams: number,
  { lineBytes, secondLevelBytes }: Parameters,
): Map<number, number> {
  const shares = new Map<number, number>();
  for (const [region, footprint] of resident.footprints) {
    const askedByTeam = linesIn(region, unit.footprints.get(region) ?? {}, lineBytes) / unit.work.size;
    const fetchedByTeam = Math.min(
      linesIn(region, footprint, lineBytes) / resident.work.size,
      region.size <= LASTING_SHARE * secondLevelBytes ? Math.ceil(region.size / lineBytes) / teams : Infinity,
    );
    shares.set(region.index, Math.min(1, fetchedByTeam / askedByTeam));
  }
  return shares;
}
