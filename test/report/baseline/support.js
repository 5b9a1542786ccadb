import { compareReports } from "#report/baseline/compare.js";

/** One wave that lives for all of 1000 cycles, unless `parts` say otherwise. */
export const profileOf = (parts = {}) => ({
  kernel: "k",
  cycles: 1000,
  waves: 1,
  waveCycles: 1000,
  computeUnits: 4,
  occupancy: { wavesPerSimd: 8, achieved: 1 },
  stalls: {},
  lines: [],
  loops: [],
  ...parts,
});

/** A line for each text, numbered from 1. An empty one has no code. */
export const linesOf = (texts, file = "k.cl") =>
  texts.flatMap((text, index) => (text ? { file, line: index + 1, text, runs: 1, cost: 10 } : []));

export const compared = (before, after) =>
  compareReports({ profiles: before.map(profileOf) }, { profiles: after.map(profileOf) }, "old.json");

export const changeOf = (before, after) => compared([before], [after]).launches[0];

/** As in "2>3 >4 1>", for a pair, a new item and one that is gone. They are sorted. */
export function pairsOf(changes, key) {
  const pairs = changes.map(({ before, after }) => `${before?.[key] ?? ""}>${after?.[key] ?? ""}`);
  return pairs.sort().join(" ");
}
