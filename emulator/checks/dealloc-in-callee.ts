import { STORE_COUNTER } from "../../isa/counters/index.js";
import { traitsOf } from "../../isa/semantics/traits/index.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import { Field } from "../state/layout.js";
import { PerWave } from "../state/per-wave.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/**
 * A callable function releases the VGPRs. It may, if it ends the wave and has itself waited for the store counter to
 * reach zero: it cannot know what stores its callers left pending, or the functions that it called.
 */
export class DeallocInCallee implements Check {
  /** Whether a wave's current function has made that wait, since its entry and its last call. */
  private readonly stores = new PerWave(() => ({ areDrained: false }));

  constructor(private readonly machine: Machine) {}

  watches({ wait, address }: Site): boolean {
    const { code, dispatch } = this.machine;
    return wait?.[STORE_COUNTER] === 0 && code.functionAt(address)?.address !== dispatch.kernel.entry;
  }

  instruction(wave: Wave, { wait }: Site): void {
    if (wait?.[STORE_COUNTER] !== 0) return;
    this.stores.of(wave).areDrained = true;
    // The next call or return must be seen.
    wave.setScalar(Field.mayCallQuietly, 0);
  }

  call(wave: Wave): void {
    this.stores.of(wave).areDrained = false;
  }

  return(wave: Wave): void {
    this.stores.of(wave).areDrained = false;
  }

  releaseVgprs(wave: Wave, site: Site): void {
    if (wave.calls.length === 0) return;
    const endsWave = this.endFollows(site.next);
    if (endsWave && this.stores.of(wave).areDrained) return;
    this.machine.findings.report(wave, {
      rule: "dealloc-in-callee",
      address: site.address,
      message: endsWave
        ? "a callable function releases the VGPRs, though its callers may have left scratch stores pending"
        : "a callable function releases the VGPRs, and does not then end the wave",
      related: [{ role: "call", address: wave.calls[wave.calls.length - 1].address }],
      fix: "remove the message",
    });
  }

  private endFollows(address: number): boolean {
    const next = this.machine.locator.instructionAt(address);
    if (!next) return false;
    return traitsOf(next).isScalarNop ? this.endFollows(address + next.size) : traitsOf(next).endsWave;
  }
}
