import { plainName } from "../../isa/code-object/demangle.js";
import type { Baseline, Change, LaunchChange, LaunchFigures } from "./baseline.js";
import { breakdownOf, gridWaves, mapSides } from "./breakdown.js";
import { headlineOf } from "./headline.js";
import { matchLines } from "./match-lines.js";
import { costliestInOrder, Matching } from "./matching.js";
import { notesOnLaunches, notesOnRuns } from "./notes.js";
import type { ComparedProfile, ComparedReport } from "./read.js";

type Launch = ComparedProfile & { readonly number: number };

const launchesOf = ({ profiles = [] }: ComparedReport): Launch[] =>
  profiles.map((profile, index) => ({ ...profile, number: index + 1 }));

function matchLaunches(before: ComparedReport, after: ComparedReport): Change<Launch>[] {
  const launches = new Matching(launchesOf(before), launchesOf(after));
  launches.pairBy(({ kernel }) => kernel);
  // Its parameters changed, or it was renamed and has kept its place among the others.
  launches.pairBy(({ kernel }) => plainName(kernel));
  launches.pairBy(launches.gaps(), costliestInOrder);
  return launches.changes();
}

function figuresOf(launch: Launch): LaunchFigures {
  const { number, kernel, cycles, occupancy, limit, pipes } = launch;
  return {
    number,
    kernel,
    cycles,
    waves: gridWaves(launch),
    occupancy: { wavesPerSimd: occupancy.wavesPerSimd, achieved: occupancy.achieved },
    limit,
    pipes: pipes && Object.fromEntries(Object.entries(pipes).map(([pipe, { share }]) => [pipe, share])),
  };
}

function changeOf(launches: Change<Launch>, notes: readonly string[]): LaunchChange {
  const figures = mapSides(launches, figuresOf);
  const change = { ...figures, headline: headlineOf(figures), notes };
  const { before, after } = launches;
  if (!before || !after) return change;
  const { lines, byNumber } = matchLines(before, after);
  return {
    ...change,
    notes: [...notes, ...notesOnLaunches({ before, after }, byNumber)],
    breakdown: breakdownOf({ before, after }, lines),
  };
}

/** `file` is where the report `before` came from. */
export function compareReports(before: ComparedReport, after: ComparedReport, file: string): Baseline {
  const notes = notesOnRuns({ before, after });
  return { file, launches: matchLaunches(before, after).map((launches) => changeOf(launches, notes)) };
}
