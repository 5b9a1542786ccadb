import type { AddressFault } from "../../isa/rules/addressing.js";
import type { Expr } from "../../isa/semantics/expr.js";
import type { MaskWrite } from "../../isa/semantics/operation.js";
import type { LaneAccesses } from "../interpreter/lane-accesses.js";
import { LaneLoop } from "../interpreter/lane-loop.js";
import type { Machine } from "../machine.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import { hasLane, isEmpty } from "../state/lanes.js";
import { ASTRAY_LANES } from "../state/layout.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** Stages the lanes for which a flag holds. */
export const astrayLanes = (when: Expr): MaskWrite => ({ kind: "mask", register: ASTRAY_LANES, value: when });

/** An address is split into parts in a way that the target does not add up. The access then goes where it was meant to. */
export class AddressParts implements Check {
  private readonly tests = new Map<AddressFault, LaneLoop>();

  constructor(private readonly machine: Machine) {}

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    for (const fault of site.addressFaults) {
      this.testOf(fault).run(wave);
      const astray = wave.mask(ASTRAY_LANES);
      const lanes = accesses.lanesWhere(({ lane }) => hasLane(astray, lane));
      if (isEmpty(lanes)) continue;
      accesses.isExplained = true;
      if (step !== site.steps.accesses[0]) return;
      const { address } = site;
      this.machine.findings.report(wave, {
        ...fault.verdict,
        address,
        lanes: step.file === "vector" ? lanes : undefined,
      });
      return;
    }
  }

  private testOf(fault: AddressFault): LaneLoop {
    // A scalar access happens whatever EXEC is.
    const test =
      this.tests.get(fault) ?? new LaneLoop([{ ...astrayLanes(fault.when), ignoresExec: true }], this.machine.waveSize);
    this.tests.set(fault, test);
    return test;
  }
}
