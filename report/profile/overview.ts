import { counted } from "../../api/wording.js";
import { STALL_MEANINGS, type StallCause } from "../../emulator/profile/causes.js";
import { PIPES, type Profile, type Sample } from "../../emulator/profile/profile.js";
import { ratio, sumOf } from "../../emulator/profile/sums.js";
import { plainName } from "../../isa/code-object/demangle.js";
import type { OccupancyLimit } from "../../isa/occupancy.js";
import { percent } from "./figures.js";
import type { Ranking } from "./ranking.js";
import { numbers, type ProfileReader, words } from "./reader.js";

const LIMITS: Readonly<Record<OccupancyLimit, string>> = {
  hardware: "the hardware's wave slots",
  vgprs: "VGPRs",
  sgprs: "SGPRs",
  lds: "LDS",
  "group-size": "the size of a work-group",
};

export function sampleLine({ groups, ofGroups, units, cycles, othersRan }: Sample, waves: number): string {
  const size = `${groups} of ${counted(ofGroups, "work-group")} (${counted(waves, "wave")}) on ${counted(units, "unit")}`;
  const others = othersRan ? "" : ", and the other groups were not checked";
  return `from a sample of ${size}, which took ${cycles} cycles; sums over waves are the sample's${others}`;
}

export function headLines(profile: Profile): string[] {
  const { kernel, cycles, waves, sample, computeUnits, simdsPerUnit, occupancy, limit } = profile;
  const grid = sample ? counted(sample.ofGroups, "work-group") : counted(waves, "wave");
  const { wavesPerSimd, limitedBy, limits, achieved } = occupancy;
  const device = `${counted(computeUnits, "unit")} of ${counted(simdsPerUnit, "SIMD")}`;
  return [
    `${plainName(kernel)}: an estimated ${counted(cycles, "cycle")} for ${grid} on ${device}`,
    ...(sample ? [sampleLine(sample, waves)] : []),
    `occupancy: ${wavesPerSimd} of ${limits.hardware} waves per SIMD, limited by ${LIMITS[limitedBy]}; ${achieved} achieved`,
    limit.sentence,
  ];
}

export function pipes({ profile }: ProfileReader): Ranking {
  const rows = PIPES.map((pipe) => {
    const { share, busyCycles } = profile.pipes[pipe];
    return { cells: [percent(share), String(busyCycles), pipe], share };
  });
  const columns = [...numbers("busy", "cycles"), ...words("pipe")];
  return { topic: "overview", title: "pipes of the units that had work", columns, rows };
}

export function throughput({ profile }: ProfileReader): Ranking {
  const rows = profile.throughput.map(({ name, amount, perCycle, peakPerCycle }) => {
    const share = ratio(perCycle, peakPerCycle);
    return { cells: [percent(share), String(amount), perCycle.toFixed(1), String(peakPerCycle), name], share };
  });
  const columns = [...numbers("of peak", "total", "per cycle", "peak"), ...words("work")];
  return { topic: "overview", title: "work against the peaks of the whole device", columns, rows };
}

export function causes(reader: ProfileReader): Ranking {
  const { instructions, stalls } = reader.profile;
  const issued = sumOf(instructions, ({ issueCycles }) => issueCycles);
  const rows = [
    reader.timeRow(issued, "issue", "issuing an instruction"),
    ...Object.entries(stalls).map(([cause, cycles]) =>
      reader.timeRow(cycles, cause, STALL_MEANINGS[cause as StallCause]),
    ),
  ];
  const columns = [...numbers("share", "cycles"), ...words("cause", "meaning")];
  return { topic: "overview", title: "cycles of all waves, by cause", columns, rows };
}
