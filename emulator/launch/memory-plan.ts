import { badInput, limitReached } from "../../isa/errors.js";
import type { Rule } from "../../isa/finding.js";
import type { Dispatch, Job } from "../job.js";
import { addressOfRegion, type Region, RegionEntry } from "../state/address-space.js";
import { alignUp, HEAP_LIMIT } from "../state/heap.js";
import { waveBytes } from "../state/layout.js";
import { WORK_AREA_BYTES } from "../state/work-area.js";
import { kernargSize, missingServices, PACKET_BYTES } from "./kernarg.js";

// The heap: tables, each thread's work area and group slots, the regions of guest memory, and planes that shadow them.

/** The heap starts with constants for translated code. */
const CONSTANTS_BYTES = 4096;
/** Scratch that a lane has beyond what it declared, so that a run can go on after an overflow. */
const SPARE_SCRATCH = 2048;
const SLOT_BUDGET = 384 << 20;
const MOST_RESIDENT_GROUPS = 1024;
const LARGEST_REGION = 2 ** 31 - 1;
/** Keeps planes from competing with their data for the same cache sets. */
const PLANE_SKEW = 1088;

/** Where things are in the slot of one work-group, from its start. */
export interface SlotPlan {
  readonly ldsBytes: number;
  /** LDS is followed by three planes of this size: written bits, writers' tags and readers' tags. */
  readonly ldsPlane: number;
  readonly waves: number;
  readonly firstWave: number;
  readonly waveStride: number;
  /** For each lane: what the kernel declared, and what it has. */
  readonly scratchBytes: number;
  readonly scratchCapacity: number;
  /** A wave's registers are followed by its scratch, and then by a plane of written bits. */
  readonly scratchPlane: number;
  readonly bytes: number;
}

export interface BufferPlace extends Pick<Region, "address" | "host" | "size"> {
  /** The index of the region that holds it. */
  readonly region: number;
}

export interface MemoryPlan {
  readonly heapBytes: number;
  /** The code object comes first. */
  readonly regions: readonly Region[];
  readonly regionTable: number;
  /** Where each buffer of the job lies, by name. A device global is a part of the first region. */
  readonly buffers: ReadonlyMap<string, BufferPlace>;
  readonly deviceGlobals: readonly Pick<Region, "host" | "size">[];
  /** What the caller will compare. */
  readonly compared: readonly Pick<Region, "host" | "size">[];
  /** The distances from a byte of a region to its shadows. Zero if there is no such plane. */
  readonly writerPlane: number;
  readonly readerPlane: number;
  /** From here to its end, the heap holds the shadows that are made on first use. */
  readonly firstShadow: number;
  readonly threads: number;
  readonly firstThread: number;
  readonly threadBytes: number;
}

export interface MemoryNeeds {
  readonly threads: number;
  readonly checks: ReadonlySet<Rule>;
}

/** A register that a callee spoilt counts as unset too. */
export const followsUnsetBits = (checks: ReadonlySet<Rule>): boolean =>
  checks.has("uninitialized") || checks.has("stack-pointer") || checks.has("callee-saved");

export const kernargRegionName = (dispatch: number): string => `the kernel arguments of launch ${dispatch + 1}`;
export const packetRegionName = (dispatch: number): string => `the dispatch packet of launch ${dispatch + 1}`;

export const groupCount = ({ groups, onlyGroups }: Pick<Dispatch, "groups" | "onlyGroups">): number =>
  onlyGroups?.length ?? groups[0] * groups[1] * groups[2];

export function planSlot({ kernel, groupSize, dynamicLds, dynamicStack }: Dispatch): SlotPlan {
  const { descriptor, waveSize } = kernel;
  const ldsBytes = descriptor.ldsBytes + dynamicLds;
  const ldsPlane = alignUp(ldsBytes, 256) + PLANE_SKEW;
  const waves = Math.ceil((groupSize[0] * groupSize[1] * groupSize[2]) / waveSize);
  const scratchBytes = descriptor.scratchBytes + (descriptor.usesDynamicStack ? dynamicStack : 0);
  const scratchCapacity = alignUp(scratchBytes, 16) + SPARE_SCRATCH;
  const scratchPlane = scratchCapacity * waveSize + PLANE_SKEW;
  const waveStride = waveBytes(waveSize) + 2 * scratchPlane;
  const firstWave = 4 * ldsPlane;
  const bytes = firstWave + waves * waveStride;
  return { ldsBytes, ldsPlane, waves, firstWave, waveStride, scratchBytes, scratchCapacity, scratchPlane, bytes };
}

