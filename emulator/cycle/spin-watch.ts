import type { Site } from "../program/site.js";
import { LONGEST_SPIN_LOOP, pollIn, registersOf, rowsWrittenBy, type Verdict } from "../spin-probe.js";
import type { Wave } from "../state/wave.js";

/** Gives the verdict of `probeForSpin` by looking on, since only the clock may run a wave here. */
export class SpinWatch {
  verdict: Verdict | undefined;
  private readonly loop: Site[] = [];
  /** The registers after the first trip, and how far the second has got. */
  private registers: number[] | undefined;
  private position = 0;

  constructor(private readonly wave: Wave) {}

  /** After each instruction of the wave. The caller makes sure that memory does not change. */
  saw(site: Site): void {
    if (this.verdict) return;
    const control = site.operation.control?.kind;
    if (control === "barrier" || control === "end") this.verdict = "progressing";
    else if (this.registers) this.followSecondTrip(site, this.registers);
    else if (this.loop.push(site) > LONGEST_SPIN_LOOP) this.verdict = "progressing";
    else if (this.wave.pc === this.loop[0].address) this.registers = registersOf(this.wave, rowsWrittenBy(this.loop));
  }

  private followSecondTrip(site: Site, before: readonly number[]): void {
    const { wave, loop } = this;
    if (site !== loop[this.position++]) this.verdict = "progressing";
    if (this.verdict || this.position < loop.length) return;
    if (registersOf(wave, rowsWrittenBy(loop)).some((word, index) => word !== before[index])) {
      this.verdict = "progressing";
      return;
    }
    const poll = pollIn(loop);
    wave.blockedAt = (poll ?? loop[0]).address;
    this.verdict = poll ? "waiting" : "endless";
  }
}
