import type { Books } from "../../profile/summary.js";
import { ratio } from "../../profile/sums.js";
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

  estimate(lastCycle: number, instructions: number): Estimate {
    const { dispatch } = this;
    const { units, scale, scaleOfUnit } = this.facts;
    const full = this.endOfFullPace ?? { cycle: lastCycle, instructions };
    const pace = ratio(full.cycle - this.firstCycle, full.instructions);
    const [groups, ofGroups] = [groupCount(dispatch), volumeOf(dispatch.groups)];
    return {
      cycles: lastCycle + Math.round(pace * instructions * Math.max(scaleOfUnit - 1, 0)),
      scale,
      sample: { groups, ofGroups, units, cycles: lastCycle, othersRan: false },
    };
  }
}
