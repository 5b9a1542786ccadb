// The first page of the heap. Its addresses are the same in every device, so generated code can hold them.

/** Sixteen vectors of flags, one for each value of four bits of a lane mask. */
export const FLAG_TABLE = 0;
/** Each lane's own number. */
export const LANE_IDS = 256;
/** A row of zeros. */
export const ZERO_ROW = 512;

/** What the threads of a device share, as indices in the heap's words. */
export const DeviceWord = {
  /** Rises with each attempt at a launch. What bears an older stamp counts as cleared. */
  stamp: 256,
  /** A thread that needs several locks takes them in this order. */
  undoLock: 257,
  tagLock: 258,
  shadowLock: 259,
  allocatorLock: 260,
  /** See `memory/allocator.ts`. */
  freeRanges: 261,
  firstUntouched: 262,
  /** See `memory/undo-log.ts`. */
  undoBytes: 263,
  /** See `checks/races/epochs.ts`. */
  tagGeneration: 264,
  epochsUsed: 265,
  launchTag: 266,
  /** Whether workers have joined the attempt. */
  hasWorkers: 267,
  /** See `memory/touch-map.ts`. */
  firstTouched: 268,
} as const;

/** Tables of the race checks, which only the main thread writes. See `clash-log.ts` and `docket.ts` in `checks/races/`. */
export const MUTED_ACCESSES = { start: 2048, bytes: 1024 } as const;
export const JUDGED_GROUPS = { start: 3072, bytes: 1024 } as const;
export const JUDGED_LDS = 4096;

export const FIRST_PAGE_BYTES = 12288;

export function writeFirstPage(words: Int32Array): void {
  words.fill(0, 0, FIRST_PAGE_BYTES / 4);
  for (let index = 0; index < 64; index++) {
    words[FLAG_TABLE / 4 + index] = -(((index >> 2) >> (index & 3)) & 1);
    words[LANE_IDS / 4 + index] = index;
  }
}
