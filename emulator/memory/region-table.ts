import { limitReached } from "../../isa/errors.js";
import type { Heap } from "../state/heap.js";
import {
  addressOfRegion,
  MOST_REGIONS,
  REGION_KINDS,
  REGIONS_THAT_HOSTS_LEAVE_FREE,
  type Region,
  type RegionKind,
  regionIndexNear,
} from "./address-space.js";
import type { Allocator } from "./allocator.js";
import { ENTRY_BYTES, entryOf, REGION_TABLE, RegionEntry } from "./region-entry.js";

/** Translated code may read a vector that ends beyond the data. */
const nameOffset = (size: number): number => size + 16;

/** One thread's view of the regions in `region-entry.ts`. Only the main thread changes it, and only between launches. */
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

  /** Takes `offsetOfEntry`. */
  ofEntry(offset: number): Region {
    return this.at(offset / (2 * ENTRY_BYTES)) as Region;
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

  /** The same for a given address, which must be free. */
  claimIndex(index: number): void {
    while (this.indicesUsed <= index) this.freeIndices.push(this.indicesUsed++);
    const at = this.freeIndices.lastIndexOf(index);
    if (at < 0) throw new Error(`the address of region ${index} is taken`);
    this.freeIndices.splice(at, 1);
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
