import type { Location } from "../../isa/finding.js";
import { Decided } from "../checks/values/decided-bytes.js";
import { type Extent, hostOfExtent } from "../memory/address-space.js";
import { copyOf, forEachUsedChunk } from "../memory/sparse.js";
import type { BufferSpec, LoadedJob } from "./job.js";

// What a job's buffers hold at its end. `at` is an offset in a buffer.

/** The bytes of a buffer that have an unset bit. */
export interface FinalUnset {
  readonly bytes: number;
  readonly firstOffset: number;
  /** Stores that put some of them there. */
  readonly stores: readonly Location[];
  /** Whether the caller is going to compare any, and the addresses of the stores that left those. */
  readonly isCompared: boolean;
  readonly comparedStores: readonly number[];
  isUnset(at: number): boolean;
  /** Tells an unset byte that nothing has touched from one that was stored. Exact for bytes that are compared. */
  isUnwritten(at: number): boolean;
}

export interface FinalBuffer {
  readonly bytes: Uint8Array;
  readonly unset: FinalUnset | undefined;
  /** If only some work-groups ran: whether they alone decide the byte. */
  isDecided(at: number): boolean;
}

/** No store can be to blame, so nothing need be traced. */
const NEVER_TOUCHED = {
  firstOffset: 0,
  stores: [],
  isCompared: false,
  comparedStores: [],
  isUnset: () => true,
  isUnwritten: () => true,
};

const Mark = { unset: 1, unwritten: 2 } as const;

function unsetIn(
  { device, code, job }: LoadedJob,
  extent: Extent,
  isCompared: (at: number) => boolean,
): FinalUnset | undefined {
  const { memory } = device;
  const unset = memory.shadowOf(extent, "unset");
  if (!unset) return undefined;
  const storers = memory.shadows.find(extent.region, "storer");
  const [stores, comparedStores] = [new Set<number>(), new Set<number>()];
  const marks = new Uint8Array(extent.size);
  const found = { bytes: 0, firstOffset: 0, isCompared: false };
  forEachUsedChunk(unset, (chunk, start) => {
    for (let at = start; at < start + chunk.length; at++) {
      if (unset[at] === 0) continue;
      marks[at] = Mark.unset;
      if (found.bytes++ === 0) found.firstOffset = at;
      const storer = storers && memory.heap.words[(hostOfExtent(extent) + storers + at) >>> 2];
      if (storer !== 0) stores.add(storer - 1);
      if (!isCompared(at)) continue;
      found.isCompared = true;
      if (storer !== 0) comparedStores.add(storer - 1);
      else marks[at] = Mark.unwritten;
    }
  });
  if (found.bytes === 0) return undefined;
  const locator = code.locatorFor(job.dispatches[job.dispatches.length - 1].kernel.waveSize);
  return {
    ...found,
    stores: [...stores].sort((a, b) => a - b).map((address) => locator.locate(address)),
    comparedStores: [...comparedStores],
    isUnset: (at) => marks[at] !== 0,
    isUnwritten: (at) => marks[at] === Mark.unwritten,
  };
}

/** Unless it `lends` views of the device's memory, nothing that it gives depends on the device. */
export function finalBuffers(loaded: LoadedJob, lends: boolean, ran = loaded.job.dispatches): Map<string, FinalBuffer> {
  const { job, device } = loaded;
  const { memory, settings } = device;
  const isPartial = ran.some(({ onlyGroups }) => onlyGroups);
  const keep = (bytes: Uint8Array): Uint8Array => (lends ? bytes : copyOf(bytes));

  function finalBuffer({ name, size, comparedBytes = 0 }: BufferSpec): FinalBuffer {
    const extent = loaded.extentOf(name);
    const shadow = memory.shadowOf(extent, "decided");
    const decided = shadow && keep(shadow);
    const isDecided = (at: number): boolean => decided?.[at] === Decided.stored;
    const isCompared = (at: number): boolean => at < comparedBytes && (!isPartial || isDecided(at));
    const findUnset = (): FinalUnset | undefined =>
      memory.shadows.isUntouched(extent.region)
        ? { ...NEVER_TOUCHED, bytes: size }
        : unsetIn(loaded, extent, isCompared);
    return {
      bytes: keep(memory.bytesOf(extent)),
      unset: settings.checks.has("uninitialized") ? findUnset() : undefined,
      isDecided,
    };
  }
  return new Map(job.buffers.filter(({ isFreed }) => !isFreed).map((buffer) => [buffer.name, finalBuffer(buffer)]));
}
