import type { Target } from "../../../isa/targets.js";
import type { StallCause } from "../../profile/causes.js";
import type { InstructionTiming } from "./instruction-timing.js";
import { Interlocks } from "./interlocks.js";
import type { Parameters } from "./parameters.js";
import { Pipe } from "./pipes.js";

/** Hears how each cycle of a wave's life is spent. */
export interface WaveLog {
  issue(address: number, start: number, end: number): void;
  stall(address: number, start: number, end: number, cause: StallCause, blamed: number): void;
}

/** A wave as its SIMD sees it: which port it wants next, and from when. */
export class WaveClock {
  readonly interlocks: Interlocks;
  pipe: Pipe = Pipe.none;
  /** Set while it waits at a barrier. */
  isBlocked = false;
  /** The instruction at which its stalls are counted: the one that it has issued, until it is given the next. */
  private address = 0;
  /** Until when its own latest product holds the matrix core. */
  private matrixHeldUntil = 0;

  constructor(
    target: Target,
    private readonly parameters: Parameters,
    public readyAt: number,
    private readonly log?: WaveLog,
  ) {
    this.interlocks = new Interlocks(target);
  }

  stallUntil(cycle: number, cause: StallCause, blamed = this.address): void {
    if (cycle <= this.readyAt) return;
    this.log?.stall(this.address, this.readyAt, cycle, cause, blamed);
    this.readyAt = cycle;
  }

  /** Moves on to an instruction, and stalls until its operands allow it. */
  approach(address: number, timing: InstructionTiming): void {
    this.address = address;
    this.pipe = timing.pipe;
    const cycle = this.interlocks.approach(timing);
    if (cycle <= this.readyAt) return;
    // A chain of products keeps the core full, and would go no faster if they were independent.
    if (timing.pipe === Pipe.matrix) this.stallUntil(Math.min(cycle, this.matrixHeldUntil), "matrix-busy");
    this.stallUntil(cycle, "dependency");
  }

  /** Issues at `readyAt`. */
  issue(timing: InstructionTiming, branches: boolean): void {
    const cycle = this.readyAt;
    this.readyAt += timing.issueCycles;
    this.log?.issue(this.address, cycle, this.readyAt);
    if (timing.pipe === Pipe.matrix) this.matrixHeldUntil = cycle + timing.sideCycles;
    if (timing.pause > 0) this.stallUntil(this.readyAt + timing.pause, "sleep");
    if (timing.pipe !== Pipe.branch) return;
    this.stallUntil(cycle + (branches ? this.parameters.branchTaken : this.parameters.branchNotTaken), "branch");
  }
}
