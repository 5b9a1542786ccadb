import type { Region } from "../../memory/address-space.js";
import type { LargeGrid } from "../../state/dispatch.js";
import { Cache } from "./cache.js";

/** The shared cache, as one unit sees it. */
export interface SecondLevel {
  /** Tells whether the line was there. Scratch has no `region`. */
  hits(line: number, region: Region | undefined): boolean;
}

/**
 * For a large grid, whose units do not run side by side, if they run at all. A unit has its part of the cache for its
 * own lines. Of those that it lacks, it fetches its share from memory, and finds that other units have fetched the rest.
 */
class SecondLevelPart implements SecondLevel {
  private readonly cache: Cache;
  /** By region: the part of a line that the unit has used and not yet fetched. */
  private readonly debts = new Map<number, number>();

  constructor(
    lines: number,
    private readonly missShares: ReadonlyMap<number, number>,
  ) {
    this.cache = new Cache(Math.ceil(lines));
  }

  hits(line: number, region: Region | undefined): boolean {
    if (this.cache.fetch(line)) return true;
    if (!region) return false;
    const debt = (this.debts.get(region.index) ?? 0) + (this.missShares.get(region.index) ?? 1);
    this.debts.set(region.index, debt % 1);
    return debt < 1;
  }
}

/** Makes each unit's view of a cache of so many lines. The units of a small grid find there what earlier ones have left. */
export function secondLevelViews(lines: number, units: number, grid: LargeGrid | undefined): () => SecondLevel {
  if (grid) return () => new SecondLevelPart(lines / units, grid.missShares);
  const cache = new Cache(lines);
  const whole: SecondLevel = { hits: (line) => cache.fetch(line) };
  return () => whole;
}
