import type { Verdict } from "../../isa/rules/kinds.js";
import { disabledSegment, isOutsideSegment, outsideSegment } from "../../isa/rules/stack.js";
import type { LaneAccess, LaneAccesses } from "../interpreter/lane-accesses.js";
import type { Machine } from "../machine.js";
import { Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** A scratch access lies outside the private segment. The value of the stack pointer alone is never judged. */
export class StackOverflow implements Check {
  private readonly disabled: Verdict | undefined;

  constructor(private readonly machine: Machine) {
    this.disabled = disabledSegment(machine.dispatch.kernel, machine.target);
  }

  watches({ steps }: Site): boolean {
    return this.disabled !== undefined && steps.accesses.some(({ space }) => space === "scratch" || space === "flat");
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.scratch)) return;
    const { slotPlan, findings, locator, dispatch } = this.machine;
    if (this.disabled) findings.report(wave, { ...this.disabled, address: site.address, cause: "disabled" });
    const isOutside = ({ space, offset }: LaneAccess): boolean =>
      space === Space.scratch && isOutsideSegment(offset, step.bytes, slotPlan.scratchBytes);
    const first = accesses.lanes.find(isOutside);
    if (!first) return;
    findings.report(wave, {
      ...outsideSegment(first.offset, step.bytes, slotPlan.scratchBytes, dispatch.kernel),
      address: site.address,
      lanes: accesses.lanesWhere(isOutside),
      cause: wave.calls.length > 0 ? "callees" : locator.functionAt(site.address),
    });
    accesses.isExplained = true;
  }
}
