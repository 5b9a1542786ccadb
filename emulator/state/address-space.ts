// Each region of guest memory sits beside a multiple of 2^32 of its own, with an empty one between neighbours. So an
// overrun or a lost high word hits nothing, and the high word of an address, rounded, picks the region.

export const FIRST_REGION_HIGH_WORD = 0x7f00;
const WORD_RANGE = 2 ** 32;
/** Larger regions straddle their multiple of 2^32, so that a lost carry shows. */
const STRADDLING_SIZE = 1 << 17;
const PAGE = 4096;
const SMALL_REGION_START = 0x100000;

/** Where a wave's scratch seems to be. It is in no region, since only scratch and buffer instructions reach it. */
export const SCRATCH_ADDRESS = 0x7e00 * WORD_RANGE + 0x40000000;

export interface Region {
  readonly name: string;
  readonly index: number;
  /** Its guest address. */
  readonly address: number;
  readonly size: number;
  /** Its address in the heap. */
  readonly host: number;
  readonly startsUnset?: boolean;
  /** Set if it only stands for a service of the runtime that is not implemented. */
  readonly isRefused?: boolean;
}

export function addressOfRegion(index: number, size: number): number {
  const boundary = (FIRST_REGION_HIGH_WORD + 2 * index) * WORD_RANGE;
  // The code object never straddles: shaders take the high word of 32-bit pointers from the PC.
  if (size < STRADDLING_SIZE || index === 0) return boundary + SMALL_REGION_START;
  return boundary - Math.floor(size / 2 / PAGE) * PAGE;
}

export const joinWords = (low: number, high: number): number => (high >>> 0) * WORD_RANGE + (low >>> 0);
export const highWord = (address: number): number => Math.floor(address / WORD_RANGE);

/** The region that an address was most likely meant for. The address need not be inside it. */
export function regionNear(regions: readonly Region[], low: number, high: number): Region | undefined {
  const slot = high + (low >>> 31) - FIRST_REGION_HIGH_WORD;
  return slot >= 0 && slot < 2 * regions.length && slot % 2 === 0 ? regions[slot >> 1] : undefined;
}

/** What translated code knows of a region: the words of an entry in a table, with an empty entry for each gap. */
export const RegionEntry = {
  lowWord: 0,
  /** Its size, or zero once it has a shadow of unset bits. */
  definedSize: 1,
  host: 2,
  /** See `race-tags.ts`. */
  sharing: 3,
  size: 4,
  /** The heap addresses of its shadows, or zero. See `region-shadows.ts`. */
  unset: 5,
  storer: 6,
  decided: 7,
  words: 8,
} as const;
