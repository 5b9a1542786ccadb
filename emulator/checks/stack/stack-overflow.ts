import type { Verdict } from "../../../isa/rules/kinds.js";
import { disabledSegment, isOutsideSegment, outsideSegment } from "../../../isa/rules/stack.js";
import type { LaneAccess, LaneAccesses } from "../../code/lane-accesses.js";
import type { Site } from "../../code/site.js";
import type { AccessStep } from "../../code/steps.js";
import { Space } from "../../state/in-flight.js";
import type { Wave } from "../../state/wave.js";
import type { Check } from "../check.js";
import type { View } from "../view.js";

/** A scratch access lies outside the private segment. The value of the stack pointer alone is never judged. */
export class StackOverflow implements Check {
  private readonly disabled: Verdict | undefined;

  constructor(private readonly view: View) {
    this.disabled = disabledSegment(view.kernel, view.target);
  }

  watches({ steps }: Site): boolean {
    return this.disabled !== undefined && steps.accesses.some(({ space }) => space === "scratch" || space === "flat");
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.scratch)) return;
    const { slotPlan, findings, locator, kernel } = this.view;
    if (this.disabled) findings.report(wave, { ...this.disabled, address: site.address, cause: "disabled" });
    const isOutside = ({ space, offset }: LaneAccess): boolean =>
      space === Space.scratch && isOutsideSegment(offset, step.bytes, slotPlan.scratchBytes);
    const first = accesses.lanes.find(isOutside);
    if (!first) return;
    findings.report(wave, {
      ...outsideSegment(first.offset, step.bytes, slotPlan.scratchBytes, kernel),
      address: site.address,
      lanes: accesses.lanesWhere(isOutside),
      cause: wave.calls.length > 0 ? "callees" : locator.functionAt(site.address),
    });
    accesses.isExplained = true;
  }
}
