// Each region of guest memory sits beside a multiple of 2^32 of its own, with an empty one between neighbours. So an
// overrun or a lost high word hits nothing, and the high word of an address, rounded, picks the region.

/** From here up to high word 0x5400, a Linux process maps nothing. */
export const FIRST_REGION_HIGH_WORD = 0x2000;
export const REGIONS_THAT_HOSTS_LEAVE_FREE = (0x5400 - FIRST_REGION_HIGH_WORD) / 2;
/** A buffer descriptor holds 48 bits of an address. */
export const MOST_REGIONS = (0x10000 - FIRST_REGION_HIGH_WORD) / 2;

/** The first regions are those of a launch's arguments and packet. */
export const RESERVED_REGIONS = 2;

const WORD_RANGE = 2 ** 32;
/** Larger regions straddle their multiple of 2^32, so that a lost carry shows. */
const STRADDLING_SIZE = 1 << 17;
const PAGE = 4096;
const SMALL_REGION_START = 0x100000;

/** Where a wave's scratch seems to be. It is in no region, since only scratch and buffer instructions reach it. */
export const SCRATCH_ADDRESS = 0x1f00 * WORD_RANGE + 0x40000000;

/**
 * - `runtime`: a launch's arguments or packet.
 * - `refused`: it stands for a service of the runtime that is not implemented.
 * - `service`: it stands for one that is. It has no bytes, and the interpreter hands its accesses to `../services/`.
 * - `mapped`: a copy of memory of the host, which is fetched when an attempt first touches it.
 * - `freed`: it has no bytes, and keeps the name of the buffer that was at its address.
 */
export const REGION_KINDS = ["buffer", "image", "runtime", "refused", "service", "mapped", "freed"] as const;
export type RegionKind = (typeof REGION_KINDS)[number];

export interface Region {
  readonly name: string;
  readonly kind: RegionKind;
  readonly index: number;
  /** Its guest address. */
  readonly address: number;
  readonly size: number;
  /** Its address in the heap. */
  readonly host: number;
  /** The index in the heap's words of its `RegionEntry`. */
  readonly entry: number;
}

/** Bytes of one region: a whole buffer, or a device global in a code object's image. */
export interface Extent {
  readonly region: Region;
  readonly offset: number;
  readonly size: number;
}

export const wholeOf = (region: Region): Extent => ({ region, offset: 0, size: region.size });
export const addressOfExtent = ({ region, offset }: Extent): number => region.address + offset;
export const hostOfExtent = ({ region, offset }: Extent): number => region.host + offset;

export function addressOfRegion(index: number, kind: RegionKind, size: number): number {
  const boundary = (FIRST_REGION_HIGH_WORD + 2 * index) * WORD_RANGE;
  // A code object never straddles: shaders take the high word of 32-bit pointers from the PC.
  if (size < STRADDLING_SIZE || kind === "image") return boundary + SMALL_REGION_START;
  return boundary - Math.floor(size / 2 / PAGE) * PAGE;
}

/** Where a region is to lie. Its size settles the rest of its address. */
export interface Placement {
  readonly index: number;
  readonly kind: RegionKind;
}

export const joinWords = (low: number, high: number): number => (high >>> 0) * WORD_RANGE + (low >>> 0);
export const highWord = (address: number): number => Math.floor(address / WORD_RANGE);

/** The index of the region that an address was most likely meant for. The address need not be inside it. */
export function regionIndexNear(low: number, high: number): number | undefined {
  const slot = high + (low >>> 31) - FIRST_REGION_HIGH_WORD;
  return slot >= 0 && slot < 2 * MOST_REGIONS && slot % 2 === 0 ? slot >> 1 : undefined;
}
