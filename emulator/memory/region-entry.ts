import { FIRST_PAGE_BYTES } from "../state/heap-map.js";
import { MOST_REGIONS } from "./address-space.js";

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
export const ENTRY_BYTES = 4 * RegionEntry.words;
export const REGION_TABLE_END = REGION_TABLE + 2 * MOST_REGIONS * ENTRY_BYTES;

/** The index in the heap's words. */
export const entryOf = (index: number): number => (REGION_TABLE + 2 * index * ENTRY_BYTES) / 4;
