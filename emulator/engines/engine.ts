import type { Wave } from "../state/wave.js";
import type { Callable } from "../wasm/module.js";

/** Work-groups of the full size, to be run one after another in one slot. */
export interface Batch {
  /** The number of the first group, and that after the last. */
  readonly first: number;
  readonly end: number;
  readonly slot: number;
  /** See `wave-images.ts`. */
  readonly restoreWaves: Callable;
  /** The wave that goes first, and how many instructions each may run. */
  readonly firstTurn: number;
  readonly fuel: number;
}

export interface BatchOutcome {
  /** The groups that have ended, and their instructions. */
  readonly groups: number;
  readonly instructions: number;
  /** Whether the next group has started too. Its waves must then go to `takeOverGroup`. */
  readonly isInGroup: boolean;
}

/** Runs one wave at a time, for the scheduler. */
export interface Engine {
  /** Before each attempt. */
  startLaunch?(): void;
  /** Runs a ready wave until it blocks or ends, or has run about this many instructions. */
  run(wave: Wave, instructions: number): void;
  /** Does the same for all the live waves of a group, in this order, as far as that is faster than one by one. */
  runTogether?(waves: readonly Wave[], instructions: number): void;
  /** Runs whole groups with no `Group` or `Wave` for them. Gives nothing if it cannot yet. */
  runBatch?(batch: Batch): BatchOutcome | undefined;
  /** Brings up to date the waves of the group that a batch stopped in, which are given in the order of their turns. */
  takeOverGroup?(waves: readonly Wave[], fuel: number): void;
}
