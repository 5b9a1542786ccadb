import { isMisaligned, summarize } from "../../../isa/wait-states/index.js";
import type { PathStep } from "../../code/paths.js";
import type { Site } from "../../code/site.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

/** An instruction meets a hazard that the hardware does not interlock. The table is in `isa/wait-states`. */
export class WaitStates implements Check {
  constructor(private readonly view: View) {}

  suspectStep(wave: Wave, site: Site, step: PathStep): undefined {
    const hazards = step.hazards.filter(
      ({ needsMisalignment }) => !needsMisalignment || isMisaligned(site.instruction, (sgpr) => wave.scalar(sgpr)),
    );
    if (hazards.length === 0) return;
    const { kind, otherKinds, strict, message, fix, producer, producers } = summarize(hazards);
    this.view.findings.report(wave, {
      rule: "wait-states",
      kind,
      otherKinds,
      strict,
      address: site.address,
      message,
      related: producers.map((address) => ({ role: "producer", address })),
      fix,
      cause: producer === undefined ? undefined : `${kind} ${producer}`,
    });
  }
}
