/** What accesses ask of LDS and the caches. */
export class TrafficCounts {
  /** The `Space` bits of the memories that they addressed. */
  spaces = 0;
  lines = 0;
  firstLevelHits = 0;
  secondLevelHits = 0;
  fewestLines = 0;
  bankConflictCycles = 0;
  /** What the active lanes moved through LDS, and through the caches. */
  ldsBytes = 0;
  cacheBytes = 0;
  /** How long they held the unit's LDS, and its vector cache. */
  ldsCycles = 0;
  cacheCycles = 0;
}

/** The same over many runs. */
export class TrafficSums extends TrafficCounts {
  latencyCycles = 0;

  add(more: TrafficCounts, latencyCycles: number): void {
    this.spaces |= more.spaces;
    this.latencyCycles += latencyCycles;
    this.lines += more.lines;
    this.firstLevelHits += more.firstLevelHits;
    this.secondLevelHits += more.secondLevelHits;
    this.fewestLines += more.fewestLines;
    this.bankConflictCycles += more.bankConflictCycles;
    this.ldsBytes += more.ldsBytes;
    this.cacheBytes += more.cacheBytes;
    this.ldsCycles += more.ldsCycles;
    this.cacheCycles += more.cacheCycles;
  }
}
