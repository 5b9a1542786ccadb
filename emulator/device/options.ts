import type { Finding, Rule } from "../../isa/finding.js";
import type { Watch } from "../checks/hints.js";
import type { EngineOptions } from "../engines/index.js";
import type { Region } from "../memory/address-space.js";
import type { Footprint } from "../memory/ranges.js";
import type { Printed } from "../services/printout.js";

/** What holds for every launch on a device. */
export interface Settings extends EngineOptions {
  readonly checks: ReadonlySet<Rule>;
  /** Also reports what LLVM avoids but the hardware is not known to need. */
  readonly strict?: boolean;
  /** Absent: all cores, once a launch is large enough to gain. */
  readonly threads?: number;
}

export type Footprints = ReadonlyMap<Region, Footprint>;

export interface LastAttempt {
  readonly findings: readonly Finding[];
  readonly footprints: Footprints;
  readonly finished: boolean;
  readonly printed?: readonly Printed[];
}

export interface Progress {
  readonly groupsDone: number;
  readonly groups: number;
  readonly instructions: number;
}

/** How a caller limits and follows a launch. */
export interface Controls {
  readonly maxInstructions: number;
  /** Ends it early, with what was found so far. */
  readonly signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** With `keepsFootprints`: fills a mapped region, when an attempt first touches it. */
  readonly fetch?: (region: Region) => void;
  /** The same: sees the attempt that would be the last. If it gives bytes to watch, the launch runs once more. */
  readonly review?: (footprints: Footprints) => readonly Watch[];
  /** Sees the last attempt, while `EarlierMemory` can still tell what it has overwritten. */
  readonly beforeCommit?: (outcome: LastAttempt) => void;
  /** Sees the last attempt, and tells whether its writes are to be undone. */
  readonly takesBack?: (outcome: LastAttempt) => boolean;
}

export type RunOptions = Settings & Controls;

/** How the cycle engine times a large grid. `sample-only`: the caller can do without the results of the other groups. */
export type Sampling = "whole" | "sample" | "sample-only";
