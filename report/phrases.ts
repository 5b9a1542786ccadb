// The wording that the text, SARIF and JUnit reports share.
import type { Difference } from "../api/elements/compare.js";
import type { Expectation, Judgement, NotCompared, UnsetBytes } from "../api/results.js";
import type { Guess } from "../api/run.js";
import { counted } from "../api/wording.js";
import { plainName } from "../isa/code-object/demangle.js";
import type { Finding, Location, SourceFrame, WaveIdentity } from "../isa/finding.js";
import type { RecordedLaunch, Report } from "./report.js";

const MOST_STORES = 3;

/** Keeps a name from a user's file from driving the terminal, or from breaking XML. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function sourceLine({ file, line, column }: SourceFrame): string | undefined {
  return file && [file, line, line && column].filter(Boolean).join(":");
}

export const codePlace = (at: Location): string => `${plainName(at.function)} at 0x${at.address.toString(16)}`;

export function placeOf(at: Location): string {
  return at.file ? `${sourceLine(at)}, in ${codePlace(at)}` : codePlace(at);
}

/** As in "0-3, 8". */
function ranges(numbers: readonly number[]): string {
  const starts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const ends = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join(", ");
}

export function waveOf({ group, wave, lanes = [] }: WaveIdentity): string {
  const which = lanes.length > 0 ? `, ${lanes.length === 1 ? "lane" : "lanes"} ${ranges(lanes)}` : "";
  return `group (${group.join(", ")}), wave ${wave}${which}`;
}

/** How often a fault was met and by whom, or for a static finding how sure it is. */
export function occurrenceOf({ count, where, certain }: Finding): string | undefined {
  if (certain !== undefined) return certain ? undefined : "only on a path that may be impossible";
  if (!where) return count === 1 ? "once" : `${count} times`;
  return count === 1 ? `once, in ${waveOf(where)}` : `${count} times, first in ${waveOf(where)}`;
}

export const severityOf = ({ certain }: Finding): "error" | "warning" => (certain === false ? "warning" : "error");

const differenceLine = ({ index, actual, expected }: Difference): string =>
  `[${index}] is ${actual}, expected ${expected}`;

/** A heading, and then the details. Empty if the expectation passed. */
export function mismatchLines({ buffer, compared, mismatch }: Expectation): string[] {
  if (!mismatch) return [];
  const { count, dtype, worst, first } = mismatch;
  return [
    `${buffer} differs from its expected values in ${count} of ${counted(compared, `${dtype} element`)}`,
    ...first.map(differenceLine),
    `worst: ${differenceLine(worst)} (error ${worst.error})`,
  ];
}

function guessNotes({ rulesOff, coverage: { executed, total }, trap }: Guess): string[] {
  const percent = Math.floor((100 * executed) / Math.max(total, 1));
  return [
    "no launch file was given, so one was guessed; `wavesan init` writes it out for you to fill in",
    `${percent}% of the instructions ran (${executed} of ${total}); the others were checked as lint checks them`,
    ...(rulesOff.length > 0 ? [`a guess could trip these rules, so they were off: ${rulesOff.join(", ")}`] : []),
    ...(trap ? [`the run ended early, and the guessed arguments may be why: ${trap}`] : []),
  ];
}

export function notComparedText({ buffer, elements, expected }: NotCompared): string {
  const share = elements === expected ? buffer : `${elements} of the ${expected} expected elements of ${buffer}`;
  return `not compared: ${share}, which work-groups that did not run may decide`;
}

function unsetNote({ buffer, bytes, firstOffset, stores }: UnsetBytes): string {
  const places = stores.slice(0, MOST_STORES).map((store) => `${store.instruction} (${placeOf(store)})`);
  const more = stores.length > MOST_STORES ? ` and ${stores.length - MOST_STORES} more` : "";
  const source = stores.length > 0 ? `copied there by ${places.join(", ")}${more}` : "which no store has set";
  return `${buffer} ends with ${counted(bytes, "unset byte")}, from offset ${firstOffset} on, ${source}`;
}

function recordNotes({ number, kernel, folder, command, caveats = [] }: RecordedLaunch): string[] {
  return [
    `launch ${number}, of ${plainName(kernel)}, is recorded in ${folder}. To run it again:\n  ${command}`,
    ...caveats.map((caveat) => `the record of launch ${number} may not do the same, as ${caveat}`),
  ];
}

export function isClean({ totals, expectations = [], error }: Report): boolean {
  return totals.findings === 0 && expectations.every(({ passed }) => passed) && !error;
}

export function expectationCounts({ expectations = [], notCompared = [] }: Partial<Judgement>): string[] {
  const met = expectations.filter(({ passed }) => passed).length;
  const isJudged = ({ buffer }: NotCompared): boolean => expectations.some((one) => one.buffer === buffer);
  const [inPart, left] = [notCompared.some(isJudged), notCompared.filter((one) => !isJudged(one)).length];
  const judged = `${met} of ${counted(expectations.length, "expectation")} met${inPart ? " where compared" : ""}`;
  return [
    ...(expectations.length > 0 ? [judged] : []),
    ...(left > 0 ? [`${counted(left, "expectation")} not compared`] : []),
  ];
}

/** As in "no findings, 1 of 1 expectation met". */
export function verdictText(report: Report): string {
  const { totals, error } = report;
  const parts = [
    (totals.findings === 0 ? "no findings" : counted(totals.findings, "finding")) + (error ? " so far" : ""),
    totals.suppressed > 0 && `${totals.suppressed} suppressed`,
    ...expectationCounts(report),
  ];
  return parts.filter(Boolean).join(", ");
}

/** What a reader should know beside the findings. */
export function notesOf(report: Report): string[] {
  const { guess, notes = [], notCompared = [], unset = [], unusedSuppressions = [], findings, totals, error } = report;
  const byRule = Object.entries(totals.byRule).map(([rule, count]) => `${count} ${rule}`);
  const cut = `only ${findings.length} of ${totals.findings} findings are listed (${byRule.join(", ")}); see --max-findings`;
  return [
    ...(guess ? guessNotes(guess) : []),
    ...(guess && error ? ["the guessed arguments may be why the run could not go on"] : []),
    ...(report.records ?? []).flatMap(recordNotes),
    ...notes,
    ...notCompared.map(notComparedText),
    ...unset.map(unsetNote),
    ...unusedSuppressions.map((suppression) => `this suppression matched nothing: ${JSON.stringify(suppression)}`),
    ...(findings.length < totals.findings ? [cut] : []),
  ];
}
