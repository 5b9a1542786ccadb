import picocolors from "picocolors";
import { type Expectation, hasFailed } from "../api/results.js";
import { counted } from "../api/wording.js";
import { kindNamed } from "../isa/all-kinds.js";
import { plainName } from "../isa/code-object/demangle.js";
import { type Finding, isInHipHeader, kindsOf, type Location, ownLineOf } from "../isa/finding.js";
import { byImportance, groupedByKind } from "./grouping.js";
import {
  isClean,
  mismatchLines,
  notesOf,
  occurrenceOf,
  placeOf,
  printable,
  severityOf,
  sourceLine,
  verdictText,
} from "./phrases.js";
import type { RenderOptions, Report, ReportedFinding } from "./report.js";

export type Colours = ReturnType<typeof picocolors.createColors>;

/** A label, and the lines that stand beside it. */
export type Row = readonly [label: string, lines: readonly string[]];

const LABEL_WIDTH = 11;
/** Of a call stack or a path, which recursion and loops can make long. */
const MOST_STEPS = 12;
/** Of the further findings of one kind. */
const MOST_PLACES = 4;
/** A whole library can show more kinds than anyone reads. The least important then get a line each. */
const MOST_ENTRIES = 15;

function inlinedLines({ inlinedAt = [] }: Location): string[] {
  return inlinedAt.map((frame) =>
    ["inlined", frame.function && `into ${plainName(frame.function)}`, frame.file && `at ${sourceLine(frame)}`]
      .filter(Boolean)
      .join(" "),
  );
}

export function locationLines(at: Location, colours: Colours): string[] {
  return [colours.bold(printable(at.instruction)), ...[placeOf(at), ...inlinedLines(at)].map(printable)];
}

function stepLines(steps: readonly Location[] = [], detailsOf: (step: Location) => string[] = () => []): string[] {
  const lines = steps
    .slice(0, MOST_STEPS)
    .flatMap((step) => [`${step.instruction}  (${placeOf(step)})`, ...detailsOf(step).map((line) => `  ${line}`)])
    .map(printable);
  return steps.length > MOST_STEPS ? [...lines, `and ${steps.length - MOST_STEPS} more`] : lines;
}

export function table(rows: readonly Row[], colours: Colours): string[] {
  const width = Math.max(LABEL_WIDTH, ...rows.map(([label]) => label.length));
  return rows.flatMap(([label, lines]) =>
    lines.map((line, index) => `  ${colours.cyan((index === 0 ? label : "").padStart(width))}  ${line}`),
  );
}

function kindLine(name: string): string {
  const kind = kindNamed(name);
  return kind ? `${name}${kind.strict ? " (strict)" : ""}: ${kind.summary}` : name;
}

function launchLines({ launch, otherInstances }: ReportedFinding): string[] {
  const others = otherInstances
    ? [`${counted(otherInstances, "further instruction")} of the same source line did likewise`]
    : [];
  return launch ? [printable(`${launch.number}, of ${plainName(launch.kernel)}`), ...others] : [];
}

/** Starts as a compiler's error does, so that editors and CI systems can link to the line. */
export function entryText(finding: ReportedFinding, more: readonly Row[], colours: Colours): string {
  const { rule, message, at, related, stack, path, fix } = finding;
  const severity = severityOf(finding);
  const paint = severity === "error" ? colours.red : colours.yellow;
  const place = printable(sourceLine((isInHipHeader(at) && ownLineOf(finding)) || at) ?? plainName(at.function));
  const occurrence = occurrenceOf(finding);
  const rows: Row[] = [
    ["at", locationLines(at, colours)],
    ...related.map((end): Row => [end.role, locationLines(end, colours)]),
    ["called from", stepLines(stack, inlinedLines)],
    ["path", stepLines(path)],
    ["seen", occurrence ? [occurrence] : []],
    ["launch", launchLines(finding)],
    ["fix", (fix?.split("\n") ?? []).map((line) => colours.green(printable(line)))],
    ["kind", kindsOf(finding).map(kindLine)],
    ...more,
  ];
  const heading = colours.bold(`${place}: ${paint(`${severity}:`)} ${printable(message)} [${rule}]`);
  return [heading, ...table(rows, colours)].join("\n");
}

