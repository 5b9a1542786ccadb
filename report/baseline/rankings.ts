// The tables of a comparison, for the text and the page.
import { PIPES } from "../../emulator/profile/profile.js";
import { sumOf } from "../../emulator/profile/sums.js";
import { hex } from "../../isa/code-object/byte-reader.js";
import { plainName } from "../../isa/code-object/demangle.js";
import { percent } from "../profile/figures.js";
import type { Ranking, Row } from "../profile/ranking.js";
import { code, numbers, shortLine, words } from "../profile/reader.js";
import type {
  Baseline,
  Breakdown,
  Change,
  LaunchChange,
  LaunchFigures,
  LineFigures,
  LoopFigures,
  Unit,
} from "./baseline.js";
import { cyclesAdded, mapSides } from "./breakdown.js";
import { changeCells, courseOf, statusOf, tableOf } from "./cells.js";
import { speedText } from "./headline.js";

const UNITS: Readonly<Record<Unit, string>> = {
  wave: "in cycles of the mean wave",
  launch: "in their shares of the launch's cycles",
};

const cyclesCells = (change: Change<{ readonly cycles: number }>): string[] =>
  changeCells(mapSides(change, ({ cycles }) => cycles));

/** The `count` that have most cycles on either side, in their order. */
function costliest<Item extends Change<{ readonly cycles: number }>>(changes: readonly Item[], count: number): Item[] {
  const weightOf = ({ before, after }: Item): number => Math.max(before?.cycles ?? 0, after?.cycles ?? 0);
  const listed = new Set(changes.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, count));
  return changes.filter((change) => listed.has(change));
}

function launchesTable({ launches }: Baseline, top: number): Ranking {
  const [before, after] = (["before", "after"] as const).map((side) =>
    sumOf(launches, (one) => one[side]?.cycles ?? 0),
  );
  const rows = costliest(launches, top).map((launch) => {
    const { number, kernel } = (launch.after ?? launch.before) as LaunchFigures;
    return { cells: [...cyclesCells(launch), `${number}, of ${plainName(kernel)}${statusOf(launch)}`] };
  });
  return tableOf(`all launches against the baseline: ${speedText(before, after)}`, words("launch"), rows);
}

interface Gauge {
  readonly name: string;
  readonly read: (launch: LaunchFigures) => number | undefined;
  readonly show?: (value: number) => string;
}

const GAUGES: readonly Gauge[] = [
  ...PIPES.map((pipe): Gauge => ({ name: `${pipe} pipe busy`, read: ({ pipes }) => pipes?.[pipe], show: percent })),
  { name: "waves per SIMD that fit", read: ({ occupancy }) => occupancy.wavesPerSimd },
  { name: "waves per SIMD achieved", read: ({ occupancy }) => occupancy.achieved },
];

/** Those that both reports have, and that are not 0 in both. */
function gaugeRows(launch: LaunchChange): Row[] {
  return GAUGES.flatMap(({ name, read, show }) => {
    const { before, after } = mapSides(launch, read);
    if (before === undefined || after === undefined || before + after === 0) return [];
    return [{ cells: [...changeCells({ before, after }, show), name] }];
  });
}

function headTable(launch: LaunchChange): Ranking {
  const { before, after, headline, notes } = launch;
  const limits =
    before?.limit && after?.limit ? [`before: ${before.limit.sentence}`, `now: ${after.limit.sentence}`] : [];
  const details = [...limits, ...notes.map((note) => `note: ${note}`)].map((text) => ({ text }));
  const rows = [{ cells: [...cyclesCells(launch), "cycles"], details }, ...gaugeRows(launch)];
  return tableOf(`against the baseline, ${headline}`, words("figure"), rows);
}

const loopName = (loop: LoopFigures): string => `loop ${loop.number} at ${shortLine(loop) || hex(loop.head)}`;

function loopRow(change: Change<LoopFigures>): Row {
  const { before, after } = change;
  const shown = (after ?? before) as LoopFigures;
  const hasMoved = before && (before.number !== shown.number || before.line !== shown.line);
  return {
    cells: [
      ...cyclesCells(change),
      courseOf(mapSides(change, ({ tripsPerWave }) => tripsPerWave)),
      courseOf(mapSides(change, ({ cyclesPerTrip }) => cyclesPerTrip)),
      loopName(shown) + (hasMoved ? ` (was ${loopName(before)})` : statusOf(change)),
    ],
    subject: after && { loop: after.number },
  };
}

function loopsTable({ loops, unit }: Breakdown, top: number): Ranking {
  const columns = [...numbers("trips per wave", "cycles per trip"), ...words("loop")];
  return tableOf(`changes by loop, ${UNITS[unit]}`, columns, costliest(loops, top).map(loopRow));
}

function lineRow(change: Change<LineFigures>, hasSource: boolean): Row {
  const { before, after } = change;
  const shown = (after ?? before) as LineFigures;
  const origin = before && before.line !== shown.line ? ` (was ${before.line})` : statusOf(change);
  const isEdited = before?.text !== undefined && shown.text !== undefined && before.text !== shown.text;
  return {
    cells: [...cyclesCells(change), shortLine(shown) + origin, ...(hasSource ? [shown.text ?? ""] : [])],
    subject: after && { file: after.file, line: after.line },
    details: isEdited ? [{ text: `was: ${before.text}` }] : [],
  };
}

function linesTable({ lines, unit }: Breakdown, top: number): Ranking {
  const listed = lines.filter((line) => cyclesAdded(line) !== 0).slice(0, top);
  const hasSource = listed.some(({ before, after }) => (after ?? before)?.text !== undefined);
  const rows = listed.map((line) => lineRow(line, hasSource));
  return tableOf(`changes by line, ${UNITS[unit]}`, [...words("line"), ...(hasSource ? code("source") : [])], rows);
}

function causesTable({ causes, unit }: Breakdown): Ranking {
  const changed = causes.filter(({ before, after }) => before !== after);
  const rows = changed.map((change) => ({ cells: [...changeCells(change), change.cause] }));
  return tableOf(`changes by cause, ${UNITS[unit]}`, words("cause"), rows);
}

function tablesOf(launch: LaunchChange, top: number): Ranking[] {
  const { breakdown } = launch;
  const parts = breakdown ? [loopsTable(breakdown, top), linesTable(breakdown, top), causesTable(breakdown)] : [];
  return [headTable(launch), ...parts.filter(({ rows }) => rows.length > 0)];
}

/** The tables of all this run's launches, or of the one at `index` in `profiles`. `top` is the most rows in a list. */
export function baselineRankings(baseline: Baseline, top: number, index?: number): Ranking[] {
  const { launches } = baseline;
  const chosen = index === undefined ? launches.filter(({ after }) => after) : launches.slice(index, index + 1);
  return [
    ...chosen.flatMap((launch) => tablesOf(launch, top)),
    ...(launches.length > 1 ? [launchesTable(baseline, top)] : []),
  ];
}
