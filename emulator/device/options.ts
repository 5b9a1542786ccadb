import type { Rule } from "../../isa/finding.js";
import type { EngineOptions } from "../engines/index.js";

/** What holds for every launch on a device. */
export interface Settings extends EngineOptions {
  readonly checks: ReadonlySet<Rule>;
  /** Also reports what LLVM avoids but the hardware is not known to need. */
  readonly strict?: boolean;
  /** Absent: all cores, once a launch is large enough to gain. */
  readonly threads?: number;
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
}

export type RunOptions = Settings & Controls;