export function findingText(finding: Finding, colours: Colours = picocolors.createColors(false)): string {
  return entryText(finding, [], colours);
}

function countLine(group: readonly ReportedFinding[]): string {
  const objects = new Set(group.map(({ input, object }) => `${input} ${object}`)).size;
  const doubtful = group.filter(({ certain }) => certain === false).length;
  const parts = [
    `${group.length} findings of this kind${objects > 1 ? ` in ${objects} code objects` : ""}`,
    doubtful > 0 && `${doubtful} only on a path that may be impossible`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** The first finding in full, and the places of a few more. */
function groupText(group: readonly ReportedFinding[], colours: Colours): string {
  const [first, ...others] = group;
  if (others.length === 0) return findingText(first, colours);
  const places = others.slice(0, MOST_PLACES).map(({ at, object }) => {
    const place = object === first.object ? placeOf(at) : `${placeOf(at)}, in ${object}`;
    return printable(`${at.instruction}  (${place})`);
  });
  if (others.length > MOST_PLACES) places.push(`and ${others.length - MOST_PLACES} more; --max-findings 0 lists each`);
  const rows: Row[] = [
    ["count", [countLine(group)]],
    ["also at", places],
  ];
  return entryText(first, rows, colours);
}

function furtherKindsText(groups: readonly (readonly ReportedFinding[])[], colours: Colours): string {
  const rows = groups.map(([{ kind, at }, ...others]): Row => {
    return [kind, [printable(`${counted(1 + others.length, "finding")}, first at ${placeOf(at)}`)]];
  });
  return ["Further kinds; --max-findings 0 lists each finding:", ...table(rows, colours)].join("\n");
}

function mismatchText(expectation: Expectation, colours: Colours): string {
  const [heading, ...details] = mismatchLines(expectation).map(printable);
  return [colours.bold(`${colours.red("error:")} ${heading}`), ...details.map((line) => `  ${line}`)].join("\n");
}

function summaryOf(report: Report, colours: Colours): string {
  const { file, kernel, target, stats } = report;
  const figures = stats && [
    stats.launches !== undefined && counted(stats.launches, "launch", "launches"),
    counted(stats.instructions, "instruction"),
    counted(stats.waves, "wave"),
    stats.cycles !== undefined && counted(stats.cycles, "cycle"),
    `${stats.seconds.toFixed(3)} s`,
  ];
  const subject = printable([kernel ? plainName(kernel) : file, target].filter(Boolean).join(" on "));
  const painted = (isClean(report) ? colours.green : colours.red)(verdictText(report));
  return `${subject}: ${painted}${figures ? ` (${figures.filter(Boolean).join(", ")})` : ""}`;
}

/** The report's `error` is left to the caller, since it belongs on standard error. */
export function textReport(report: Report, { colour, listsEach }: RenderOptions): string {
  const colours = picocolors.createColors(colour);
  const failed = (report.expectations ?? []).filter(hasFailed);
  const notes = notesOf(report).map((note) => `${colours.cyan("note:")} ${printable(note)}`);
  const groups = listsEach ? byImportance(report.findings).map((one) => [one]) : groupedByKind(report.findings);
  const shown = listsEach ? groups : groups.slice(0, MOST_ENTRIES);
  const further = groups.slice(shown.length);
  const paragraphs = [
    ...failed.map((expectation) => mismatchText(expectation, colours)),
    ...shown.map((group) => groupText(group, colours)),
    ...(further.length > 0 ? [furtherKindsText(further, colours)] : []),
    [...notes, summaryOf(report, colours)].join("\n"),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
