import { counted } from "../../api/wording.js";
import type { Timeline } from "../../emulator/engines/cycle/recording.js";
import type { Profile } from "../../emulator/profile/profile.js";
import { groupedBy } from "../../emulator/profile/sums.js";
import { plainName } from "../../isa/code-object/demangle.js";
import type { Baseline } from "../baseline/baseline.js";
import { baselineRankings } from "../baseline/rankings.js";
import { memoryNoteOf } from "../profile/costs.js";
import { mean } from "../profile/figures.js";
import { headLines, sampleLine } from "../profile/overview.js";
import type { Detail, Ranking } from "../profile/ranking.js";
import { rankingsOf } from "../profile/rankings.js";
import { ProfileReader } from "../profile/reader.js";
import { adviceOn } from "../profile/waits.js";
import type { PageCost, PageLaunch, PageRanking } from "./data.js";
import { timelineOf } from "./timeline-data.js";

const MOST_ROWS = 100;

const SPILL_ADVICE = {
  slot: "spill: a slot of the stack, in scratch",
  array: "scratch: a private array that is not kept in registers",
  lane: "spill: an SGPR that is kept in a lane of a VGPR",
};

type Advice = Detail & { readonly address: number };

function adviceIn(profile: Profile): Advice[] {
  const reader = new ProfileReader(profile, MOST_ROWS);
  const conflicts = profile.bankConflicts.map(({ address, cycles }) => {
    const each = mean(cycles, reader.costAt(address)?.runs ?? 0);
    return { address, text: `bank conflicts: they hold LDS for ${counted(cycles, "cycle")}, ${each} in each run` };
  });
  const scattered = profile.scatteredAccesses.map(({ address, extraLines }) => {
    return { address, text: `scattered: it asks for ${counted(extraLines, "more cache line")} than its bytes fill` };
  });
  return [
    ...profile.waits.flatMap((wait) => adviceOn(wait, reader).map((advice) => ({ ...advice, address: wait.address }))),
    ...conflicts,
    ...scattered,
    ...profile.spills.map(({ address, kind }) => ({ address, text: SPILL_ADVICE[kind] })),
  ];
}

function costsOf(profile: Profile): PageCost[] {
  const advice = groupedBy(adviceIn(profile), ({ address }) => address);
  return profile.instructions.map((whole) => {
    const { at, memory, ...cost } = whole;
    return { ...cost, address: at.address, memory: memoryNoteOf(whole).at(0)?.text, advice: advice.get(at.address) };
  });
}

function cutShort({ rows, ...ranking }: Ranking): PageRanking {
  return { ...ranking, rows: rows.slice(0, MOST_ROWS), isCut: rows.length > MOST_ROWS };
}

export function launchOf(
  profile: Profile,
  timeline: Timeline | undefined,
  baseline: Baseline | undefined,
  index: number,
): PageLaunch {
  const { kernel, cycles, waves, sample, waveCycles, occupancy, stalls, limit, loops, lines } = profile;
  const sampling = sample && sampleLine(sample, waves);
  // Each goes to the tab of its topic. One row more than is shown tells whether it is cut.
  const rankings = rankingsOf(profile, MOST_ROWS + 1);
  if (baseline) rankings.push(...baselineRankings(baseline, MOST_ROWS + 1, index));
  return {
    kernel: plainName(kernel),
    cycles,
    waves,
    waveCycles,
    occupancy,
    stalls,
    limit: limit.sentence,
    outline: headLines(profile).filter((line) => line !== limit.sentence && line !== sampling),
    sampling,
    rankings: rankings.map(cutShort),
    loops,
    lines,
    costs: costsOf(profile),
    timeline: timeline && timelineOf(timeline, profile),
  };
}
