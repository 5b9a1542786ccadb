import type { Rule } from "../../../isa/finding.js";
import type { LaneAccess } from "../../code/lane-accesses.js";
import type { Group } from "../../state/group.js";
import type { Space } from "../../state/in-flight.js";
import type { ShadowMemory } from "./shadow-memory.js";

/** What differs between the memories in which waves can race. */
export interface RaceRule {
  readonly rule: Rule;
  readonly space: Space;
  shadowFor(group: Group): ShadowMemory;
  /** Names a byte of an access, for a message. */
  describe(access: LaneAccess, byte: number): string;
}
