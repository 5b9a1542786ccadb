import type { Sighting, Timeline } from "../emulator/engines/cycle/recording.js";
import type { Finding } from "../isa/finding.js";
import { groupName } from "./tracks.js";

/** A finding in the timeline of a launch. */
export interface LaunchSighting extends Pick<Sighting, "ends"> {
  readonly launch: number;
}

/**
 * The fault that gave a finding its words, in the first launch that has it. No timeline has one that `lint` found, or
 * one outside the sample of a large grid.
 */
export function sightingOf(timelines: readonly Timeline[], finding: Finding): LaunchSighting | undefined {
  const { rule, message, at, where } = finding;
  if (!where) return undefined;
  for (const [launch, { sightings, groups }] of timelines.entries()) {
    const found = sightings.find((one) => one.rule === rule && one.ends[0].address === at.address);
    if (found?.message !== message) continue;
    const [{ group, index }] = found.ends;
    const isInWave = groupName(group, groups) === `(${where.group.join(", ")})` && index === where.wave;
    if (isInWave) return { launch, ends: found.ends };
  }
  return undefined;
}
