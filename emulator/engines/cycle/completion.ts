import type { Completion } from "../runner.js";

/** Under "latest", a store that no wait covers lands this late, so that a wave that polls for it gets on. */
const LONGEST_STORE_DELAY = 20_000;

/** Draws when memory operations complete, from the seed and the policy. */
export class CompletionPolicy {
  private state: number;

  constructor(
    private readonly policy: Completion,
    seed: number,
    private readonly jitterPercent: number,
  ) {
    this.state = (seed ^ Math.floor(seed / 2 ** 32)) | 0;
  }

  /** Whether any data lands after its instruction. */
  get delaysData(): boolean {
    return this.policy !== "earliest";
  }

  /** When an operation finishes, for which the model of memory gave the cycle `modelled`. */
  finish(issue: number, modelled: number): number {
    const draw = this.policy === "random" ? 2 * this.random() - 1 : this.policy === "latest" ? 1 : -1;
    return issue + Math.max(1, Math.round((modelled - issue) * (1 + (draw * this.jitterPercent) / 100)));
  }

  /** When its data lands, unless a wait covers it sooner. */
  landing(finish: number, loadsRegisters: boolean): number {
    if (this.policy !== "latest") return finish;
    return loadsRegisters ? Infinity : finish + LONGEST_STORE_DELAY;
  }

  /** Nothing says how long a write-back takes, so under any policy it lands late unless a wait covers it. */
  writeBackLanding(issue: number): number {
    return issue + LONGEST_STORE_DELAY;
  }

  /** From 0 up to 1: a Weyl sequence through MurmurHash3's finalizer. */
  private random(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}
