// Estimates the work of a grid, by running parts of it on the JIT, which is some hundred times as fast as the cycle engine.
import type { Parameters } from "../../engines/cycle/parameters.js";
import type { DevicePlan } from "../../engines/cycle/units.js";
import { sumOf } from "../../profile/sums.js";
import { groupsAtOnce } from "../../state/clusters.js";
import { type Dispatch, groupCount } from "../../state/dispatch.js";
import { spreadOver } from "./picking.js";
import { missSharesOf } from "./sharing.js";
import type { Survey } from "./surveyor.js";

/** A launch of fewer instructions takes the cycle engine some seconds. */
const LARGE_INSTRUCTIONS = 2_000_000;
/** The most instructions to spend on the teams that are resident first, and on a spread over the grid. */
const RESIDENT_INSTRUCTIONS = 100_000_000;
const SPREAD_INSTRUCTIONS = 10_000_000;
const MOST_SPREAD_TEAMS = 1024;
/** One or two teams may be unlike the others, so a unit that holds fewer than this is judged by so many. */
const TEAMS_TO_JUDGE_BY = 8;

/** A *place* is the units that run a team: one for each of its groups. */
export interface Layout {
  readonly teams: number;
  readonly places: number;
  /** How many teams a place holds at once. */
  readonly depth: number;
}

export interface Workload extends Layout {
  /** Of the whole grid. */
  readonly instructions: number;
  /** The instructions of some teams, which are spread evenly over the grid. Of a grid that fits the device, all as a rule. */
  readonly work: ReadonlyMap<number, number>;
  readonly missShares: ReadonlyMap<number, number>;
  /** Whether its groups may learn of each other, through atomics or loads that bypass the caches. */
  readonly communicates: boolean;
}

export function layoutOf(dispatch: Dispatch, { busyUnits, groupsPerUnit }: DevicePlan): Layout {
  const [teams, places] = [groupCount(dispatch), busyUnits].map((count) => count / groupsAtOnce(dispatch));
  return { teams, places, depth: Math.min(groupsPerUnit, Math.ceil(teams / places)) };
}

const totalOf = ({ work }: Survey): number => sumOf([...work.values()], (instructions) => instructions);
const meanOf = (survey: Survey): number => totalOf(survey) / survey.work.size;

const communicates = ({ footprints }: Survey): boolean =>
  [...footprints.values()].some(({ atomics, polls }) => atomics ?? polls);

/**
 * Gives nothing if the launch is small, or if a part of it does not stand for the whole: its groups fail, wait for
 * others, or take their work from a queue.
 */
export async function workloadOf(
  layout: Layout,
  parameters: Parameters,
  maxInstructions: number,
  survey: (teams: readonly number[]) => Promise<Survey | undefined>,
): Promise<Workload | undefined> {
  const { teams, places, depth } = layout;
  const atOnce = Math.min(teams, places * depth);
  const few = Math.max(depth, Math.min(TEAMS_TO_JUDGE_BY, Math.ceil(atOnce / TEAMS_TO_JUDGE_BY)));
  const unit = await survey(spreadOver(0, atOnce, few));
  if (!unit) return undefined;

  const teamsFor = (instructions: number): number =>
    Math.max(4 * few, Math.floor(Math.min(instructions, maxInstructions / 2) / meanOf(unit)));
  const affordable = Math.min(atOnce, teamsFor(RESIDENT_INSTRUCTIONS));
  const resident = await survey(spreadOver(0, affordable, affordable));
  // A few groups that do as much as many have taken over the work of the others.
  if (!resident || (communicates(resident) && 2 * totalOf(unit) > totalOf(resident))) return undefined;

  const probes = Math.min(MOST_SPREAD_TEAMS, teamsFor(SPREAD_INSTRUCTIONS));
  const grid = affordable < teams ? await survey(spreadOver(0, teams, probes)) : resident;
  if (!grid) return undefined;

  const instructions = Math.round(meanOf(grid) * teams);
  if (instructions < LARGE_INSTRUCTIONS) return undefined;
  return {
    ...layout,
    instructions,
    work: grid.work,
    missShares: missSharesOf(unit, resident, teams, parameters),
    communicates: communicates(resident) || communicates(grid),
  };
}
