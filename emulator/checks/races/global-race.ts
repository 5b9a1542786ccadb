import type { LaneAccess } from "../../code/lane-accesses.js";
import { Space } from "../../state/in-flight.js";
import type { RaceRule } from "./race-rule.js";
import { ShadowMemory } from "./shadow-memory.js";

/** Two waves of a dispatch, in one group or in two, make conflicting global accesses that nothing orders. */
export class GlobalRace implements RaceRule {
  readonly rule = "global-race";
  readonly space = Space.global;
  private readonly shadow = new ShadowMemory();

  shadowFor(): ShadowMemory {
    return this.shadow;
  }

  describe({ offset, region }: LaneAccess, byte: number): string {
    return `offset ${offset + byte} of ${region?.name}`;
  }
}
