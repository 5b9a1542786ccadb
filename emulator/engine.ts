import type { Wave } from "./state/wave.js";

/** Runs one wave at a time, for the scheduler. */
export interface Engine {
  /** Runs a ready wave until it blocks or ends, or has run about this many instructions. */
  run(wave: Wave, instructions: number): void;
}
