// What changed since an earlier report of `profile`. This is the `baseline` of the JSON report.
import type { SourceLine } from "../../emulator/profile/profile.js";

/** What is new has no `before`, and what is gone has no `after`. */
export interface Change<T> {
  readonly before?: T;
  readonly after?: T;
}

export interface LaunchFigures {
  /** Its place in the `profiles` of its report, counted from 1. */
  readonly number: number;
  readonly kernel: string;
  readonly cycles: number;
  /** Those of the whole grid, even if only a sample ran. */
  readonly waves: number;
  readonly occupancy: { readonly wavesPerSimd: number; readonly achieved: number };
  /** A report of version 0.1 has neither this nor `pipes`, the busy share of each. */
  readonly limit?: { readonly by: string; readonly sentence: string };
  readonly pipes?: Readonly<Record<string, number>>;
}

export interface LoopFigures extends Partial<SourceLine> {
  readonly number: number;
  readonly head: number;
  readonly depth: number;
  readonly tripsPerWave: number;
  readonly cyclesPerTrip: number;
  readonly cycles: number;
}

export interface LineFigures extends SourceLine {
  readonly text?: string;
  readonly cycles: number;
}

export interface CauseChange extends Required<Change<number>> {
  /** A cause of stalls, or "issue". */
  readonly cause: string;
}

/**
 * What the cycles of loops, lines and causes count. `wave` is the mean over waves. If the two launches share out their work
 * differently, their waves cannot be compared, so `launch` divides the cycles of each launch by the shares of its waves' time.
 */
export type Unit = "wave" | "launch";

export interface Breakdown {
  readonly unit: Unit;
  /** In the order of the code. Empty if the baseline has no loops to compare. */
  readonly loops: readonly Change<LoopFigures>[];
  /** This list and the next have the largest change first. It is empty unless both reports have lines. */
  readonly lines: readonly Change<LineFigures>[];
  readonly causes: readonly CauseChange[];
}

export interface LaunchChange extends Change<LaunchFigures> {
  readonly headline: string;
  /** What else differs between the two runs, and what could not be compared. */
  readonly notes: readonly string[];
  /** For a launch that both reports have. */
  readonly breakdown?: Breakdown;
}

export interface Baseline {
  readonly file: string;
  /** This run's launches in their order, then those that are gone. */
  readonly launches: readonly LaunchChange[];
}
