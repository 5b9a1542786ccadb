import type { LaneAccess } from "../../code/lane-accesses.js";
import type { Region } from "../../memory/address-space.js";
import { RegionEntry } from "../../memory/region-entry.js";
import { groupCount } from "../../state/dispatch.js";
import { DeviceWord, JUDGED_GROUPS, JUDGED_LDS } from "../../state/heap-map.js";
import { Space } from "../../state/in-flight.js";
import type { Check } from "../check.js";
import { BLOCK_SHIFT, blocksOfSample, GROUPS, IN_LDS } from "../contests.js";
import type { MemoryView } from "../view.js";
import { Tally } from "./tally.js";

/** The byte of a block: how many samples hold it, and whether a wave has released something to a word of it. */
export const Mark = { holders: 0x7f, released: 0x80 } as const;
/** So many holders never let go. */
const FOR_EVER = Mark.holders;

export const areaOf = ({ space, region }: LaneAccess): number =>
  space === Space.global && region ? region.index : IN_LDS;

export function blockCountOf({ launch, regions, target }: MemoryView, area: number): number {
  if (area === GROUPS) return groupCount(launch.dispatch);
  return ((area === IN_LDS ? target.ldsBytes : (regions.at(area) as Region).size) >>> BLOCK_SHIFT) + 1;
}

/** The blocks that one attempt judges exactly. Their marks are in the heap, so translated code passes the others by. */
export class Docket implements Check {
  private readonly marks = new Map<number, Uint8Array>();
  /** By the addresses of the accesses. */
  private reports = new Tally();

  constructor(private readonly view: MemoryView) {}

  startLaunch(): void {
    const { heap, launch, judgesRaces } = this.view;
    this.marks.clear();
    this.reports = new Tally();
    if (!judgesRaces) return;
    const { samples, blocks } = launch.hints.contested;
    heap.fill(JUDGED_GROUPS.start, JUDGED_GROUPS.bytes, 0);
    for (const [area, contested] of blocks)
      for (let block = 0; block < contested.length; block++) if (contested[block]) this.hold(area, block, FOR_EVER);
    for (const sample of samples.values())
      for (const [area, block] of blocksOfSample(sample)) this.hold(area, block, 1);
  }

  holds(area: number, block: number): boolean {
    return ((this.marks.get(area)?.[block] ?? 0) & Mark.holders) !== 0;
  }

  /** The `Mark` bits that a lane meets, in the group with an ordinal. */
  marksAt(access: LaneAccess, group: number): number {
    const { offset, bytesInside } = access;
    const area = areaOf(access);
    const marks = this.marks.get(area);
    if (!marks || (area === IN_LDS && !this.holds(GROUPS, group))) return 0;
    return marks[offset >>> BLOCK_SHIFT] | marks[(offset + bytesInside - 1) >>> BLOCK_SHIFT];
  }

  /** In LDS that needs no mark, since only the wave's own group can acquire it. */
  noteRelease(access: LaneAccess): void {
    if (access.space === Space.global) this.marksOf(areaOf(access))[access.offset >>> BLOCK_SHIFT] |= Mark.released;
  }

  isReported(address: number): boolean {
    return this.reports.has(address);
  }

  /** An access that has been reported often enough lets go of its sample. */
  noteReport(address: number): void {
    if (this.reports.isFull(address)) return;
    this.reports.add(address);
    const sample = this.reports.isFull(address) ? this.view.launch.hints.contested.samples.get(address) : undefined;
    if (sample) for (const [area, block] of blocksOfSample(sample)) this.letGo(area, block);
  }

  private hold(area: number, block: number, holders: number): void {
    const marks = this.marksOf(area);
    marks[block] = Math.min(marks[block] + holders, FOR_EVER);
    if (area === GROUPS) this.view.heap.bytes[JUDGED_GROUPS.start + (block % JUDGED_GROUPS.bytes)] = 1;
  }

  private letGo(area: number, block: number): void {
    const marks = this.marksOf(area);
    if ((marks[block] & Mark.holders) !== FOR_EVER) marks[block]--;
    if (area !== GROUPS) return;
    const slot = block % JUDGED_GROUPS.bytes;
    for (let group = slot; group < marks.length; group += JUDGED_GROUPS.bytes) if (marks[group] !== 0) return;
    this.view.heap.bytes[JUDGED_GROUPS.start + slot] = 0;
  }

  private marksOf(area: number): Uint8Array {
    let marks = this.marks.get(area);
    if (!marks) {
      marks = this.clearMarks(area);
      this.marks.set(area, marks);
    }
    return marks;
  }

  private clearMarks(area: number): Uint8Array {
    const { heap, regions, shadows } = this.view;
    const count = blockCountOf(this.view, area);
    if (area === GROUPS) return new Uint8Array(count);
    let start = JUDGED_LDS;
    if (area !== IN_LDS) {
      const region = regions.at(area) as Region;
      start = region.host + shadows.need(region, "judged", count);
      heap.words[region.entry + RegionEntry.judgedIn] = heap.words[DeviceWord.stamp];
    }
    heap.fill(start, count, 0);
    return heap.bytes.subarray(start, start + count);
  }
}
