import { alignUp } from "../../isa/code-object/byte-reader.js";
import type { Heap } from "../state/heap.js";
import { DeviceWord } from "../state/heap-map.js";
import type { Region } from "./address-space.js";
import { appendRange, type Footprint, USES, type Use } from "./ranges.js";
import { RegionEntry } from "./region-entry.js";
import type { RegionTable } from "./region-table.js";
import type { Shadows } from "./shadows.js";

// The shadow `touched` of a region has a plane for each of `USES`: a bit for each byte, and then a byte for each chunk in
// which any bit is set. It is all zeros between attempts. The regions that an attempt has touched are in a list.

export const CHUNK_SHIFT = 14;
const CHUNK_WORDS = 1 << (CHUNK_SHIFT - 5);

const bitBytesOf = (size: number): number => alignUp(size, 32) / 8;
const chunkCountOf = (size: number): number => Math.ceil(size / (1 << CHUNK_SHIFT));
const planeBytesOf = (size: number): number => bitBytesOf(size) + alignUp(chunkCountOf(size), 4);

export class TouchMaps {
  constructor(
    private readonly heap: Heap,
    private readonly regions: RegionTable,
    private readonly shadows: Shadows,
  ) {}

  isOpen({ entry }: Region): boolean {
    return this.heap.words[entry + RegionEntry.touchedIn] === this.heap.words[DeviceWord.stamp];
  }

  /** Before the first access of an attempt. Another thread may be doing the same. */
  open(region: Region, watchedOffset: number): void {
    const { words } = this.heap;
    const { entry, size, index } = region;
    this.heap.locked(DeviceWord.tagLock, () => {
      if (this.isOpen(region)) return;
      this.shadows.need(region, "touched", USES.length * planeBytesOf(size));
      words[entry + RegionEntry.touchPlaneBytes] = planeBytesOf(size);
      words[entry + RegionEntry.touchBitBytes] = bitBytesOf(size);
      words[entry + RegionEntry.watchedOffset] = watchedOffset;
      words[entry + RegionEntry.nextTouched] = words[DeviceWord.firstTouched];
      words[DeviceWord.firstTouched] = index + 1;
      Atomics.store(words, entry + RegionEntry.touchedIn, words[DeviceWord.stamp]);
    });
  }

  /** For the interpreter. Translated code does the same. */
  mark(region: Region, use: number, offset: number, bytes: number): void {
    const { heap } = this;
    const plane = this.planeOf(region, use);
    for (let at = offset; at < offset + bytes; at = (at | 31) + 1) {
      const mask = (-1 >>> (32 - Math.min(offset + bytes - at, 32))) << (at & 31);
      const word = plane / 4 + (at >>> 5);
      if ((heap.words[word] & mask) === mask) continue;
      Atomics.or(heap.words, word, mask);
      heap.bytes[plane + bitBytesOf(region.size) + (at >>> CHUNK_SHIFT)] = 1;
    }
  }

  /** After an attempt: gives what it did, and clears the maps. */
  take(): Map<Region, Footprint> {
    const { words } = this.heap;
    const footprints = new Map<Region, Footprint>();
    for (let next = words[DeviceWord.firstTouched]; next !== 0; ) {
      const region = this.regions.at(next - 1) as Region;
      footprints.set(region, this.takeFrom(region));
      next = words[region.entry + RegionEntry.nextTouched];
    }
    words[DeviceWord.firstTouched] = 0;
    return footprints;
  }

  private takeFrom(region: Region): Footprint {
    const { words, bytes } = this.heap;
    const bitBytes = bitBytesOf(region.size);
    const footprint: Partial<Record<Use, number[]>> = {};
    for (const [index, use] of USES.entries()) {
      const plane = this.planeOf(region, index);
      for (let chunk = 0; chunk < chunkCountOf(region.size); chunk++) {
        if (bytes[plane + bitBytes + chunk] === 0) continue;
        bytes[plane + bitBytes + chunk] = 0;
        footprint[use] ??= [];
        takeBits(
          words,
          plane / 4,
          chunk * CHUNK_WORDS,
          Math.min((chunk + 1) * CHUNK_WORDS, bitBytes / 4),
          footprint[use],
        );
      }
    }
    return footprint;
  }

  private planeOf({ entry, size }: Region, use: number): number {
    return (this.heap.words[entry + RegionEntry.touched] >>> 0) + use * planeBytesOf(size);
  }
}

const lowestBitOf = (bits: number): number => (bits === 0 ? 32 : 31 - Math.clz32(bits & -bits));

function takeBits(words: Int32Array, plane: number, first: number, end: number, ranges: number[]): void {
  for (let word = first; word < end; word++) {
    let bits = words[plane + word];
    if (bits !== 0) words[plane + word] = 0;
    while (bits !== 0) {
      const low = lowestBitOf(bits);
      const high = lowestBitOf(~bits & (-1 << low));
      appendRange(ranges, 32 * word + low, 32 * word + high);
      bits = high === 32 ? 0 : bits & (-1 << high);
    }
  }
}
