import type { Books } from "../../profile/summary.js";
import { type Dispatch, groupCount, type SampleFacts, volumeOf } from "../../state/dispatch.js";
import type { DevicePlan } from "./units.js";

/** How far a run has got. */
interface Mark {
  readonly cycle: number;
  readonly instructions: number;
}

export type Estimate = Pick<Books, "cycles" | "scale" | "sample">;

/**
 * A unit of the whole grid starts and ends as that of the sample does. The work that it has beyond that comes in between,
 * at the pace of a full unit, which the sample keeps up until half of its last groups have ended.
 */
export class Extrapolation {
  private endOfFullPace: Mark | undefined;

  constructor(
    private readonly dispatch: Dispatch,
    private readonly facts: SampleFacts,
    private readonly plan: DevicePlan,
    private readonly firstCycle: number,
  ) {}

  /** When a group has ended, and any further one has taken its place. */
  note(residentGroups: number, cycle: number, instructions: number): void {
    if (2 * residentGroups <= this.plan.groupsPerUnit * this.facts.units)
      this.endOfFullPace ??= { cycle, instructions };
  }

  estimate(lastCycle: number, ran: number): Estimate {
    const end = { cycle: lastCycle, instructions: ran };
    const groups = groupCount(this.dispatch);
    const { units, instructions, busiestInstructions = end.instructions } = this.facts;
    const full = this.endOfFullPace ?? end;
    const pace = (full.cycle - this.firstCycle) / Math.max(full.instructions, 1);
    return {
      cycles: end.cycle + Math.round(pace * Math.max(busiestInstructions - end.instructions, 0)),
      scale: instructions / Math.max(end.instructions, 1),
      sample: { groups, ofGroups: volumeOf(this.dispatch.groups), units, cycles: end.cycle, othersRan: false },
    };
  }
}
