import { alignUp } from "../../isa/code-object/byte-reader.js";
import { HEAP_BYTES, type Heap, PAGE_BYTES } from "../state/heap.js";
import { DeviceWord } from "../state/heap-map.js";
import type { Region } from "./address-space.js";
import { RegionEntry } from "./region-entry.js";
import type { RegionTable } from "./region-table.js";
import { LASTING_SHADOWS, type Shadows } from "./shadows.js";

// Lets a launch be taken back. Before an attempt first writes to a block of a region, the block and its shadows are
// copied to the log. A region that is still as it was made needs no copy, since it can be made again.
//
// The log has a memory of its own, so it takes no room from buffers. It cannot overflow: all that it copies lies in a
// heap of the same size.

export const UNDO_BLOCK_SHIFT = 14;
const BLOCK_BYTES = 1 << UNDO_BLOCK_SHIFT;
const GROWTH_BYTES = 1 << 24;

/** A record is these words, then the block's bytes, and then those of each shadow that has its bit in `shadows`. */
const Header = { region: 0, block: 1, shadows: 2, bytes: 16 } as const;
/** In place of a block: the whole of a pristine region, with no bytes. */
const PRISTINE = -1;

/** How a buffer starts. */
export interface FirstState {
  /** Whether its bytes count as never written. */
  readonly isUnset?: boolean;
  /** Writes over zeros. It gives the same bytes every time, and is called again if a launch is taken back. */
  readonly write?: (bytes: Uint8Array) => void;
}

/** A block as it was before the attempt. */
export interface EarlierBlock {
  readonly offset: number;
  readonly bytes: Uint8Array;
  readonly unset: Uint8Array | undefined;
}

interface SavedBlock {
  readonly region: Region;
  readonly block: number;
  readonly shadows: number;
  /** Where its bytes start in the log. */
  readonly start: number;
}

const sizeOfBlock = ({ size }: Region, block: number): number =>
  block === PRISTINE ? 0 : Math.min((size - block * BLOCK_BYTES + 3) & ~3, BLOCK_BYTES);

export class UndoLog {
  private bytes: Uint8Array;
  private words: Int32Array;
  /** On the main thread, by the index of each pristine region: how it was made. */
  private readonly firstStates = new Map<number, FirstState>();
  /** The most that the log has held. */
  touchedBytes = 0;

  constructor(
    private readonly heap: Heap,
    private readonly log: WebAssembly.Memory,
    private readonly regions: RegionTable,
    private readonly shadows: Shadows,
  ) {
    this.bytes = new Uint8Array(log.buffer);
    this.words = new Int32Array(log.buffer);
  }

  /** For a region whose bytes are zero. */
  makePristine(region: Region, first: FirstState): void {
    this.shadows.reset(region, first.isUnset ?? false);
    first.write?.(this.heap.bytes.subarray(region.host, region.host + region.size));
    this.firstStates.set(region.index, first);
    this.heap.words[region.entry + RegionEntry.isPristine] = 1;
  }

  endPristine({ index, entry }: Region): void {
    this.firstStates.delete(index);
    this.heap.words[entry + RegionEntry.isPristine] = 0;
  }

  /** How a region was made, if no launch that has been committed, and no copy, has written to it since. */
  firstStateOf({ index }: Region): FirstState | undefined {
    return this.firstStates.get(index);
  }

  /** The blocks that the attempt has changed in regions that are not pristine, as views of the log. */
  earlierBlocks(): Map<number, EarlierBlock[]> {
    const byRegion = new Map<number, EarlierBlock[]>();
    for (const { region, block, shadows, start } of this.records()) {
      if (block === PRISTINE) continue;
      const [offset, padded] = [block * BLOCK_BYTES, sizeOfBlock(region, block)];
      const copyAt = (at: number): Uint8Array => this.bytes.subarray(at, at + Math.min(padded, region.size - offset));
      // It is the first of the shadows.
      const unset = shadows & (1 << LASTING_SHADOWS.indexOf("unset")) ? copyAt(start + padded) : undefined;
      if (!byRegion.has(region.index)) byRegion.set(region.index, []);
      byRegion.get(region.index)?.push({ offset, bytes: copyAt(start), unset });
    }
    return byRegion;
  }

