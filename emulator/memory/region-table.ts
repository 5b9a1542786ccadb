import { limitReached } from "../../isa/errors.js";
import type { Heap } from "../state/heap.js";
import { FIRST_PAGE_BYTES } from "../state/heap-map.js";
import type { Region, RegionKind } from "./address-space.js";
import {
  addressOfRegion,
  MOST_REGIONS,
  REGION_KINDS,
  REGIONS_THAT_HOSTS_LEAVE_FREE,
  regionIndexNear,
} from "./address-space.js";
import type { Allocator } from "./allocator.js";

// The table in the heap that tells every thread, and translated code, what regions there are.

/** The words of an entry. There is one for each rounded high word, so every second entry stays empty. */
export const RegionEntry = {
  lowWord: 0,
  /** Its size, or zero if it may hold an unset bit. */
  definedSize: 1,
  /** Zero if there is no such region. */
  host: 2,
  size: 3,
  /** The heap addresses of its shadows, or zero. See `shadows.ts`. */
  unset: 4,
  storer: 5,
  decided: 6,
  writers: 7,
  readers: 8,
  blockStamps: 9,
  /** See `undo-log.ts`: the stamp of the attempt that needs no more of it saved, and whether it is as it was made. */
  savedIn: 10,
  isPristine: 11,
  /** See `WordTests.open` in `checks/quick-tests.ts`. */
  loadsOpenIn: 12,
  storesOpenIn: 13,
  testsLoads: 14,
  /** See `checks/races/region-tags.ts`. */
  tagGeneration: 15,
  taggedIn: 16,
  /** The index of its kind. Its name follows its data. */
  kind: 17,
  nameBytes: 18,
  words: 32,
} as const;

export const REGION_TABLE = FIRST_PAGE_BYTES;
const ENTRY_BYTES = 4 * RegionEntry.words;
export const REGION_TABLE_END = REGION_TABLE + 2 * MOST_REGIONS * ENTRY_BYTES;

const entryOf = (index: number): number => (REGION_TABLE + 2 * index * ENTRY_BYTES) / 4;
/** Translated code may read a vector that ends beyond the data. */
const nameOffset = (size: number): number => size + 16;

/** One thread's view of the table. Only the main thread changes it, and only between launches. */
export class RegionTable {
  private known: (Region | undefined)[] = [];
  /** Oldest first. An address is used again as late as possible, so that a stale pointer hits nothing. */
  private readonly freeIndices: number[] = [];
  private indicesUsed = 0;

  constructor(
    private readonly heap: Heap,
    private readonly allocator: Allocator,
  ) {}

  at(index: number): Region | undefined {
    this.known[index] ??= this.read(index);
    return this.known[index];
  }

  near(low: number, high: number): Region | undefined {
    const index = regionIndexNear(low, high);
    return index === undefined || this.heap.words[entryOf(index) + RegionEntry.host] === 0 ? undefined : this.at(index);
  }

  /** For the main thread. */
  get all(): Region[] {
    return this.known.filter((region) => region !== undefined);
  }

  /** For a worker, before each launch. */
  forget(): void {
    this.known = [];
  }

  /** Keeps an address for a region. */
  reserveIndex(): number {
    const reused = this.indicesUsed < REGIONS_THAT_HOSTS_LEAVE_FREE ? undefined : this.freeIndices.shift();
    if (reused !== undefined) return reused;
    if (this.indicesUsed === MOST_REGIONS) throw limitReached(`a device holds at most ${MOST_REGIONS} allocations`);
    return this.indicesUsed++;
  }

  releaseIndex(index: number): void {
    this.freeIndices.push(index);
  }

  /** Its bytes are zero. */
  add(index: number, name: string, kind: RegionKind, size: number): Region {
    const { words, bytes } = this.heap;
    const nameBytes = Buffer.from(name);
    const host = this.allocator.allocate(nameOffset(size) + nameBytes.length, name);
    const region = {
      name,
      kind,
      index,
      address: addressOfRegion(index, kind, size),
      size,
      host,
      entry: entryOf(index),
    };
    bytes.set(nameBytes, host + nameOffset(size));
    words[region.entry + RegionEntry.lowWord] = region.address;
    words[region.entry + RegionEntry.definedSize] = size;
    words[region.entry + RegionEntry.host] = host;
    words[region.entry + RegionEntry.size] = size;
    words[region.entry + RegionEntry.kind] = REGION_KINDS.indexOf(kind);
    words[region.entry + RegionEntry.nameBytes] = nameBytes.length;
    this.known[index] = region;
    return region;
  }

  /** Its shadows must be gone. Its index stays reserved. */
  remove({ index, host, entry }: Region): void {
    this.allocator.free(host);
    this.heap.fill(4 * entry, ENTRY_BYTES, 0);
    this.known[index] = undefined;
  }

  /** Leaves the table as a fresh heap has it. */
  clear(): void {
    this.heap.fill(REGION_TABLE, 2 * this.indicesUsed * ENTRY_BYTES, 0);
  }

  private read(index: number): Region | undefined {
    const { words, bytes } = this.heap;
    const entry = entryOf(index);
    const host = words[entry + RegionEntry.host] >>> 0;
    if (host === 0) return undefined;
    const size = words[entry + RegionEntry.size];
    const kind = REGION_KINDS[words[entry + RegionEntry.kind]];
    const nameStart = host + nameOffset(size);
    const name = Buffer.from(bytes.subarray(nameStart, nameStart + words[entry + RegionEntry.nameBytes])).toString();
    return { name, kind, index, address: addressOfRegion(index, kind, size), size, host, entry };
  }
}
