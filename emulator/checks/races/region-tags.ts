import type { Region } from "../../memory/address-space.js";
import { RegionEntry } from "../../memory/region-entry.js";
import { TAG_SHADOWS } from "../../memory/shadows.js";
import { DeviceWord } from "../../state/heap-map.js";
import { CONTESTED_BLOCK, Restart } from "../hints.js";
import type { MemoryView } from "../view.js";

/**
 * Decides which regions have their loads tagged, and makes their tags. Most buffers are only read, which the first
 * work-group suggests. If one is written after all, the launch starts again.
 */
export class RegionTags {
  /** The regions whose loads are tagged only because this thread's first group has not ended. */
  private onTrial: Region[] | undefined;

  constructor(private readonly view: MemoryView) {}

  startLaunch(): void {
    this.onTrial = [];
  }

  endGroup(): void {
    const { heap } = this.view;
    const { words } = heap;
    for (const { entry } of this.onTrial ?? []) {
      heap.locked(DeviceWord.tagLock, () => {
        const isWritten = words[entry + RegionEntry.storesOpenIn] === words[DeviceWord.stamp];
        if (!isWritten && words[entry + RegionEntry.testsLoads]) words[entry + RegionEntry.loadsOpenIn] = 0;
      });
    }
    this.onTrial = undefined;
  }

  /** Tells whether such an access is tagged. */
  open(region: Region, isLoad: boolean): boolean {
    const { heap } = this.view;
    const { words } = heap;
    if (words[region.entry + (isLoad ? RegionEntry.loadsOpenIn : RegionEntry.storesOpenIn)] !== words[DeviceWord.stamp])
      heap.locked(DeviceWord.tagLock, () => (isLoad ? this.openLoads(region) : this.openStores(region)));
    return words[region.entry + RegionEntry.testsLoads] !== 0;
  }

  private openLoads(region: Region): void {
    const { words } = this.view.heap;
    if (words[region.entry + RegionEntry.loadsOpenIn] === words[DeviceWord.stamp]) return;
    const isTagged = this.tagsLoads(region);
    if (isTagged) this.prepare(region);
    words[region.entry + RegionEntry.testsLoads] = Number(isTagged);
    Atomics.store(words, region.entry + RegionEntry.loadsOpenIn, words[DeviceWord.stamp]);
  }

  private tagsLoads(region: Region): boolean {
    const { launch, shadows, judgesRaces } = this.view;
    const { rewritten, isFrugal, tagsAllReads } = launch.hints;
    if (rewritten.has(region.index)) return true;
    if (isFrugal && shadows.find(region, "readers") === 0) return false;
    if (tagsAllReads || judgesRaces) return true;
    if (region.kind === "runtime" || !this.onTrial) return false;
    this.onTrial.push(region);
    return true;
  }

  private openStores(region: Region): void {
    const { words } = this.view.heap;
    const { entry, index } = region;
    const stamp = words[DeviceWord.stamp];
    if (words[entry + RegionEntry.loadsOpenIn] === stamp && !words[entry + RegionEntry.testsLoads])
      throw new Restart({ tagsAllReads: true, rewritten: new Set(this.view.launch.hints.rewritten).add(index) });
    this.prepare(region);
    words[entry + RegionEntry.testsLoads] = 1;
    Atomics.store(words, entry + RegionEntry.loadsOpenIn, stamp);
    Atomics.store(words, entry + RegionEntry.storesOpenIn, stamp);
  }

  /** A contested block gets a writer that is ordered with nothing, which sends each access to the interpreter. */
  private prepare(region: Region): void {
    const { heap, shadows, launch } = this.view;
    const { words } = heap;
    const { entry, host, size, index } = region;
    if (words[entry + RegionEntry.taggedIn] === words[DeviceWord.stamp]) return;
    const isStale = words[entry + RegionEntry.tagGeneration] !== words[DeviceWord.tagGeneration];
    for (const shadow of TAG_SHADOWS) {
      const distance = shadows.find(region, shadow);
      if (distance === 0) shadows.need(region, shadow);
      else if (isStale) heap.fill(host + distance, size, 0);
    }
    words[entry + RegionEntry.tagGeneration] = words[DeviceWord.tagGeneration];
    words[entry + RegionEntry.taggedIn] = words[DeviceWord.stamp];

    const [writers, anyone] = [host + shadows.find(region, "writers"), words[DeviceWord.launchTag]];
    if (launch.hints.allContested) heap.fill(writers, size, anyone);
    for (const block of launch.hints.contested.get(index) ?? [])
      heap.fill(writers + block * CONTESTED_BLOCK, CONTESTED_BLOCK, anyone);
  }
}
