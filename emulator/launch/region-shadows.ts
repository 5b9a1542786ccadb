import { limitReached } from "../../isa/errors.js";
import { type Region, RegionEntry } from "../state/address-space.js";
import { alignUp, type Heap } from "../state/heap.js";
import { SHADOW_BYTES_USED, SHADOW_LOCK } from "../state/work-area.js";
import type { MemoryPlan } from "./memory-plan.js";

/**
 * A shadow has a byte for each byte of its region. Few regions ever need one, so each is made on first use.
 * - `unset` has a one for each bit that holds no written value.
 * - `storer` has, for each word, the address of the last instruction that the interpreter saw store unset bits there.
 * - `decided` tells which bytes the chosen work-groups alone decide.
 */
export type Shadow = "unset" | "storer" | "decided";

/** The index in the heap's words of what translated code knows of a region. */
export const regionEntryOf = (plan: MemoryPlan, region: number): number =>
  plan.regionTable / 4 + 2 * region * RegionEntry.words;

export class RegionShadows {
  constructor(
    private readonly heap: Heap,
    private readonly plan: MemoryPlan,
  ) {}

  /** The distance from a byte of the region to its shadow, or 0 if there is none yet. */
  find(region: Region, shadow: Shadow): number {
    const start = this.heap.words[regionEntryOf(this.plan, region.index) + RegionEntry[shadow]] >>> 0;
    return start && start - region.host;
  }

  /** As `find`, but it makes the shadow, full of zeros. Another thread may be doing the same. */
  need(region: Region, shadow: Shadow): number {
    const known = this.find(region, shadow);
    if (known !== 0) return known;
    const { heap, plan } = this;
    const entry = regionEntryOf(plan, region.index);
    const bytes = alignUp(region.size, 256);
    while (Atomics.exchange(heap.words, SHADOW_LOCK / 4, 1) !== 0);
    const start = plan.firstShadow + (heap.words[SHADOW_BYTES_USED / 4] >>> 0);
    if (this.find(region, shadow) === 0 && start + bytes <= plan.heapBytes) {
      heap.words[SHADOW_BYTES_USED / 4] += bytes;
      heap.words[entry + RegionEntry[shadow]] = start;
    }
    Atomics.store(heap.words, SHADOW_LOCK / 4, 0);
    if (this.find(region, shadow) === 0) {
      throw limitReached(`the checks' records of ${region.name} do not fit in the limit of 4096 MiB`);
    }
    if (shadow === "unset") heap.words[entry + RegionEntry.definedSize] = 0;
    return this.find(region, shadow);
  }
}
