import type { Extent, Region } from "../memory/address-space.js";
import type { Dispatch } from "../state/dispatch.js";

/** The HSA dispatch packet is followed by the part of `amd_queue_t` that kernels read. */
export const QUEUE_OFFSET = 64;

/** Bytes that the caller will look at after the launch. */
export interface Results {
  /** The device globals among them. Any other is the program's own variable. */
  readonly globals: readonly Extent[];
  readonly compared: readonly Extent[];
}

export const NO_RESULTS: Results = { globals: [], compared: [] };

/** A launch whose arguments are in memory. */
export interface LaunchParameters {
  /** How many launches the device has had before it. */
  readonly number: number;
  readonly dispatch: Dispatch;
  readonly kernargs: Region;
  readonly packet: Region;
  readonly results: Results;
  /** Finds the buffers that the dispatch names. */
  extentOf(name: string): Extent;
}
