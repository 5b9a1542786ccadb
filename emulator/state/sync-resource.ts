import type { Wave } from "./wave.js";

/** One barrier or semaphore of global wave sync (GWS). */
export interface SyncResource {
  readonly id: number;
  /** For a barrier, the waves that are still to come before the last. Absent until it is set up. */
  counter: number | undefined;
  /** The waves that wait, the first to come first. */
  readonly queue: Wave[];
}
