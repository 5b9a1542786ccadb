import type { Instruction } from "../../../isa/instruction.js";
import { drainsStores, endsWaveNext, releaseInCallee } from "../../../isa/rules/release.js";
import type { Site } from "../../code/site.js";
import { Field } from "../../state/layout.js";
import { PerWave } from "../../state/per-wave.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { NOTHING_AT_START, type StandIns } from "../stand-ins.js";
import type { View } from "../view.js";

/** A callable function releases the VGPRs. */
export class DeallocInCallee implements Check {
  readonly standIns: StandIns = { call: {}, group: NOTHING_AT_START };
  /** Whether a wave's current function has made that wait, since its entry and its last call. */
  private readonly stores = new PerWave(() => ({ areDrained: false }));

  constructor(private readonly view: View) {}

  watches({ wait, address }: Site): boolean {
    const { code, kernel } = this.view;
    return drainsStores(wait) && code.functionAt(address)?.address !== kernel.entry;
  }

  instruction(wave: Wave, { wait }: Site): void {
    if (!drainsStores(wait)) return;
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
    const found = releaseInCallee(endsWaveNext(this.codeFrom(site.next)), this.stores.of(wave).areDrained);
    if (!found) return;
    const related = [{ role: "call", address: wave.calls[wave.calls.length - 1].address }];
    this.view.findings.report(wave, { ...found, address: site.address, related });
  }

  private *codeFrom(address: number): Iterable<Instruction> {
    const instruction = this.view.locator.instructionAt(address);
    if (!instruction) return;
    yield instruction;
    yield* this.codeFrom(address + instruction.size);
  }
}
