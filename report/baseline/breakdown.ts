// Two profiles of a launch, by loop, line and cause. Sums over waves depend on how many ran, so none is compared as it is.
import { ratio, rounded, sumOf } from "../../emulator/profile/sums.js";
import type { Breakdown, CauseChange, Change, LineFigures, LoopFigures, Unit } from "./baseline.js";
import { matchLoops } from "./match-loops.js";
import type { Matching } from "./matching.js";
import type { ComparedLine, ComparedLoop, ComparedProfile } from "./read.js";

/** With more waves at once, each may take longer though the launch is faster. */
const MOST_OCCUPANCY_RATIO = 1.1;

type Side = keyof Change<unknown>;
export type Profiles = Required<Change<ComparedProfile>>;

export const gridWaves = ({ waves, sample }: ComparedProfile): number =>
  sample ? Math.round(waves * ratio(sample.ofGroups, sample.groups)) : waves;

function unitOf({ before, after }: Profiles): Unit {
  const [fewer, more] = [before, after].map(({ occupancy }) => occupancy.achieved).sort((a, b) => a - b);
  const areAlike = gridWaves(before) === gridWaves(after) && more <= fewer * MOST_OCCUPANCY_RATIO;
  return areAlike ? "wave" : "launch";
}

const perWave = (sum: number, { waves }: ComparedProfile): number => rounded(ratio(sum, waves), 1);

function inUnit(sum: number, profile: ComparedProfile, unit: Unit): number {
  return unit === "wave" ? perWave(sum, profile) : rounded(profile.cycles * ratio(sum, profile.waveCycles), 1);
}

export function mapSides<T extends object, U>(
  { before, after }: Change<T>,
  map: (item: T, side: Side) => U | undefined,
): Change<U> {
  return { before: before && map(before, "before"), after: after && map(after, "after") };
}

export const cyclesAdded = ({ before, after }: Change<{ readonly cycles: number }>): number =>
  (after?.cycles ?? 0) - (before?.cycles ?? 0);

function cyclesByCause({ stalls, waveCycles }: ComparedProfile): Map<string, number> {
  const stalled = sumOf(Object.values(stalls), (cycles) => cycles);
  return new Map([["issue", Math.max(waveCycles - stalled, 0)], ...Object.entries(stalls)]);
}

function causeChanges(profiles: Profiles, unit: Unit): CauseChange[] {
  const [before, after] = [profiles.before, profiles.after].map(cyclesByCause);
  const changes = [...new Set([...after.keys(), ...before.keys()])].map((cause) => ({
    cause,
    before: inUnit(before.get(cause) ?? 0, profiles.before, unit),
    after: inUnit(after.get(cause) ?? 0, profiles.after, unit),
  }));
  return changes.sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before));
}

function lineChanges(profiles: Profiles, lines: Matching<ComparedLine>, unit: Unit): Change<LineFigures>[] {
  if (profiles.before.lines.length === 0 || profiles.after.lines.length === 0) return [];
  const figuresOf = ({ file, line, text, cost }: ComparedLine, side: Side): LineFigures => ({
    file,
    line,
    text,
    cycles: inUnit(cost, profiles[side], unit),
  });
  const changes = lines.changes().map((change) => mapSides(change, figuresOf));
  return changes.sort((a, b) => Math.abs(cyclesAdded(b)) - Math.abs(cyclesAdded(a)));
}

function loopChanges(profiles: Profiles, lines: Matching<ComparedLine>, unit: Unit): Change<LoopFigures>[] {
  if (!profiles.before.loops) return [];
  const figuresOf = (loop: ComparedLoop, side: Side): LoopFigures => ({
    number: loop.number,
    head: loop.head,
    depth: loop.depth,
    file: loop.file,
    line: loop.line,
    tripsPerWave: perWave(loop.trips, profiles[side]),
    cyclesPerTrip: loop.cyclesPerTrip,
    cycles: inUnit(loop.cycles, profiles[side], unit),
  });
  const changes = matchLoops(profiles.before, profiles.after, lines).changes();
  return changes.map((change) => mapSides(change, figuresOf));
}

export function breakdownOf(profiles: Profiles, lines: Matching<ComparedLine>): Breakdown {
  const unit = unitOf(profiles);
  return {
    unit,
    loops: loopChanges(profiles, lines, unit),
    lines: lineChanges(profiles, lines, unit),
    causes: causeChanges(profiles, unit),
  };
}
