import type { Instruction } from "../../../isa/instruction.js";
import { drainsStores, endsWaveNext, releaseInCallee } from "../../../isa/rules/release.js";
import { constant } from "../../../isa/semantics/expr.js";
import type { ScalarWrite } from "../../../isa/semantics/operation.js";
import type { Site } from "../../code/site.js";
import { Field } from "../../state/layout.js";
import { callingRun } from "../../state/runs.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import { NOTHING_AT_START, type StandIns, scalarWrite } from "../stand-ins.js";
import type { View } from "../view.js";

const DRAINED = [scalarWrite(Field.hasDrainedStores, constant(1))];
const NOT_DRAINED = [scalarWrite(Field.hasDrainedStores, constant(0))];

/** A callable function releases the VGPRs. */
export class DeallocInCallee implements Check {
  readonly standIns: StandIns = { call: { atCall: NOT_DRAINED, atReturn: NOT_DRAINED }, group: NOTHING_AT_START };

  constructor(private readonly view: View) {}

  notesOf({ wait }: Site): readonly ScalarWrite[] {
    return drainsStores(wait) ? DRAINED : [];
  }

  call(wave: Wave): void {
    const wasQuiet = wave.calls[wave.calls.length - 1].checksum !== undefined;
    if (!wasQuiet) wave.setScalar(Field.hasDrainedStores, 0);
  }

  return(wave: Wave): void {
    wave.setScalar(Field.hasDrainedStores, 0);
  }

  releaseVgprs(wave: Wave, site: Site): void {
    if (wave.calls.length === 0) return;
    const found = releaseInCallee(endsWaveNext(this.codeFrom(site.next)), wave.scalar(Field.hasDrainedStores) !== 0);
    if (!found) return;
    const related = [{ role: "call", ...callingRun(wave) }];
    this.view.findings.report(wave, { ...found, address: site.address, related });
  }

  private *codeFrom(address: number): Iterable<Instruction> {
    const instruction = this.view.locator.instructionAt(address);
    if (!instruction) return;
    yield instruction;
    yield* this.codeFrom(address + instruction.size);
  }
}
