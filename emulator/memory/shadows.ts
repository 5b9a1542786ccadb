import type { Heap } from "../state/heap.js";
import { DeviceWord } from "../state/heap-map.js";
import type { Region } from "./address-space.js";
import type { Allocator } from "./allocator.js";
import { RegionEntry } from "./region-entry.js";

/**
 * What is kept beside a region's bytes. Few regions need them all, so each is made on first use.
 * - `unset` has a one for each bit that holds no written value.
 * - `storer` has, for each word, the address of the last instruction that the interpreter saw store unset bits there.
 * - `decided` tells which bytes the chosen work-groups alone decide.
 * - `writers` and `readers` have a tag for each word, for the race checks. `lines` has those for whole lines.
 * - `blockStamps` is the undo log's, and has a word for each block.
 * - `judged` is the race docket's, and has a byte for each of its blocks.
 * - `touched` has the bytes that an attempt has used.
 */
export type Shadow = (typeof SHADOWS)[number];

/** Those that are a part of what a region holds. The others matter only during a launch. */
export const LASTING_SHADOWS = ["unset", "storer", "decided"] as const;
export const TAG_SHADOWS = ["writers", "readers", "lines"] as const;
export const SHADOWS = [...LASTING_SHADOWS, ...TAG_SHADOWS, "blockStamps", "judged", "touched"] as const;

export class Shadows {
  constructor(
    private readonly heap: Heap,
    private readonly allocator: Allocator,
  ) {}

  /** Whether nothing has written or looked at a region that started unset. It then has no shadow to say so. */
  isUntouched({ entry, size }: Region): boolean {
    const { words } = this.heap;
    return words[entry + RegionEntry.definedSize] !== size && words[entry + RegionEntry.unset] === 0;
  }

  /** The distance from a byte of the region to its shadow, or 0 if that would be all zeros. */
  find(region: Region, shadow: Shadow): number {
    const start = this.startOf(region, shadow);
    if (start !== 0) return start - region.host;
    return shadow === "unset" && this.heap.words[region.entry + RegionEntry.definedSize] !== region.size
      ? this.need(region, shadow)
      : 0;
  }

  /** As `find`, but it makes the shadow. Another thread may be doing the same. */
  need(region: Region, shadow: Shadow, bytes = region.size): number {
    if (this.startOf(region, shadow) === 0)
      this.heap.locked(DeviceWord.shadowLock, () => this.make(region, shadow, bytes));
    return this.startOf(region, shadow) - region.host;
  }

  /** Between attempts only. */
  drop(region: Region, shadows: readonly Shadow[]): void {
    for (const shadow of shadows) {
      if (this.startOf(region, shadow) !== 0) this.allocator.free(this.startOf(region, shadow));
      this.heap.words[region.entry + RegionEntry[shadow]] = 0;
    }
  }

  /** Between attempts only: forgets all that is known of single bytes, and counts them all as set or as unset. */
  reset(region: Region, isUnset: boolean): void {
    this.drop(region, LASTING_SHADOWS);
    this.heap.words[region.entry + RegionEntry.definedSize] = isUnset ? 0 : region.size;
  }

  private startOf({ entry }: Region, shadow: Shadow): number {
    return this.heap.words[entry + RegionEntry[shadow]] >>> 0;
  }

  private make(region: Region, shadow: Shadow, bytes: number): void {
    const { heap } = this;
    if (this.startOf(region, shadow) !== 0) return;
    const start = this.allocator.allocate(bytes, `the checks' records of ${region.name}`);
    if (shadow === "unset" && this.isUntouched(region)) heap.fill(start, bytes, -1);
    Atomics.store(heap.words, region.entry + RegionEntry[shadow], start);
    if (shadow === "unset") heap.words[region.entry + RegionEntry.definedSize] = 0;
  }
}
