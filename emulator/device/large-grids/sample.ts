// Chooses the work-groups that the cycle engine times in place of a large grid.
import { groupedBy, sumOf } from "../../profile/sums.js";
import { groupAtOrdinal, groupsAtOnce } from "../../state/clusters.js";
import type { Dispatch } from "../../state/dispatch.js";
import { rangingByWork } from "./picking.js";
import type { Workload } from "./workload.js";

/** What a sample may cost, unless it takes more to fill one unit. */
const SAMPLE_INSTRUCTIONS = 500_000;
/** If a team has this many times the mean work, teams end far apart, and one fill would leave a unit half empty. */
const EVEN_WORK_RATIO = 1.25;
const FILLS_OF_UNEVEN_WORK = 3;

interface Choice {
  /** They are dealt to the places in turn. */
  readonly teams: readonly number[];
  readonly places: number;
  /** The work that falls to the busiest place of the whole grid, if the sample holds less. */
  readonly busiestInstructions?: number;
}

/** If all teams are resident at once, the busiest place sets the time. So it runs as it is, with others that range down to the idlest. */
function wholePlaces({ work, places, instructions }: Workload): Choice {
  const teamsOf = groupedBy(work.keys(), (team) => team % places);
  const loads = new Map([...teamsOf].map(([place, teams]) => [place, sumOf(teams, (team) => work.get(team) ?? 0)]));
  const chosen = rangingByWork(loads, Math.max(1, Math.floor((SAMPLE_INSTRUCTIONS * places) / instructions)));
  const teams = chosen.flatMap((place) => teamsOf.get(place) ?? []).sort((a, b) => a - b);
  return { teams, places: chosen.length };
}

/** Otherwise each place gets a further team when it has room, and so all do about the same. One is filled with a mix. */
function mixedPlace({ work, teams, places, depth, instructions }: Workload): Choice {
  const [mean, turns] = [instructions / teams, Math.ceil(teams / places)];
  const isUneven = Math.max(...work.values()) > EVEN_WORK_RATIO * mean;
  const fills = Math.max(isUneven ? FILLS_OF_UNEVEN_WORK : 1, Math.floor(SAMPLE_INSTRUCTIONS / (mean * depth)));
  return { teams: rangingByWork(work, Math.min(turns, fills * depth)), places: 1, busiestInstructions: turns * mean };
}

/** The dispatch of the sample, and about how many instructions it takes. */
export function sampleOf(dispatch: Dispatch, workload: Workload): { dispatch: Dispatch; instructions: number } {
  const { work, places, depth, missShares } = workload;
  const isAllKnownAndResident = work.size === workload.teams && work.size <= places * depth;
  const choice = isAllKnownAndResident ? wholePlaces(workload) : mixedPlace(workload);
  const size = groupsAtOnce(dispatch);
  const onlyGroups = choice.teams.flatMap((team) =>
    Array.from({ length: size }, (_, rank) => groupAtOrdinal(dispatch, team * size + rank)),
  );
  const instructions = sumOf(choice.teams, (team) => work.get(team) ?? 0);
  const sample = {
    units: choice.places * size,
    scale: workload.instructions / instructions,
    scaleOfUnit: (choice.busiestInstructions ?? instructions) / instructions,
  };
  return {
    dispatch: { ...dispatch, onlyGroups, largeGrid: { missShares, sample } },
    instructions,
  };
}
