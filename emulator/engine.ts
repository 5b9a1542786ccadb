import type { Wave } from "./state/wave.js";

/** Runs one wave at a time, for the scheduler. */
export interface Engine {
  /** Runs a ready wave until it blocks or ends, or has run about this many instructions. */
  run(wave: Wave, instructions: number): void;
  /** Does the same for all the live waves of a group, in this order, as far as that is faster than one by one. */
  runTogether?(waves: readonly Wave[], instructions: number): void;
}
