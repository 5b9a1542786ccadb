import type { Instruction } from "../../../isa/instruction.js";
import {
  Cache,
  type CacheMode,
  cachesHitBy,
  cachesHolding,
  cachesInvalidatedBy,
  cachesWrittenBackBy,
} from "../../../isa/rules/caches.js";

// A cache here is as warm as it can be: it has every line from the start of the launch, and fills itself again straight
// after an invalidate. So its contents follow from the time of that, and it needs no lines of its own. Times count
// instructions in the order in which they run, since the cycles of two waves may not compare.

/** What an instruction has to do with caches, in `Cache` bits. */
export interface CacheUse {
  /** If it loads, and if it stores. */
  readonly hits: number;
  readonly holds: number;
  readonly invalidates: number;
  readonly writesBack: number;
}

export const cacheUseOf = (instruction: Instruction, mode: CacheMode): CacheUse => ({
  hits: cachesHitBy(instruction, mode),
  holds: cachesHolding(instruction, mode.target),
  invalidates: cachesInvalidatedBy(instruction, mode),
  writesBack: cachesWrittenBackBy(instruction, mode.target),
});

/** One run of a store or an atomic. */
export interface Write {
  readonly path: CachePath;
  readonly isScalar: boolean;
  readonly issuedAt: number;
  /** Set if it stops in a cache. */
  readonly dirty: DirtyLines | undefined;
}

/** The stores that stop in one cache between two write-backs. */
export class DirtyLines {
  cleanedAt = Infinity;

  constructor(
    readonly cache: DataCache,
    private older: DirtyLines | undefined,
  ) {}

  /** A write-back also finishes what an earlier one has only begun. */
  clean(now: number): void {
    let lines: DirtyLines | undefined = this;
    while (lines?.cleanedAt === Infinity) {
      const older: DirtyLines | undefined = lines.older;
      lines.cleanedAt = now;
      lines.older = undefined;
      lines = older;
    }
  }
}

export class DataCache {
  /** Zero until it is first invalidated. */
  filledAt = 0;
  /** When the outer cache had been filled, as this one was filled from it. */
  sourceFilledAt = 0;
  dirty: DirtyLines = new DirtyLines(this, undefined);
  /** The writes that loads have read while passing it, which left the new data behind. */
  private refreshed: WeakSet<Write> | undefined;

  refresh(write: Write): void {
    this.refreshed ??= new WeakSet();
    this.refreshed.add(write);
  }

  wasRefreshedWith(write: Write): boolean {
    return this.refreshed?.has(write) ?? false;
  }

  /** Gives the lines that it covers. */
  beginWriteBack(): DirtyLines {
    const { dirty } = this;
    this.dirty = new DirtyLines(this, dirty);
    return dirty;
  }
}

/** The caches between one wave and coherent memory. */
export class CachePath {
  readonly scalar = new DataCache();

  constructor(
    readonly near: DataCache,
    readonly outer: DataCache | undefined,
  ) {}

  invalidate(caches: number, now: number): void {
    if (this.outer && caches & Cache.outer) this.outer.filledAt = now;
    if (caches & Cache.near) this.fill(this.near, now);
    if (caches & Cache.scalar) this.fill(this.scalar, now);
  }

  /** Where a store that `holds` those caches stops. */
  dirtyLinesIn(holds: number): DirtyLines | undefined {
    if (holds & Cache.scalar) return this.scalar.dirty;
    return holds & Cache.outer ? this.outer?.dirty : undefined;
  }

  /** When a write came within this wave's reach. Infinity while it is dirty in a cache that the wave does not share. */
  availableAt(write: Write): number {
    return !write.dirty || this.shares(write.dirty.cache, write) ? write.issuedAt : write.dirty.cleanedAt;
  }

  /** Takes a load of a write's word through the caches. Gives the one in which it hits an older line, if any. */
  load(write: Write, hits: number, isScalar: boolean): DataCache | undefined {
    const { outer } = this;
    const first = isScalar ? this.scalar : this.near;
    const hitsFirst = (hits & (isScalar ? Cache.scalar : Cache.near)) !== 0;
    const hitsOuter = (hits & Cache.outer) !== 0;
    if (!hitsFirst) first.refresh(write);
    if (!hitsOuter) outer?.refresh(write);
    if (hitsFirst && !this.has(first, write)) return first;
    return outer && hitsOuter && !this.has(outer, write) ? outer : undefined;
  }

  private has(cache: DataCache, write: Write): boolean {
    if (this.shares(cache, write) || cache.wasRefreshedWith(write)) return true;
    const { outer } = this;
    const availableAt = this.availableAt(write);
    if (cache.filledAt < availableAt) return false;
    if (!outer || cache === outer) return true;
    return cache.sourceFilledAt >= availableAt || this.shares(outer, write) || outer.wasRefreshedWith(write);
  }

  /** Whether the write went through one of this wave's caches. */
  private shares(cache: DataCache, { path, isScalar }: Write): boolean {
    if (cache === path.scalar) return isScalar && path === this;
    return (cache === path.near && cache === this.near) || (cache === path.outer && cache === this.outer);
  }

  private fill(cache: DataCache, now: number): void {
    cache.filledAt = now;
    cache.sourceFilledAt = this.outer?.filledAt ?? now;
  }
}
