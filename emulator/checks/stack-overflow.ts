import type { LaneAccess, LaneAccesses } from "../interpreter/lane-accesses.js";
import type { Machine } from "../machine.js";
import { Space } from "../path/in-flight.js";
import type { Site } from "../program/site.js";
import type { AccessStep } from "../program/steps.js";
import type { Wave } from "../state/wave.js";
import type { Check } from "./check.js";

/** A scratch access lies outside the private segment. The value of the stack pointer alone is never judged. */
export class StackOverflow implements Check {
  /** With architected flat scratch, the hardware sets up a segment only if the descriptor asks for it. */
  private readonly isDisabled: boolean;

  constructor(private readonly machine: Machine) {
    const { target, dispatch, slotPlan } = machine;
    const isDeclared = slotPlan.scratchBytes > 0;
    this.isDisabled = isDeclared && target.scratch === "architected" && !dispatch.kernel.descriptor.enablesScratch;
  }

  watches({ steps }: Site): boolean {
    return this.isDisabled && steps.accesses.some(({ space }) => space === "scratch" || space === "flat");
  }

  access(wave: Wave, site: Site, step: AccessStep, accesses: LaneAccesses): void {
    if (!(accesses.spaces & Space.scratch)) return;
    const { slotPlan, findings, locator, dispatch } = this.machine;
    if (this.isDisabled) {
      findings.report(wave, {
        rule: "stack-overflow",
        kind: "segment-disabled",
        address: site.address,
        message: "scratch is accessed, but the descriptor does not enable the private segment",
        fix: ".amdhsa_enable_private_segment 1",
        cause: "disabled",
      });
    }
    const isOutside = ({ space, offset }: LaneAccess): boolean =>
      space === Space.scratch && (offset < 0 || offset + step.bytes > slotPlan.scratchBytes);
    const first = accesses.lanes.find(isOutside);
    if (!first) return;
    const setting = dispatch.kernel.descriptor.usesDynamicStack
      ? "the private segment and dynamicStack"
      : "the private segment";
    findings.report(wave, {
      rule: "stack-overflow",
      kind: "outside-segment",
      address: site.address,
      message: `scratch offset ${first.offset} is outside the private segment of ${slotPlan.scratchBytes} bytes for each lane`,
      fix:
        first.offset < 0
          ? undefined
          : `raise ${setting} to at least ${first.offset + step.bytes} bytes, if the address is right`,
      lanes: accesses.lanesWhere(isOutside),
      cause: wave.calls.length > 0 ? "callees" : locator.functionAt(site.address),
    });
    accesses.isExplained = true;
  }
}