function wantedRegions(job: Job): Omit<Region, "index" | "address" | "host">[] {
  const region = (name: string, size: number, startsUnset = false) => ({ name, size, startsUnset });
  const services = new Set(job.dispatches.flatMap(missingServices));
  return [
    region("the code object", job.code.imageSize),
    ...job.dispatches.flatMap((dispatch, index) => [
      region(kernargRegionName(index), kernargSize(dispatch)),
      region(packetRegionName(index), PACKET_BYTES),
    ]),
    ...job.buffers.filter(({ symbol }) => !symbol).map(({ name, size, unset }) => region(name, size, unset)),
    ...[...services].map((name) => ({ name, size: 0, isRefused: true })),
  ];
}

function placeBuffers(job: Job, regions: readonly Region[]): MemoryPlan["buffers"] {
  const byName = new Map<string, BufferPlace>(regions.map((one) => [one.name, { ...one, region: one.index }]));
  for (const { name, symbol, size } of job.buffers) {
    if (!symbol) continue;
    const global = job.code.symbols.find((candidate) => candidate.name === symbol);
    if (!global || global.address + size > job.code.imageSize) {
      throw badInput(`${job.code.name} has no device global ${symbol} of ${size} bytes`);
    }
    const [{ address, host }] = regions;
    byName.set(name, { address: address + global.address, host: host + global.address, size, region: 0 });
  }
  return byName;
}

const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export function planMemory(job: Job, needs: MemoryNeeds): MemoryPlan {
  const wanted = wantedRegions(job);
  const regionTable = CONSTANTS_BYTES;
  const firstThread = alignUp(regionTable + 2 * wanted.length * 4 * RegionEntry.words, 4096);
  const spaced = (size: number): number => alignUp(size, 256) + 256;
  const arena = alignUp(sum(wanted.map(({ size }) => spaced(size))), 4096) + PLANE_SKEW;
  const tagsGlobalMemory = needs.checks.has("global-race");
  const guestBytes = (tagsGlobalMemory ? 3 : 1) * arena;

  const largestSlot = Math.max(...job.dispatches.map((dispatch) => planSlot(dispatch).bytes));
  const least = WORK_AREA_BYTES + alignUp(largestSlot, 4096);
  const room = HEAP_LIMIT - firstThread - guestBytes;
  if (room < least || wanted.some(({ size }) => size > LARGEST_REGION)) {
    throw limitReached(
      `the launch needs ${mebibytes(guestBytes)} for buffers and their shadows and ${mebibytes(least)} for a ` +
        "work-group; the limits are 4096 MiB in all and 2048 MiB for one buffer",
    );
  }
  const threads = Math.max(1, Math.min(needs.threads, Math.floor(room / least)));
  const useful = Math.min(Math.max(...job.dispatches.map(groupCount)), MOST_RESIDENT_GROUPS) * largestSlot;
  const share = Math.min(WORK_AREA_BYTES + useful, Math.min(SLOT_BUDGET, room) / threads - 4096);
  const threadBytes = Math.max(least, alignUp(share, 4096));

  const firstRegion = firstThread + threads * threadBytes;
  let next = firstRegion;
  const regions = wanted.map((region, index): Region => {
    const host = next;
    next += spaced(region.size);
    return { ...region, index, host, address: addressOfRegion(index, region.size) };
  });
  const buffers = placeBuffers(job, regions);
  const firstShadow = firstRegion + guestBytes;
  const shadows =
    (followsUnsetBits(needs.checks) ? 2 : 0) + (job.dispatches.some(({ onlyGroups }) => onlyGroups) ? 1 : 0);
  return {
    heapBytes: Math.min(firstShadow + shadows * arena, HEAP_LIMIT),
    regions,
    regionTable,
    buffers,
    deviceGlobals: job.buffers.flatMap(({ name, symbol }) => (symbol && buffers.get(name)) || []),
    compared: job.buffers.flatMap(({ name, comparedBytes: size }) =>
      size ? { host: buffers.get(name)?.host ?? 0, size } : [],
    ),
    writerPlane: tagsGlobalMemory ? arena : 0,
    readerPlane: tagsGlobalMemory ? 2 * arena : 0,
    firstShadow,
    threads,
    firstThread,
    threadBytes,
  };
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
