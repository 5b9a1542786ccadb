import type { Heap } from "./heap.js";

// What generated code keeps in the heap besides waves.

/** At the start of the heap: sixteen vectors of flags, one for each value of four bits of a lane mask. */
export const FLAG_TABLE = 0;
/** Each lane's own number. */
export const LANE_IDS = 256;
/** A row of zeros. */
export const ZERO_ROW = 512;
/** A word that counts the bytes that shadows have taken, and one that a thread holds while it takes more. */
export const SHADOW_BYTES_USED = 2048;
export const SHADOW_LOCK = 2052;

export function writeConstants({ words }: Heap): void {
  for (let index = 0; index < 64; index++) {
    words[FLAG_TABLE / 4 + index] = -(((index >> 2) >> (index & 3)) & 1);
    words[LANE_IDS / 4 + index] = index;
  }
}

/** Room at the start of each thread's share for temporary values. */
export const WORK_AREA_BYTES = 1 << 23;

/** Offsets in a thread's work area. What lies before them is the matrix unit's. */
export const WorkArea = {
  /** The heap address that each lane of an access goes to. */
  hosts: 1 << 17,
  /** See `rounds.ts`. */
  rounds: (1 << 17) + 256,
  /** See `group-loop.ts`. */
  groupLoop: (1 << 17) + 768,
  /** Copies of rows that other lanes read while they are being written. */
  rowCopies: (1 << 17) + 1024,
  /** The PC of each trace that the dispatcher can reach, by its low bits. */
  dispatchTable: (1 << 17) + (1 << 16),
  /** The functions that may be called quietly, and the path states in which they may return, each by its low bits. */
  quietCallees: (1 << 17) + (1 << 16) + 4096,
  quietStates: (1 << 17) + (1 << 16) + 8192,
  /** See `exact-lanes.ts`. */
  exactLanes: (1 << 17) + (1 << 16) + 12288,
  /** See `wave-images.ts`. */
  waveImages: 1 << 18,
  /** See `table-space.ts`. */
  tables: 1 << 19,
} as const;

export const DISPATCH_ENTRIES = 1 << 10;
export const QUIET_ENTRIES = 1 << 10;
export const ROW_BYTES_AT_MOST = 256;
export const WAVE_IMAGE_BYTES = 4096;
