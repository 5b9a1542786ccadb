import type { Wave } from "../state/wave.js";

/** What a hidden argument points to, where the runtime answers. Its bytes are not in the heap, so no check sees them. */
export interface Service {
  /** A view of the bytes that an access of the wave reaches. It gives nothing if they are outside. */
  bytesAt(wave: Wave, offset: number, size: number): Uint8Array | undefined;
  /** After each lane's store or atomic. */
  noteWrite?(wave: Wave, offset: number, size: number): void;
}
