import type { Region } from "../../memory/address-space.js";
import type { LargeGrid } from "../../state/dispatch.js";
import { Cache } from "./cache.js";

/** Its multiples lie far apart. */
const SPREAD = 0x85ebca6b;

/** The shared cache, as one unit sees it. */
export interface SecondLevel {
  /** Tells whether the line was there. Scratch has no `region`. */
  hits(line: number, region: Region | undefined): boolean;
}

/** Remembers when each line was last used. */
class DatedCache extends Cache {
  readonly usedAt = new Float64Array(this.size);
}

/**
 * For a large grid, whose units do not run side by side, if they run at all. Of the lines that a unit lacks, it fetches
 * its share from memory, and finds that other units have fetched the rest. As they fetch as much as it does, a line
 * that it does not use is gone once it has fetched its part of the cache.
 */
class SecondLevelPart implements SecondLevel {
  private fetched = 0;
  /** By region: the part of a line that the unit has used and not yet fetched. */
  private readonly debts = new Map<number, number>();

  /** `salt` keeps its lines apart from those of the other units. */
  constructor(
    private readonly cache: DatedCache,
    private readonly salt: number,
    private readonly linesOfPart: number,
    private readonly missShares: ReadonlyMap<number, number>,
  ) {}

  hits(line: number, region: Region | undefined): boolean {
    const { cache } = this;
    const name = (line + this.salt) | 0;
    const place = cache.placeOf(name);
    const isKept = cache.fetch(name, place) && this.fetched - cache.usedAt[place] < this.linesOfPart;
    cache.usedAt[place] = this.fetched;
    if (isKept || (region && this.isFetchedByOthers(region))) return true;
    this.fetched++;
    return false;
  }

  private isFetchedByOthers({ index }: Region): boolean {
    const debt = (this.debts.get(index) ?? 0) + (this.missShares.get(index) ?? 1);
    this.debts.set(index, debt % 1);
    return debt < 1;
  }
}

/** Makes each unit's view of a cache of so many lines. The units of a small grid find there what earlier ones have left. */
export function secondLevelViews(lines: number, units: number, grid: LargeGrid | undefined): () => SecondLevel {
  if (!grid) {
    const cache = new Cache(lines);
    return () => ({ hits: (line) => cache.fetch(line) });
  }
  const cache = new DatedCache(lines);
  let made = 0;
  return () => new SecondLevelPart(cache, Math.imul(made++, SPREAD) >>> 2, lines / units, grid.missShares);
}
