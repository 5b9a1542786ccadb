import { Heap, reserveMemory, sharedMemory } from "../state/heap.js";

// V8 counts a shared memory as no memory, so it feels no need to collect one, however much of it is resident.

/** A device that has used more than this gives its memory back to the system, and not to the next device. */
const MOST_BYTES_KEPT = 64 << 20;
/** Roughly what a device leaves behind in compiled code, which V8 does not count either. */
const CODE_BYTES_OF_DEVICE = 1 << 20;

/** The two WebAssembly memories of a device. */
export interface Backing {
  readonly heap: Heap;
  readonly log: WebAssembly.Memory;
  /** How much of each an earlier device has used. */
  readonly touched: { readonly heap: number; readonly log: number };
}

let spare: Backing | undefined;
let unseenGarbage = 0;

export function takeBacking(): Backing {
  const backing = spare ?? { heap: new Heap(reserveMemory()), log: sharedMemory(0), touched: { heap: 0, log: 0 } };
  spare = undefined;
  return backing;
}

/** No thread may use it any more. */
export function giveBackBacking(backing: Backing): void {
  const bytes = backing.touched.heap + backing.touched.log;
  if (bytes <= MOST_BYTES_KEPT && !spare) spare = backing;
  else unseenGarbage += bytes;
  unseenGarbage += CODE_BYTES_OF_DEVICE;
  if (unseenGarbage < MOST_BYTES_KEPT) return;
  // V8 does count an array, whose untouched pages cost nothing. One of this size makes it collect.
  new ArrayBuffer(2 * MOST_BYTES_KEPT);
  unseenGarbage = 0;
}
