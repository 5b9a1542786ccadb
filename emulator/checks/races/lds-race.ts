import type { LaneAccess } from "../../code/lane-accesses.js";
import type { Group } from "../../state/group.js";
import { Space } from "../../state/in-flight.js";
import type { RaceRule } from "./race-rule.js";
import { ShadowMemory } from "./shadow-memory.js";

/** Two waves of a group make conflicting LDS accesses that nothing orders. Each group has an LDS of its own. */
export class LdsRace implements RaceRule {
  readonly rule = "lds-race";
  readonly space = Space.lds;
  private readonly shadows = new Map<Group, ShadowMemory>();

  shadowFor(group: Group): ShadowMemory {
    const shadow = this.shadows.get(group) ?? new ShadowMemory();
    this.shadows.set(group, shadow);
    return shadow;
  }

  forget(group: Group): void {
    this.shadows.delete(group);
  }

  describe({ offset }: LaneAccess, byte: number): string {
    return `LDS offset ${offset + byte}`;
  }
}
