import { Cache, type CacheMode, cachesSharedBy } from "../../../isa/rules/caches.js";
import type { KindOf } from "../../../isa/rules/kinds.js";
import type { Run } from "../../state/runs.js";
import { type Clock, type Invalidates, progressIn } from "./clock.js";
import type { MemoryEvent, Timeline } from "./timeline.js";
import { findIn, observedAt, type WordHistory } from "./word-history.js";

// The rule `stale-cache`, for a write and an access that comes after it. The write must have left every cache that the two
// waves do not share, and each such cache on the way of a load must have been passed, or invalidated since.

export interface Staleness {
  readonly kind: KindOf<"stale-cache">;
  readonly caches: number;
  /** A write-back that no wait covered. */
  readonly writeBack?: Run;
}

function cachesSharedByWaves(a: Timeline, b: Timeline, mode: CacheMode): number {
  if (a === b) return cachesSharedBy("one wave", mode);
  if (a.group === b.group) return cachesSharedBy("one group", mode);
  return cachesSharedBy(a.mates === b.mates ? "one cluster" : "two groups", mode);
}

/** Judges one pair. */
export class Visibility {
  private readonly reader: Timeline;
  private readonly shared: number;
  /** The caches that the write has to leave. */
  private readonly held: number;

  constructor(
    private readonly mode: CacheMode,
    private readonly history: WordHistory,
    private readonly write: MemoryEvent,
    private readonly access: MemoryEvent,
  ) {
    this.reader = access.timeline;
    const sharesScalarCache =
      write.timeline === this.reader && write.role.step.file === "scalar" && access.role.step.file === "scalar";
    this.shared = cachesSharedByWaves(write.timeline, this.reader, mode) | (sharesScalarCache ? Cache.scalar : 0);
    this.held = write.role.holds & ~this.shared;
  }

  /** For an access that the write is before. */
  ofOrdered(): Staleness | undefined {
    const risky = this.access.role.hits & ~this.shared;
    const dirty = this.dirtiness();
    if (dirty || risky === 0) return dirty;
    const stale = [Cache.outer, Cache.near, Cache.scalar].filter((cache) => risky & cache && !this.isFresh(cache));
    if (stale.length === 0) return undefined;
    const caches = stale.reduce((all: number, cache) => all | cache, 0);
    if (caches & Cache.scalar) return { kind: "stale-scalar-load", caches };
    const { known, invalidates } = this.reader;
    const wasNearInvalidated =
      caches & Cache.near && this.someInvalidate(known, Cache.near, ({ near }) => this.isAvailableIn(near?.known));
    if (!wasNearInvalidated) return { kind: "no-invalidate", caches };
    return this.hasFreshOuter(known, invalidates.outer)
      ? { kind: "invalidates-out-of-order", caches }
      : { kind: "no-invalidate", caches: Cache.outer };
  }

  /** For a flag or an atomic that the write is not before. */
  ofFlag(): Staleness | undefined {
    const caches = this.access.role.hitsForEver & ~this.shared;
    return caches === 0 ? this.dirtiness() : { kind: "poll-hits-cache", caches };
  }

  private dirtiness(): Staleness | undefined {
    const { held: caches, reader, write } = this;
    if (caches === 0 || this.isCleanIn(reader.known)) return undefined;
    if (write.timeline === reader && reader.scalarCleanTick >= write.tick) return undefined;
    for (const { id, lastWriteBack } of write.timeline.mates) {
      const isBetween =
        lastWriteBack &&
        lastWriteBack.order >= write.order &&
        (progressIn(reader.known, id)?.latest.tick ?? 0) >= lastWriteBack.tick;
      if (isBetween) return { kind: "write-back-not-awaited", caches, writeBack: lastWriteBack.run };
    }
    return { kind: "no-write-back", caches };
  }

  private isCleanIn(clock: Clock): boolean {
    const progress = progressIn(clock, this.write.timeline.id);
    const cleanTick = this.held & Cache.scalar ? progress?.latest.scalarCleanTick : progress?.cleanTick;
    return (cleanTick ?? 0) >= this.write.tick;
  }

  /** Whether the write had reached the level that both waves share, as far as a clock knows. */
  private isAvailableIn(clock: Clock): boolean {
    const { write, reader, history } = this;
    const wasSeen =
      write.order < observedAt(history) && (progressIn(clock, write.timeline.id)?.latest.tick ?? 0) >= write.tick;
    return (wasSeen || reader.isCompleteIn(clock, write)) && (this.held === 0 || this.isCleanIn(clock));
  }

  private isFresh(cache: Cache): boolean {
    const { known, invalidates } = this.reader;
    if (this.wasRefreshed(cache)) return true;
    if (cache === Cache.outer) return this.hasFreshOuter(known, invalidates.outer);
    // Otherwise another wave may refill it from the outer cache.
    const needsOuter = this.mode.target.outerCacheName !== "" && !(this.shared & Cache.outer);
    return this.someInvalidate(known, cache, ({ near, scalar }) => {
      const invalidate = cache === Cache.near ? near : scalar;
      if (!invalidate || !this.isAvailableIn(invalidate.known)) return false;
      return !needsOuter || this.hasFreshOuter(invalidate.known, invalidate.outer) || this.wasRefreshed(Cache.outer);
    });
  }

  /** For a wave that knew `clock`, and had last invalidated that cache at `own`. */
  private hasFreshOuter(clock: Clock, own: Clock): boolean {
    return this.isAvailableIn(own) || this.someOfMates(clock, Cache.outer, ({ outer }) => this.isAvailableIn(outer));
  }

  /** Asks the reader, and the waves that surely share a cache with it. */
  private someInvalidate(clock: Clock, cache: Cache, test: (invalidates: Invalidates) => boolean): boolean {
    return test(this.reader.invalidates) || this.someOfMates(clock, cache, test);
  }

  private someOfMates(clock: Clock, cache: Cache, test: (invalidates: Invalidates) => boolean): boolean {
    const { reader, mode } = this;
    return reader.mates.some((mate) => {
      const progress = cachesSharedByWaves(mate, reader, mode) & cache ? progressIn(clock, mate.id) : undefined;
      return progress !== undefined && test(progress.latest.invalidates);
    });
  }

  /** Whether a wave that surely shares a cache has read the write, passing that cache. */
  private wasRefreshed(cache: Cache): boolean {
    const { reader, mode } = this;
    const refreshes = (load: MemoryEvent): boolean => {
      const isScalar = load.role.step.file === "scalar";
      if (load.role.hits & cache || (cache !== Cache.outer && isScalar !== (cache === Cache.scalar))) return false;
      return (
        load.timeline === reader ||
        ((cachesSharedByWaves(load.timeline, reader, mode) & cache) !== 0 && reader.follows(load))
      );
    };
    return findIn(this.history.refreshers, refreshes, reader.startedAt) !== undefined;
  }
}
