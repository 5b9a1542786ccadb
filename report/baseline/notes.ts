// What a reader must know before trusting a comparison.
import { counted } from "../../api/wording.js";
import { baseName } from "../profile/figures.js";
import type { Change } from "./baseline.js";
import { gridWaves, type Profiles } from "./breakdown.js";
import type { ComparedProfile, ComparedReport } from "./read.js";

const MOST_FILES = 3;

function faultsOf({ error, expectations = [] }: ComparedReport, run: string): string[] {
  if (error !== undefined) return [`${run} did not finish, so some of its cycles are missing`];
  return expectations.every(({ passed }) => passed) ? [] : [`${run} gave wrong results`];
}

export function notesOnRuns({ before, after }: Required<Change<ComparedReport>>): string[] {
  const isOtherTarget = before.target !== undefined && before.target !== after.target;
  return [
    ...(isOtherTarget ? [`the target differs: ${before.target} before, and ${after.target} now`] : []),
    ...faultsOf(before, "the baseline's run"),
    ...faultsOf(after, "this run"),
  ];
}

function sampleNote({ sample }: ComparedProfile, whose: string): string | undefined {
  return sample && `${whose} cycles are estimated from ${sample.groups} of ${counted(sample.ofGroups, "work-group")}`;
}

function linesNote({ before, after }: Profiles, byNumber: readonly string[]): string | undefined {
  if ((before.lines.length === 0) !== (after.lines.length === 0)) {
    return `${before.lines.length === 0 ? "the baseline" : "this code"} has no source lines, so none are compared`;
  }
  if (byNumber.length === 0) return undefined;
  const more = byNumber.length > MOST_FILES ? ` and ${byNumber.length - MOST_FILES} more` : "";
  const files = byNumber.slice(0, MOST_FILES).map(baseName).join(", ") + more;
  return `the lines of ${files} are matched by number, as a report lacks their text, so an edit may have shifted them`;
}

/** `byNumber` are the files whose lines were matched by number. */
export function notesOnLaunches(profiles: Profiles, byNumber: readonly string[]): string[] {
  const { before, after } = profiles;
  const [wavesBefore, wavesAfter] = [before, after].map(gridWaves);
  const notes = [
    wavesBefore !== wavesAfter && `the grid differs: ${counted(wavesBefore, "wave")} before, and ${wavesAfter} now`,
    before.computeUnits !== after.computeUnits &&
      `the device differs: ${counted(before.computeUnits, "unit")} before, and ${after.computeUnits} now`,
    sampleNote(before, "the baseline's"),
    sampleNote(after, "this run's"),
    !before.loops && "the baseline is from an older wavesan: it has no loops, pipes or limit, and timings may differ",
    linesNote(profiles, byNumber),
  ];
  return notes.filter((note) => typeof note === "string");
}
