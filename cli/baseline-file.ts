// `profile --baseline`. The command loads this only when it is given one.
import { MAX_BASELINE_BYTES } from "../api/limits.js";
import type { Baseline } from "../report/baseline/baseline.js";
import { compareReports } from "../report/baseline/compare.js";
import { baselineRankings } from "../report/baseline/rankings.js";
import { type ComparedReport, readBaseline } from "../report/baseline/read.js";
import { rankingText } from "../report/profile/text.js";
import { readFile } from "./files.js";

/** Reads the file at once, so that a bad one is refused before the run. */
export function comparerWith(path: string): (report: ComparedReport) => Baseline {
  const earlier = readBaseline(readFile(path, MAX_BASELINE_BYTES), path);
  return (report) => compareReports(earlier, report, path);
}

export const baselineTables = (baseline: Baseline, top: number): string[] =>
  baselineRankings(baseline, top).map(rankingText);
