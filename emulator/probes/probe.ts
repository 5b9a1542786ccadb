// A probe looks into a run, or disturbs it, for a caller that runs a job again to learn more. Other runs pay nothing.
import type { Location, WaveIdentity } from "../../isa/finding.js";
import type { Check } from "../checks/check.js";
import type { Site } from "../code/site.js";
import type { EngineKind } from "../engines/index.js";
import type { Machine } from "../engines/machine.js";
import type { Wave } from "../state/wave.js";

/** It sees only the main thread, so its run must have no other. */
export interface Probe {
  observerFor(machine: Machine): Check;
}

export function withProbes(kind: EngineKind, probes: readonly Probe[]): EngineKind {
  return (machine, launcher, options) => {
    for (const probe of probes) machine.observe(probe.observerFor(machine));
    return kind(machine, launcher, options);
  };
}

/** An instruction that wrote a result, and who ran it. */
export interface Writer {
  readonly at: Location;
  readonly where: WaveIdentity;
}

/** A scalar instruction has no lane. */
export function writerOf({ locator }: Machine, wave: Wave, { address }: Site, lane: number | undefined): Writer {
  const where = { group: wave.group.id, wave: wave.index, lanes: lane === undefined ? undefined : [lane] };
  return { at: locator.locate(address), where };
}

export const writesBeyondLane = ({ steps }: Site): boolean =>
  steps.accesses.some(({ kind, space }) => kind !== "load" && space !== "scratch");
