import type { Region } from "../../memory/address-space.js";
import { RegionEntry } from "../../memory/region-entry.js";
import type { Shadow } from "../../memory/shadows.js";
import { DeviceWord } from "../../state/heap-map.js";
import { isContestedArea } from "../contests.js";
import { Restart } from "../hints.js";
import type { MemoryView } from "../view.js";
import { FEWEST_BYTES_WITH_LINES, sizesOfLines } from "./lines.js";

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
        if (!this.isStamped(entry, RegionEntry.storesOpenIn)) words[entry + RegionEntry.loadsOpenIn] = 0;
      });
    }
    this.onTrial = undefined;
  }

  /** Tells whether such an access is tagged. */
  open(region: Region, isLoad: boolean): boolean {
    const { entry } = region;
    if (this.isStamped(entry, isLoad ? RegionEntry.loadsOpenIn : RegionEntry.storesOpenIn)) return true;
    if (isLoad && this.isStamped(entry, RegionEntry.quietIn)) return false;
    return this.view.heap.locked(DeviceWord.tagLock, () => (isLoad ? this.openLoads(region) : this.openStores(region)));
  }

  private isStamped(entry: number, word: number): boolean {
    const { words } = this.view.heap;
    return words[entry + word] === words[DeviceWord.stamp];
  }

  private stamp(entry: number, word: number): void {
    const { words } = this.view.heap;
    Atomics.store(words, entry + word, words[DeviceWord.stamp]);
  }

  private openLoads(region: Region): boolean {
    const { entry } = region;
    if (this.isStamped(entry, RegionEntry.loadsOpenIn)) return true;
    const isTagged = !this.isStamped(entry, RegionEntry.quietIn) && this.tagsLoads(region);
    if (isTagged) this.prepare(region);
    this.stamp(entry, isTagged ? RegionEntry.loadsOpenIn : RegionEntry.quietIn);
    return isTagged;
  }

  private tagsLoads(region: Region): boolean {
    const { launch, shadows } = this.view;
    const { rewritten, isFrugal, tagsAllReads, contested } = launch.hints;
    if (rewritten.has(region.index) || isContestedArea(contested, region.index)) return true;
    if (isFrugal && shadows.find(region, "readers") === 0) return false;
    if (tagsAllReads) return true;
    if (region.kind === "runtime" || !this.onTrial) return false;
    this.onTrial.push(region);
    return true;
  }

  private openStores(region: Region): true {
    const { entry, index } = region;
    if (this.isStamped(entry, RegionEntry.quietIn))
      throw new Restart({ tagsAllReads: true, rewritten: new Set(this.view.launch.hints.rewritten).add(index) });
    this.prepare(region);
    this.stamp(entry, RegionEntry.loadsOpenIn);
    this.stamp(entry, RegionEntry.storesOpenIn);
    return true;
  }

  private prepare(region: Region): void {
    const { heap, shadows, launch } = this.view;
    const { words } = heap;
    const { entry, host, size } = region;
    const isStale = words[entry + RegionEntry.tagGeneration] !== words[DeviceWord.tagGeneration];
    const need = (shadow: Shadow, bytes: number): void => {
      const distance = shadows.find(region, shadow);
      if (distance === 0) shadows.need(region, shadow, bytes);
      else if (isStale) heap.fill(host + distance, bytes, 0);
    };
    // Lines come with the words' tags or not at all, since those may be in use.
    const isNew = shadows.find(region, "writers") === 0;
    const wantsLines = isNew
      ? size >= FEWEST_BYTES_WITH_LINES && !launch.hints.isFrugal
      : shadows.find(region, "lines") !== 0;
    const lines = sizesOfLines(size);
    words[entry + RegionEntry.linePlaneBytes] = lines.plane;
    if (wantsLines) need("lines", lines.shadow);
    need("writers", size);
    need("readers", size);
    words[entry + RegionEntry.tagGeneration] = words[DeviceWord.tagGeneration];
  }
}
