import type { LaneAccess } from "../../code/lane-accesses.js";
import { Space } from "../../state/in-flight.js";
import { CONTESTED_BLOCK, IN_LDS } from "../hints.js";
import type { LaunchView } from "../view.js";

const regionOf = ({ space, region }: LaneAccess): number => (space === Space.global && region ? region.index : IN_LDS);
const blockOf = ({ offset }: LaneAccess, byte: number): number => Math.floor((offset + byte) / CONTESTED_BLOCK);

/** Whether an earlier attempt found a byte of an access contested. */
export function isContested({ hints }: LaunchView, access: LaneAccess, byte: number): boolean {
  return hints.allContested || (hints.contested.get(regionOf(access))?.has(blockOf(access, byte)) ?? false);
}

export function noteContested({ newlyContested }: LaunchView, access: LaneAccess, byte: number): void {
  const blocks = newlyContested.get(regionOf(access)) ?? new Set();
  newlyContested.set(regionOf(access), blocks.add(blockOf(access, byte)));
}