  /** Must come before an attempt changes these bytes, or their shadows. They span at most two blocks. */
  beforeWrite(region: Region, offset: number, bytes: number): void {
    const { words } = this.heap;
    const savedIn = region.entry + RegionEntry.savedIn;
    if (words[savedIn] === words[DeviceWord.stamp]) return;
    if (words[region.entry + RegionEntry.isPristine]) this.saveOnce(savedIn, region, PRISTINE);
    else if (region.size <= BLOCK_BYTES) this.saveOnce(savedIn, region, 0);
    else {
      const stampBytes = 4 * Math.ceil(region.size / BLOCK_BYTES);
      const stamps = (region.host + this.shadows.need(region, "blockStamps", stampBytes)) >>> 2;
      const [first, last] = [offset >> UNDO_BLOCK_SHIFT, (offset + bytes - 1) >> UNDO_BLOCK_SHIFT];
      for (let block = first; block <= last; block++) this.saveOnce(stamps + block, region, block);
    }
  }

  /** Keeps what the attempt wrote. */
  commit(): void {
    for (const { region, block } of this.takeRecords()) if (block === PRISTINE) this.endPristine(region);
  }

  rollBack(): void {
    for (const saved of this.takeRecords()) {
      if (saved.block === PRISTINE) this.remake(saved.region);
      else this.restore(saved);
    }
  }

  /** `stampAt` is the word that tells whether this attempt has saved the block. */
  private saveOnce(stampAt: number, region: Region, block: number): void {
    const { heap } = this;
    const stamp = heap.words[DeviceWord.stamp];
    if (heap.words[stampAt] === stamp) return;
    heap.locked(DeviceWord.undoLock, () => {
      if (heap.words[stampAt] !== stamp) this.save(region, block);
      Atomics.store(heap.words, stampAt, stamp);
    });
  }

  private save(region: Region, block: number): void {
    const { heap } = this;
    const [host, size] = [region.host + block * BLOCK_BYTES, sizeOfBlock(region, block)];
    const header = heap.words[DeviceWord.undoBytes] >>> 0;
    let end = header + Header.bytes;
    this.reach(Math.min(end + (1 + LASTING_SHADOWS.length) * size, HEAP_BYTES));
    const append = (distance: number): void => {
      this.bytes.set(heap.bytes.subarray(host + distance, host + distance + size), end);
      end += size;
    };
    let shadows = 0;
    if (block !== PRISTINE) {
      append(0);
      for (const [bit, shadow] of LASTING_SHADOWS.entries()) {
        const distance = this.shadows.find(region, shadow);
        if (distance === 0) continue;
        append(distance);
        shadows |= 1 << bit;
      }
    }
    this.words[header / 4 + Header.region] = region.index;
    this.words[header / 4 + Header.block] = block;
    this.words[header / 4 + Header.shadows] = shadows;
    heap.words[DeviceWord.undoBytes] = end;
  }

  /** Makes the views at least so long. Another thread may have grown the log already. */
  private reach(bytes: number): void {
    if (bytes <= this.bytes.length) return;
    const pages = this.log.grow(0);
    const wanted = Math.min(alignUp(bytes, GROWTH_BYTES), HEAP_BYTES) / PAGE_BYTES;
    if (wanted > pages) this.log.grow(wanted - pages);
    this.bytes = new Uint8Array(this.log.buffer);
    this.words = new Int32Array(this.log.buffer);
  }

  private remake(region: Region): void {
    this.heap.fill(region.host, region.size, 0);
    this.makePristine(region, this.firstStateOf(region) as FirstState);
  }

  private restore({ region, block, shadows, start }: SavedBlock): void {
    const { heap } = this;
    const [host, size] = [region.host + block * BLOCK_BYTES, sizeOfBlock(region, block)];
    let next = start;
    const copyBack = (distance: number): void => {
      heap.bytes.set(this.bytes.subarray(next, next + size), host + distance);
      next += size;
    };
    copyBack(0);
    for (const [bit, shadow] of LASTING_SHADOWS.entries()) {
      const distance = this.shadows.find(region, shadow);
      if (shadows & (1 << bit)) copyBack(distance);
      else if (distance !== 0) heap.fill(host + distance, size, 0);
    }
  }

  /** Empties the log. The records stay readable until the next attempt. */
  private takeRecords(): SavedBlock[] {
    const records = this.records();
    this.heap.words[DeviceWord.undoBytes] = 0;
    return records;
  }

  private records(): SavedBlock[] {
    const end = this.heap.words[DeviceWord.undoBytes] >>> 0;
    this.touchedBytes = Math.max(this.touchedBytes, end);
    this.reach(end);
    const records: SavedBlock[] = [];
    for (let next = 0; next < end; ) {
      const region = this.regions.at(this.words[next / 4 + Header.region]) as Region;
      const [block, shadows] = [this.words[next / 4 + Header.block], this.words[next / 4 + Header.shadows]];
      const copies = 1 + LASTING_SHADOWS.filter((_, bit) => shadows & (1 << bit)).length;
      records.push({ region, block, shadows, start: next + Header.bytes });
      next += Header.bytes + copies * sizeOfBlock(region, block);
    }
    return records;
  }
}
