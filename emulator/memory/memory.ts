import { limitReached } from "../../isa/errors.js";
import type { Heap } from "../state/heap.js";
import { writeFirstPage } from "../state/heap-map.js";
import { type Extent, hostOfExtent, type Region, type RegionKind } from "./address-space.js";
import { Allocator, OutOfRoom } from "./allocator.js";
import { giveBackBacking, takeBacking } from "./backing.js";
import { RegionTable } from "./region-table.js";
import { SHADOWS, type Shadow, Shadows, TAG_SHADOWS } from "./shadows.js";
import { isAllZeros } from "./sparse.js";
import { TouchMaps } from "./touch-map.js";
import { type FirstState, UndoLog } from "./undo-log.js";

/** An offset into a region is a signed 32-bit number. */
const LARGEST_REGION = 2 ** 31 - 1;

/** A device's memory, as one thread sees it. Its own methods are for the main thread, between launches. */
export class Memory {
  readonly allocator: Allocator;
  readonly regions: RegionTable;
  readonly shadows: Shadows;
  readonly undo: UndoLog;
  readonly touchMaps: TouchMaps;

  constructor(
    readonly heap: Heap,
    readonly log: WebAssembly.Memory,
  ) {
    this.allocator = new Allocator(heap);
    this.regions = new RegionTable(heap, this.allocator);
    this.shadows = new Shadows(heap, this.allocator);
    this.undo = new UndoLog(heap, log, this.regions, this.shadows);
    this.touchMaps = new TouchMaps(heap, this.regions, this.shadows);
  }

  static open(): Memory {
    const { heap, log, touched } = takeBacking();
    const memory = new Memory(heap, log);
    writeFirstPage(heap.words);
    memory.allocator.reset(touched.heap);
    memory.undo.touchedBytes = touched.log;
    return memory;
  }

  /** No thread may use it afterwards. */
  close(): void {
    const { heap, log, allocator, undo } = this;
    this.regions.clear();
    giveBackBacking({ heap, log, touched: { heap: allocator.touchedBytes, log: undo.touchedBytes } });
  }

  /** Its bytes are zero. */
  allocate(name: string, kind: RegionKind, size: number): Region {
    const index = this.regions.reserveIndex();
    const freed = this.regions.at(index);
    if (freed) this.remove(freed);
    try {
      return this.allocateAt(index, name, kind, size);
    } catch (error) {
      this.regions.releaseIndex(index);
      throw error;
    }
  }

  /** The same at an address that the caller has reserved. */
  allocateAt(index: number, name: string, kind: RegionKind, size: number): Region {
    if (size > LARGEST_REGION) throw limitReached(`${name} has ${size} bytes, and the limit for one buffer is 2 GiB`);
    try {
      return this.regions.add(index, name, kind, size);
    } catch (error) {
      if (!(error instanceof OutOfRoom)) throw error;
      this.dropTags();
      return this.regions.add(index, name, kind, size);
    }
  }

  /** For a region that nothing has written yet. */
  initialize(region: Region, first: FirstState): void {
    this.undo.makePristine(region, first);
  }

  free(region: Region): void {
    this.remove(region);
    this.regions.releaseIndex(region.index);
  }

  /** As `free`, but until its address is used again, an access to it is known for what it is. */
  retire(region: Region): void {
    this.free(region);
    this.allocateAt(region.index, region.name, "freed", 0);
  }

  /** As `free`, but its address stays reserved. */
  remove(region: Region): void {
    this.undo.endPristine(region);
    this.shadows.drop(region, SHADOWS);
    this.regions.remove(region);
  }

  /** A view of the heap. */
  bytesOf(extent: Extent): Uint8Array {
    return this.heap.bytes.subarray(hostOfExtent(extent), hostOfExtent(extent) + extent.size);
  }

  /** A view of a shadow, unless it is all zeros. */
  shadowOf(extent: Extent, shadow: Shadow): Uint8Array | undefined {
    const distance = this.shadows.find(extent.region, shadow);
    return distance === 0 ? undefined : this.bytesOf({ ...extent, offset: extent.offset + distance });
  }

  /** `bytes` has the extent's size, and so has `unset`, which marks the bits that were never written. */
  write(extent: Extent, bytes: Uint8Array, unset?: Uint8Array): void {
    this.overwrite(extent, (place) => place.set(bytes));
    if (unset) this.markUnset(extent, unset);
  }

  /** `unset` has the extent's size, and a one for each bit that is to count as never written. */
  markUnset(extent: Extent, unset: Uint8Array): void {
    this.undo.endPristine(extent.region);
    this.shadows.need(extent.region, "unset");
    this.shadowOf(extent, "unset")?.set(unset);
  }

  /** `fill` must write every byte of the view that it gets. */
  overwrite(extent: Extent, fill: (bytes: Uint8Array) => void): void {
    const { region, size } = extent;
    this.undo.endPristine(region);
    fill(this.bytesOf(extent));
    if (size === region.size) this.shadows.reset(region, false);
    else this.shadowOf(extent, "unset")?.fill(0);
  }

  /** A copy of the marks of an extent's unset bits, if it has any. */
  unsetIn(extent: Extent): Uint8Array | undefined {
    const unset = this.shadowOf(extent, "unset");
    return unset && !isAllZeros(unset) ? unset.slice() : undefined;
  }

  /** Makes room. No launch needs the tags of another. */
  dropTags(): void {
    for (const region of this.regions.all) this.shadows.drop(region, TAG_SHADOWS);
  }
}
